package upkeep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mattn/go-sqlite3"

	"chief/storage"
	"chief/storage/queue"
)

// Restore puts a backup in the place of a database: wholly, or not at all.
type Restore struct {
	File string
	To   storage.Location
	// Overwrite allows what is there to be replaced.
	Overwrite bool
	// Move says that chief has not run since the backup was taken, so nothing in it is in doubt.
	Move    bool
	Options storage.Options
	Tables  []storage.Table
}

var (
	errOccupied = errors.New("it already holds data: back that up if you want it, and give --force to replace it")
	errInUse    = errors.New("a chief is running on it: stop every replica first")
)

// Run refuses while a chief is using the target. The backup is made ready in the data folder, and is itself only read.
func (r Restore) Run(ctx context.Context) (a Amends, err error) {
	unlock, err := storage.LockFolder(r.To.Dir)
	if err != nil {
		return a, err
	}
	defer unlock() //nolint:errcheck // The lock ends with the process at the latest.
	if err := r.checkTarget(ctx); err != nil {
		return a, fmt.Errorf("cannot restore into %s: %w", r.To, err)
	}
	dir := filepath.Join(r.To.Dir, "restoring") // Under the lock, whatever is there was left by a killed restore.
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return a, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // The next restore tries again.

	staged, a, err := r.stage(ctx, dir)
	if storage.DiskFull(err) {
		return a, fmt.Errorf("cannot restore %s: the disk of %s is full; free as much space as the backup takes", r.File, r.To.Dir)
	} else if err != nil {
		return a, fmt.Errorf("cannot restore %s: %w", r.File, err)
	}
	if r.To.URL != "" {
		err = errors.Join(r.intoPostgres(ctx, staged.Read(ctx)), staged.Close())
	} else {
		err = r.intoFolder(staged, dir)
	}
	if err != nil {
		return a, fmt.Errorf("cannot restore into %s: %w", r.To, err)
	}
	return a, nil
}

// checkTarget does not open a SQLite file, which may be damaged or newer.
func (r Restore) checkTarget(ctx context.Context) error {
	if r.To.URL == "" {
		if info, err := os.Stat(r.To.String()); err == nil && info.Size() > 0 && !r.Overwrite {
			return errOccupied
		}
		return nil
	}
	target, err := storage.OpenExisting(ctx, r.To, r.Options)
	if errors.Is(err, storage.ErrNoDatabase) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(vacated(target.Read(ctx)), target.Close())
}

func vacated(r storage.Reader) error {
	inUse, err := r.HasLiveReplica()
	if inUse {
		return errInUse
	}
	return err
}

// stage makes of the backup a database of this version, fit to run, in a folder.
func (r Restore) stage(ctx context.Context, dir string) (_ *storage.Store, a Amends, err error) {
	path, err := storage.PrivateFile(dir, storage.DatabaseFile)
	if err != nil {
		return nil, a, err
	}
	if err := unpack(ctx, r.File, path); err != nil {
		return nil, a, err
	}
	staged, err := queue.Open(ctx, storage.Location{Dir: dir}, r.Options)
	if err != nil {
		return nil, a, err
	}
	err = staged.Write(ctx, func(tx *storage.Tx) (err error) {
		if err := errors.Join(skipSerials(tx), emptyUnrestored(tx, r.Tables)); err != nil || r.Move {
			return err
		} else if err := doubt(tx, r.Tables); err != nil { // What it tells people who were erased must go with them.
			return err
		}
		a, err = r.lookBack(ctx).amend(tx, Database{staged.Store, r.Tables})
		return err
	})
	if err == nil && a.people > 0 {
		err = staged.Scrub(ctx)
	}
	if err != nil {
		return nil, a, errors.Join(err, staged.Close())
	}
	return staged.Store, a, nil
}

func emptyUnrestored(tx *storage.Tx, tables []storage.Table) (err error) {
	for _, table := range tables {
		if table.Unrestored {
			err = errors.Join(err, tx.Exec(`DELETE FROM `+table.Name))
		}
	}
	return err
}

// unpack copies a backup's rows, and so nothing else that the file may hold, into an empty file.
func unpack(ctx context.Context, backup, path string) error {
	file, err := os.Open(backup) // SQLite would not say why it cannot.
	if err != nil {
		return errors.Unwrap(err)
	}
	db, err := storage.OpenFile(backup, "mode=ro")
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	defer db.Close() //nolint:errcheck // It was only read.
	source := db.Read(ctx)
	_, foreign := storage.One[int](source, `SELECT count(*) FROM goose_db_version, runs, deliveries WHERE FALSE`)
	if failure, _ := errors.AsType[sqlite3.Error](foreign); failure.Code == sqlite3.ErrCorrupt {
		return fmt.Errorf("it is damaged (%w)", failure)
	} else if foreign != nil {
		return fmt.Errorf("it is not a file that `chief backup` wrote (%w)", errors.Unwrap(foreign))
	}
	format, err := source.Format()
	if err == nil {
		err = storage.CheckFormat(format)
	}
	if err == nil {
		err = checkSeal(backup)
	}
	if err == nil {
		err = source.Intact(`PRAGMA integrity_check(1)`)
	}
	if err != nil {
		return err
	}
	return dump(ctx, db, path)
}

// skipSerials goes on numbering from the time in milliseconds. The numbers given out since the
// backup live on in buttons and in browsers, and must not come to mean something else.
func skipSerials(tx *storage.Tx) error {
	serials, err := serials(tx.Reader)
	for _, s := range serials {
		err = errors.Join(err,
			tx.Exec(`DELETE FROM sqlite_sequence WHERE name = $1`, s.Table),
			tx.Exec(`INSERT INTO sqlite_sequence (name, seq) SELECT $1, max($2, coalesce(max(`+s.Column+`), 0)) FROM `+s.Table, s.Table, tx.Now.UnixMilli()))
	}
	return err
}

func (r Restore) intoFolder(staged *storage.Store, dir string) error {
	if err := errors.Join(staged.EmptyLog(context.Background()), staged.Close()); err != nil {
		return err
	}
	path := r.To.String()
	if err := errors.Join(os.RemoveAll(path+"-wal"), os.RemoveAll(path+"-shm")); err != nil { // SQLite would apply them to the new file.
		return err
	}
	return replaceFile(filepath.Join(dir, storage.DatabaseFile), path)
}

func (r Restore) intoPostgres(ctx context.Context, staged storage.Reader) error {
	s, err := queue.Open(ctx, r.To, r.Options)
	if err != nil {
		return err
	}
	defer s.Close() //nolint:errcheck // The commit has decided the outcome.
	return s.WriteAtLength(ctx, func(tx *storage.Tx) error {
		if err := vacated(tx.Reader); err != nil {
			return err
		}
		return replaceAll(tx, staged, r.Overwrite)
	})
}

func replaceAll(tx *storage.Tx, staged storage.Reader, overwrite bool) error {
	tables, err := tables(staged)
	if err != nil {
		return err
	}
	for _, table := range slices.Backward(slices.Concat(tables, []string{"replicas", "leases"})) {
		if held, err := tx.Changes(`DELETE FROM ` + table); err != nil {
			return err
		} else if held && !overwrite {
			return errOccupied
		}
	}
	if err := copyTables(tx, staged, tables); err != nil {
		return err
	}
	if err := copySerials(tx, staged); err != nil {
		return err
	}
	return queue.Requeue(tx)
}

func copySerials(tx *storage.Tx, staged storage.Reader) error {
	serials, err := serials(staged)
	if err != nil {
		return err
	}
	for _, s := range serials {
		last, err := storage.One[int64](staged, `SELECT seq FROM sqlite_sequence WHERE name = $1`, s.Table)
		if err != nil {
			return err
		}
		if err := tx.Exec(`SELECT setval(pg_get_serial_sequence($1, $2), $3)`, s.Table, s.Column, last); err != nil {
			return err
		}
	}
	return nil
}
