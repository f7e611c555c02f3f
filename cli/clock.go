package cli

import (
	"context"
	"errors"
	"time"

	"github.com/go-co-op/gocron/v2"
	"github.com/jonboulle/clockwork"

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

// steadyClock is the time of the start plus the time that has really passed. By the
// wall clock, gocron would wait an hour longer after that was set back by one.
type steadyClock struct {
	clockwork.Clock
	start time.Time
}

func (c steadyClock) Now() time.Time { return c.start.Add(time.Since(c.start)) }

// startClock drives everything periodic until ctx ends. There are a few
// chores, however many tasks there are: their times are in the database.
func (a *App) startClock(ctx context.Context) error {
	clock, err := gocron.NewScheduler(gocron.WithClock(steadyClock{clockwork.NewRealClock(), time.Now()}))
	if err != nil {
		return err
	}
	for _, c := range append(a.chores, chore{"recheck people", time.Minute, a.Bot.RecheckPeople}) {
		_, err := clock.NewJob(gocron.DurationJob(c.every), gocron.NewTask(func() { a.do(ctx, c) }),
			gocron.WithSingletonMode(gocron.LimitModeReschedule), gocron.WithStartAt(gocron.WithStartImmediately()))
		if err != nil {
			return errors.Join(err, clock.Shutdown())
		}
	}
	clock.Start()
	a.group.Go(func() error {
		a.keepTicking(ctx)
		return clock.Shutdown()
	})
	return nil
}

func (a *App) do(ctx context.Context, c chore) {
	if err := c.run(ctx); err != nil && ctx.Err() == nil {
		a.log.Error("periodic work failed", "job", c.name, "error", err)
	}
}

// keepTicking has a loop of its own, since a tick may sleep. The wall clock only sets
// its phase, so that a tick comes just after each whole second, when most things fall due.
func (a *App) keepTicking(ctx context.Context) {
	for tick := (chore{"tick", tickEvery, a.ticker(ctx)}); ; {
		a.do(ctx, tick)
		select {
		case <-ctx.Done():
			return
		case <-a.Bot.Hurried():
		case <-time.After(tickEvery - time.Duration(time.Now().UnixNano())%tickEvery):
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
