package todo

import (
	"context"
	"errors"
	"time"

	"chief/core"
	"chief/storage"
	"chief/when"
	"chief/words"
)

// Tick nudges the owner of each todo that has fallen due, once.
func Tick(ctx context.Context, store *storage.Store) error {
	return storage.Drain(ctx, store, 100, storage.Reader.DueTodos, nudge)
}

func nudge(tx *storage.Tx, t storage.Todo) error {
	t.Nudge = false
	if err := tx.SaveTodo(t); err != nil {
		return err
	}
	owner, err := tx.Person(t.Owner)
	if err != nil || !owner.Active {
		return err
	}
	actor := core.Actor{Person: owner}
	if _, err := tx.Todo(actor.Audience(), t.ID); errors.As(err, new(core.Refusal)) {
		return nil // Its list is no longer shared with them.
	} else if err != nil {
		return err
	}
	note := "Todo due: " + t.Text + " (" + t.ID + ")"
	if late := tx.Now.Sub(t.DueAt); late > time.Minute {
		note = words.Lines(note, "This was due "+when.Format(t.DueAt, owner.Location())+".")
	}
	return tx.Tell(owner.ID, storage.Body{Mention: owner.ID, Note: note}, storage.Card{
		Subject: Subject + t.ID, Face: core.Face{Buttons: []core.Button{{Verb: core.Finish, Target: t.ID}}},
	})
}
