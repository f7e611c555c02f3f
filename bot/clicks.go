package bot

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// ClickText is the Input.Text of a click on a button.
func ClickText(button core.Button) string { return string(button.Verb) + ":" + button.Target }

func clicked(run *ledger.Run) core.Button {
	at := strings.LastIndex(run.Input.Text, ":") // A label may be a time.
	return core.Button{Verb: core.Verb(run.Input.Text[:max(at, 0)]), Target: run.Input.Text[at+1:]}
}

// Clicked is the button that a click's request came from.
func (o Request) Clicked() core.Button { return clicked(o.Run) }

// kindOf is the letter that begins an id. A card's id has none.
func kindOf(id string) string { return strings.TrimLeft(id[:min(1, len(id))], "0123456789") }

// reference is a verb, and the kind of thing that it is applied to.
type reference struct {
	verb core.Verb
	kind string
}

const errDeadButton = core.Refusal("That button no longer does anything.")

func click(ctx context.Context, b *Bot, run *ledger.Run, person core.Person) error {
	button := clicked(run)
	verb := button.Verb
	return b.obey(ctx, run, person, func(o Request, target string) (string, error) {
		if run.Input.InPlace && verb != core.Delete { // Only a receipt can bring back what was deleted.
			o.Actor.RunID = 0
		}
		kind := kindOf(target)
		if action := b.actions[reference{verb, kind}]; action.Do != nil {
			return action.Do(o, target)
		} else if kind != "" {
			return "", errDeadButton
		}
		return o.clickCard(verb, target)
	}, button.Target)
}

// clickCard presses a button that belongs to its card, whose id is a number.
func (o Request) clickCard(verb core.Verb, id string) (string, error) {
	card, err := ledger.OpenCard(o.Tx.Reader, o.Actor.Person.ID, id, verb)
	if err != nil {
		return "", err
	}
	if verb == core.Details {
		return "", ledger.Receipt(o.Tx, o.Actor, ledger.Card{Face: core.Face{Quote: card.Face.Details}})
	}
	kind := card.Subject[:strings.Index(card.Subject, ":")+1]
	action, known := o.actions[reference{verb, kind}]
	if !known {
		action = o.actions[reference{"", kind}]
	}
	if action.OnCard == nil {
		return "", errDeadButton
	}
	if err := action.OnCard(o, card); err != nil || o.shownInPlace() {
		return "", err
	}
	card, err = ledger.GetCard(o.Tx.Reader, card.ID)
	return card.Outcome, err
}

// shownInPlace reports whether what was clicked will itself be rewritten to show the outcome.
func (o Request) shownInPlace() bool { return o.Run.Input.Ref != "" || o.Run.Input.InPlace }

// FormFor returns the form that edits the thing with an id.
func (b *Bot) FormFor(id string) (Form, error) {
	for _, f := range b.Features {
		if i := slices.IndexFunc(f.Forms, func(form Form) bool { return form.On == kindOf(id) }); i >= 0 {
			return f.Forms[i], nil
		}
	}
	return Form{}, errDeadButton
}

// Do makes a change that a person is waiting on, such as a form's, and shows no receipt.
// If the change needs their approval, the request goes to their home.
func (b *Bot) Do(ctx context.Context, person core.Person, change func(*storage.Tx, core.Actor) error) error {
	defer core.Nudge(b.hurried)
	return b.Store.WriteIn(ctx, storage.Scope{person.ID}, func(tx *storage.Tx) error {
		run := ledger.Run{Key: "form:" + rand.Text(), Kind: ledger.ClickRun, Person: person.ID, Place: person.Home(), Grant: core.Attending(person.Home())}
		run.State = queue.Done
		if _, err := ledger.AddRun(tx, &run); err != nil {
			return err
		}
		if err := change(tx, run.Actor(tx.Reader, person)); err != nil {
			return err
		}
		receipts, err := ledger.Receipts(tx.Reader, run.ID)
		if err != nil || !slices.ContainsFunc(receipts, asks) {
			return err
		}
		return ledger.DeliverReceipts(tx, run.ID, ledger.Delivery{Purpose: ledger.Answer, Owner: person.ID, RunID: run.ID, Place: run.Place})
	})
}
