package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"chief/core"
)

// Scope names the people and channels whose rows a write reads in order to change them. On PostgreSQL, writes whose
// scopes share no name go on side by side, though never beside a Write. So whatever only a Write changes stands still.
type Scope []string

// errStrayed means that a write was rolled back because it reached beyond its scope.
var errStrayed = errors.New("the write left its scope")

// WriteIn is Write for fn that normally keeps to a scope. If it does not,
// it is rolled back and run by Write, so it must bear being run again. It has its turn from its first answer on:
// on PostgreSQL, what needs no answer leaves with the next statement that does, and an error may show only there.
func (s *Store) WriteIn(ctx context.Context, scope Scope, fn func(*Tx) error) error {
	if s.cluster != nil {
		if err := s.cluster.writeIn(ctx, scope, fn); !errors.Is(err, errStrayed) {
			return err
		}
	}
	return s.Write(ctx, fn)
}

// InsistIn is to WriteIn as Insist is to Write.
func (s *Store) InsistIn(ctx context.Context, scope Scope, fn func(*Tx) error) error {
	return s.insist(ctx, func(ctx context.Context) error { return s.WriteIn(ctx, scope, fn) })
}

// Needs says that the write depends on the rows of a person or a channel.
func (tx *Tx) Needs(name string) {
	if tx.fence != nil && !slices.Contains(tx.fence.scope, name) {
		tx.NeedsAll()
	}
}

// NeedsAll says that the write depends on rows that may be anyone's.
func (tx *Tx) NeedsAll() {
	if tx.fence != nil {
		tx.fence.stop(errStrayed)
	}
}

// fence ends a write that leaves its scope, or changes a table that is not Scoped: every statement from then on fails.
type fence struct {
	scope  Scope
	tables []string
	stop   context.CancelCauseFunc
}

var (
	changing      = regexp.MustCompile(`(?i)\b(?:DO\s+UPDATE|(?:INTO|DELETE\s+FROM|UPDATE)\s+(\S+))`)
	changedTables sync.Map
)

func (f *fence) check(statement string) {
	matches, known := changedTables.Load(statement)
	if !known {
		matches = changing.FindAllStringSubmatch(statement, -1)
		changedTables.Store(statement, matches)
	}
	for _, match := range matches.([][]string) {
		if table := match[1]; table != "" && !slices.Contains(f.tables, table) {
			f.stop(errStrayed)
		}
	}
}

func (c *cluster) writeIn(ctx context.Context, scope Scope, fn func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := c.writeContext()
	defer cancel()
	locks := c.locksOf(scope)
	release, err := c.held.take(ctx, locks)
	if err != nil {
		return err
	}
	defer release()
	sqlTx, err := c.writers.BeginTxx(ctx, nil)
	if err != nil {
		return fmt.Errorf("storage: begin: %w", err)
	}
	defer sqlTx.Rollback() //nolint:errcheck // A no-op after the commit; before it, the first error is the one to report.
	fenced, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	tx := c.newTx(fenced, sqlTx)
	tx.pipelined = true
	if err := c.takeTurnAt(tx, locks); err != nil {
		return err
	}
	tx.fence = &fence{scope, c.Scoped, stop}
	err = core.Contain(func() error { return fn(tx) })
	if errors.Is(context.Cause(fenced), errStrayed) { // Whatever fn made of that.
		return errStrayed
	} else if err := cmp.Or(tx.checkAll(), err); err != nil { // Without a pipeline, fn would have ended at a check.
		return err
	}
	tx.fence = nil
	return c.finish(tx, sqlTx)
}

// Append is Insist for a write of one statement that adds a row and depends on none. On PostgreSQL that needs no transaction.
func (s *Store) Append(ctx context.Context, fn func(*Tx) error) error {
	if s.cluster == nil {
		return s.Insist(ctx, fn)
	}
	return s.insist(ctx, func(context.Context) error {
		ctx, cancel := s.writeContext()
		defer cancel()
		return fn(s.cluster.outside(ctx))
	})
}
