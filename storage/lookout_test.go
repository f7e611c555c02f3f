package storage_test

import (
	"testing"
	"time"

	"chief/e2e/storetest"
	"chief/storage"
)

func TestAnAllowanceIsNotHeldUpWhenTheClockStepsBack(t *testing.T) {
	for _, step := range []time.Duration{40 * time.Second, time.Hour} {
		s, now := storetest.New(t), storetest.Epoch
		s.Clock = func() time.Time { return now }
		a, rate := s.Allowances(), storage.Rate{Every: time.Second, Burst: 1}
		a.Take(t.Context(), "k", rate)
		a.Bar(t.Context(), "m", time.Second)
		now = now.Add(-step)
		if wait := max(a.Take(t.Context(), "k", rate), a.Barred(t.Context(), "m")); wait > time.Second {
			t.Errorf("after a step of %v, it waits %v", step, wait)
		}
		now = now.Add(time.Second)
		if first, second := a.Take(t.Context(), "k", rate), a.Take(t.Context(), "k", rate); first != 0 || second != time.Second {
			t.Errorf("after a step of %v, the rate gives %v and %v", step, first, second)
		}
	}
}

func TestALookoutIsQuietUntilSomethingFallsDueWhoeverStoredIt(t *testing.T) {
	c := newChores(t, 0, nil)
	if c.Shared() {
		listening, cancel := c.Subscribe("U1")
		defer cancel()
		defer storetest.Must(c.Join(t.Context(), storage.NoDuty))()
		<-listening
	}
	other := storetest.Must(storage.OpenExisting(t.Context(), c.At, storetest.Options()))
	defer func() { storetest.Must(0, other.Close()) }()
	lookout := c.Lookout(t.Context(), []storage.Sweep{{Name: "do the chore", Table: "chores", Due: `done = 0 AND due_at <= $1`}})
	want := func(when string, quiet bool) {
		t.Helper()
		if got := storetest.Must(lookout.Quiet(t.Context())); got != quiet {
			t.Errorf("%s: quiet is %v", when, got)
		}
	}
	set := func(s *storage.Store, due time.Time) {
		storetest.Write(t, s, func(tx *storage.Tx) error {
			tx.Touch("U0")
			return tx.Exec(`INSERT INTO chores VALUES ('c', 'U0', $1, 0) ON CONFLICT (id) DO UPDATE SET due_at = $1`, due)
		})
	}
	want("with nothing stored", true)
	set(c.Store, c.now)
	want("after its own commit", false)
	set(c.Store, c.now.Add(time.Hour))
	want("an hour before", true)
	c.now = c.now.Add(time.Hour)
	want("at the time", false)
	set(c.Store, c.now.Add(time.Hour))
	want("once it is put off", true)

	heard, cancel := c.Subscribe("U0")
	defer cancel()
	set(other, c.now)
	if c.Shared() {
		<-heard
	}
	want("after another process's commit", false)
}
