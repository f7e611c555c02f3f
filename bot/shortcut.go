package bot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/tools"
)

// Message is what a person wrote, for code to read. Until its run begins it has only the Text, in its surface's markup.
type Message struct {
	Reading
	Written time.Time
	Person  core.Person
	// NoModel is set if no model will be asked about what code cannot make out.
	NoModel bool
}

// An Errand looks up what a message refers to, and returns how to do what it asks. Without a Handler it is for the model after all.
type Errand func(context.Context, *tools.Session) (Handler, error)

// shortcut returns how to do what a text asks without the model, or nil.
func (b *Bot) shortcut(text string, written time.Time, person core.Person) Errand {
	return b.errand(Reading{Text: text}, written, person)
}

func (b *Bot) errand(reading Reading, written time.Time, person core.Person) (errand Errand) {
	for _, f := range b.Features {
		if errand == nil && f.Shortcut != nil {
			errand = f.Shortcut(Message{reading, written, person, b.Model == nil})
		}
	}
	return errand
}

// prepareShortcut returns how to do what a run's message asks without the model, or nil.
func (b *Bot) prepareShortcut(ctx context.Context, run *ledger.Run, person core.Person, reading Reading) (Handler, error) {
	if errand := b.errand(reading, run.Written(), person); errand != nil && (run.Origin == "" || run.Input.Replaces) {
		return errand(ctx, b.Tools.Open(b.Store.Read(ctx), run, person))
	}
	return nil, nil
}

// takeShortcut ends a run without the model. In a channel its receipt is private, and only a request for approval, which must last, is not.
func (b *Bot) takeShortcut(tx *storage.Tx, run *ledger.Run, person core.Person, do Handler) error {
	request := Request{Bot: b, Tx: tx, Actor: run.Actor(tx.Reader, person), Run: run}
	if _, err := do(request, ""); err != nil {
		return err
	} else if err := b.replace(request); err != nil {
		return err
	}
	receipts, err := ledger.Receipts(tx.Reader, run.ID)
	answering := *run
	if !slices.ContainsFunc(receipts, asks) {
		answering.Place = privatePlace(run)
	}
	return cmp.Or(err, b.remember(tx, run, queue.Done, ledger.Body{}), answer(tx, &answering, queue.Done, ledger.Body{}))
}

func asks(card ledger.Card) bool { return card.Face.Offers(core.Approve) }

// runErrand carries out a command that has an Errand.
func (b *Bot) runErrand(ctx context.Context, run *ledger.Run, person core.Person, errand Errand) error {
	do, err := errand(ctx, b.Tools.Open(b.Store.Read(ctx), run, person))
	if err != nil {
		return err
	}
	return b.obey(ctx, run, person, do, "")
}
