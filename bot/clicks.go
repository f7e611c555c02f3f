package bot

import (
	"context"
	"strings"

	"chief/scheduler"
	"chief/storage"
)

// ClickText is the Input.Text of a click on a button.
func ClickText(button storage.Button) string { return string(button.Verb) + ":" + button.Target }

// A button carries only a verb and an id, which anyone could send. Each handler
// finds its target among the clicker's own things, or not at all.
var buttons = map[storage.Verb]handler{
	storage.Approve: deciding(storage.Approved),
	storage.Reject:  deciding(storage.Rejected),
	storage.Pause:   order.pause,
	storage.Resume:  order.resume,
	storage.RunNow:  onTask(scheduler.RunNow),
	storage.Delete:  onTask(scheduler.Delete),
	storage.Undo:    onCard(storage.Undo, scheduler.Undo),
	storage.Snooze:  onCard(storage.Snooze, scheduler.Snooze),
	storage.Finish: onCard(storage.Finish, func(tx *storage.Tx, _ storage.Actor, card storage.Card) error {
		return tx.Settle(card.Subject, "Done.")
	}),
}

func (b *Bot) click(ctx context.Context, run *storage.Run, person storage.Person) error {
	verb, target, _ := strings.Cut(run.Input.Text, ":")
	handle, ok := buttons[storage.Verb(verb)]
	if !ok {
		return storage.Refusal("That button no longer does anything.")
	}
	return b.obey(ctx, run, person, handle, target)
}

func onCard(verb storage.Verb, act func(*storage.Tx, storage.Actor, storage.Card) error) handler {
	return func(o order, id string) (string, error) {
		card, err := o.tx.OpenCard(o.actor.Person.ID, id, verb)
		if err != nil {
			return "", err
		}
		if err := act(o.tx, o.actor, card); err != nil {
			return "", err
		}
		if o.run.Input.Ref != "" {
			return "", nil // The card itself is rewritten to show the outcome.
		}
		card, err = o.tx.Card(card.ID)
		return card.Outcome, err
	}
}
