package storage_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"testing"
	"time"

	"chief/e2e/storetest"
	"chief/storage"
)

// chores is a table of rows that are all due, and a sweep that counts how often each was done.
type chores struct {
	*storage.Store
	counting sync.Mutex
	t        *testing.T
	now      time.Time
	// faults are met after the row has been written to.
	faults map[string]func() error
	// tries counts the sweeps in which each row was tried, and triedAt is the time of the last.
	tries     map[string]int
	triedAt   map[string]time.Time
	reportErr error
	reported  []storage.DueRow
}

func newChores(t *testing.T, n int, faults map[string]func() error) *chores {
	c := &chores{Store: storetest.New(t), t: t, now: storetest.Epoch, faults: faults, tries: map[string]int{}, triedAt: map[string]time.Time{}}
	c.Clock, c.Scoped = func() time.Time { return c.now }, []string{"chores"}
	storetest.Write(t, c.Store, func(tx *storage.Tx) error {
		err := tx.Exec(`CREATE TABLE chores (id TEXT PRIMARY KEY, owner TEXT, due_at TIMESTAMP, done INTEGER)`)
		for i := range n {
			err = errors.Join(err, tx.Exec(`INSERT INTO chores VALUES ($1, $2, $3, 0)`, fmt.Sprintf("c%03d", i), fmt.Sprint("U", i), tx.Now))
		}
		return err
	})
	return c
}

func (c *chores) do(tx *storage.Tx, id string) error {
	c.counting.Lock()
	if !c.triedAt[id].Equal(tx.Now) {
		c.tries[id], c.triedAt[id] = c.tries[id]+1, tx.Now
	}
	c.counting.Unlock()
	if err := tx.Exec(`UPDATE chores SET done = done + 1 WHERE id = $1`, id); err != nil || c.faults[id] == nil {
		return err
	}
	return c.faults[id]()
}

func (c *chores) sweepAfter(wait time.Duration) error {
	c.now = c.now.Add(wait)
	sweep := storage.Sweep{Name: "do the chore", Table: "chores", Owner: "owner", Due: `done = 0 AND due_at <= $1`, Do: c.do}
	return c.Sweep(c.t.Context(), sweep, func(_ *storage.Tx, _ storage.Sweep, row storage.DueRow) error {
		if c.reportErr == nil {
			c.reported = append(c.reported, row)
		}
		return c.reportErr
	})
}

// wantLeft checks that every other row was done exactly once.
func (c *chores) wantLeft(want ...string) {
	c.t.Helper()
	if got := storetest.Must(storage.Many[string](c.Read(c.t.Context()), `SELECT id FROM chores WHERE done <> 1 ORDER BY id`)); !slices.Equal(got, want) {
		c.t.Errorf("left %v, want %v", got, want)
	}
}

func failing() error { return errors.New("boom") }

func TestRowsThatFailOrPanicAreSetAsideReportedOnceAndTriedAgain(t *testing.T) {
	c := newChores(t, 2*storage.SweepBatch+5, map[string]func() error{"c000": failing, "c150": func() error { panic("ouch") }})
	for _, step := range []struct {
		wait  time.Duration
		tries int
	}{{0, 1}, {storage.SetAsideFor - time.Second, 1}, {time.Second, 2}, {time.Second, 2}, {storage.SetAsideFor, 3}} {
		if err := c.sweepAfter(step.wait); err != nil || c.tries["c000"] != step.tries || c.tries["c150"] != step.tries {
			t.Errorf("at %v: %d and %d tries, want %d; %v", c.now, c.tries["c000"], c.tries["c150"], step.tries, err)
		}
		c.wantLeft("c000", "c150")
	}
	clear(c.faults)
	storetest.Must(0, c.sweepAfter(storage.SetAsideFor))
	c.wantLeft()
	if want := []storage.DueRow{{ID: "c000", Owner: "U0"}, {ID: "c150", Owner: "U150"}}; !slices.Equal(c.reported, want) {
		t.Errorf("reported %v, want %v", c.reported, want)
	}
}

func TestAReportThatFailsStopsNoRowAndIsMadeLater(t *testing.T) {
	c := newChores(t, 5, map[string]func() error{"c001": failing, "c003": failing})
	c.reportErr = errors.New("nowhere to tell them")
	if err := c.sweepAfter(0); !errors.Is(err, c.reportErr) {
		t.Errorf("got %v", err)
	}
	c.wantLeft("c001", "c003")
	c.reportErr = nil
	if err := c.sweepAfter(storage.SetAsideFor); err != nil || len(c.reported) != 2 {
		t.Errorf("reported %v, %v", c.reported, err)
	}
}

func TestAnOutageSetsNoRowAside(t *testing.T) {
	c := newChores(t, 3, map[string]func() error{"c001": func() error { return io.ErrUnexpectedEOF }})
	if err := c.sweepAfter(0); !storage.IsOutage(err) || len(c.reported) > 0 {
		t.Errorf("reported %v, %v", c.reported, err)
	}
	clear(c.faults)
	storetest.Must(0, c.sweepAfter(0))
	c.wantLeft()
}

func TestASweepWithNothingDueCommitsNothing(t *testing.T) {
	c := newChores(t, 1, nil)
	committed := c.Changed()
	storetest.Must(0, c.sweepAfter(-time.Second))
	select {
	case <-committed:
		t.Error("it took the write lock")
	default:
	}
	c.wantLeft("c000")
}
