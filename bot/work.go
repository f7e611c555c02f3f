package bot

import (
	"context"
	"errors"

	"chief/core"
	"chief/storage"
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
	b.Log.Info("a run was worked", "run", run.ID, "kind", run.Kind, "attempt", run.Attempt, "finished", err == nil)
	if err != nil && !errors.Is(err, storage.ErrStale) {
		err = b.setback(ctx, &run, err)
	}
	if broken(err) {
		b.Log.Error("cannot record a run in full", "run", run.ID, "error", err)
		err = b.Store.Insist(ctx, func(tx *storage.Tx) error { return failBarely(tx, &run) })
	}
	if !errors.Is(err, storage.ErrStale) {
		return err
	} else if len(run.Preview.Stream.Refs) == 0 {
		return nil
	}
	// Another attempt has the run, and may not know of this one's preview.
	return b.retract(ctx, storage.Delivery{Owner: run.Person, Place: run.Place, Progress: run.Preview})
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
		return core.Refusal("I was restarted again and again while working on it, so I have given it up.")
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
