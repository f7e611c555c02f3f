package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"chief/memory"
)

// What a job is first given: this much, and so many times the size of its files. A workbook is compressed.
const (
	leastMemory    = 24 << 20
	textGrowth     = 6
	workbookGrowth = 40
)

// withinBudget answers a request with the memory that it is likely to need and, if that is too little, with all that it may have.
func withinBudget(ctx context.Context, req request) (Result, error) {
	if err := checkSize(req.Job.Inputs); err != nil {
		return Result{}, err
	}
	for need := likelyNeed(req.Job); ; need = memory.All {
		_, share, err := memory.Take(ctx, memory.Parsing, need)
		if err != nil {
			return Result{}, err
		}
		if req.Memory = share.Lend(); req.Memory > 4*leastMemory {
			debug.FreeOSMemory() // What the child is about to use may still be this process's garbage.
		}
		result, err := inChild(ctx, req)
		toStore := memory.Stored(len(result.File.Data), len(result.Chart))
		failure, failed := errors.AsType[*Error](err)
		tooLittle := failed && *failure == *errTooHungry || toStore > req.Memory
		if !tooLittle || req.Memory < need {
			share.Keep(toStore)
			result.share = share
			return result, err
		}
		share.Release()
	}
}

// Release gives back the memory that was kept for storing the result.
func (r Result) Release() {
	if r.share != nil {
		r.share.Release()
	}
}

func likelyNeed(job Job) int {
	need := leastMemory
	for _, in := range job.Inputs {
		if bytes.HasPrefix(in.Data, []byte("PK")) {
			need += workbookGrowth * len(in.Data)
		} else {
			need += textGrowth * len(in.Data)
		}
	}
	return need
}

// A child starts with a lax collector, which would otherwise take a third of a small job's time, and is thrifty once it holds more than smallHeap.
const (
	smallHeapGrowth = "GOGC=200"
	smallHeap       = 8 << 20
)

// watchMemory calls exceeded once this process has more than its share, if it has one, or Go's heap
// is past its limit. SQLite keeps to a limit of its own.
func watchMemory(share int, exceeded func()) {
	heap := within(share, maxGoHeap)
	beThrifty := sync.OnceFunc(func() { debug.SetGCPercent(40) })
	debug.SetMemoryLimit(int64(within(share*3/4, maxGoHeap)))
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for range time.Tick(10 * time.Millisecond) {
		if metrics.Read(live); live[0].Value.Uint64() > smallHeap {
			beThrifty()
		}
		if live[0].Value.Uint64() > uint64(heap) || share > 0 && resident() > share { //nolint:gosec // A limit is positive.
			exceeded()
		}
	}
}

// within returns a limit, lowered to a share if there is one.
func within(share, limit int) int {
	if share == 0 {
		return limit
	}
	return min(share, limit)
}

// resident returns the bytes that are this process's alone, or zero on a system that does not say.
func resident() int {
	status, _ := os.ReadFile("/proc/self/statm")
	var mapped, pages, shared int
	_, _ = fmt.Sscan(string(status), &mapped, &pages, &shared)
	return (pages - shared) * os.Getpagesize()
}
