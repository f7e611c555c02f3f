package cli

import (
	"context"
	"errors"
	"time"

	"chief/storage/queue"
)

// tickEvery leaves a tick some time to work within the quarter of a second in which a task must fire.
const tickEvery = 200 * time.Millisecond

// chore is periodic work.
type chore struct {
	name  string
	every time.Duration
	run   func(context.Context) error
}

// startClock drives everything periodic until ctx ends. There are a few
// chores, however many tasks there are: their times are in the database.
func (a *App) startClock(ctx context.Context) {
	for _, c := range append(a.chores,
		chore{"tick", tickEvery, a.ticker(ctx)},
		chore{"recheck people", time.Minute, a.Bot.RecheckPeople},
	) {
		a.group.Go(func() error { a.repeat(ctx, c); return nil })
	}
}

// repeat waits on timers, which no step of the wall clock can stretch. The wall
// clock only sets their phase, so that a tick comes just after each whole second, when most things fall due.
func (a *App) repeat(ctx context.Context, c chore) {
	for {
		if err := c.run(ctx); err != nil && ctx.Err() == nil {
			a.log.Error("periodic work failed", "job", c.name, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(c.every - time.Duration(time.Now().UnixNano())%tickEvery):
		}
	}
}

// ticker returns the tick, which sleeps while nothing is due.
func (a *App) ticker(ctx context.Context) func(context.Context) error {
	lookout := a.Store.Lookout(ctx, a.Bot.Sweeps(), queue.Astir()...)
	return func(ctx context.Context) error {
		unfollowed := a.queue.FollowClock(ctx)
		quiet, err := lookout.Quiet(ctx)
		if quiet {
			lookout.Sleep(ctx)
			return unfollowed
		}
		return errors.Join(unfollowed, err, a.queue.Rouse(ctx), a.Bot.Tick(ctx))
	}
}
