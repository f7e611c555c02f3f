package storage_test

import (
	"cmp"
	"io"
	"slices"
	"testing"

	"chief/storage"
)

func (c *chores) sweepInBatches() error {
	sweep := storage.Sweep{Name: "do the chore", Table: "chores", Owner: "owner", Due: `done = 0 AND due_at <= $1`}
	sweep.DoAll = func(tx *storage.Tx, batch storage.Batch) error {
		ids, err := storage.Many[string](tx.Reader, `SELECT id FROM `+batch.From, batch.Args...)
		for _, id := range ids {
			err = cmp.Or(err, c.do(tx, id))
		}
		return err
	}
	return c.Sweep(c.t.Context(), sweep, func(_ *storage.Tx, _ storage.Sweep, row storage.DueRow) error {
		c.reported = append(c.reported, row)
		return nil
	})
}

func TestOnlyTheRowsThatFailABatchAreSetAside(t *testing.T) {
	c := newChores(t, storage.SweepBatch+5, map[string]func() error{"c000": failing, "c037": failing, "c038": func() error { panic("ouch") }})
	if err := c.sweepInBatches(); err != nil {
		t.Fatal(err)
	}
	c.wantLeft("c000", "c037", "c038")
	slices.SortFunc(c.reported, func(a, b storage.DueRow) int { return cmp.Compare(a.ID, b.ID) })
	if want := []storage.DueRow{{ID: "c000", Owner: "U0"}, {ID: "c037", Owner: "U37"}, {ID: "c038", Owner: "U38"}}; !slices.Equal(c.reported, want) {
		t.Errorf("reported %v, want %v", c.reported, want)
	}
}

func TestAnOutageSetsNoRowOfABatchAside(t *testing.T) {
	c := newChores(t, 3, map[string]func() error{"c001": func() error { return io.ErrUnexpectedEOF }})
	if err := c.sweepInBatches(); !storage.IsOutage(err) || len(c.reported) > 0 || c.tries["c001"] != 1 {
		t.Errorf("%d tries, reported %v, %v", c.tries["c001"], c.reported, err)
	}
}
