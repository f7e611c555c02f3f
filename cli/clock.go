package cli

import (
	"context"
	"errors"
	"time"

	"github.com/go-co-op/gocron/v2"
)

// chore is periodic work.
type chore struct {
	name  string
	every time.Duration
	run   func(context.Context) error
}

// newClock returns the scheduler that drives everything periodic. It holds a
// few jobs, however many tasks there are: their times are in the database.
func (a *App) newClock(ctx context.Context) (gocron.Scheduler, error) {
	clock, err := gocron.NewScheduler()
	if err != nil {
		return nil, err
	}
	for _, job := range append(a.chores,
		chore{"tick", 250 * time.Millisecond, a.Bot.Tick},
		chore{"recheck people", time.Minute, a.Bot.RecheckPeople},
	) {
		task := gocron.NewTask(func() {
			if err := job.run(ctx); err != nil && ctx.Err() == nil {
				a.log.Error("periodic work failed", "job", job.name, "error", err)
			}
		})
		_, err := clock.NewJob(gocron.DurationJob(job.every), task,
			gocron.WithSingletonMode(gocron.LimitModeReschedule), gocron.WithStartAt(gocron.WithStartImmediately()))
		if err != nil {
			return nil, errors.Join(err, clock.Shutdown())
		}
	}
	return clock, nil
}
