package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

// Location is where a database is: at a PostgreSQL address or, without one, in a data folder.
type Location struct{ Dir, URL string }

func (l Location) String() string {
	if l.URL != "" {
		return "the database that CHIEF_DATABASE_URL names"
	}
	return filepath.Join(l.Dir, databaseFile)
}

// ErrNoDatabase means that chief has never run at a Location.
var ErrNoDatabase = errors.New("chief has stored nothing there")

// Attached is a database that an operator's command has opened, perhaps beside a running chief.
type Attached struct {
	*Store
	at Location
}

// Attach opens an existing database as it is. It takes no lock and migrates
// nothing, since the chief that runs on it may be an older one.
func Attach(ctx context.Context, at Location, now func() time.Time, log *slog.Logger) (_ Attached, err error) {
	a := Attached{at: at}
	if at.URL != "" {
		a.Store, err = attachPostgres(ctx, at.URL, now, log)
	} else {
		a.Store, err = attachSQLite(at.String(), now, log)
	}
	if err == nil {
		if err = a.admit(ctx); err != nil {
			err = errors.Join(err, a.Close())
		}
	}
	if err != nil {
		return Attached{}, fmt.Errorf("cannot open %s: %w", at, Explain(err))
	}
	return a, nil
}

func (a Attached) admit(ctx context.Context) error {
	format, err := a.Read(ctx).Format()
	if err != nil {
		return err
	}
	return errors.Join(checkFormat(format), a.newQueue())
}

func attachSQLite(path string, now func() time.Time, log *slog.Logger) (*Store, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil, ErrNoDatabase
	} else if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	return sqliteStore(path, now, log), nil
}

func attachPostgres(ctx context.Context, url string, now func() time.Time, log *slog.Logger) (*Store, error) {
	config, err := postgresConfig(url)
	if err != nil {
		return nil, err
	}
	s := &Store{writer: connectPostgres(config, 1), readers: connectPostgres(config, 2), now: now, log: log}
	s.cluster, s.driver, s.closers = &cluster{Store: s}, riverdatabasesql.New(s.readers.DB), []func() error{s.writer.Close, s.readers.Close}
	s.cluster.scope, err = one[int32](s.Read(ctx), `SELECT hashtext('chief ' || current_schema()) WHERE to_regclass('goose_db_version') IS NOT NULL`)
	if errors.Is(err, ErrNotFound) {
		err = ErrNoDatabase
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// InUse reports whether a chief is running on the database.
func (a Attached) InUse(ctx context.Context) (bool, error) {
	if a.cluster != nil {
		return a.Read(ctx).hasLiveReplica()
	}
	unlock, err := lockFolder(a.at.Dir)
	if errors.Is(err, errLocked) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	return false, unlock()
}

func (r Reader) hasLiveReplica() (bool, error) {
	return one[bool](r, `SELECT EXISTS (SELECT 1 FROM replicas WHERE seen_at >= `+serverNow+` - `+aliveFor+`)`)
}

// Verify looks for damage in a SQLite file, and for a PostgreSQL server that takes no writes.
func (a Attached) Verify(ctx context.Context) error {
	if a.cluster == nil {
		return a.Read(ctx).intact(`PRAGMA quick_check(1)`)
	}
	readOnly, err := one[bool](a.Read(ctx), `SELECT current_setting('transaction_read_only')::boolean`)
	if readOnly {
		return errors.New("the server is read-only: point CHIEF_DATABASE_URL at the primary")
	}
	return err
}

// intact runs one of SQLite's own checks.
func (r Reader) intact(check string) error {
	verdict, err := one[string](r, check)
	if err == nil && verdict != "ok" {
		err = fmt.Errorf("it is damaged (%q)", verdict)
	}
	return err
}

// current refuses a database whose tables are not yet those that this version knows.
func (a Attached) current(ctx context.Context) error {
	format, err := a.Read(ctx).Format()
	if err == nil && format < Format() {
		err = errors.New("an older chief wrote the database: start this version once, which upgrades it")
	}
	return err
}
