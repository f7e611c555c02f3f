package queue_test

import (
	"cmp"
	"errors"
	"slices"
	"testing"

	"chief/e2e/pgtest"
	"chief/e2e/storetest"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

func TestNobodyIsToldOfTheWaitOfWorkWhoseReplicaHasDied(t *testing.T) {
	s := storetest.Open(t, storage.Location{Dir: t.TempDir(), URL: pgtest.URL(t)}).Store
	storetest.Write(t, s, func(tx *storage.Tx) error {
		const add = `INSERT INTO runs (key, alias, kind, person, place, input, task_id, firing, lane, queue, state, created_at, replica, why, tell_at)
			VALUES ($1, $1, '', $1, '{}', '{}', '', '{}', $1, 'live', 'running', $2, $1, $1, $2)`
		return cmp.Or(tx.Exec(`INSERT INTO replicas (id, seen_at) VALUES ('alive', $1)`, tx.Now), tx.Exec(add, "alive", tx.Now), tx.Exec(add, "dead", tx.Now))
	})
	var told []string
	sweep := queue.Runs.Explanations(func(_ *storage.Tx, _ int64, why string) error { told = append(told, why); return nil })
	if err := s.Sweep(t.Context(), sweep, nil); err != nil || !slices.Equal(slices.Compact(told), []string{"alive"}) {
		t.Errorf("told of %v: %v", told, err)
	}
}

func TestOneExplanationCoversAllThatItsPersonIsWaitingFor(t *testing.T) {
	s := storetest.New(t)
	var told []string
	tell := queue.Explainer(func(_ *storage.Tx, _ int64, why string) error { told = append(told, why); return nil })
	runs := []ledger.Run{{Key: "first", Person: "UANA"}, {Key: "second", Person: "UANA"}, {Key: "another's", Person: "UBEN"}}
	storetest.Write(t, s, func(tx *storage.Tx) (err error) {
		for i := range runs {
			runs[i].State = queue.Delayed
			_, added := ledger.AddRun(tx, &runs[i])
			err = errors.Join(err, added, queue.Runs.ExplainAt(tx, &runs[i].Ticket, tx.Now, runs[i].Key))
		}
		return errors.Join(err, queue.Runs.ExplainNow(tx, runs[0].ID, tell), tx.Exec(`UPDATE runs SET state = 'done' WHERE key = 'first'`))
	})
	storetest.Must(0, s.Sweep(t.Context(), queue.Runs.Explanations(tell), nil))
	if !slices.Equal(told, []string{"first", "another's"}) {
		t.Errorf("told %q", told)
	}
}
