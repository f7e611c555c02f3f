package storage

import (
	"context"
	"testing"
	"time"

	"chief/core"
	"chief/e2e/pgtest"
)

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(time.Minute):
		t.Fatal("nothing came")
		return *new(T)
	}
}

func joined(t *testing.T, address string) *Store {
	t.Helper()
	s := newReplica(t, address)
	if err := s.cluster.join(t.Context()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.cluster.leave)
	return s
}

func TestSignalsAndAllowancesCrossReplicas(t *testing.T) {
	address := pgtest.Require(t)
	a, b := joined(t, address), newReplica(t, address)
	signals, cancel := b.Subscribe("U1")
	defer cancel()
	if err := b.cluster.join(t.Context()); err != nil {
		t.Fatal(err)
	}
	defer b.cluster.leave()
	receive(t, signals) // It has begun to listen.

	write(t, a, func(tx *Tx) error { tx.Touch("U1"); return nil })
	a.Publish("U2", core.JSON(`"not theirs"`))
	a.Publish("U1", core.JSON(`"text"`))
	if changed, text := receive(t, signals), receive(t, signals); len(changed) != 0 || string(text) != `"text"` {
		t.Errorf("got %s and %s", changed, text)
	}
	once := Rate{Every: time.Minute, Burst: 1}
	if first, second := a.Allowances().Take(t.Context(), "k", once), b.Allowances().Take(t.Context(), "k", once); first != 0 || second != time.Minute {
		t.Errorf("waits of %v and %v", first, second)
	}
}

func TestOneReplicaAtATimeWorksAlone(t *testing.T) {
	address := pgtest.Require(t)
	a, b := joined(t, address), joined(t, address)
	turns := make(chan *Store, 2)
	alone := func(s *Store) (stop func()) {
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			s.Alone(ctx, "mailbox", func(ctx context.Context) { turns <- s; <-ctx.Done() })
		}()
		return func() { cancel(); <-ended }
	}
	stop := alone(a)
	receive(t, turns)
	if held, err := b.cluster.lease(t.Context(), "mailbox"); held || err != nil {
		t.Fatalf("a second replica got the turn: %v, %v", held, err)
	}
	defer alone(b)()
	stop()
	a.cluster.leave()
	if receive(t, turns) != b {
		t.Error("the turn did not pass on")
	}
}

func TestARowWhoseJobWasLostGetsAnother(t *testing.T) {
	s := newReplica(t, pgtest.Require(t))
	addRun(t, s, "k", "U1")
	write(t, s, func(tx *Tx) error {
		return tx.exec(`UPDATE river_job SET state = 'running', attempted_at = now() - interval '6 seconds'`)
	})
	if err := s.cluster.takeOver(t.Context()); err != nil {
		t.Fatal(err)
	}
	if states, err := many[string](s.Read(t.Context()), `SELECT state::text FROM river_job`); len(states) != 1 || states[0] != "available" {
		t.Errorf("jobs: %v, %v", states, err)
	}
}
