package table

import (
	"errors"
	"testing"

	"chief/memory"
)

func TestAHungryJobGetsMoreMemoryButNoMoreThanTheBudget(t *testing.T) {
	const sorting = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 60) " +
		"SELECT count(*) FROM (SELECT DISTINCT n || hex(zeroblob(400000)) FROM r)"
	for total, want := range map[int]*Error{2 << 30: nil, 100 << 20: errTooHungry} {
		budget := memory.New(total, nil)
		_, err := Run(memory.With(t.Context(), budget), jobOn(sorting, sales))
		if fault, _ := errors.AsType[*Error](err); (err == nil) != (want == nil) || want != nil && (fault == nil || *fault != *want) {
			t.Errorf("with %d MiB: got %v, want %v", total>>20, err, want)
		}
		taken, _ := budget.Load()
		wantEqual(t, taken, 0)
	}
}
