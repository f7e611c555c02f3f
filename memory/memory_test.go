package memory

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// With this budget, Content has 400 in its main account and 100 in reserve, and Parsing 560 and 140.
const total = 1600

// ask returns where the share will arrive, once the asking has got as far as it can.
func ask(ctx context.Context, use Use, size int) chan *Share {
	got := make(chan *Share, 1)
	go func() {
		_, share, _ := Take(ctx, use, size)
		got <- share
	}()
	synctest.Wait()
	return got
}

func granted(t *testing.T, what string, got chan *Share, want bool) {
	t.Helper()
	if synctest.Wait(); len(got) == 1 != want {
		t.Fatalf("%s: granted is %t, want %t", what, !want, want)
	}
}

func TestSmallWorkPassesAndLargeWorkKeepsItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := With(t.Context(), New(total, nil))
		first := <-ask(ctx, Content, 200)
		huge, later := ask(ctx, Content, All), ask(ctx, Content, 100)
		granted(t, "work that would fit, behind larger work", later, false)
		for range 20 {
			ask(ctx, Content, 20)
		}
		granted(t, "small work behind all of those", ask(ctx, Content, 5), true)
		first.Release()
		first.Release()
		granted(t, "the largest, in its turn", huge, true)
		granted(t, "the next, while that works", later, false)
		(<-huge).Keep(300)
		granted(t, "the next, once there is room", later, true)
	})
}

func TestAWaitEndsWithItsContextAndLetsTheNextGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := With(t.Context(), New(total, nil))
		ask(ctx, Content, 200)
		stoppable, stop := context.WithCancel(ctx)
		ask(stoppable, Content, All)
		next := ask(ctx, Content, 200)
		granted(t, "before the stop", next, false)
		stop()
		granted(t, "after it", next, true)
		if _, _, err := Take(stoppable, Content, All); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestWorkNeverWaitsForItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, _, _ := Take(With(t.Context(), New(total, nil)), Parsing, All)
		granted(t, "the same use", ask(ctx, Parsing, All), true)
		ask(With(t.Context(), ctx.Value(budgetKey{}).(*Budget)), Content, All)
		granted(t, "an earlier use", ask(ctx, Content, All), true)
	})
}

func TestTheHeapShrinksByWhatAChildHas(t *testing.T) {
	var limit int64
	_, share, _ := Take(With(t.Context(), New(total, func(n int64) { limit = n })), Parsing, All)
	if lent := share.Lend(); lent != 560 || limit != 1200-560 {
		t.Errorf("lent %d, and the heap may have %d", lent, limit)
	}
	if share.Release(); limit != 1200 {
		t.Errorf("afterwards the heap may have %d", limit)
	}
}

func TestAnyCrowdFinishesWithinTheBudget(t *testing.T) {
	for seed := range uint64(20) {
		synctest.Test(t, func(t *testing.T) {
			random, budget := rand.New(rand.NewPCG(seed, 0)), New(total, nil)
			var crowd sync.WaitGroup
			for range 100 {
				sizes, pause := [2]int{1 << random.IntN(11), 1 << random.IntN(11)}, time.Duration(random.IntN(100))
				ctx, stop := context.WithCancel(With(t.Context(), budget))
				if random.IntN(5) == 0 {
					time.AfterFunc(5*pause, stop)
				}
				crowd.Go(func() {
					defer stop()
					work(ctx, t, budget, sizes, pause)
				})
			}
			crowd.Wait()
			if taken, waiting := budget.Load(); taken != 0 || waiting != 0 {
				t.Errorf("seed %d: at the end %d are taken and %d wait", seed, taken, waiting)
			}
		})
	}
}

// work takes a share for each use in turn, and holds them all until it ends.
func work(ctx context.Context, t *testing.T, budget *Budget, sizes [2]int, pause time.Duration) {
	for use, size := range sizes {
		held, share, err := Take(ctx, Use(use), size)
		if err != nil {
			return
		}
		defer share.Release()
		if taken, _ := budget.Load(); taken > 1200 {
			t.Errorf("%d are taken", taken)
		}
		ctx = held
		time.Sleep(pause)
	}
}
