package agent_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"chief/agent"
)

func TestCallsRunInParallelWithinABound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running atomic.Int32
		release := make(chan struct{})
		f := newFixture(calls(slices.Repeat([]string{"wait", ""}, 20)...), say("done"))
		f.Tools = []tool{plainTool("wait", func(context.Context) (commit, error) {
			running.Add(1)
			<-release
			return write("x"), nil
		})}
		go func() {
			synctest.Wait()
			equal(t, "calls running at once", running.Load(), 8)
			close(release)
		}()
		f.mustRun(t)
		equal(t, "writes", len(f.journal.writes), 20)
	})
}

func TestMistakesGoBackToTheModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := make(chan struct{})
		defer close(stuck)
		f := newFixture(calls("deaf", "", "slow", "", "nope", "", "note", `{"text":1}`,
			"panics", "", "refuses", "", "regrets", "", "explodes", "", "patient", ""), say("done"))
		f.ToolTimeout = time.Second
		f.Tools = append(f.Tools,
			plainTool("deaf", func(context.Context) (commit, error) { <-stuck; return write("late"), nil }),
			plainTool("slow", func(ctx context.Context) (commit, error) { <-ctx.Done(); return nil, ctx.Err() }),
			plainTool("panics", func(context.Context) (commit, error) { panic("boom") }),
			plainTool("refuses", func(context.Context) (commit, error) { return nil, agent.Mistakef("in the past") }),
			plainTool("regrets", func(context.Context) (commit, error) {
				return func(t *tx) (any, error) { t.writes = []string{"half"}; return nil, agent.Mistakef("too many") }, nil
			}),
			plainTool("explodes", func(context.Context) (commit, error) {
				return func(t *tx) (any, error) { t.writes = []string{"half"}; panic("boom") }, nil
			}),
			// Its Commit runs after the others have timed out, and must still have its context.
			plainTool("patient", func(ctx context.Context) (commit, error) {
				return func(*tx) (any, error) { return "fine", ctx.Err() }, nil
			}),
		)
		f.mustRun(t)

		results := f.lastMessage(1).Parts
		for i, want := range []string{"SLOW (1s)", "SLOW (1s)", "UNKNOWN note, deaf", "BAD ", "CRASHED", "in the past", "too many", "CRASHED"} {
			if got := results[i].Result.Error; !strings.HasPrefix(got, want) {
				t.Errorf("error of call %d = %q, want it to begin with %q", i, got, want)
			}
		}
		equal(t, "last output", string(results[8].Result.Output), `"fine"`)
		equal(t, "writes", f.journal.writes, nil)
	})
}

func TestFaultEndsTheRunAndOnlyUnfinishedCallsRunAgain(t *testing.T) {
	f := newFixture(calls("once", "", "flaky", ""), say("done"))
	var onceRuns, flakyRuns int
	f.Tools = []tool{
		plainTool("once", func(context.Context) (commit, error) { onceRuns++; return write("once"), nil }),
		plainTool("flaky", func(context.Context) (commit, error) {
			if flakyRuns++; flakyRuns == 1 {
				return nil, errCrash
			}
			return write("flaky"), nil
		}),
	}
	turn, err := f.resume(t.Context())
	if !errors.Is(err, errCrash) {
		t.Fatalf("got %v, want the tool's error", err)
	}
	equal(t, "returned steps", viaJSON(turn.Steps), f.journal.steps)
	f.mustRun(t)
	equal(t, "runs", []int{onceRuns, flakyRuns}, []int{1, 2})
}

func TestCancellationIsNeverStoredAsAResult(t *testing.T) {
	for _, reaction := range []error{nil, context.Canceled, agent.Mistakef("the search failed")} {
		ctx, cancel := context.WithCancel(t.Context())
		f := newFixture(calls("stop", ""))
		f.Tools = []tool{plainTool("stop", func(context.Context) (commit, error) {
			cancel()
			return agent.Output[*tx]("no results"), reaction
		})}
		if _, err := f.resume(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the cancellation", err)
		}
		equal(t, "results", f.journal.steps[0].Results, []*agent.Result{nil})
	}
}
