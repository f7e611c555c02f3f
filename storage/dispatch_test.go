package storage_test

import (
	"context"
	"runtime"
	"testing"
	"time"

	"chief/e2e/pgtest"
	"chief/e2e/storetest"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// claiming starts workers that only claim runs. stop waits for them, and returns what they got.
func claiming(t *testing.T) (q *queue.Queue, stop func() []ledger.Run) {
	q = storetest.Open(t, storage.Location{Dir: t.TempDir(), URL: pgtest.URL(t)})
	claimed := make(chan ledger.Run, 10)
	storetest.Must(0, q.Start(t.Context(), queue.Workers{Run: func(ctx context.Context, id int64) error {
		if run, err := ledger.ClaimRun(ctx, q.Store, id); err == nil {
			claimed <- run
		}
		return nil
	}}))
	return q, func() (runs []ledger.Run) {
		storetest.Must(0, q.Stop(time.Minute))
		for len(claimed) > 0 {
			runs = append(runs, <-claimed)
		}
		return runs
	}
}

func TestLiveWorkIsClaimedOnceWithItsCommitAndNeedsNoJob(t *testing.T) {
	q, stop := claiming(t)
	storetest.Write(t, q.Store, func(tx *storage.Tx) error {
		storetest.Must(0, addRun("k", "U1", queue.Ticket{})(tx))
		return queue.Runs.Enqueue(tx, `key = 'k'`)
	})
	running := countOf(t, q.Store, `runs WHERE state = 'running'`)
	if runs, jobs := stop(), countOf(t, q.Store, `river_job`); running != 1 || jobs != 0 || len(runs) != 1 || runs[0].Attempt != 1 {
		t.Errorf("%d running, %d jobs, and the workers got %+v", running, jobs, runs)
	}
}

func TestWorkIsDoneIfItsCommitTakesEffectAfterItWasGivenUpOn(t *testing.T) {
	q, stop := claiming(t)
	storetest.Write(t, q.Store, func(tx *storage.Tx) error {
		storetest.Must(0, addRun("k", "U1", queue.Ticket{})(tx))
		id := storetest.Must(storage.One[int64](tx.Reader, `SELECT id FROM runs`))
		storetest.Must(q.Dispatch(t.Context(), tx, nil, []storage.Job{{Table: "runs", ID: id, Queue: queue.Live}}))()
		for q.WaitingWrites() == 0 {
			runtime.Gosched()
		}
		return nil
	})
	if runs := stop(); len(runs) != 1 {
		t.Errorf("the workers got %+v", runs)
	}
}
