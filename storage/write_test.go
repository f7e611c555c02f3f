package storage

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"chief/core"
)

func TestWritesThatShareACommitSucceedAndFailAlone(t *testing.T) {
	s, boom := newStore(t), errors.New("boom")
	const n = 40
	errs := make([]error, n)
	var writers sync.WaitGroup
	write(t, s, func(*Tx) error { // Hold the writer until all the others are in line.
		for i := range n {
			writers.Go(func() {
				errs[i] = s.Write(t.Context(), func(tx *Tx) error {
					if _, err := tx.AddRun(&Run{Key: fmt.Sprint(i), Kind: CommandRun, Person: fmt.Sprint(i)}); err != nil {
						return err
					}
					switch i % 4 {
					case 1:
						return boom
					case 2:
						return tx.exec(`INSERT INTO nowhere VALUES (1)`)
					case 3:
						panic("ouch")
					}
					return nil
				})
			})
		}
		for waiting := 0; waiting < n; runtime.Gosched() {
			s.writes.mu.Lock()
			waiting = len(s.writes.waiting)
			s.writes.mu.Unlock()
		}
		return nil
	})
	writers.Wait()
	for i, err := range errs {
		stored, _ := one[bool](s.Read(t.Context()), `SELECT EXISTS (SELECT 1 FROM runs WHERE key = $1)`, fmt.Sprint(i))
		if want := []string{"<nil>", "boom", "nowhere", "ouch"}[i%4]; !strings.Contains(fmt.Sprint(err), want) || stored != (err == nil) {
			t.Errorf("write %d: %v, stored %v", i, err, stored)
		}
	}
	if jobs, _ := one[int](s.Read(t.Context()), `SELECT count(*) FROM river_job`); jobs != n/4 {
		t.Errorf("%d jobs", jobs)
	}
}

func TestAnyTextCanBeStored(t *testing.T) {
	s := newStore(t)
	write(t, s, func(tx *Tx) error { return tx.SavePerson(core.Person{ID: "U1", Name: "a\x00b\xffc"}) })
	if p, err := s.Read(t.Context()).Person("U1"); err != nil || p.Name != "a\uFFFDb\uFFFDc" {
		t.Errorf("got %q, %v", p.Name, err)
	}
}

func TestAnAllowanceGivesItsBurstAndThenItsRate(t *testing.T) {
	s, now := newStore(t), epoch
	s.now = func() time.Time { return now }
	a, rate := s.Allowances(), Rate{Every: time.Second, Burst: 3}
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
