package storage_test

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"chief/core"
	"chief/e2e/pgtest"
	"chief/e2e/storetest"
	"chief/storage"
)

func replica(t *testing.T, address string) *storage.Store {
	t.Helper()
	return storetest.Open(t, storage.Location{URL: address}).Store
}

func join(t *testing.T, s *storage.Store) (leave func()) {
	t.Helper()
	leave, err := s.Join(t.Context(), storage.NoDuty)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(leave)
	return leave
}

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

func TestSignalsAndAllowancesCrossReplicas(t *testing.T) {
	address := pgtest.Require(t)
	a, b := replica(t, address), replica(t, address)
	join(t, a)
	signals, cancel := b.Subscribe("U1")
	defer cancel()
	join(t, b)
	receive(t, signals) // It has begun to listen.

	storetest.Write(t, a, func(tx *storage.Tx) error { tx.Touch("U1"); return nil })
	a.Publish("U2", core.JSON(`"not theirs"`))
	a.Publish("U1", core.JSON(`"text"`))
	if changed, text := receive(t, signals), receive(t, signals); len(changed) != 0 || string(text) != `"text"` {
		t.Errorf("got %s and %s", changed, text)
	}
	once := storage.Rate{Every: time.Minute, Burst: 1}
	if first, second := a.Allowances().Take(t.Context(), "k", once), b.Allowances().Take(t.Context(), "k", once); first != 0 || second != time.Minute {
		t.Errorf("waits of %v and %v", first, second)
	}
}

func TestOneReplicaAtATimeWorksAlone(t *testing.T) {
	address := pgtest.Require(t)
	a, b := replica(t, address), replica(t, address)
	leave := join(t, a)
	join(t, b)
	turns := make(chan *storage.Store, 2)
	alone := func(s *storage.Store) (stop func()) {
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
	if held, err := b.Lease(t.Context(), "mailbox"); held || err != nil {
		t.Fatalf("a second replica got the turn: %v, %v", held, err)
	}
	defer alone(b)()
	stop()
	leave()
	if receive(t, turns) != b {
		t.Error("the turn did not pass on")
	}
}

func TestAReplicaThatWasTakenForDeadGivesUpItsTurn(t *testing.T) {
	s := replica(t, pgtest.Require(t))
	join(t, s)
	ctx, cancel := context.WithCancel(t.Context())
	turns, ended := make(chan context.Context, 1), make(chan struct{})
	go func() {
		defer close(ended)
		s.Alone(ctx, "mailbox", func(turn context.Context) { turns <- turn; <-turn.Done() })
	}()
	defer func() { cancel(); <-ended }()
	turn := receive(t, turns)
	storetest.Write(t, s, func(tx *storage.Tx) error {
		return errors.Join(tx.Exec(`DELETE FROM replicas`), tx.Exec(`INSERT INTO replicas VALUES ('other', '2999-01-01')`), tx.Exec(`UPDATE leases SET replica = 'other'`))
	})
	receive(t, turn.Done())
}

func TestAReplicaShowsThatItIsAliveWhileATableIsLocked(t *testing.T) {
	stores := twoStores(t)
	defer holdOpen(t, stores[0], func(tx *storage.Tx) error { return tx.Exec(`LOCK TABLE runs`) })()
	storetest.Must(0, stores[1].Beat(t.Context()))
	if !storetest.Must(stores[1].Read(t.Context()).HasLiveReplica()) {
		t.Error("its heartbeat was not stored")
	}
}

func TestReplicasThatTakeTurnsAtOnceKeepToEachRate(t *testing.T) {
	stores, rate := twoStores(t), storage.Rate{Every: time.Hour, Burst: 7}
	var taken [5]atomic.Int64
	var taking sync.WaitGroup
	for i := range 400 {
		taking.Go(func() {
			if key := i % len(taken); stores[i%2].Allowances().Take(t.Context(), strconv.Itoa(key), rate) == 0 {
				taken[key].Add(1)
			}
		})
	}
	taking.Wait()
	for key := range taken {
		if n := taken[key].Load(); n != 7 {
			t.Errorf("%d turns were taken of the key %d", n, key)
		}
	}
}
