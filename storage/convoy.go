package storage

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"chief/core"
)

// When many people write at once, their writes go in convoys. A convoy is one transaction, whose writes share their round
// trips and their wait for the disk. They have no scope in common, so the order of their statements does not matter.
// If one of them fails or is held up, the convoy is rolled back, and each is run again by itself.
const (
	// writesAbreast is how many writes, or convoys, are under way before the next ones travel together.
	writesAbreast = 2
	writesGather  = 25 * time.Millisecond
	maxConvoy     = 64
	// convoyPatience is how long a convoy waits for what another transaction has locked.
	convoyPatience = `'100ms'`
)

// traffic is a kind of write that has convoys of its own. A convoy lasts as long as its longest write, and a sweep's are long.
type traffic int

const (
	live traffic = iota
	sweeping
)

// scopedWrite is a call of WriteIn. It has its err once it has ended.
type scopedWrite struct {
	scope Scope
	locks []int64
	fn    func(*Tx) error

	ended bool
	err   error
}

func (c *cluster) newConvoys() *gathering[*scopedWrite] {
	return &gathering[*scopedWrite]{pool: c.writers.DB, underway: make(chan struct{}, writesAbreast), patience: writesGather, most: maxConvoy, carry: c.convoy}
}

func (c *cluster) writeIn(ctx context.Context, convoys *gathering[*scopedWrite], scope Scope, fn func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := c.writeContext()
	defer cancel()
	w := &scopedWrite{scope: scope, locks: c.locksOf(scope), fn: fn}
	release, err := c.held.take(ctx, w.locks)
	if err != nil {
		return err
	}
	defer release()
	if convoys.goAhead() {
		defer convoys.done()
	} else if <-convoys.join(w); w.ended {
		return w.err
	}
	conn, err := c.writers.Conn(ctx)
	if err != nil {
		return fmt.Errorf("storage: begin: %w", err)
	}
	defer conn.Close() //nolint:errcheck // It only goes back to the pool.
	c.convoy(ctx, conn, []*scopedWrite{w})
	return w.err
}

// convoy ends some writes, but for those that must be run again by themselves.
func (c *cluster) convoy(ctx context.Context, conn *sql.Conn, writes []*scopedWrite) {
	committing, err := c.transact(ctx, conn, writes)
	final := err == nil || len(writes) == 1 || committing && IsOutage(err) // That commit may have taken effect.
	for _, w := range writes {
		if w.ended = final || errors.Is(w.err, errStrayed); final {
			w.err = err
		}
	}
}

// transact runs some writes in one transaction, and reports whether it got as far as committing.
func (c *cluster) transact(ctx context.Context, conn *sql.Conn, writes []*scopedWrite) (committing bool, err error) {
	p, sqlTx, err := begin(ctx, conn, len(writes) > 1)
	if err != nil {
		return false, err
	}
	defer sqlTx.Rollback() //nolint:errcheck // A no-op after the commit; before it, the first error is the one to report.
	db := &strand{DB: c.replays, keep: p.keep, wait: p.flush}
	all := c.newTx(ctx, db)
	all.pipeline = p
	var locks []int64
	for _, w := range writes {
		locks = append(locks, w.locks...)
	}
	slices.Sort(locks)
	if err := c.takeTurnAt(all, locks); err != nil {
		return false, err
	}
	db.interleave(len(writes), func(i int) { writes[i].err = c.runFenced(all, writes[i]) })
	for _, w := range writes {
		if w.err != nil {
			return false, w.err
		}
	}
	return true, c.finish(all, sqlTx)
}

// runFenced runs a write as part of a transaction.
func (c *cluster) runFenced(all *Tx, w *scopedWrite) error {
	fenced, stop := context.WithCancelCause(all.ctx)
	defer stop(nil)
	tx := c.newTx(fenced, all.db)
	tx.pipeline, tx.fence = all.pipeline, &fence{w.scope, c.Scoped, stop}
	err := core.Contain(func() error { return w.fn(tx) })
	if errors.Is(context.Cause(fenced), errStrayed) { // Whatever fn made of that.
		return errStrayed
	}
	all.absorb(tx)
	return cmp.Or(tx.checkAll(), err) // Without a pipeline, fn would have ended at a check.
}
