package queue_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"chief/e2e/pgtest"
	"chief/e2e/storetest"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

func TestAFailedWriteLeavesNeitherRowNorJob(t *testing.T) {
	s, boom := storetest.New(t), errors.New("boom")
	err := s.Write(t.Context(), func(tx *storage.Tx) error {
		_, err := ledger.AddRun(tx, &ledger.Run{Key: "k", Kind: ledger.CommandRun})
		return errors.Join(err, boom)
	})
	n, _ := storage.One[int](s.Read(t.Context()), `SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM river_job)`)
	if !errors.Is(err, boom) || n != 0 {
		t.Errorf("got %v and %d rows", err, n)
	}
}

// Whatever mix of arrivals, repeats, delays and crashes, each lane ends each run once and in order.
func TestLanesKeepTheirOrder(t *testing.T) {
	stage, random := newStage(t), rand.New(rand.NewPCG(7, 7))
	s := stage.Store
	added, ended := map[string][]int64{}, map[string][]int64{}
	work := func(ticket queue.Ticket, fate int) {
		run, err := ledger.ClaimRun(t.Context(), s, ticket.ID)
		if err != nil {
			t.Fatal(err)
		}
		switch fate {
		case 0:
			storetest.Write(t, s, queue.Requeue)
		case 1:
			storetest.Write(t, s, func(tx *storage.Tx) error { return ledger.DelayRun(tx, &run, tx.Now, "busy") })
		default:
			storetest.Write(t, s, func(tx *storage.Tx) error {
				return ledger.EndRun(tx, &run, []queue.State{queue.Done, queue.Failed}[fate%2], "")
			})
			ended[run.Person] = append(ended[run.Person], run.ID)
		}
	}
	for step := 0; ; step++ {
		if step < 150 {
			if run := storetest.AddRun(t, s, fmt.Sprint(random.IntN(120)), fmt.Sprint("U", random.IntN(4))); run.ID != 0 {
				added[run.Person] = append(added[run.Person], run.ID)
			}
		}
		stage.elapsed.Add(int64(time.Minute))
		err := queue.Wake(t.Context(), s)
		heads, _ := queue.Backlog(s.Read(t.Context()))
		if err != nil || len(heads) > 4 {
			t.Fatalf("%d heads for 4 lanes, %v", len(heads), err)
		}
		if len(heads) > 0 {
			work(heads[random.IntN(len(heads))], random.IntN(4))
		} else if step >= 150 {
			break
		}
	}
	for person, want := range added {
		if !slices.Equal(ended[person], want) {
			t.Errorf("%s: ended %v, want %v", person, ended[person], want)
		}
	}
}

func TestARowWhoseJobWasLostGetsAnother(t *testing.T) {
	q := storetest.Open(t, storage.Location{URL: pgtest.Require(t)})
	s := q.Store
	storetest.AddRun(t, s, "k", "U1")
	storetest.Write(t, s, func(tx *storage.Tx) error {
		return tx.Exec(`UPDATE river_job SET state = 'running', attempted_at = now() - interval '6 seconds'`)
	})
	if err := q.Rescue(t.Context()); err != nil {
		t.Fatal(err)
	}
	if states, err := storage.Many[string](s.Read(t.Context()), `SELECT state::text FROM river_job`); len(states) != 1 || states[0] != "available" {
		t.Errorf("jobs: %v, %v", states, err)
	}
}
