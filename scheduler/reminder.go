package scheduler

import (
	"regexp"
	"time"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/when"
)

var remindMe = regexp.MustCompile(`(?is)^\s*(?:please,?\s+)?remind\s+(me\s.*)`)

// plainReminder reads "remind me WHEN to WHAT". Whatever it declines goes to the model.
func plainReminder(text string, written time.Time, person core.Person) func(bot.Request) error {
	match := remindMe.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	reminder, err := when.ReadReminder(match[1], written, person.Location())
	if err != nil {
		return nil
	}
	return func(o bot.Request) error {
		return remind(o, reminder, defaultDestination(o.Actor, reminder.Schedule.Recurring()))
	}
}

func remind(o bot.Request, reminder when.Reminder, place core.Place) (err error) {
	if reminder.ByEmail {
		if place, err = o.Tools.OwnMailbox(o.Actor.Person); err != nil {
			return err
		}
	}
	return SetReminder(o.Tx, o.Actor, reminder, place)
}

const reminderSubject = "reminder:"

// snoozeFor is how long Snooze puts a reminder off.
const snoozeFor = time.Hour

// SetReminder stores a reminder that code has read from a person's own words.
func SetReminder(tx *storage.Tx, actor core.Actor, r when.Reminder, place core.Place) error {
	_, err := Create(tx, actor, Spec{
		Title: r.What, Instructions: r.What, Mode: Remind,
		Schedule: r.Schedule, FixedZone: r.NamedZone, Destinations: []core.Place{place},
	})
	return err
}

// snooze has the reminder that a card came with posted again, in the same place.
func snooze(o bot.Request, card ledger.Card) error {
	tx, actor := o.Tx, o.Actor
	run, err := ledger.GetRun(tx.Reader, card.RunID)
	if err != nil {
		return err
	}
	shown, err := ledger.GetDelivery(tx.Reader, card.DeliveryID)
	if err != nil {
		return err
	}
	spec := fired(&run)
	spec.Destinations, spec.Review = []core.Place{shown.Place}, false
	if spec.Schedule, err = when.New(when.Spec{In: snoozeFor.String()}, tx.Now, actor.Person.Location()); err != nil {
		return err
	}
	task := Task{Owner: card.Owner, Room: shown.Place.Room(), Spec: spec, State: Active}
	if err := add(tx, &task); err != nil {
		return err
	}
	return ledger.Settle(tx, card.Subject, "Snoozed until "+stamp(task.NextAt, actor.Person)+".")
}
