package e2e

import (
	"testing"
	"time"

	"chief/e2e/fakeslack"
	"chief/storage"
	"chief/storage/queue"
)

// until returns once a query of chief's database is true. Whenever chief commits nothing for a moment, the clock moves on by a step.
func (w *world) until(step time.Duration, condition string, args ...any) {
	w.t.Helper()
	for ctx := w.deadline(); ; {
		changed := w.app.Store.Changed()
		holds, err := storage.One[bool](w.app.Store.Read(ctx), `SELECT `+condition, args...)
		if w.must(err); holds {
			return
		}
		select {
		case <-changed:
		case <-time.After(100 * time.Millisecond):
			w.clock.set(w.clock.Now().Add(step))
		case <-ctx.Done():
			w.t.Fatalf("never true: %s", condition)
		}
	}
}

func (c *clock) stepBack(by time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(-by)
}

func TestNothingStallsOrFiresTwiceWhenTheClockStepsBack(t *testing.T) {
	for _, step := range []time.Duration{40 * time.Second, time.Hour} {
		t.Run(step.String(), func(t *testing.T) {
			w := newWorld(t)
			w.command(ana, "remind every day at 11am to stretch")
			has(t, w.only(w.travel("2027-01-05 10:00")).Text, "stretch")
			w.dm(ana, "hello")
			w.slack.FailNext("chat.postMessage", fakeslack.Fault{Error: "ratelimited"})
			w.write(ben, "", "", "remind me tomorrow at 9am to call")
			w.until(0, `EXISTS (SELECT 1 FROM deliveries WHERE state = 'delayed')`)

			w.app.Store.Steady() // A real clock carries the time that has passed, but this one must be read before it is set back.
			w.clock.stepBack(step)
			w.until(0, `NOT EXISTS (SELECT 1 FROM deliveries WHERE wake_at > $1 AND state = 'delayed')`, w.clock.Now().Add(queue.SettleTime))
			w.write(ana, "", "", "remind me in 10 seconds to breathe")
			w.settleWithin(5 * time.Second)
			w.in(w.slack.DM(ben.ID), w.exactly(2, w.unread()))
			w.clock.set(w.clock.Now().Add(10 * time.Second))
			w.until(0, `count(*) = 2 FROM runs WHERE kind = 'task'`) // By chief's own tick.
			has(t, w.only(w.news()).Text, "breathe")
			w.exactly(0, w.travel("2027-01-05 10:30"))
		})
	}
}

func TestARetryIsNotHeldUpByAStepBackWhileChiefWasStopped(t *testing.T) {
	w := newWorld(t)
	w.slack.FailNext("chat.postMessage", fakeslack.Fault{Error: "ratelimited"})
	w.write(ben, "", "", "remind me tomorrow at 9am to call")
	w.until(0, `EXISTS (SELECT 1 FROM deliveries WHERE state = 'delayed')`)
	w.stop()
	w.clock.stepBack(time.Hour)
	w.start()
	w.settleWithin(5 * time.Second)
	w.only(w.unread())
}
