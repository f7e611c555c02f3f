package bot

import (
	"context"
	"errors"
	"time"

	"chief/core"
	"chief/storage"
	"chief/words"
)

// How long a delivery that meets passing faults keeps trying, in attempts at
// most a minute apart. Mail gives up sooner because its owner can be told; when
// a chat surface is down there is nobody to tell.
const (
	maxMailFaults      = 65
	maxPostFaults      = 24 * 60
	maxDeliveryBackoff = time.Minute
)

// deliver makes one attempt at a delivery.
func (b *Bot) deliver(ctx context.Context, id int64) error {
	d, err := b.Store.ClaimDelivery(ctx, id)
	if errors.Is(err, storage.ErrStale) {
		return nil
	} else if err != nil {
		return err
	}
	sendErr := contain(func() error { return b.send(ctx, &d) })
	err = b.Store.Insist(ctx, func(tx *storage.Tx) error {
		if sendErr == nil {
			return b.delivered(tx, &d)
		}
		return b.undelivered(tx, &d, sendErr)
	})
	if broken(err) {
		b.Log.Error("cannot record a delivery in full", "delivery", d.ID, "error", err)
		state := map[bool]storage.State{true: storage.Done, false: storage.Failed}[sendErr == nil]
		err = b.Store.Insist(ctx, func(tx *storage.Tx) error { return tx.EndDelivery(&d, state, "") })
	}
	if !errors.Is(err, storage.ErrStale) {
		return err
	}
	if d.Place.Aside || !d.Purpose.Speaks() {
		return nil
	}
	return b.retract(ctx, storage.Delivery{Owner: d.Owner, Revises: d.ID, Place: d.Place, Progress: storage.Progress{Stream: d.Progress.Stream}})
}

func (b *Bot) send(ctx context.Context, d *storage.Delivery) error {
	sender, ok := b.Senders[d.Place.Surface]
	if !ok {
		return notConfigured(d.Place.Surface)
	}
	if d.Crashes >= maxCrashes {
		return &Fault{Kind: Lasting, Reason: "chief stopped again and again while sending it."}
	}
	r := b.Store.Read(ctx)
	if d.Body.Late != "" && len(d.Progress.Refs) == 0 && r.Now.After(d.Body.LateAfter) {
		d.Body.Note, d.Body.Late = words.Lines(d.Body.Note, d.Body.Late), ""
	}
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
		return b.Store.Insist(ctx, func(tx *storage.Tx) error { return tx.SaveProgress(d) })
	}
	return sender.Send(ctx, parcel)
}

func (b *Bot) delivered(tx *storage.Tx, d *storage.Delivery) error {
	if err := tx.EndDelivery(d, storage.Done, ""); err != nil {
		return err
	}
	if d.Place.Surface == core.Tool {
		return reportCall(tx, d, "")
	}
	if d.Purpose != storage.Result && d.Purpose != storage.Notice {
		return nil
	}
	if err := tx.Settle(d.Subject(), "Sent."); err != nil {
		return err
	}
	if err := openRelays(tx, d); err != nil {
		return err
	}
	return b.join(tx, d)
}

// undelivered sets a delivery aside for another attempt, or ends it and tells its owner.
func (b *Bot) undelivered(tx *storage.Tx, d *storage.Delivery, cause error) error {
	fault, ok := errors.AsType[*Fault](cause)
	if !ok {
		fault = &Fault{Kind: Unknown, Reason: diagnose(cause).reason}
	}
	if fault.Kind == Paced {
		return tx.DelayDelivery(d, tx.Now.Add(fault.Wait), "")
	}
	b.Log.Warn("a delivery met a fault", "delivery", d.ID, "run", d.RunID, "error", cause)
	limit := maxPostFaults
	if d.Place.Surface == core.Mail {
		limit = maxMailFaults
	}
	if fault.Kind == Lasting || d.Faults >= limit {
		return b.abandon(tx, d, fault.Reason)
	}
	wait := max(fault.Wait, backoff(d.Faults, maxDeliveryBackoff))
	if fault.Kind == Unknown {
		d.Unsure, wait = true, max(wait, storage.SettleTime)
	}
	return tx.DelayDelivery(d, tx.Now.Add(wait), fault.Reason)
}

func (b *Bot) abandon(tx *storage.Tx, d *storage.Delivery, reason string) error {
	if err := tx.EndDelivery(d, storage.Failed, reason); err != nil || !d.Purpose.Speaks() {
		return err
	}
	if d.Place.Surface == core.Tool {
		return reportCall(tx, d, reason)
	}
	return b.fallBack(tx, d, reason)
}
