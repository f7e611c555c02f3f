package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/jmoiron/sqlx"
	_ "github.com/mattn/go-sqlite3" // the driver
)

// DatabaseFile is the database's name in the data folder.
const DatabaseFile = "chief.db"

// openSQLite opens the database in a data folder, creating it as needed. It fails if another chief has it open.
func openSQLite(at Location, o Options) (*Store, error) {
	unlock, err := LockFolder(at.Dir)
	if err != nil {
		return nil, err
	}
	path, err := PrivateFile(at.Dir, DatabaseFile)
	if err != nil {
		return nil, errors.Join(UnusableFolder(at.Dir, err), unlock())
	}
	s := sqliteStore(path, at, o)
	s.closers = slices.Insert(s.closers, 0, unlock)
	return s, nil
}

func sqliteStore(path string, at Location, o Options) *Store {
	const durable = "_journal_mode=WAL&_synchronous=FULL&_txlock=immediate&_foreign_keys=on&_secure_delete=fast"
	return newStore(at, o, connect(path, 1, durable), connect(path, 4, "_query_only=true"))
}

// OpenFile opens a SQLite file that no chief runs on, such as a backup, with the driver's settings.
func OpenFile(path, settings string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	db := connect(path, 1, settings)
	return newStore(Location{}, Options{Clock: time.Now}, db, db), nil
}

// Scrub rewrites a SQLite file, so that nothing deleted is left in it or in its log. Writers wait meanwhile.
// PostgreSQL reuses the space in its own time.
func (s *Store) Scrub(ctx context.Context) error {
	if s.cluster != nil {
		return nil
	}
	if _, err := s.writer.ExecContext(ctx, `VACUUM`); err != nil {
		return queryError(err)
	}
	return s.EmptyLog(ctx)
}

// EmptyLog moves SQLite's write-ahead log into the database's file.
func (s *Store) EmptyLog(ctx context.Context) error {
	result, err := One[struct{ Busy, Log, Checkpointed int }](s.reader(ctx, s.writer), `PRAGMA wal_checkpoint(TRUNCATE)`)
	if result.Busy != 0 {
		return errors.New("another program is reading the database")
	}
	return err
}

var errLocked = errors.New("another chief is already running")

// LockFolder takes a data folder for this process alone, and makes it if need be.
func LockFolder(dir string) (unlock func() error, err error) {
	if err := PrivateFolder(dir); err != nil {
		return nil, UnusableFolder(dir, err)
	}
	lock := flock.New(filepath.Join(dir, "chief.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, UnusableFolder(dir, err)
	} else if !locked {
		return nil, fmt.Errorf("%w on %s: stop it, or set CHIEF_DATA_DIR to another folder", errLocked, dir)
	}
	return lock.Unlock, nil
}

// UnusableFolder says what to do about a data folder that cannot be used.
func UnusableFolder(dir string, cause error) error {
	return fmt.Errorf("cannot use the data folder %s (%w): set CHIEF_DATA_DIR to a folder that this user owns and can write to", dir, cause)
}

// PrivateFolder makes sure that a folder exists and that only this user can reach it.
func PrivateFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	switch {
	case err != nil || info.Mode().Perm()&0o077 == 0:
		return err
	case info.Mode()&fs.ModeSticky != 0:
		return errors.New("it is shared with other users")
	}
	return os.Chmod(dir, info.Mode().Perm()&0o700)
}

// PrivateFile makes sure that the file exists and that only this user can reach
// it. SQLite gives its side files the permissions of the database.
func PrivateFile(dir, name string) (string, error) {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return "", err
	}
	if err := file.Close(); err != nil {
		return "", err
	}
	return filepath.Abs(file.Name())
}

func connect(path string, connections int, options string) *sqlx.DB {
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: "_busy_timeout=10000&_stmt_cache_size=256&" + options}
	db := sqlx.MustOpen("sqlite3", dsn.String()) // Fails only for an unknown driver.
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

var (
	placeholder = regexp.MustCompile(`\$(\d+)`)
	rewritten   sync.Map
)

// forSQLite rewrites PostgreSQL's $N as ?N. go-sqlite3 accepts $N, but binds by
// first appearance instead of by number, and says nothing. The plus changes no value, but hides it from the planner,
// which would compile a statement anew each time that it is bound to a LIMIT or a column with a partial index.
func forSQLite(query string) string {
	text, known := rewritten.Load(query)
	if !known {
		text = placeholder.ReplaceAllString(query, "+?$1")
		rewritten.Store(query, text)
	}
	return text.(string)
}
