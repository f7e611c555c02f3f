package bot

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"chief/agent"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// explainAfter is how long a person waits before they are told why.
const explainAfter = 5 * time.Second

const (
	// modelLimit names the model's rate limit, which all runs share.
	modelLimit = "model"
	modelBusy  = "The model is busy with other requests."
	// maxModelPause bounds how long one refusal stops all calls. Rate limits are by the minute at most.
	maxModelPause = time.Minute
)

// awaitModel returns a fault if a run must wait its turn at the model.
func (b *Bot) awaitModel(r storage.Reader, run *ledger.Run) error {
	wait := b.Store.Allowances().Barred(r.Context(), modelLimit)
	if wait == 0 {
		if behind, err := queue.Runs.MustLineUp(r, &run.Ticket, modelLimit); err != nil || !behind {
			return err
		}
	}
	return &Fault{Kind: Paced, Limit: modelLimit, Wait: wait, Reason: modelBusy}
}

// modelPause returns how long to leave the model alone, if an error is its rate limit.
func modelPause(err error) time.Duration {
	if e, ok := errors.AsType[*agent.Error](err); ok && e.Limited {
		return min(max(e.RetryAfter, time.Second), maxModelPause)
	}
	return 0
}

// refusesAll notes a refusal by the model, and reports whether it has done nothing else for as long as a live run tries.
func (b *Bot) refusesAll(ctx context.Context) bool {
	const refusing, newlyRefusing = modelLimit + ":refusing", modelLimit + ":newly refusing"
	allowances := b.Store.Allowances()
	if allowances.Barred(ctx, refusing) == 0 {
		allowances.Bar(ctx, newlyRefusing, livePatience)
	}
	allowances.Bar(ctx, refusing, 2*maxModelPause) // While a line waits, it is tried again sooner than that.
	if allowances.Barred(ctx, newlyRefusing) > 0 {
		return false
	}
	answered, err := ledger.UsedWithin(b.Store.Read(ctx), livePatience)
	return err == nil && !answered
}

// explainWait sees to it that a person hears why their request waits, which will be until at least next.
func explainWait(tx *storage.Tx, run *ledger.Run, next time.Time, reason string) error {
	if run.Kind != ledger.MessageRun && run.Kind != ledger.CommandRun || !tx.Surfaces.Of(run.Place).ExplainsWaits || reason == "" {
		return nil
	}
	cause, _, _ := strings.Cut(strings.TrimSuffix(reason, "."), "; ") // What follows is advice for when chief has given up.
	at := cmp.Or(run.TellAt.UTC(), tx.Now.Add(explainAfter))
	if err := queue.Runs.ExplainAt(tx, &run.Ticket, at, cause+". I have your request, and will answer as soon as I can."); err != nil || next.Before(at) {
		return err
	}
	return queue.Runs.ExplainNow(tx, run.ID, explainRun)
}

func explainRun(tx *storage.Tx, id int64, why string) error {
	run, err := ledger.GetRun(tx.Reader, id)
	if err != nil {
		return err
	}
	return ledger.Deliver(tx, &ledger.Delivery{Purpose: ledger.Answer, Owner: run.Person, Place: privatePlace(&run), Body: ledger.Body{Plain: why}})
}

// lineUp has a delivery wait at a limit. Where it answers someone in a room, they can be told of that privately.
func lineUp(tx *storage.Tx, d *ledger.Delivery, fault *Fault) error {
	err := errors.Join(ledger.SaveProgress(tx, d), queue.Deliveries.LineUp(tx, &d.Ticket, fault.Limit, fault.Wait, ""))
	if err != nil || d.Purpose != ledger.Answer || d.Place.Room() == "" || fault.Reason == "" {
		return err
	}
	waited := max(tx.Now.Sub(d.CreatedAt), 0) // The clock may have been set back since.
	return queue.Deliveries.ExplainAt(tx, &d.Ticket, tx.Now.Add(explainAfter-waited), fault.Reason+" Your answer is ready, and will follow in its turn.")
}

func explainDelivery(tx *storage.Tx, id int64, why string) error {
	d, err := ledger.GetDelivery(tx.Reader, id)
	if err != nil {
		return err
	} else if d.Purpose != ledger.Answer || d.Place.Room() == "" {
		return ledger.Tell(tx, d.Owner, ledger.Body{Plain: why})
	}
	aside := privatePlace(&ledger.Run{Person: d.Owner, Place: d.Place, Input: ledger.Input{Ref: d.Body.Answers}})
	return ledger.Deliver(tx, &ledger.Delivery{Purpose: ledger.Answer, Owner: d.Owner, Place: aside, Body: ledger.Body{Plain: why}})
}
