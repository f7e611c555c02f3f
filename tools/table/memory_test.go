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
		result, err := Run(memory.With(t.Context(), budget), jobOn(sorting, sales))
		if fault, _ := errors.AsType[*Error](err); (err == nil) != (want == nil) || want != nil && (fault == nil || *fault != *want) {
			t.Errorf("with %d MiB: got %v, want %v", total>>20, err, want)
		}
		result.Release()
		taken, _ := budget.Load()
		wantEqual(t, taken, 0)
	}
}

func TestAResultHoldsTheMemoryForStoringItUntilItIsReleased(t *testing.T) {
	heap := int64(0)
	budget := memory.New(1<<30, func(limit int64) { heap = limit })
	whole := heap
	const large = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 90) SELECT hex(zeroblob(50000)) FROM r"
	result, err := Run(memory.With(t.Context(), budget), jobOn(large, sales))
	if err != nil || memory.Stored(len(result.File.Data)) <= leastMemory {
		t.Fatalf("got %d bytes and %v, want more than a first share holds", len(result.File.Data), err)
	}
	taken, _ := budget.Load()
	wantEqual(t, taken, memory.Stored(len(result.File.Data)))
	wantEqual(t, heap, whole) // It is this process's, not the child's.
	result.Release()
	taken, _ = budget.Load()
	wantEqual(t, taken, 0)
}
