package bot

import (
	"context"
	"errors"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

// work makes one attempt at a run.
func (b *Bot) work(ctx context.Context, id int64) error {
	run, err := ledger.ClaimRun(ctx, b.Store, id)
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
	if run.Queue == queue.Clicks || run.Kind == ledger.CommandRun {
		core.Nudge(b.hurried)
	}
	if run.Queue != queue.Routine {
		b.Log.Info("a run was worked", "run", run.ID, "kind", run.Kind, "attempt", run.Attempt, "finished", err == nil)
	}
	if err != nil && !errors.Is(err, storage.ErrStale) {
		err = b.setback(ctx, &run, err)
	}
	if broken(err) {
		b.Log.Error("cannot record a run in full", "run", run.ID, "error", err)
		err = b.Store.Insist(ctx, func(tx *storage.Tx) error { return failPlainly(tx, &run, "I could not finish this. "+internalTrouble) })
	}
	if !errors.Is(err, storage.ErrStale) {
		return err
	} else if len(run.Preview.Preview) == 0 {
		return nil
	}
	// Another attempt has the run, and may not know of this one's preview.
	return b.retract(ctx, ledger.Delivery{Owner: run.Person, Place: run.Place, Progress: run.Preview})
}

func (b *Bot) attemptUntilStopped(ctx context.Context, run *ledger.Run) error {
	if run.Stop {
		return ledger.ErrStopped
	}
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	b.atWork.Store(run.ID, halt)
	defer b.atWork.Delete(run.ID)
	err := core.Contain(func() error { return b.attempt(ctx, run) })
	if cause := context.Cause(ctx); err != nil && errors.Is(cause, ledger.ErrStopped) {
		return errors.Join(cause, err)
	}
	return err
}

// attempt returns nil once it has ended the run.
func (b *Bot) attempt(ctx context.Context, run *ledger.Run) error {
	worker, known := b.workers[run.Kind]
	switch misplaced := b.Store.Surfaces.Check(run.Place); {
	case run.Place.Surface != "" && misplaced != nil:
		return &Fault{Kind: Lasting, Reason: internalTrouble, Cause: misplaced}
	case !known:
		return core.Refusef("I do not know work of the kind %q, so nothing was done.", run.Kind)
	case run.Guilty():
		return core.Refusal("I was restarted again and again while working on it, so I have given it up.")
	}
	person, err := b.identify(ctx, run.Person, run.Place.Surface, certaintyFor(run))
	switch {
	case err != nil:
		return err
	case !person.Active && !worker.Anyone:
		return b.turnAway(ctx, run)
	case !worker.Anyone && !run.Grant.Allows(core.AnyGrant):
		return core.Refusal("That request was stored with no permissions, so nothing was done. Please ask again.")
	}
	if looping, err := mayLoop(b.Store.Read(ctx), run); err != nil {
		return err
	} else if looping {
		return b.Store.WriteIn(ctx, run.Scope(), func(tx *storage.Tx) error { return breakLoop(tx, *run) })
	}
	return worker.Work(ctx, b, run, person)
}

// answer ends a live run, and delivers what it has to say with its receipts.
func answer(tx *storage.Tx, run *ledger.Run, state queue.State, body ledger.Body) error {
	reason := ""
	if state != queue.Done {
		reason = body.Plain
	}
	var receipts []ledger.Card
	err := tx.Together(
		func(storage.Reader) error { return ledger.EndRun(tx, run, state, reason) },
		func(r storage.Reader) (err error) { receipts, err = ledger.Receipts(r, run.ID); return err },
	)
	if err == nil && run.Kind == ledger.MessageRun {
		body.Answers = run.Input.Ref
		body.Joined, err = ledger.JoinedRefs(tx.Reader, run)
	}
	switch {
	case err != nil:
		return err
	case body.Plain != "" || body.Markdown != "" || len(receipts) > 0:
		body.Plain = words.Lines(lateness(run), body.Plain)
	case body.Answers == "" || !tx.Surfaces.Of(run.Place).ReadsBack:
		return nil // There is nothing to say, and no sign of work to take away.
	}
	d := ledger.Delivery{Purpose: ledger.Answer, Owner: run.Person, RunID: run.ID, Place: run.Place, Body: body, Progress: run.Preview}
	if len(receipts) == 0 {
		return ledger.Deliver(tx, &d)
	}
	return ledger.DeliverReceipts(tx, run.ID, d)
}
