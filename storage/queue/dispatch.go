package queue

import (
	"context"
	"database/sql"
	"math/rand/v2"
	"slices"

	"github.com/riverqueue/river"

	"chief/core"
	"chief/storage"
)

// Dispatch implements storage.Dispatcher. What a person is waiting for is claimed in the transaction that
// queued it, and needs no job: if this process dies, its rows are recovered like any that it was working.
func (q *Queue) Dispatch(ctx context.Context, tx *storage.Tx, sqlTx *sql.Tx, jobs []storage.Job) (ended func(), err error) {
	var direct []storage.Job
	var later []river.InsertManyParams
	for _, j := range jobs {
		switch {
		case slices.Contains(direct, j): // Two workers must not share a claim.
		case q.eager.reserve(j.Queue):
			direct = append(direct, j)
		default:
			later = append(later, river.InsertManyParams{Args: job(j), InsertOpts: &river.InsertOpts{Queue: j.Queue}})
		}
	}
	claims := map[Worklist]claim{}
	for _, l := range []Worklist{Runs, Deliveries} {
		if err == nil {
			claims[l], err = q.claimAhead(tx, l, direct)
		}
	}
	if err == nil && len(later) > 0 {
		if err = tx.Flush(); err == nil { // River's rows need the whole driver, not what a pipeline makes of them.
			_, err = q.river.InsertManyTx(ctx, sqlTx, later)
		}
	}
	return func() {
		if len(later) > 0 {
			core.Nudge(q.rest.alarm)
		}
		for _, j := range direct {
			go q.workClaimed(j, claims[Worklist(j.Table)])
		}
	}, err
}

// claim is one that was made ahead for some rows.
type claim struct {
	number int64
	rows   *storage.Returned
}

func (q *Queue) claimAhead(tx *storage.Tx, l Worklist, jobs []storage.Job) (c claim, err error) {
	c.number = rand.Int64()
	var ids []int64
	for _, j := range jobs {
		if Worklist(j.Table) == l {
			ids = append(ids, j.ID)
		}
	}
	if len(ids) == 0 {
		return c, nil
	}
	in, args := storage.List(4, ids)
	c.rows, err = tx.ExecReturning(l.claiming()+`id IN `+in+` AND state = 'queued'`, append([]any{tx.Now, q.Replica, c.number}, args...)...)
	return c, err
}

// claimedAhead is the key under which a worker's context has the claim that was made for its job.
type claimedAhead struct {
	list Worklist
	id   int64
}

func (q *Queue) workClaimed(j storage.Job, c claim) {
	defer q.eager.release(j.Queue)
	ctx := context.WithValue(q.eager.ctx, claimedAhead{Worklist(j.Table), j.ID}, c)
	if err := q.work(ctx, j); err != nil && ctx.Err() == nil {
		q.Log.Error("work failed", "job", j, "error", err)
	}
}
