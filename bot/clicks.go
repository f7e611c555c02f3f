package bot

import (
	"context"
	"strings"

	"chief/core"
	"chief/notes"
	"chief/scheduler"
	"chief/storage"
	"chief/todo"
)

// ClickText is the Input.Text of a click on a button.
func ClickText(button core.Button) string { return string(button.Verb) + ":" + button.Target }

// A button carries only a verb and an id, which anyone could send. Each handler
// finds its target among the clicker's own things, or not at all.
var buttons = map[core.Verb]handler{
	core.Approve: deciding(storage.Approved),
	core.Reject:  deciding(storage.Rejected),
	core.Pause:   order.pause,
	core.Resume:  order.resume,
	core.RunNow:  onTask(scheduler.RunNow),
	core.Delete:  onTask(scheduler.Delete),
	core.Undo:    onCard(core.Undo, order.undo),
	core.Snooze:  onCard(core.Snooze, func(o order, card storage.Card) error { return scheduler.Snooze(o.tx, o.actor, card) }),
	core.Share:   onCard(core.Share, order.shareResult),
	core.Finish:  order.finish,
	core.Forward: order.turnPage,
	core.Back:    order.turnPage,
}

func (b *Bot) click(ctx context.Context, run *storage.Run, person core.Person) error {
	verb, target, _ := strings.Cut(run.Input.Text, ":")
	handle, ok := buttons[core.Verb(verb)]
	if !ok {
		return core.Refusal("That button no longer does anything.")
	}
	return b.obey(ctx, run, person, func(o order, target string) (string, error) {
		if run.Input.InPlace && core.Verb(verb) != core.Delete { // Only a receipt can bring a deleted task back.
			o.actor.RunID = 0
		}
		return handle(o, target)
	}, target)
}

// shownInPlace reports whether what was clicked will itself be rewritten to show the outcome.
func (o order) shownInPlace() bool { return o.run.Input.Ref != "" || o.run.Input.InPlace }

func (o order) undo(card storage.Card) error {
	switch {
	case strings.HasPrefix(card.Subject, todo.Subject):
		return todo.Undo(o.tx, o.actor, card)
	case strings.HasPrefix(card.Subject, notes.Subject):
		return notes.Undo(o.tx, o.actor, card)
	}
	return scheduler.Undo(o.tx, o.actor, card)
}

// finish is Done, on a reminder's card, whose id is a number, or on a todo.
func (o order) finish(target string) (string, error) {
	if strings.Trim(target, "0123456789") != "" {
		return o.done(target)
	}
	return onCard(core.Finish, func(o order, card storage.Card) error { return o.tx.Settle(card.Subject, "Done.") })(o, target)
}

func onCard(verb core.Verb, act func(order, storage.Card) error) handler {
	return func(o order, id string) (string, error) {
		card, err := o.tx.OpenCard(o.actor.Person.ID, id, verb)
		if err != nil {
			return "", err
		}
		if err := act(o, card); err != nil || o.shownInPlace() {
			return "", err
		}
		card, err = o.tx.Card(card.ID)
		return card.Outcome, err
	}
}
