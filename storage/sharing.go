package storage

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
)

const (
	// readsAbreast is how many reads, or batches of them, are under way before the next ones wait and travel together.
	readsAbreast = 2
	// gatherFor is the longest that they wait, so that slow reads hold up no others.
	gatherFor = 2 * time.Millisecond
)

// sharing is a pool on which reads that come at the same time share a round trip.
type sharing struct {
	*sqlx.DB
	// replays turns a reply into the rows that database/sql would have made of it.
	replays  *sqlx.DB
	underway chan struct{}

	mu        sync.Mutex
	gathering *party
}

// party is the reads that travel together.
type party struct {
	batch pgx.Batch
	back  chan struct{}
}

func share(pool *sqlx.DB) *sharing {
	s := &sharing{DB: pool, replays: sqlx.NewDb(sql.OpenDB(replayer{}), postgresDriver), underway: make(chan struct{}, readsAbreast)}
	s.replays.SetMaxIdleConns(1000) // They are empty structs.
	return s
}

func (s *sharing) QueryRowxContext(ctx context.Context, query string, args ...any) *sqlx.Row {
	db, args, done := s.route(ctx, query, args)
	defer done()
	return db.QueryRowxContext(ctx, query, args...)
}

func (s *sharing) QueryxContext(ctx context.Context, query string, args ...any) (*sqlx.Rows, error) {
	db, args, done := s.route(ctx, query, args)
	defer done()
	return db.QueryxContext(ctx, query, args...)
}

// route returns where a query's rows are to be had, and with what arguments.
func (s *sharing) route(ctx context.Context, query string, args []any) (_ *sqlx.DB, _ []any, done func()) {
	select {
	case s.underway <- struct{}{}:
		return s.DB, args, func() { <-s.underway }
	default:
	}
	r, back := s.join(query, args)
	select {
	case <-back:
		if r.arrived {
			return s.replays, []any{r}, func() {}
		}
	case <-ctx.Done():
	}
	return s.DB, args, func() {} // Alone it meets its own fault, if the fault was its own.
}

func (s *sharing) join(query string, args []any) (*reply, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gathering == nil {
		s.gathering = &party{back: make(chan struct{})}
		go s.travel(s.gathering)
	}
	return enqueue(&s.gathering.batch, query, args), s.gathering.back
}

func (s *sharing) travel(p *party) {
	defer close(p.back)
	select {
	case s.underway <- struct{}{}:
		defer func() { <-s.underway }()
	case <-time.After(gatherFor):
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute) // The network may have gone.
	defer cancel()
	conn, err := s.Conn(ctx)
	s.mu.Lock()
	s.gathering = nil
	s.mu.Unlock()
	if err == nil {
		_ = conn.Raw(func(raw any) error { return raw.(*stdlib.Conn).Conn().SendBatch(ctx, &p.batch).Close() })
		_ = conn.Close()
	}
}

// replayer is a driver whose rows are the reply that is its query's argument.
type replayer struct{}

func (replayer) QueryContext(_ context.Context, _ string, args []driver.NamedValue) (driver.Rows, error) {
	return args[0].Value.(*reply), nil
}

func (r replayer) Connect(context.Context) (driver.Conn, error) { return r, nil }
func (replayer) Driver() driver.Driver                          { return nil }
func (replayer) CheckNamedValue(*driver.NamedValue) error       { return nil }
func (replayer) Prepare(string) (driver.Stmt, error)            { return nil, errors.ErrUnsupported }

func (replayer) Begin() (driver.Tx, error) { return nil, errors.ErrUnsupported }
func (replayer) Close() error              { return nil }

// Apart returns a Reader for what may be large or slow, which must not travel with other people's reads.
func (r Reader) Apart() Reader {
	if s, ok := r.db.(*sharing); ok {
		r.db = s.DB
	}
	return r
}
