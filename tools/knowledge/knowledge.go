// Package knowledge keeps a searchable index of a folder of documents.
//
// The folder is the truth. The index is a cache in a SQLite file of its own, and is made anew whenever it does not fit.
package knowledge

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/jmoiron/sqlx"
)

// ErrNotFound means that the index holds no file of that name.
var ErrNotFound = errors.New("the knowledge folder has no such file")

// Index is safe for concurrent use. It names a file by its path within the folder, with forward slashes.
type Index struct {
	dir, path string
	log       *slog.Logger

	syncing  sync.Mutex
	verified bool // guarded by syncing
	damaged  atomic.Bool

	replacing sync.RWMutex // held for reading while db is in use
	db        *sqlx.DB
}

// Problem is a file that is not in the index, and why.
type Problem struct {
	File, Reason string
	// Partial is set if the file is in the index, but a part of it is missing or in doubt.
	Partial bool
}

// Open opens or creates the index of dir. It reads no document: Sync does.
func Open(dir, indexPath string, log *slog.Logger) (*Index, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("the knowledge folder %s is missing or is not a folder", dir)
	}
	if indexPath, err = filepath.Abs(indexPath); err != nil {
		return nil, err
	}
	db, err := openDatabase(indexPath, dir)
	if err != nil {
		return nil, fmt.Errorf("open the knowledge index: %w", err)
	}
	return &Index{dir: dir, path: indexPath, log: log, db: db}, nil
}

// Close waits for a running Sync, so cancel that first.
func (x *Index) Close() error {
	x.syncing.Lock()
	defer x.syncing.Unlock()
	return x.db.Close()
}

// Read returns the indexed text of a file.
func (x *Index) Read(ctx context.Context, file string) (string, error) {
	var text, problem string
	err := x.transact(ctx, func(tx *sqlx.Tx) error {
		return tx.QueryRowContext(ctx, `
			SELECT coalesce(text, ''), problem FROM files LEFT JOIN texts ON texts.file = files.id WHERE name = ?`,
			path.Clean(file)).Scan(&text, &problem)
	})
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return "", ErrNotFound
	case err == nil && text == "":
		return "", fmt.Errorf("%s cannot be read: %s", file, problem)
	}
	return text, err
}

// Unreadable lists, by name, the files that Sync could not read, or not all of.
func (x *Index) Unreadable(ctx context.Context) (problems []Problem, err error) {
	err = x.transact(ctx, func(tx *sqlx.Tx) error {
		return tx.SelectContext(ctx, &problems, `
			SELECT name AS file, problem AS reason, id IN (SELECT file FROM texts) AS partial FROM files WHERE problem <> '' ORDER BY name`)
	})
	return problems, err
}
