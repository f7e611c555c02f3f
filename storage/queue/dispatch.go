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
	claim := rand.Int64()
	for _, l := range []Worklist{Runs, Deliveries} {
		if err == nil {
			err = q.claimAhead(tx, l, direct, claim)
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
			go q.workClaimed(j, claim)
		}
	}, err
}

func (q *Queue) claimAhead(tx *storage.Tx, l Worklist, jobs []storage.Job, claim int64) error {
	var ids []int64
	for _, j := range jobs {
		if Worklist(j.Table) == l {
			ids = append(ids, j.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	in, args := storage.List(4, ids)
	return tx.Exec(l.claiming()+`id IN `+in+` AND state = 'queued'`, append([]any{tx.Now, q.Replica, claim}, args...)...)
}

// claimedAhead is the key under which a worker's context has the claim that was made for its job.
type claimedAhead struct {
	list Worklist
	id   int64
}

func (q *Queue) workClaimed(j storage.Job, claim int64) {
	defer q.eager.release(j.Queue)
	ctx := context.WithValue(q.eager.ctx, claimedAhead{Worklist(j.Table), j.ID}, claim)
	if err := q.work(ctx, j); err != nil && ctx.Err() == nil {
		q.Log.Error("work failed", "job", j, "error", err)
	}
}
