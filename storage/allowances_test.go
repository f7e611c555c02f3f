package storage_test

import (
	"testing"
	"time"

	"chief/e2e/storetest"
	"chief/storage"
)

func TestAnAllowanceGivesItsBurstAndThenItsRate(t *testing.T) {
	s, now := storetest.New(t), storetest.Epoch
	s.Clock = func() time.Time { return now }
	a, rate := s.Allowances(), storage.Rate{Every: time.Second, Burst: 3}
	for i, c := range []struct{ after, want time.Duration }{
		{0, 0},
		{0, 0},
		{0, 0},
		{0, time.Second},
		{400 * time.Millisecond, 600 * time.Millisecond},
		{600 * time.Millisecond, 0},
		{0, time.Second},
		{time.Hour, 0},
		{0, 0},
		{0, 0},
		{0, time.Second},
	} {
		now = now.Add(c.after)
		if got := a.Take(t.Context(), "k", rate); got != c.want {
			t.Errorf("turn %d: wait %v, want %v", i, got, c.want)
		}
	}
	a.Bar(t.Context(), "m", 30*time.Second)
	a.Bar(t.Context(), "m", time.Second)
	if got, other := a.Barred(t.Context(), "m"), a.Barred(t.Context(), "other"); got != 30*time.Second || other != 0 {
		t.Errorf("barred for %v and %v", got, other)
	}
}

func TestAskingAboutABarSetsNone(t *testing.T) {
	now := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	allowances := (&storage.Store{Options: storage.Options{Clock: func() time.Time { return now }}}).Allowances()
	for range 2 {
		if wait := allowances.Barred(t.Context(), "method"); wait != 0 {
			t.Errorf("barred for %v, though nobody set a bar", wait)
		}
		now = now.Add(-time.Millisecond)
	}
}
