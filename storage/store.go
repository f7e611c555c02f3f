// Package storage holds everything that chief must not forget: the SQL, its
// migrations and the queue. Who may see or change a row is checked here,
// beside the query that finds it.
package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/jmoiron/sqlx"
	"github.com/riverqueue/river"
)

// Store is chief's database.
type Store struct {
	// SQLite has one writer at a time, and a query on that connection would
	// wait for its open transaction, so reads have a pool of their own.
	writer, readers *sqlx.DB

	lock    *flock.Flock
	queue   *river.Client[*sql.Tx]
	workers Workers
	now     func() time.Time
	log     *slog.Logger

	mu      sync.Mutex
	changed chan struct{}
	feeds   feeds
}

// Reader runs queries, inside a transaction or outside any.
type Reader struct {
	ctx context.Context
	db  sqlx.ExtContext
	// Now is the time at which the read or the transaction began.
	Now time.Time
}

// Tx is a write transaction. It is valid only inside the function given to Write.
type Tx struct {
	Reader
	jobs []river.InsertManyParams
	// touched are the people whose things the transaction changed.
	touched map[string]bool
}

// Now reads the injected clock.
func (s *Store) Now() time.Time { return s.now().UTC() }

// Read returns a Reader that sees what has been committed.
func (s *Store) Read(ctx context.Context) Reader {
	return Reader{ctx: ctx, db: s.readers, Now: s.Now()}
}

// Write runs fn in a transaction and commits it, together with the jobs of the
// rows that it queued, unless fn fails. Every other writer waits meanwhile, so
// fn must do nothing slow.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// Transactions are short. Letting one finish is simpler to reason about
	// than a commit that raced with a cancellation.
	ctx = context.WithoutCancel(ctx)
	sqlTx, err := s.writer.BeginTxx(ctx, nil)
	if err != nil {
		return fmt.Errorf("storage: begin: %w", err)
	}
	defer sqlTx.Rollback() //nolint:errcheck // A no-op after the commit; before it, the first error is the one to report.

	tx := &Tx{Reader: Reader{ctx: ctx, db: sqlTx, Now: s.Now()}, touched: map[string]bool{}}
	if err := fn(tx); err != nil {
		return err
	}
	if err := tx.markHomesStale(); err != nil {
		return err
	}
	if len(tx.jobs) > 0 {
		if _, err := s.queue.InsertManyTx(ctx, sqlTx.Tx, tx.jobs); err != nil {
			return fmt.Errorf("storage: enqueue: %w", err)
		}
	}
	if err := sqlTx.Commit(); err != nil {
		return fmt.Errorf("storage: commit: %w", err)
	}
	s.announce()
	for person := range tx.touched {
		s.Publish(person, nil)
	}
	return nil
}

// Insist is Write for recording an outcome that must not be lost, such as a
// post that Slack has accepted. While the database fails (a full disk, say) it
// keeps trying, until ctx ends.
func (s *Store) Insist(ctx context.Context, fn func(*Tx) error) error {
	for {
		err := s.Write(context.WithoutCancel(ctx), fn)
		if !isOutage(err) {
			return err
		}
		s.log.Error("cannot write to the database; trying again", "error", err)
		select {
		case <-ctx.Done():
			return err
		case <-time.After(time.Second):
		}
	}
}

// Changed returns a channel that is closed by the next commit.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

func (s *Store) announce() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.changed = make(chan struct{})
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := one[bool](s.Read(ctx), `SELECT EXISTS (SELECT 1 FROM runs)`)
	return err
}

// Close closes the database and lets another chief open it.
func (s *Store) Close() error {
	return errors.Join(s.readers.Close(), s.writer.Close(), s.lock.Unlock())
}

// Drain applies handle to everything that find returns, a batch to a
// transaction, until find returns nothing. handle must take its row out of
// what find returns. With nothing to do, Drain never takes the write lock.
func Drain[T any](ctx context.Context, s *Store, batch int, find func(Reader, int) ([]T, error), handle func(*Tx, T) error) error {
	for {
		if rows, err := find(s.Read(ctx), 1); err != nil || len(rows) == 0 {
			return err
		}
		err := s.Write(ctx, func(tx *Tx) error {
			rows, err := find(tx.Reader, batch)
			if err != nil {
				return err
			}
			for _, row := range rows {
				if err := handle(tx, row); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}
