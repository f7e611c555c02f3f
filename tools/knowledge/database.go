package knowledge

import (
	"context"
	_ "embed"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/jmoiron/sqlx"
	"github.com/mattn/go-sqlite3"
)

// version rises with any change to the schema, to how text is read or cut, or to what counts as a term.
const version = 2

//go:embed schema.sql
var schema string

// openDatabase keeps the file at path only if it is this version's index of folder.
func openDatabase(path, folder string) (*sqlx.DB, error) {
	db, err := connect(path)
	if err != nil {
		return nil, err
	}
	var fits bool
	if err := db.QueryRow(`SELECT version = ? AND folder = ? FROM summary`, version, folder).Scan(&fits); err == nil && fits {
		return db, nil
	}
	return recreate(db, path, folder)
}

func connect(path string) (*sqlx.DB, error) {
	const ownerOnly = 0o600 // SQLite gives its side files the same mode.
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, ownerOnly)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(file.Chmod(ownerOnly), file.Close()); err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: "_journal_mode=WAL&_synchronous=NORMAL&_foreign_keys=on"}
	return sqlx.Open("sqlite3", address.String())
}

func recreate(old *sqlx.DB, path, folder string) (*sqlx.DB, error) {
	_ = old.Close() // Its file is about to go.
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	db, err := connect(path)
	if err != nil {
		return nil, err
	}
	if _, err := db.Exec(schema+`INSERT INTO summary (version, folder) VALUES (?, ?)`, version, folder); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// transact runs work on one state of the index, and notes damage for the next Sync to repair.
func (x *Index) transact(ctx context.Context, work func(*sqlx.Tx) error) (err error) {
	x.replacing.RLock()
	defer x.replacing.RUnlock()
	defer func() {
		if e, ok := errors.AsType[sqlite3.Error](err); ok && (e.Code == sqlite3.ErrCorrupt || e.Code == sqlite3.ErrNotADB) {
			x.damaged.Store(true)
		}
	}()
	tx, err := x.db.BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It fails only after a commit, or with work's own error.
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// repair starts the index again if it is damaged. The file is checked in full once, away from start-up.
func (x *Index) repair(ctx context.Context) error {
	if !x.verified {
		var verdict string
		err := x.db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		x.verified = true
		x.damaged.CompareAndSwap(false, err != nil || verdict != "ok")
	}
	if !x.damaged.Load() {
		return nil
	}
	x.log.WarnContext(ctx, "the knowledge index is damaged and will be rebuilt", "path", x.path)
	x.replacing.Lock()
	defer x.replacing.Unlock()
	db, err := recreate(x.db, x.path, x.dir)
	if err != nil {
		return err
	}
	x.db = db
	x.damaged.Store(false)
	return nil
}
