package bot

import (
	"context"
	"errors"
	"slices"
	"time"

	"chief/agent"
	"chief/storage"
	"chief/storage/queue"
)

// lookEvery is how often a sub-agent looks whether its wait is over. Neither a line nor an allowance gives a signal.
const lookEvery = 250 * time.Millisecond

// patient is the model for one run's sub-agents. They store no steps to resume from, so they wait out limits and outages where they are.
type patient struct {
	meter
	// door lets one of them at a time wait for a turn, so that together they have their person's one in each round.
	door chan struct{}
}

func (p patient) Generate(ctx context.Context, req agent.Request, onText func(string)) (agent.Reply, error) {
	call := vigil{patient: p, began: p.elapsed()}
	for faults := 0; ; faults++ {
		if err := call.awaitTurn(ctx); err != nil {
			return agent.Reply{}, err
		}
		reply, err := p.meter.Generate(ctx, req, onText)
		e, ok := errors.AsType[*agent.Error](err)
		if !ok || e.Kind != agent.Passing {
			return reply, err
		} else if e.Limited && faults < maxRefusalsInLine {
			p.bot.Store.Allowances().Bar(ctx, modelLimit, modelPause(err))
			continue
		}
		retry := p.elapsed() + max(e.RetryAfter, backoff(faults, maxLiveBackoff))
		if err := call.wait(ctx, e.Message, func() time.Duration { return retry - p.elapsed() }); err != nil {
			return reply, err
		}
	}
}

func (p patient) elapsed() time.Duration {
	elapsed, _ := p.bot.Store.Steady()
	return elapsed
}

// vigil is the waiting for one call.
type vigil struct {
	patient
	began time.Duration
	told  bool
}

// awaitTurn waits as long as a run would that joined the model's line now: to the end of the next round.
func (v *vigil) awaitTurn(ctx context.Context) error {
	select {
	case v.door <- struct{}{}:
		defer func() { <-v.door }()
	case <-ctx.Done():
		return ctx.Err()
	}
	store := v.bot.Store
	round := func() int64 { return queue.Runs.Round(store.Read(ctx), &v.run.Ticket, modelLimit) }
	joined := round()
	return v.wait(ctx, modelBusy, func() time.Duration {
		if joined != 0 && slices.Contains([]int64{joined, joined + 1}, round()) {
			return lookEvery
		}
		return store.Allowances().Barred(ctx, modelLimit)
	})
}

// wait returns once no time is left, and tells the person why if that takes long.
func (v *vigil) wait(ctx context.Context, reason string, left func() time.Duration) error {
	for wait := left(); wait > 0; wait = left() {
		if !v.told && v.elapsed()-v.began >= explainAfter {
			v.told = v.bot.Store.Write(ctx, func(tx *storage.Tx) error { return explainWait(tx, v.run, tx.Now.Add(explainAfter), reason) }) == nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(wait, lookEvery)):
		}
	}
	return nil
}
