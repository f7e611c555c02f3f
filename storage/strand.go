package storage

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"iter"
	"slices"

	"github.com/jmoiron/sqlx"

	"chief/core"
)

// strand is a database that keeps statements back until someone needs an answer. It is for one goroutine.
type strand struct {
	// DB replays the answers.
	*sqlx.DB
	keep func(*statement)
	// wait returns once all that was kept has ended.
	wait func()
	// apart is where a large read can go instead. It is nil in a transaction.
	apart *sqlx.DB
}

func (s *strand) add(ctx context.Context, query string, args []any) promise {
	p := promise{s, &statement{sql: query, args: args, err: ctx.Err()}}
	if !p.ended() {
		s.keep(p.statement)
	}
	return p
}

func (s *strand) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	p := s.add(ctx, query, args)
	return p, p.err
}

func (s *strand) QueryxContext(ctx context.Context, query string, args ...any) (*sqlx.Rows, error) {
	return s.DB.QueryxContext(context.WithoutCancel(ctx), "", s.add(ctx, query, args).await())
}

func (s *strand) QueryRowxContext(ctx context.Context, query string, args ...any) *sqlx.Row {
	return s.DB.QueryRowxContext(context.WithoutCancel(ctx), "", s.add(ctx, query, args).await())
}

// promise is the result of a statement that may not have left yet.
type promise struct {
	strand *strand
	*statement
}

func (p promise) await() *statement {
	if !p.ended() {
		p.strand.wait()
	}
	return p.statement
}

func (p promise) LastInsertId() (int64, error) { return 0, errors.ErrUnsupported }

// RowsAffected speaks of its own statement alone: a later one may have failed.
func (p promise) RowsAffected() (int64, error) { return p.await().count, p.err }

// interleave runs n parts as coroutines. Each goes on until it needs an answer, and then one round trip serves them all.
func (s *strand) interleave(n int, part func(i int)) {
	if n == 1 {
		part(0)
		return
	}
	wait := s.wait
	defer func() { s.wait = wait }()
	resumes := make([]func() (struct{}, bool), n)
	for i := range resumes {
		resumes[i], _ = iter.Pull(func(yield func(struct{}) bool) { // All are run to their ends.
			var pause func()
			pause = func() { yield(struct{}{}); s.wait = pause }
			s.wait = pause
			part(i)
		})
	}
	finishes := func(resume func() (struct{}, bool)) bool { _, waits := resume(); return !waits }
	for resumes = slices.DeleteFunc(resumes, finishes); len(resumes) > 0; resumes = slices.DeleteFunc(resumes, finishes) {
		wait()
	}
}

// Together calls functions that do not depend on each other, and returns the first of their errors. On PostgreSQL their
// statements share round trips: they take turns, never run at once, and so must hold no lock while they query. In a write they may use its Tx.
func (r Reader) Together(parts ...func(Reader) error) error {
	if shared, ok := r.db.(*sharing); ok {
		r.db = shared.strand(r.ctx)
	}
	errs := make([]error, len(parts))
	if s, ok := r.db.(*strand); ok {
		s.interleave(len(parts), func(i int) { errs[i] = core.Contain(func() error { return parts[i](r) }) })
		return cmp.Or(errs...)
	}
	for _, part := range parts {
		if err := part(r); err != nil {
			return err
		}
	}
	return nil
}
