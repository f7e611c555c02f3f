// Package storage is transactions, dialects and migrations. It knows no table of a feature or a surface:
// they keep their own SQL, and check beside it who may see or change a row.
//
// The same SQL runs on SQLite and on PostgreSQL. On both, a Write runs alone, so what it has
// read stays true until it commits. Only writes that name a Scope go on side by side.
package storage

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jmoiron/sqlx"

	"chief/core"
)

// Options are what a Store takes from outside.
type Options struct {
	Clock    func() time.Time
	Log      *slog.Logger
	Surfaces core.Surfaces
	// Scoped are the tables that a write with a Scope may change.
	Scoped []string
}

// Store is chief's database.
type Store struct {
	Options
	At Location
	// Replica tells this process from every other that has used the database.
	Replica string
	// Dispatcher must be set before a transaction adds a job.
	Dispatcher Dispatcher

	// A query on the writer would wait for its open transaction, so reads have a pool of their own.
	writer, readers *sqlx.DB
	// cluster is nil on SQLite, where this process is the only one.
	cluster *cluster
	closers []func() error

	writes     writeQueue
	feeds      feeds
	allowances allowances
	steady     steadyClock
	changed    bell
}

func newStore(at Location, o Options, writer, readers *sqlx.DB) *Store {
	return &Store{Options: o, At: at, Replica: rand.Text(), writer: writer, readers: readers, closers: []func() error{writer.Close, readers.Close}}
}

// Shared reports whether replicas may share the database, which is so on PostgreSQL.
func (s *Store) Shared() bool { return s.cluster != nil }

// Pool returns connections for a library that writes by itself, and for PostgreSQL how to make more.
func (s *Store) Pool() (*sql.DB, *pgxpool.Config) {
	if s.cluster == nil {
		return s.writer.DB, nil
	}
	return s.readers.DB, s.cluster.config
}

// OnClose has Close call a function, before it closes the database.
func (s *Store) OnClose(closer func() error) { s.closers = append(s.closers, closer) }

// Reader runs queries, inside a transaction or outside any.
type Reader struct {
	ctx context.Context
	db  sqlx.ExtContext
	// fence is set in a write that must keep to a Scope.
	fence *fence
	// Now is the time at which the read or the transaction began.
	Now      time.Time
	Surfaces core.Surfaces
}

// Context is that of the work which reads.
func (r Reader) Context() context.Context { return r.ctx }

// Actor returns a person who is nowhere in particular, and so sees all of their own things.
func (r Reader) Actor(person core.Person) core.Actor {
	return core.Actor{Person: person, Surfaces: r.Surfaces}
}

func (s *Store) reader(ctx context.Context, db sqlx.ExtContext) Reader {
	return Reader{ctx: ctx, db: db, Now: s.Now(), Surfaces: s.Surfaces}
}

// Snapshot gives read a view of the database that no commit changes, and that holds up no writer.
func (s *Store) Snapshot(ctx context.Context, read func(Reader) error) error {
	tx, err := s.readers.BeginTxx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return queryError(err)
	}
	defer tx.Rollback() //nolint:errcheck // Nothing was written.
	return read(s.reader(ctx, tx))
}

// Now reads the injected clock, as finely as every database can store it.
func (s *Store) Now() time.Time { return s.Clock().UTC().Truncate(time.Microsecond) }

// Read returns a Reader that sees what has been committed.
func (s *Store) Read(ctx context.Context) Reader {
	if s.cluster != nil {
		return s.reader(ctx, s.cluster.shared)
	}
	return s.reader(context.WithoutCancel(ctx), s.readers) // The driver would start a goroutine for each row, and these reads are short.
}

// Changed returns a channel that is closed by this process's next commit.
func (s *Store) Changed() <-chan struct{} { return s.changed.next() }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := One[bool](s.Read(ctx), `SELECT EXISTS (SELECT 1 FROM runs)`)
	return err
}

// Close closes the database.
func (s *Store) Close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
