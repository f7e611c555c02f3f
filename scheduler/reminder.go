package scheduler

import (
	"time"

	"chief/core"
	"chief/storage"
	"chief/when"
)

// SnoozeFor is how long Snooze puts a reminder off.
const SnoozeFor = time.Hour

// Remind stores a reminder that code has read from a person's own words.
func Remind(tx *storage.Tx, actor core.Actor, r when.Reminder, place core.Place) error {
	_, err := Create(tx, actor, storage.TaskSpec{
		Title: r.What, Instructions: r.What, Mode: storage.Remind,
		Schedule: r.Schedule, FixedZone: r.NamedZone, Destinations: []core.Place{place},
	})
	return err
}

// Snooze has the reminder that a card came with posted again, in the same place.
func Snooze(tx *storage.Tx, actor core.Actor, card storage.Card) error {
	run, err := tx.Run(card.RunID)
	if err != nil {
		return err
	}
	shown, err := tx.Delivery(card.DeliveryID)
	if err != nil {
		return err
	}
	spec := run.Firing.Spec
	spec.Destinations, spec.Review = []core.Place{shown.Place}, false
	if spec.Schedule, err = when.New(when.Spec{In: SnoozeFor.String()}, tx.Now, actor.Person.Location()); err != nil {
		return err
	}
	task := storage.Task{Owner: card.Owner, Room: shown.Place.Room(), Spec: spec, State: storage.TaskActive}
	if err := add(tx, &task); err != nil {
		return err
	}
	return tx.Settle(card.Subject, "Snoozed until "+stamp(task.NextAt, actor.Person)+".")
}
