package scheduler

import (
	"cmp"
	"strings"
	"time"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/when"
)

const reminderSubject = "reminder:"

// reminderButtons are under a person's own reminder.
var reminderButtons = []core.Button{{Verb: core.Finish}, {Verb: core.Snooze}, {Verb: core.Tomorrow}, {Verb: core.NextWeek}, {Verb: core.PickTime}}

// snoozing is the action of a button that puts a reminder off to a time in everyday English.
func snoozing(verb core.Verb, until string) bot.Action {
	return bot.Action{Verb: verb, On: reminderSubject, OnCard: func(o bot.Request, card ledger.Card) error {
		until := until
		if verb == core.NextWeek && o.Tx.Now.In(o.Actor.Person.Location()).Weekday() == time.Sunday {
			until = "a week from tomorrow" // The nearer Monday has a button of its own.
		}
		_, err := snooze(o.Tx, o.Actor, card, until)
		return err
	}}
}

// snoozeForm asks for a time of one's own. Its id is that of the reminder's card.
var snoozeForm = bot.Form{
	Title: "Snooze",
	Fields: func(r storage.Reader, actor core.Actor, id string) ([]bot.Field, error) {
		_, err := ledger.OpenCard(r, actor.Person.ID, id, core.PickTime)
		return []bot.Field{{Name: "when", Label: "Until when? Such as “in 20 minutes” or “Friday at 3pm”"}}, err
	},
	Save: func(tx *storage.Tx, actor core.Actor, id string, values map[string]string) error {
		_, err := snoozeCard(tx, actor, id, values["when"])
		return err
	},
}

// Snoozing is a time of one's own for a reminder that has arrived.
type Snoozing struct {
	Card string `json:"card" pattern:"^[0-9]{1,18}$" patternDescription:"an id" doc:"The target of the reminder's Pick a time button."`
	When string `json:"when" minLength:"1" maxLength:"300" doc:"In everyday English."`
}

func addSnooze(a api.API) {
	op := api.WithExample(api.Created(api.Op("POST /snoozes", "snooze", "Put off a reminder that has arrived")), Snoozing{Card: "1", When: "Friday at 3pm"})
	api.Change(a, op, func(tx *storage.Tx, actor core.Actor, in *struct{ Body Snoozing }) (TaskView, error) {
		task, err := snoozeCard(tx, actor, in.Body.Card, in.Body.When)
		return taskOf(actor, task), err
	})
}

func snoozeCard(tx *storage.Tx, actor core.Actor, id, until string) (Task, error) {
	card, err := ledger.OpenCard(tx.Reader, actor.Person.ID, id, core.PickTime)
	if err != nil {
		return Task{}, err
	}
	return snooze(tx, actor, card, until)
}

// snooze has the reminder that a card came with posted again, in the same place.
func snooze(tx *storage.Tx, actor core.Actor, card ledger.Card, until string) (Task, error) {
	run, runErr := ledger.GetRun(tx.Reader, card.RunID)
	shown, err := ledger.GetDelivery(tx.Reader, card.DeliveryID)
	if err = cmp.Or(runErr, err); err != nil {
		return Task{}, err
	}
	spec := fired(&run)
	if spec.Triggered() { // What it was about is in the message alone.
		_, links, _ := strings.Cut(shown.Body.Plain, spec.Instructions+"\n")
		spec.About = Quotation{Text: card.Face.Quote, Link: links}
	}
	spec.Destinations, spec.Schedule, spec.Review, spec.FixedZone = []core.Place{shown.Place}, when.Schedule{}, false, false
	if err := spec.reword(until, actor, tx.Now); err != nil {
		return Task{}, err
	} else if spec.Schedule.Recurring() {
		return Task{}, core.FieldRefusal{Field: "when", Refusal: "That repeats. Give one time, such as “Friday at 3pm”."}
	}
	task := Task{Owner: card.Owner, Room: shown.Place.Room(), Spec: spec, State: Active}
	if err := add(tx, &task); err != nil {
		return task, err
	}
	return task, ledger.Settle(tx, card.Subject, "Snoozed until "+stamp(task.NextAt, actor.Person)+".")
}
