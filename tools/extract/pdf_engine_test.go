package extract

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/klippa-app/go-pdfium"
)

type countedPool struct {
	pdfium.Pool
	running *atomic.Int32
}

func (p countedPool) Close() error {
	p.running.Add(-1)
	return nil
}

func TestTheEngineRunsOnlyWhileItIsNeeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running atomic.Int32
		engine := onDemand{start: func() (pdfium.Pool, error) {
			running.Add(1)
			return countedPool{running: &running}, nil
		}}
		acquire := func() { must(engine.acquire()) }
		for i, step := range []struct {
			do   func()
			wait time.Duration
			want int32
		}{
			{acquire, 0, 1},
			{acquire, 0, 1},
			{engine.release, time.Hour, 1},
			{engine.release, keepEngineFor - time.Second, 1},
			{acquire, 0, 1},
			{engine.release, keepEngineFor - time.Second, 1},
			{func() {}, time.Second, 0},
			{acquire, 0, 1},
			{engine.release, keepEngineFor, 0},
		} {
			step.do()
			time.Sleep(step.wait)
			synctest.Wait()
			if got := running.Load(); got != step.want {
				t.Fatalf("step %d: %d engines run, want %d", i, got, step.want)
			}
		}
	})
}
