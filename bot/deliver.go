package bot

import (
	"cmp"
	"context"
	"errors"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

const maxDeliveryBackoff = time.Minute

// deliver makes one attempt at a delivery.
func (b *Bot) deliver(ctx context.Context, id int64) error {
	d, err := ledger.ClaimDelivery(ctx, b.Store, id)
	if errors.Is(err, storage.ErrStale) {
		return nil
	} else if err != nil {
		return err
	}
	sendErr := core.Contain(func() error { return b.send(ctx, &d) })
	err = b.Store.InsistIn(ctx, d.Scope(), func(tx *storage.Tx) error {
		if sendErr == nil {
			return b.delivered(tx, &d)
		}
		return b.undelivered(tx, &d, sendErr)
	})
	if broken(err) {
		b.Log.Error("cannot record a delivery in full", "delivery", d.ID, "error", err)
		state := map[bool]queue.State{true: queue.Done, false: queue.Failed}[sendErr == nil]
		err = b.Store.Insist(ctx, func(tx *storage.Tx) error { return ledger.EndDelivery(tx, &d, state, "") })
	}
	if !errors.Is(err, storage.ErrStale) {
		return err
	}
	if d.Place.Aside || !d.Purpose.Speaks() {
		return nil
	}
	return b.retract(ctx, ledger.Delivery{Owner: d.Owner, Revises: d.ID, Place: d.Place, Progress: ledger.Progress{Preview: d.Progress.Preview}})
}

func (b *Bot) send(ctx context.Context, d *ledger.Delivery) error {
	sender, ok := b.Senders[d.Place.Surface]
	if err := b.Store.Surfaces.Check(d.Place); err != nil {
		return &Fault{Kind: Lasting, Reason: internalTrouble, Cause: err}
	} else if !ok {
		return notConfigured(d.Place.Surface)
	}
	if d.Guilty() {
		return &Fault{Kind: Lasting, Reason: "chief stopped again and again while sending it."}
	}
	b.awaitOriginal(ctx, d)
	r := b.Store.Read(ctx)
	if d.Body.Late != "" && len(d.Progress.Refs) == 0 && r.Now.After(d.Body.LateAfter) {
		d.Body.Plain, d.Body.Late = words.Lines(d.Body.Plain, d.Body.Late), ""
	}
	share, err := shareFor(ctx, r, d.Body.Files)
	if err != nil {
		return err
	}
	defer share.Release()
	parcel, err := b.pack(r, d)
	if err != nil {
		return err
	}
	if early, err := premature(r, parcel); err != nil {
		return err
	} else if early {
		return &Fault{Kind: Paced, Wait: time.Second}
	}
	parcel.Save = func() error {
		return b.Store.InsistIn(ctx, d.Scope(), func(tx *storage.Tx) error { return ledger.SaveProgress(tx, d) })
	}
	return sender.Send(ctx, parcel)
}

func (b *Bot) delivered(tx *storage.Tx, d *ledger.Delivery) error {
	err := cmp.Or(ledger.EndDelivery(tx, d, queue.Done, ""), noteSpoken(tx, d))
	if err != nil || d.Purpose != ledger.Result && d.Purpose != ledger.Notice {
		return err
	} else if reporter, ok := b.Senders[d.Place.Surface].(Reporter); ok {
		return reporter.Report(tx, d, "")
	}
	for _, f := range b.Features {
		if err == nil && f.Delivered != nil {
			err = f.Delivered(tx, d)
		}
	}
	return cmp.Or(err, b.join(tx, d))
}

// undelivered sets a delivery aside for another attempt, or ends it and tells its owner.
func (b *Bot) undelivered(tx *storage.Tx, d *ledger.Delivery, cause error) error {
	fault, ok := errors.AsType[*Fault](cause)
	if !ok {
		fault = &Fault{Kind: Unknown, Reason: diagnose(cause).Reason}
	}
	if fault.Kind == Paced && fault.Limit != "" {
		return lineUp(tx, d, fault)
	} else if fault.Kind == Paced {
		return ledger.DelayDelivery(tx, d, tx.Now.Add(fault.Wait), "")
	}
	b.Log.Warn("a delivery met a fault", "delivery", d.ID, "run", d.RunID, "error", cause)

	if fault.Kind == Lasting || d.Faults >= tx.Surfaces.Of(d.Place).Tries {
		return b.abandon(tx, d, fault.Reason)
	}
	wait := max(fault.Wait, backoff(d.Faults, maxDeliveryBackoff))
	if fault.Kind == Unknown {
		d.Unsure, wait = true, max(wait, queue.SettleTime)
	}
	return ledger.DelayDelivery(tx, d, tx.Now.Add(wait), fault.Reason)
}

func (b *Bot) abandon(tx *storage.Tx, d *ledger.Delivery, reason string) error {
	if err := ledger.EndDelivery(tx, d, queue.Failed, reason); err != nil || !d.Purpose.Speaks() {
		return err
	}
	if reporter, ok := b.Senders[d.Place.Surface].(Reporter); ok {
		return reporter.Report(tx, d, reason)
	}
	return b.FallBack(tx, d, reason)
}

// retract is for an attempt that finds, too late, that its work has passed to
// another: a replica that froze, say. The other may yet adopt what this one
// posted, so the clearing up waits until that has ended.
func (b *Bot) retract(ctx context.Context, d ledger.Delivery) error {
	if d.Purpose = ledger.Retract; !b.Store.Surfaces.Of(d.Place).ReadsBack {
		return nil
	}
	return b.Store.Insist(ctx, func(tx *storage.Tx) error { return ledger.Deliver(tx, &d) })
}

// premature reports whether what an Edit or a Retract is about has yet to end.
func premature(r storage.Reader, p *Parcel) (bool, error) {
	if p.Original != nil {
		return p.Original.State.Open(), nil
	} else if p.Purpose != ledger.Retract {
		return false, nil
	}
	if busy, err := ledger.Busy(r, p.Place); err != nil || busy {
		return true, err
	}
	return ledger.Sending(r, p.Place)
}

// awaitOriginal gives the message that an Edit is about a moment to arrive, if it is being sent. Being set aside would take longer.
func (b *Bot) awaitOriginal(ctx context.Context, d *ledger.Delivery) {
	if d.Purpose != ledger.Edit {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	for ctx.Err() == nil {
		changed := b.Store.Changed()
		if sending, _ := b.Store.Read(ctx).Exists(`deliveries WHERE id = $1 AND state = 'running' AND replica = $2`, d.Revises, b.Store.Replica); !sending {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
