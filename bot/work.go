package bot

import (
	"context"
	"errors"
	"time"

	"chief/agent"
	"chief/scheduler"
	"chief/storage"
	"chief/words"
)

// How long a run that meets passing faults keeps trying.
const (
	livePatience      = time.Minute
	scheduledPatience = time.Hour
	maxRunBackoff     = 5 * time.Minute
)

// work makes one attempt at a run.
func (b *Bot) work(ctx context.Context, id int64) error {
	run, err := b.Store.ClaimRun(ctx, id)
	if errors.Is(err, storage.ErrStale) {
		return nil
	} else if err != nil {
		return err
	}
	err = b.attemptUntilStopped(ctx, &run)
	select {
	case <-ctx.Done():
		return nil // chief is stopping, and the next start resumes the run.
	default:
	}
	if err != nil && !errors.Is(err, storage.ErrStale) {
		err = b.setback(ctx, &run, err)
	}
	switch {
	case err == nil:
	case !errors.Is(err, storage.ErrStale):
		return err
	case len(run.Preview.Stream.Refs) > 0: // Another attempt has the run, and may not know of this one's preview.
		return b.retract(ctx, storage.Delivery{Owner: run.Person, Place: run.Place, Progress: run.Preview})
	}
	return b.sendAnswer(ctx, run.ID)
}

func (b *Bot) attemptUntilStopped(ctx context.Context, run *storage.Run) error {
	if run.Stop {
		return errStopped
	}
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	b.atWork.Store(run.ID, halt)
	defer b.atWork.Delete(run.ID)
	err := contain(func() error { return b.attempt(ctx, run) })
	if err != nil && errors.Is(context.Cause(ctx), errStopped) {
		return errStopped
	}
	return err
}

// attempt returns nil once it has ended the run.
func (b *Bot) attempt(ctx context.Context, run *storage.Run) error {
	if run.Crashes >= maxCrashes {
		return storage.Refusal("I was restarted again and again while working on it, so I have given it up.")
	}
	person, err := b.identify(ctx, run.Person, run.Place.Surface)
	if err != nil {
		return err
	}
	if run.Kind == storage.RelayRun {
		return b.relay(ctx, run, person)
	}
	if !person.Active {
		return b.turnAway(ctx, run)
	}
	switch run.Kind {
	case storage.MessageRun:
		return b.converse(ctx, run, person)
	case storage.TaskRun:
		return b.perform(ctx, run, person)
	case storage.CommandRun:
		return b.command(ctx, run, person)
	case storage.ClickRun:
		return b.click(ctx, run, person)
	case storage.StopRun:
		return b.stop(ctx, run)
	case storage.HomeRun:
		return b.obey(ctx, run, person, order.turnPage, "")
	}
	return b.Store.Write(ctx, func(tx *storage.Tx) error { return tx.EndRun(run, storage.Done, "") })
}

// trouble is an error, as a run's person should hear of it.
type trouble struct {
	reason string
	// passing trouble is worth another attempt, after at least wait.
	passing bool
	wait    time.Duration
	// lasting trouble will meet every later run too, until a person acts.
	lasting bool
}

func diagnose(err error) trouble {
	if refusal, ok := errors.AsType[storage.Refusal](err); ok {
		return trouble{reason: words.Sentence(string(refusal))}
	}
	if e, ok := errors.AsType[*agent.Error](err); ok {
		return trouble{reason: e.Message, passing: e.Kind == agent.Passing, wait: e.RetryAfter, lasting: e.Kind == agent.Lasting}
	}
	if f, ok := errors.AsType[*Fault](err); ok {
		return trouble{reason: f.Reason, passing: f.Kind != Lasting, wait: f.Wait}
	}
	return trouble{reason: "Something went wrong inside chief; its log has the details.", passing: true}
}

// setback sets a run aside for another attempt, or ends it and says why.
func (b *Bot) setback(ctx context.Context, run *storage.Run, cause error) error {
	if errors.Is(cause, errStopped) {
		return b.Store.Insist(ctx, func(tx *storage.Tx) error { return b.stopped(tx, run) })
	}
	if spent, ok := errors.AsType[*budgetSpent](cause); ok {
		return b.Store.Insist(ctx, func(tx *storage.Tx) error { return b.overBudget(tx, run, spent) })
	}
	if _, refused := errors.AsType[storage.Refusal](cause); !refused {
		b.Log.Warn("a run met a fault", "run", run.ID, "error", cause)
	}
	t := diagnose(cause)
	return b.Store.Insist(ctx, func(tx *storage.Tx) error {
		stored, err := tx.Run(run.ID) // Its count of faults starts again with each step.
		if err != nil {
			return err
		}
		if stored.Stop {
			return b.stopped(tx, run)
		}
		if next, ok := retryAt(&stored, t, tx.Now); ok {
			return tx.DelayRun(run, next, t.reason)
		}
		return b.giveUp(tx, run, t)
	})
}

func retryAt(run *storage.Run, t trouble, now time.Time) (time.Time, bool) {
	patience, since := livePatience, now
	if run.Kind == storage.TaskRun || run.Kind == storage.RelayRun {
		patience = scheduledPatience
	}
	if run.Faults > 0 {
		since = run.FailingSince
	}
	next := now.Add(max(t.wait, backoff(run.Faults, maxRunBackoff)))
	return next, t.passing && next.Sub(since) <= patience
}

func (b *Bot) giveUp(tx *storage.Tx, run *storage.Run, t trouble) error {
	switch run.Kind {
	case storage.TaskRun:
		return scheduler.Fail(tx, run, t.reason, t.lasting)
	case storage.ProfileRun, storage.HomeRun:
		return tx.EndRun(run, storage.Failed, t.reason)
	case storage.MessageRun:
		return b.conclude(tx, run, storage.Failed, storage.Body{Note: "I could not finish this. " + t.reason})
	}
	return answer(tx, run, storage.Failed, storage.Body{Note: t.reason})
}

// answer ends a live run, and delivers what it has to say with its receipts.
func answer(tx *storage.Tx, run *storage.Run, state storage.State, body storage.Body) error {
	reason := ""
	if state != storage.Done {
		reason = body.Note
	}
	if err := tx.EndRun(run, state, reason); err != nil {
		return err
	}
	receipts, err := tx.Receipts(run.ID)
	if err != nil || body.Note == "" && body.Markdown == "" && len(receipts) == 0 {
		return err
	}
	if run.Kind == storage.MessageRun {
		body.Answers = run.Input.Ref
	}
	d := storage.Delivery{Purpose: storage.Answer, Owner: run.Person, RunID: run.ID, Place: run.Place, Body: body, Progress: run.Preview}
	if err := tx.Post(&d); err != nil {
		return err
	}
	return tx.AttachReceipts(run.ID, d.ID)
}

// sendAnswer spares an answer its wait in the queue. Its job still comes, and finds nothing to do.
func (b *Bot) sendAnswer(ctx context.Context, runID int64) error {
	sent, err := b.Store.Read(ctx).Deliveries(runID)
	for _, d := range sent {
		if err == nil && d.Purpose == storage.Answer && d.State.Open() {
			err = b.deliver(ctx, d.ID)
		}
	}
	return err
}
