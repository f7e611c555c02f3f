package storage

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/jmoiron/sqlx"
	"github.com/mattn/go-sqlite3"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Open opens the database in the data folder dir, creating and migrating it as
// needed. It fails if another chief has it open.
func Open(ctx context.Context, dir string, now func() time.Time, log *slog.Logger) (*Store, error) {
	path, err := privateFile(dir, "chief.db")
	if err != nil {
		return nil, fmt.Errorf("cannot use the data folder %s (%w): set CHIEF_DATA_DIR to a folder that this user owns and can write to", dir, err)
	}
	lock := flock.New(filepath.Join(dir, "chief.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the data folder %s: %w", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("another chief is already running on %s: stop it, or set CHIEF_DATA_DIR to another folder", dir)
	}
	s := &Store{
		writer:  connect(path, 1, "_journal_mode=WAL&_synchronous=FULL&_txlock=immediate&_foreign_keys=on&_secure_delete=fast"),
		readers: connect(path, 4, "_query_only=true"),
		lock:    lock, now: now, log: log, changed: make(chan struct{}),
	}
	if err = s.migrate(ctx); err == nil {
		err = s.newQueue()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database %s: %w", path, err), s.Close())
	}
	return s, nil
}

// privateFile makes sure that the file exists and that only this user can reach
// it. SQLite gives its side files the permissions of the database.
func privateFile(dir, name string) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil {
		return "", err
	} else if info.Mode()&fs.ModeSticky != 0 {
		return "", errors.New("it is shared with other users")
	} else if info.Mode().Perm()&0o077 != 0 {
		if err := os.Chmod(dir, info.Mode().Perm()&0o700); err != nil {
			return "", err
		}
	}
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

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	ours, err := goose.NewProvider(goose.DialectSQLite3, s.writer.DB, files)
	if err != nil {
		return err
	}
	if stored, known, err := ours.GetVersions(ctx); err != nil {
		return err
	} else if stored > known {
		return fmt.Errorf("a newer chief wrote it (format %d; this one knows up to %d): upgrade chief", stored, known)
	}
	if _, err := ours.Up(ctx); err != nil {
		return err
	}
	rivers, err := rivermigrate.New(riversqlite.New(s.writer.DB), &rivermigrate.Config{Logger: s.queueLog()})
	if err != nil {
		return err
	}
	_, err = rivers.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

var placeholder = regexp.MustCompile(`\$(\d+)`)

// forSQLite rewrites PostgreSQL's $N as ?N. go-sqlite3 accepts $N, but binds by
// first appearance instead of by number, and says nothing.
func forSQLite(query string) string {
	return placeholder.ReplaceAllString(query, "?$1")
}

// isOutage tells a database that cannot work just now from a wrong statement.
func isOutage(err error) bool {
	failure, ok := errors.AsType[sqlite3.Error](err)
	return ok && slices.Contains([]sqlite3.ErrNo{
		sqlite3.ErrBusy, sqlite3.ErrLocked, sqlite3.ErrFull, sqlite3.ErrIoErr,
		sqlite3.ErrNomem, sqlite3.ErrCantOpen, sqlite3.ErrReadonly,
	}, failure.Code)
}
