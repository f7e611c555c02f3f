package bot

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/tools"
	"chief/when"
	"chief/words"
)

// Do makes a change that a person is waiting on, such as a form's, and shows no receipt.
// If the change needs their approval, the request goes to their home.
func (b *Bot) Do(ctx context.Context, person core.Person, change func(*storage.Tx, core.Actor) error) error {
	return b.Store.Write(ctx, func(tx *storage.Tx) error {
		run := storage.Run{Key: "form:" + rand.Text(), Kind: storage.ClickRun, Person: person.ID, Place: person.Home()}
		run.State = storage.Done
		if _, err := tx.AddRun(&run); err != nil {
			return err
		}
		if err := change(tx, run.Actor(person)); err != nil {
			return err
		}
		receipts, err := tx.Receipts(run.ID)
		asks := func(c storage.Card) bool { return len(c.Face.Buttons) > 0 && c.Face.Buttons[0].Verb == core.Approve }
		if err != nil || !slices.ContainsFunc(receipts, asks) {
			return err
		}
		d := storage.Delivery{Purpose: storage.Answer, Owner: person.ID, RunID: run.ID, Place: run.Place}
		if err := tx.Deliver(&d); err != nil {
			return err
		}
		return tx.AttachReceipts(run.ID, d.ID)
	})
}

// TaskForm is what a person can change about a task without the model. An empty field stays as it is.
type TaskForm struct {
	Title, Instructions string
	// When is in everyday English.
	When string
}

// Apply edits one of the actor's tasks. It reports whether the change waits for
// approval. What is wrong with one field is a storage.FieldRefusal.
func (f TaskForm) Apply(tx *storage.Tx, actor core.Actor, id string) (task storage.Task, held bool, err error) {
	task, held, err = scheduler.Edit(tx, actor, id, func(spec *storage.TaskSpec) error {
		spec.Title = cmp.Or(f.Title, spec.Title)
		tools.Rewrite(spec, cmp.Or(f.Instructions, spec.Instructions))
		if strings.TrimSpace(f.When) == "" {
			return nil
		}
		return f.schedule(spec, actor, tx.Now)
	})
	if errors.Is(err, scheduler.ErrUnchanged) {
		err = nil
	}
	return task, held, err
}

// Create makes a task that delivers to one place.
func (f TaskForm) Create(tx *storage.Tx, actor core.Actor, mode storage.Mode, to core.Place) (storage.Task, error) {
	spec := storage.TaskSpec{Title: cmp.Or(f.Title, f.Instructions), Mode: mode, Destinations: []core.Place{to}}
	tools.Rewrite(&spec, f.Instructions)
	if err := f.schedule(&spec, actor, tx.Now); err != nil {
		return storage.Task{}, err
	}
	return scheduler.Create(tx, actor, spec)
}

func (f TaskForm) schedule(spec *storage.TaskSpec, actor core.Actor, now time.Time) error {
	zone := actor.Person.Location()
	if spec.FixedZone {
		zone = spec.Schedule.Location()
	}
	schedule, err := when.Phrase(f.When, now, zone)
	if err != nil {
		return core.FieldRefusal{Field: "when", Refusal: core.Refusal(words.Sentence(err.Error()))}
	}
	spec.Schedule, spec.FixedZone = schedule, spec.FixedZone || schedule.Location().String() != zone.String()
	return nil
}

// OwnTask returns one of a person's tasks, for a form to show.
func (b *Bot) OwnTask(ctx context.Context, person core.Person, id string) (storage.Task, error) {
	return b.Store.Read(ctx).OwnTask(core.Audience{Person: person.ID}, id)
}
