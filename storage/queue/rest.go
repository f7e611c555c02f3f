package queue

import (
	"context"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"chief/core"
	"chief/storage"
)

// restAfter is how long River is kept running with nothing to do. It leaves its leader the time to clear old jobs away.
const restAfter = 3 * time.Second

// rest stops River while there is nothing for it to do. A running client wakes twenty times a second, which is not a setting.
type rest struct {
	alarm chan struct{}
	// end returns once River is left alone, running or not.
	end func()

	mu      sync.Mutex
	resting bool
	// working counts the jobs in hand, and worked says that there have been any since the last look.
	working int
	worked  bool
}

// during does a job's work. A job that River took just as it was stopped goes back, since the stop would wait for it.
func (r *rest) during(work func() error) error {
	r.mu.Lock()
	if r.resting {
		r.mu.Unlock()
		core.Nudge(r.alarm)
		return river.JobSnooze(0)
	}
	r.working++
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.working, r.worked = r.working-1, true
	}()
	return work()
}

// begin reports whether River may be stopped, and if so lets no more work start.
func (r *rest) begin() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.resting, r.worked = r.working == 0 && !r.worked, false
	return r.resting
}

func (r *rest) finish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.resting = false
}

func (r *rest) isResting() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.resting
}

// restWhenIdle stops and starts the running River until rest.end is called.
func (q *Queue) restWhenIdle() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	q.rest.end = func() { cancel(); running.Wait() }
	running.Go(func() {
		for pause(ctx, restAfter) {
			select {
			case <-q.rest.alarm:
				continue
			default:
			}
			if queued, err := anyQueued(q.Read(ctx)); err == nil && !queued && q.rest.begin() {
				q.restUntilRung(ctx)
			}
		}
	})
}

func (q *Queue) restUntilRung(ctx context.Context) {
	if q.river.Stop(ctx) != nil {
		return // Only the end of ctx makes it fail.
	}
	select {
	case <-ctx.Done():
		return
	case <-q.rest.alarm:
	}
	q.rest.finish()
	for {
		err := q.river.Start(context.WithoutCancel(ctx))
		if err == nil || !pause(ctx, time.Second) {
			return
		}
		q.Log.Error("cannot start the queue; trying again", "error", storage.Explain(err))
	}
}

// pause reports false if ctx ended first.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}

const isQueued = ` WHERE ` + IsOpen + ` AND state = 'queued'`

func anyQueued(r storage.Reader) (bool, error) {
	return storage.One[bool](r, `SELECT EXISTS (SELECT 1 FROM runs`+isQueued+`) OR EXISTS (SELECT 1 FROM deliveries`+isQueued+`)`)
}

// Rouse ends River's rest if a row is queued, as when another process has left it.
func (q *Queue) Rouse(ctx context.Context) error {
	if !q.rest.isResting() {
		return nil
	}
	queued, err := anyQueued(q.Read(ctx))
	if queued {
		core.Nudge(q.rest.alarm)
	}
	return err
}

// InHand counts a queue's runs that are at the head of a lane.
func InHand(r storage.Reader, queue string) (int, error) {
	return storage.One[int](r, `SELECT count(*) FROM runs WHERE `+IsOpen+` AND state <> 'waiting' AND queue = $1`, queue)
}

// Astir lists, for a storage.Lookout, the rows that need ticks: those to be woken, those to be picked up, and runs that may be stopped.
func Astir() []string {
	const due = ` WHERE state = 'delayed' AND wake_at <= $1`
	return []string{`runs WHERE state = 'running'`, `runs` + due, `deliveries` + due, `runs` + isQueued, `deliveries` + isQueued}
}
