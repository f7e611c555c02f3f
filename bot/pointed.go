package bot

import (
	"context"
	"slices"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// MessageAction is something to do with anyone's message, which a surface offers in that message's menu.
type MessageAction struct {
	// ID is how the surface knows it, and Label what people see.
	ID, Label string
	// Fields, if there are any, are asked for first, above a button that says Submit.
	Fields []Field
	Submit string
	// Do gets the values by name. What is wrong with one is a core.FieldRefusal.
	Do func(o Request, m Pointed, values map[string]string) error
}

// Pointed is the message that a person has chosen an action for. It is outside text, as Reading.About is.
type Pointed struct {
	Remark
	// Forward returns the run of a message in which the person forwards it to chief in private, with some words.
	Forward func(text string) *ledger.Run
}

// MessageAction returns the one with an id.
func (b *Bot) MessageAction(id string) (MessageAction, error) {
	for _, f := range b.Features {
		if i := slices.IndexFunc(f.MessageActions, func(a MessageAction) bool { return a.ID == id }); i >= 0 {
			return f.MessageActions[i], nil
		}
	}
	return MessageAction{}, core.Refusal("That shortcut no longer does anything.")
}

// ActOn does a message action once for its key, while the person waits. Its receipts go to a place that they alone read.
func (b *Bot) ActOn(ctx context.Context, key string, place core.Place, id string, m Pointed, values map[string]string) error {
	action, err := b.MessageAction(id)
	if err != nil {
		return err
	}
	person, err := b.Admit(ctx, place.Surface, place.Person)
	if err != nil {
		return err
	}
	return b.Store.WriteIn(ctx, storage.Scope{person.ID}, func(tx *storage.Tx) error {
		run := ledger.Run{Key: key, Kind: ledger.ClickRun, Person: person.ID, Place: place, Grant: core.Attending(place)}
		run.State = queue.Done
		if added, err := ledger.AddRun(tx, &run); err != nil || !added {
			return err
		}
		if err := action.Do(Request{Bot: b, Tx: tx, Actor: run.Actor(tx.Reader, person), Run: &run}, m, values); err != nil {
			return err
		}
		receipts, err := ledger.Receipts(tx.Reader, run.ID)
		if err != nil || len(receipts) == 0 {
			return err
		}
		if err := ledger.Expose(tx, person.ID); err != nil { // What was stored may hold the message's words.
			return err
		}
		return ledger.DeliverReceipts(tx, run.ID, ledger.Delivery{Purpose: ledger.Answer, Owner: person.ID, RunID: run.ID, Place: place})
	})
}
