package storage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mattn/go-sqlite3"
)

// Restore puts a backup in the place of a database: wholly, or not at all.
type Restore struct {
	File string
	To   Location
	// Overwrite allows what is there to be replaced.
	Overwrite bool
	// Move says that chief has not run since the backup was taken, so nothing in it is in doubt.
	Move bool
	Now  func() time.Time
	Log  *slog.Logger
}

var (
	errOccupied = errors.New("it already holds data: back that up if you want it, and give --force to replace it")
	errInUse    = errors.New("a chief is running on it: stop every replica first")
)

// Run refuses while a chief is using the target. The backup is made ready in the data folder, and is itself only read.
func (r Restore) Run(ctx context.Context) error {
	unlock, err := lockFolder(r.To.Dir)
	if err != nil {
		return err
	}
	defer unlock() //nolint:errcheck // The lock ends with the process at the latest.
	if err := r.checkTarget(ctx); err != nil {
		return fmt.Errorf("cannot restore into %s: %w", r.To, err)
	}
	dir := filepath.Join(r.To.Dir, "restoring") // Under the lock, whatever is there was left by a killed restore.
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // The next restore tries again.

	staged, err := r.stage(ctx, dir)
	if DiskFull(err) {
		return fmt.Errorf("cannot restore %s: the disk of %s is full; free as much space as the backup takes", r.File, r.To.Dir)
	} else if err != nil {
		return fmt.Errorf("cannot restore %s: %w", r.File, err)
	}
	if r.To.URL != "" {
		err = errors.Join(r.intoPostgres(ctx, staged.Read(ctx)), staged.Close())
	} else {
		err = r.intoFolder(staged, dir)
	}
	if err != nil {
		return fmt.Errorf("cannot restore into %s: %w", r.To, err)
	}
	return nil
}

// checkTarget does not open a SQLite file, which may be damaged or newer.
func (r Restore) checkTarget(ctx context.Context) error {
	if r.To.URL == "" {
		if info, err := os.Stat(r.To.String()); err == nil && info.Size() > 0 && !r.Overwrite {
			return errOccupied
		}
		return nil
	}
	target, err := Attach(ctx, r.To, r.Now, r.Log)
	if errors.Is(err, ErrNoDatabase) {
		return nil
	} else if err != nil {
		return errors.Unwrap(err)
	}
	return errors.Join(target.Read(ctx).vacated(), target.Close())
}

func (r Reader) vacated() error {
	inUse, err := r.hasLiveReplica()
	if inUse {
		return errInUse
	}
	return err
}

// stage makes of the backup a database of this version, fit to run, in a folder.
func (r Restore) stage(ctx context.Context, dir string) (*Store, error) {
	path, err := privateFile(dir, databaseFile)
	if err != nil {
		return nil, err
	}
	if err := unpack(ctx, r.File, path); err != nil {
		return nil, err
	}
	staged, err := Open(ctx, dir, r.Now, r.Log)
	if err != nil {
		return nil, err
	}
	err = staged.Write(ctx, func(tx *Tx) error {
		if err := tx.skipSerials(); err != nil || r.Move {
			return err
		}
		return tx.doubt()
	})
	if err != nil {
		return nil, errors.Join(err, staged.Close())
	}
	return staged, nil
}

// unpack copies a backup's rows, and so nothing else that the file may hold, into an empty file.
func unpack(ctx context.Context, backup, path string) error {
	file, err := os.Open(backup) // SQLite would not say why it cannot.
	if err != nil {
		return errors.Unwrap(err)
	}
	if backup, err = filepath.Abs(backup); errors.Join(err, file.Close()) != nil {
		return err
	}
	db := connect(backup, 1, "mode=ro")
	defer db.Close() //nolint:errcheck // It was only read.
	source := Reader{ctx: ctx, db: db}
	_, foreign := one[int](source, `SELECT count(*) FROM goose_db_version, runs, deliveries WHERE FALSE`)
	if failure, _ := errors.AsType[sqlite3.Error](foreign); failure.Code == sqlite3.ErrCorrupt {
		return fmt.Errorf("it is damaged (%w)", failure)
	} else if foreign != nil {
		return fmt.Errorf("it is not a file that `chief backup` wrote (%w)", errors.Unwrap(foreign))
	}
	format, err := source.Format()
	if err == nil {
		err = checkFormat(format)
	}
	if err == nil {
		err = checkSeal(backup)
	}
	if err == nil {
		err = source.intact(`PRAGMA integrity_check(1)`)
	}
	if err != nil {
		return err
	}
	return dump(ctx, db, path)
}

// skipSerials goes on numbering from the time in milliseconds. The numbers given out since the
// backup live on in buttons and in browsers, and must not come to mean something else.
func (tx *Tx) skipSerials() error {
	serials, err := tx.serials()
	for _, s := range serials {
		err = errors.Join(err,
			tx.exec(`DELETE FROM sqlite_sequence WHERE name = $1`, s.Table),
			tx.exec(`INSERT INTO sqlite_sequence (name, seq) SELECT $1, max($2, coalesce(max(`+s.Column+`), 0)) FROM `+s.Table, s.Table, tx.Now.UnixMilli()))
	}
	return err
}

func (r Restore) intoFolder(staged *Store, dir string) error {
	if err := errors.Join(staged.emptyLog(context.Background()), staged.Close()); err != nil {
		return err
	}
	path := r.To.String()
	if err := errors.Join(os.RemoveAll(path+"-wal"), os.RemoveAll(path+"-shm")); err != nil { // SQLite would apply them to the new file.
		return err
	}
	return replaceFile(filepath.Join(dir, databaseFile), path)
}

// intoPostgres has a transaction of its own, since Write allows only a minute.
func (r Restore) intoPostgres(ctx context.Context, staged Reader) error {
	s, err := OpenPostgres(ctx, r.To.URL, r.Now, r.Log)
	if err != nil {
		return err
	}
	defer s.Close() //nolint:errcheck // The commit has decided the outcome.
	sqlTx, err := s.writer.BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	defer sqlTx.Rollback() //nolint:errcheck // A no-op after the commit.
	tx := s.newTx(ctx, sqlTx)
	if err := errors.Join(tx.exec(`SET LOCAL idle_in_transaction_session_timeout = 0`), s.cluster.takeTurn(tx)); err != nil {
		return err
	}
	if err := tx.vacated(); err != nil {
		return err
	}
	if err := tx.replaceAll(staged, r.Overwrite); err != nil {
		return err
	}
	return s.finish(tx, sqlTx)
}

func (tx *Tx) replaceAll(staged Reader, overwrite bool) error {
	tables, err := staged.tables()
	if err != nil {
		return err
	}
	for _, table := range slices.Backward(slices.Concat(tables, []string{"replicas", "leases", "river_job"})) {
		if held, err := tx.changes(`DELETE FROM ` + table); err != nil {
			return err
		} else if held && !overwrite {
			return errOccupied
		}
	}
	if err := tx.copyTables(staged, tables); err != nil {
		return err
	}
	if err := tx.copySerials(staged); err != nil {
		return err
	}
	return tx.requeue()
}

func (tx *Tx) copySerials(staged Reader) error {
	serials, err := staged.serials()
	if err != nil {
		return err
	}
	for _, s := range serials {
		last, err := one[int64](staged, `SELECT seq FROM sqlite_sequence WHERE name = $1`, s.Table)
		if err != nil {
			return err
		}
		if err := tx.exec(`SELECT setval(pg_get_serial_sequence($1, $2), $3)`, s.Table, s.Column, last); err != nil {
			return err
		}
	}
	return nil
}
