package bot

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"chief/agent"
	"chief/storage"
	"chief/tools"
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
	if errors.Is(err, storage.ErrStale) {
		return nil
	}
	return err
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
	parcel, err := pack(r, d)
	if err != nil {
		return err
	}
	if parcel.Original != nil && parcel.Original.State.Open() {
		return &Fault{Kind: Paced, Wait: time.Second} // The message must be there before it can be rewritten.
	}
	parcel.Save = func() error {
		return b.Store.Insist(ctx, func(tx *storage.Tx) error { return tx.SaveProgress(d) })
	}
	return sender.Send(ctx, parcel)
}

func pack(r storage.Reader, d *storage.Delivery) (p *Parcel, err error) {
	p = &Parcel{Delivery: d}
	if p.From, err = r.Person(d.Owner); err != nil && !errors.Is(err, storage.ErrNotFound) {
		return nil, err
	}
	for _, ref := range d.Body.Files {
		file, err := r.File(ref)
		if err != nil {
			return nil, err
		}
		p.Files = append(p.Files, file)
	}
	shown := d
	if d.Purpose == storage.Edit {
		original, err := r.Delivery(d.Revises)
		if err != nil {
			return nil, err
		}
		shown, p.Original = &original, &original
	}
	p.Cards, err = r.Cards(shown.ID)
	return p, err
}

func (b *Bot) delivered(tx *storage.Tx, d *storage.Delivery) error {
	if err := tx.EndDelivery(d, storage.Done, ""); err != nil {
		return err
	}
	if d.Purpose != storage.Result && d.Purpose != storage.Notice {
		return nil
	}
	if err := tx.Settle(d.Subject(), "Sent."); err != nil {
		return err
	}
	return b.join(tx, d)
}

// join makes what chief said unasked part of the conversation where it landed, so that a reply to it is understood.
func (b *Bot) join(tx *storage.Tx, d *storage.Delivery) error {
	said := words.Paragraphs(d.Body.Note, d.Body.Markdown)
	if said == "" || len(d.Progress.Refs) == 0 {
		return nil
	}
	place := d.Place
	if place.Thread == "" {
		place.Thread = d.Progress.Refs[0]
	}
	var run storage.Run
	if d.RunID != 0 {
		var err error
		if run, err = tx.Run(d.RunID); err != nil {
			return err
		}
		if err := tools.CarryOver(tx, &run, place, said); err != nil {
			return err
		}
	}
	lead, err := b.Prompts.Render("landed", run.TaskID)
	if err != nil {
		return err
	}
	messages, err := json.Marshal([]agent.Message{agent.Text(agent.User, lead), agent.Text(agent.Assistant, said)})
	if err != nil {
		return err
	}
	return tx.AddTurn(place, storage.Turn{Messages: messages})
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
	if d.Place.Surface == storage.Mail {
		limit = maxMailFaults
	}
	if fault.Kind == Lasting || d.Faults >= limit {
		if err := tx.EndDelivery(d, storage.Failed, fault.Reason); err != nil {
			return err
		}
		return b.fallBack(tx, d, fault.Reason)
	}
	wait := max(fault.Wait, backoff(d.Faults, maxDeliveryBackoff))
	if fault.Kind == Unknown {
		d.Unsure, wait = true, max(wait, storage.SettleTime)
	}
	return tx.DelayDelivery(d, tx.Now.Add(wait), fault.Reason)
}
