// Package storage holds everything that chief must not forget: the SQL, its
// migrations and the queue. Who may see or change a row is checked here,
// beside the query that finds it.
//
// The same SQL runs on SQLite and on PostgreSQL. On both, one write transaction
// runs at a time, so what a transaction has read stays true until it commits.
package storage

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
)

// Store is chief's database.
type Store struct {
	// A query on the writer would wait for its open transaction, so reads have a pool of their own.
	writer, readers *sqlx.DB
	// cluster is nil on SQLite, where this process is the only one.
	cluster *cluster
	// replica tells this process from every other that has used the database.
	replica string

	driver  riverdriver.Driver[*sql.Tx]
	queue   *river.Client[*sql.Tx]
	workers Workers
	now     func() time.Time
	log     *slog.Logger
	closers []func() error

	eager      eager
	writes     writeQueue
	feeds      feeds
	allowances allowances

	mu      sync.Mutex
	changed chan struct{}
}

// Reader runs queries, inside a transaction or outside any.
type Reader struct {
	ctx context.Context
	db  sqlx.ExtContext
	// Now is the time at which the read or the transaction began.
	Now time.Time
}

// Now reads the injected clock, as finely as every database can store it.
func (s *Store) Now() time.Time { return s.now().UTC().Truncate(time.Microsecond) }

// Read returns a Reader that sees what has been committed.
func (s *Store) Read(ctx context.Context) Reader {
	if s.cluster == nil {
		ctx = context.WithoutCancel(ctx) // The driver would start a goroutine for each row, and these reads are short.
	}
	return Reader{ctx: ctx, db: s.readers, Now: s.Now()}
}

// Changed returns a channel that is closed by this process's next commit.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.changed
}

func (s *Store) announce() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := one[bool](s.Read(ctx), `SELECT EXISTS (SELECT 1 FROM runs)`)
	return err
}

// Close closes the database.
func (s *Store) Close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
