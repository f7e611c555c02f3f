package storage

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
)

const (
	// readsAbreast is how many reads, or batches of them, are under way before the next ones travel together.
	readsAbreast = 2
	readsGather  = 10 * time.Millisecond
	maxReads     = 1000
)

// sharing is a pool on which reads that come at the same time share a round trip.
type sharing struct {
	*sqlx.DB
	replays *sqlx.DB
	reads   gathering[*statement]
}

// share sends each batch in an order, if there is one.
func share(pool, replays *sqlx.DB, order func(a, b *statement) int) *sharing {
	return &sharing{DB: pool, replays: replays, reads: gathering[*statement]{
		pool: pool.DB, underway: make(chan struct{}, readsAbreast), patience: readsGather, most: maxReads,
		carry: func(ctx context.Context, conn *sql.Conn, reads []*statement) {
			if order != nil {
				slices.SortStableFunc(reads, order)
			}
			_ = sendOn(ctx, conn, reads)
		},
	}}
}

func sendOn(ctx context.Context, conn *sql.Conn, statements []*statement) error {
	return conn.Raw(func(raw any) error { return send(ctx, raw.(*stdlib.Conn).Conn(), statements) })
}

func (s *sharing) QueryRowxContext(ctx context.Context, query string, args ...any) *sqlx.Row {
	if s.reads.goAhead() {
		defer s.reads.done()
		return s.DB.QueryRowxContext(ctx, query, args...)
	}
	return s.strand(ctx).QueryRowxContext(ctx, query, args...)
}

func (s *sharing) QueryxContext(ctx context.Context, query string, args ...any) (*sqlx.Rows, error) {
	if s.reads.goAhead() {
		defer s.reads.done()
		return s.DB.QueryxContext(ctx, query, args...)
	}
	return s.strand(ctx).QueryxContext(ctx, query, args...)
}

func (s *sharing) strand(ctx context.Context) *strand {
	var kept []*statement
	return &strand{
		DB: s.replays, apart: s.DB,
		keep: func(read *statement) { kept = append(kept, read) },
		wait: func() { s.answer(ctx, kept); kept = nil },
	}
}

// answer ends some reads.
func (s *sharing) answer(ctx context.Context, reads []*statement) {
	if s.reads.goAhead() {
		defer s.reads.done()
		_ = s.sendAlone(ctx, reads)
	} else {
		s.sendShared(ctx, reads)
	}
	for i, read := range reads { // By itself a read meets its own fault, if the fault was its own.
		if !read.ended() {
			fail(reads[i:i+1], s.sendAlone(ctx, reads[i:i+1]))
		}
	}
}

// sendShared sends copies, since the party goes on if ctx ends.
func (s *sharing) sendShared(ctx context.Context, reads []*statement) {
	copies := make([]*statement, len(reads))
	for i, read := range reads {
		copies[i] = new(*read)
	}
	select {
	case <-s.reads.join(copies...):
		for i, read := range reads {
			*read = *copies[i]
		}
	case <-ctx.Done():
	}
}

func (s *sharing) sendAlone(ctx context.Context, reads []*statement) error {
	conn, err := s.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // It only goes back to the pool.
	return sendOn(ctx, conn, reads)
}

// Apart returns a Reader for what may be large or slow, which must not travel with other people's reads.
func (r Reader) Apart() Reader {
	switch db := r.db.(type) {
	case *sharing:
		r.db = db.DB
	case *strand:
		if db.apart != nil {
			r.db = db.apart
		}
	}
	return r
}
