package storage

import (
	"testing"
	"time"
)

func TestAskingAboutABarSetsNone(t *testing.T) {
	now := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	allowances := (&Store{now: func() time.Time { return now }}).Allowances()
	for range 2 {
		if wait := allowances.Barred(t.Context(), "method"); wait != 0 {
			t.Errorf("barred for %v, though nobody set a bar", wait)
		}
		now = now.Add(-time.Millisecond)
	}
}
