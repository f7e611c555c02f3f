package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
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
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// databaseFile is the database's name in the data folder.
const databaseFile = "chief.db"

// Open opens the database in the data folder dir, creating and migrating it as
// needed. It fails if another chief has it open.
func Open(ctx context.Context, dir string, now func() time.Time, log *slog.Logger) (*Store, error) {
	unlock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	path, err := privateFile(dir, databaseFile)
	if err != nil {
		return nil, errors.Join(unusableFolder(dir, err), unlock())
	}
	s := sqliteStore(path, now, log)
	s.closers = slices.Insert(s.closers, 0, unlock)
	if err := s.prepare(ctx, s.writer.DB); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database %s: %w", path, Explain(err)), s.Close())
	}
	return s, nil
}

func sqliteStore(path string, now func() time.Time, log *slog.Logger) *Store {
	s := &Store{
		writer:  connect(path, 1, "_journal_mode=WAL&_synchronous=FULL&_txlock=immediate&_foreign_keys=on&_secure_delete=fast"),
		readers: connect(path, 4, "_query_only=true"),
		replica: rand.Text(), now: now, log: log,
	}
	s.driver = dozingDriver{riversqlite.New(s.writer.DB), s.Changed}
	s.closers = []func() error{s.writer.Close, s.readers.Close}
	return s
}

var errLocked = errors.New("another chief is already running")

// lockFolder takes a data folder for this process alone, and makes it if need be.
func lockFolder(dir string) (unlock func() error, err error) {
	if err := PrivateFolder(dir); err != nil {
		return nil, unusableFolder(dir, err)
	}
	lock := flock.New(filepath.Join(dir, "chief.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, unusableFolder(dir, err)
	} else if !locked {
		return nil, fmt.Errorf("%w on %s: stop it, or set CHIEF_DATA_DIR to another folder", errLocked, dir)
	}
	return lock.Unlock, nil
}

func unusableFolder(dir string, cause error) error {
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

// privateFile makes sure that the file exists and that only this user can reach
// it. SQLite gives its side files the permissions of the database.
func privateFile(dir, name string) (string, error) {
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
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: "_busy_timeout=10000&_stmt_cache_size=128&" + options}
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
// first appearance instead of by number, and says nothing.
func forSQLite(query string) string {
	text, known := rewritten.Load(query)
	if !known {
		text = placeholder.ReplaceAllString(query, "?$1")
		rewritten.Store(query, text)
	}
	return text.(string)
}
