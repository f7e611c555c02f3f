package storage

import (
	"context"
	"database/sql"
	"runtime"
	"time"

	"github.com/jmoiron/sqlx"
)

// WaitingWrites counts the writes that are in line for the next commit.
func (s *Store) WaitingWrites() int {
	s.writes.mu.Lock()
	defer s.writes.mu.Unlock()
	return len(s.writes.waiting)
}

func (s *Store) Lease(ctx context.Context, name string) (bool, error) {
	return s.cluster.lease(ctx, name)
}

// FindDue is the query that a sweep makes.
func (w Sweep) FindDue(r Reader) ([]DueRow, error) { return w.find(r, sweepBatch) }

const (
	SweepBatch  = sweepBatch
	SetAsideFor = setAsideFor
)

// Watched returns a Reader that shows each statement to see before it runs it.
func (r Reader) Watched(see func(query string, args []any)) Reader {
	r.db = watched{r.db, see}
	return r
}

type watched struct {
	sqlx.ExtContext
	see func(string, []any)
}

func (w watched) QueryxContext(ctx context.Context, query string, args ...any) (*sqlx.Rows, error) {
	w.see(query, args)
	return w.ExtContext.QueryxContext(ctx, query, args...)
}

func (w watched) QueryRowxContext(ctx context.Context, query string, args ...any) *sqlx.Row {
	w.see(query, args)
	return w.ExtContext.QueryRowxContext(ctx, query, args...)
}

func (w watched) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	w.see(query, args)
	return w.ExtContext.ExecContext(ctx, query, args...)
}

// OpenUnmigrated is Open without its migration.
func OpenUnmigrated(ctx context.Context, at Location, o Options) (*Store, error) {
	if at.URL == "" {
		return openSQLite(at, o)
	}
	return openPostgres(ctx, at, o)
}

func (tx *Tx) Reserve(name string) (bool, error) { return tx.reserve(name) }

// Alone reports whether no other write goes on beside this one.
func (tx *Tx) Alone() bool { return tx.fence == nil }

func (s *Store) Beat(ctx context.Context) error {
	_, err := s.cluster.beat(ctx, NoDuty)
	return err
}

var NoDuty = Duty{InHand: `TRUE`, Left: `EXISTS (SELECT 1 FROM runs WHERE id < 0)`, Rescue: func(context.Context, bool) error { return nil }}

// TimeOut does to a write what the end of its time does.
func (tx *Tx) TimeOut() error {
	ctx, cancel := context.WithDeadline(tx.pipeline.ctx, time.Time{})
	defer cancel()
	tx.pipeline.ctx = ctx
	return nil
}

// InOneConvoy has n writes, which start must begin, travel in one convoy.
func (s *Store) InOneConvoy(ctx context.Context, n int, start func()) {
	g := s.cluster.convoys[live]
	for range cap(g.underway) {
		g.underway <- struct{}{}
	}
	g.patience = time.Hour
	start()
	for gathered := 0; gathered < n && ctx.Err() == nil; runtime.Gosched() {
		g.mu.Lock()
		if g.open != nil {
			gathered = len(g.open.members)
		}
		g.mu.Unlock()
	}
	for range cap(g.underway) {
		g.done()
	}
}
