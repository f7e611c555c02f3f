package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgconn"
)

// Location is where a database is: at a PostgreSQL address or, without one, in a data folder.
type Location struct{ Dir, URL string }

func (l Location) String() string {
	if l.URL != "" {
		return "the database that CHIEF_DATABASE_URL names"
	}
	return filepath.Join(l.Dir, DatabaseFile)
}

// ErrNoDatabase means that chief has never run at a Location.
var ErrNoDatabase = errors.New("chief has stored nothing there")

// Open opens a database for a chief to run on, creating and migrating it as needed.
func Open(ctx context.Context, at Location, o Options) (s *Store, err error) {
	if at.URL == "" {
		s, err = openSQLite(at, o)
	} else {
		s, err = openPostgres(ctx, at, o)
	}
	if err != nil {
		return nil, err
	}
	if err := s.Migrating(ctx, func() error { return s.MigrateTo(ctx, Format()) }); err != nil {
		return nil, s.Abandon(err)
	}
	return s, nil
}

// OpenExisting opens a database as it is, for an operator's command. It takes no lock
// and migrates nothing, since a chief may be running on it, and may be an older one.
func OpenExisting(ctx context.Context, at Location, o Options) (s *Store, err error) {
	if at.URL != "" {
		s, err = openPostgres(ctx, at, o)
	} else if s, err = existingSQLite(at, o); err != nil {
		err = fmt.Errorf("cannot open %s: %w", at, err)
	}
	if err != nil {
		return nil, err
	}
	format, err := s.Read(ctx).Format()
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == undefinedTable {
		err = ErrNoDatabase
	}
	if err = cmp.Or(err, CheckFormat(format)); err != nil {
		return nil, s.Abandon(err)
	}
	return s, nil
}

const undefinedTable = "42P01"

// Abandon closes a store that could not be made ready, and says why.
func (s *Store) Abandon(cause error) error {
	what := s.At.String()
	if s.cluster == nil {
		what = "the database " + what
	}
	return errors.Join(fmt.Errorf("cannot open %s: %w", what, Explain(cause)), s.Close())
}

func existingSQLite(at Location, o Options) (*Store, error) {
	if info, err := os.Stat(at.String()); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil, ErrNoDatabase
	} else if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(at.String())
	if err != nil {
		return nil, err
	}
	return sqliteStore(path, at, o), nil
}

// InUse reports whether a chief is running on the database.
func (s *Store) InUse(ctx context.Context) (bool, error) {
	if s.cluster != nil {
		return s.Read(ctx).HasLiveReplica()
	}
	unlock, err := LockFolder(s.At.Dir)
	if errors.Is(err, errLocked) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	return false, unlock()
}

// Verify looks for damage in a SQLite file, and for a PostgreSQL server that takes no writes.
func (s *Store) Verify(ctx context.Context) error {
	if s.cluster == nil {
		return s.Read(ctx).Intact(`PRAGMA quick_check(1)`)
	}
	readOnly, err := One[bool](s.Read(ctx), `SELECT current_setting('transaction_read_only')::boolean`)
	if readOnly {
		return errors.New("the server is read-only: point CHIEF_DATABASE_URL at the primary")
	}
	return err
}

// Intact runs one of SQLite's own checks.
func (r Reader) Intact(check string) error {
	verdict, err := One[string](r, check)
	if err == nil && verdict != "ok" {
		err = fmt.Errorf("it is damaged (%q)", verdict)
	}
	return err
}

// Current refuses a database whose tables are not yet those that this version knows.
func (s *Store) Current(ctx context.Context) error {
	format, err := s.Read(ctx).Format()
	if err == nil && format < Format() {
		err = errors.New("an older chief wrote the database: start this version once, which upgrades it")
	}
	return err
}
