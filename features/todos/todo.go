// Package todos is the one implementation of todos and their lists. Tools,
// commands, buttons and the API all call it, inside a transaction of their own.
package todos

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/when"
	"chief/words"
)

// The limits on todos.
const (
	maxText     = 500
	maxOpen     = 1000 // on one list
	maxLists    = 50   // of one person
	maxListName = 60
	maxReaders  = 20 // added at a time
)

// Fields are the parts of a todo, as people write them. Those left empty stay as they are.
type Fields struct {
	Text, List, Priority string
	// Due is a date, a local time or a phrase; or "none".
	Due string
}

// listOf names the list that a todo is to be on.
func (f Fields) listOf(t Todo) string {
	return cmp.Or(strings.TrimSpace(f.List), t.ListID, DefaultList)
}

// Add stores a todo and shows its receipt.
func Add(tx *storage.Tx, actor core.Actor, fields Fields) (Todo, error) {
	t := Todo{Owner: actor.Person.ID, State: Open}
	if err := apply(tx, actor, &t, fields); err != nil {
		return t, err
	} else if err := create(tx, actor, &t); err != nil {
		return t, err
	}
	before := t
	before.State = Deleted
	return t, receipt(tx, actor, "Todo added", before, t)
}

// create stores a new todo, and sets its ID.
func create(tx *storage.Tx, actor core.Actor, t *Todo) error {
	n, err := countTodos(tx.Reader, actor.Audience(), Filter{State: Open, ListID: t.ListID})
	if err != nil || n >= maxOpen {
		return cmp.Or(err, core.Refusef("A list can have at most %s open todos.", words.Number(maxOpen)))
	} else if t.ID, err = tx.NewID("todos", 'd'); err != nil {
		return err
	}
	return putTodo(tx, *t)
}

// Edit changes the given fields of a todo.
func Edit(tx *storage.Tx, actor core.Actor, name string, fields Fields) (Todo, error) {
	return change(tx, actor, name, "Changed", func(t *Todo) error {
		if t.Assignee == actor.Person.ID {
			return move(t, actor, fields, tx.Now)
		}
		return apply(tx, actor, t, fields)
	})
}

// takeBack leaves a todo with no assignee.
func takeBack(tx *storage.Tx, actor core.Actor, name string) (Todo, error) {
	return change(tx, actor, name, "Yours again", func(t *Todo) error {
		if t.Assignee == actor.Person.ID {
			return core.Refusef("To hand it back to %s, delete it.", t.OwnerName)
		}
		t.Assignment = Assignment{}
		return nil
	})
}

// complete ticks a todo off.
func complete(tx *storage.Tx, actor core.Actor, name string) (Todo, error) {
	return change(tx, actor, name, "Done", become(Done))
}

// reopen takes a tick back.
func reopen(tx *storage.Tx, actor core.Actor, name string) (Todo, error) {
	return change(tx, actor, name, "Reopened", become(Open))
}

// Delete removes a todo.
func Delete(tx *storage.Tx, actor core.Actor, name string) (Todo, error) {
	return change(tx, actor, name, "Deleted", become(Deleted))
}

func become(state State) func(*Todo) error {
	return func(t *Todo) error {
		if t.State == state {
			return core.Repeat{Refusal: core.Refusal("“" + t.Text + "” is already " + string(state) + ".")}
		}
		t.State = state
		return nil
	}
}

func change(tx *storage.Tx, actor core.Actor, name, verb string, edit func(*Todo) error) (Todo, error) {
	before, err := findTodo(tx.Reader, actor.Audience(), name)
	if err != nil {
		return before, err
	}
	t := before
	if err := edit(&t); err != nil {
		return before, err
	}
	if t.State == Deleted && t.Assignee == actor.Person.ID {
		verb = "Declined"
	}
	if err := save(tx, actor.Person.ID, before, &t, verb+"."); err != nil {
		return before, err
	}
	return t, receipt(tx, actor, verb, before, t)
}

// subject begins the subject of every card about a todo.
const subject = "todo:"

// save stores a person's change to a todo, has its other side follow, and settles its earlier cards, whose buttons no longer apply.
func save(tx *storage.Tx, by string, was Todo, t *Todo, outcome string) (err error) {
	switch {
	case was.Assignee == "" && t.Assignee == "":
	case by == was.Assignee:
		err = followAssignee(tx, was, t)
	case by == was.Owner:
		err = followAsker(tx, was, t)
	default:
		err = core.Refusef("That todo is between %s and %s, and only they can change it.", was.OwnerName, was.AssigneeName)
	}
	if t.Nudge = t.Nudge && t.Assignee == ""; err != nil {
		return err
	}
	return cmp.Or(ledger.Settle(tx, subject+t.ID, outcome), putTodo(tx, *t))
}

func receipt(tx *storage.Tx, actor core.Actor, verb string, before, after Todo) error {
	lists, err := Lists(tx.Reader, actor)
	if err != nil {
		return err
	}
	face := core.Face{
		Title: verb + ": " + after.Text,
		Lines: []string{joined(append([]string{after.ID, lists.Describe(after.ListID)}, Details(actor, after, tx.Now)...))},
	}
	if after.Assignee != "" && after.Owner == actor.Person.ID && after.State == Open && after.asksMore(before) {
		face.Lines = append(face.Lines, "I am offering it to "+after.AssigneeName+" anew, whatever the hour.")
	}
	// Undo puts back a todo's words, date and state, but not who has agreed to it.
	if after.Assignee == before.Assignee && (after.Accepted == before.Accepted || after.State != before.State || after.Owner == actor.Person.ID) {
		face.Buttons = []core.Button{{Verb: core.Undo}}
	}
	memo, err := json.Marshal(before)
	return cmp.Or(err, ledger.Receipt(tx, actor, ledger.Card{Subject: subject + after.ID, Memo: memo, Face: face}))
}

// undo takes back the change that a todo's receipt shows.
func undo(o bot.Request, card ledger.Card) error {
	tx, actor := o.Tx, o.Actor
	var before Todo
	if err := json.Unmarshal(card.Memo, &before); err != nil {
		return err
	}
	current, err := getTodo(tx.Reader, actor.Audience(), before.ID)
	if err != nil {
		return err // The list has been unshared since.
	}
	if current.DueAt.Equal(before.DueAt) {
		before.Nudge = before.Nudge && current.Nudge // It may have been nudged meanwhile.
	}
	before.Assignment, before.OwnerName = current.Assignment, current.OwnerName
	return save(tx, actor.Person.ID, current, &before, "Undone.")
}

var priorities = map[string]int{"urgent": 1, "high": 1, "medium": 0, "normal": 0, "low": -1}

func apply(tx *storage.Tx, actor core.Actor, t *Todo, fields Fields) error {
	t.Text = cmp.Or(strings.Join(strings.Fields(fields.Text), " "), t.Text)
	if t.Text == "" || utf8.RuneCountInString(t.Text) > maxText {
		return core.FieldRefusal{Field: "text", Refusal: core.Refusal("A todo needs a text of at most " + words.Number(maxText) + " characters.")}
	}
	if fields.Priority != "" {
		priority, ok := priorities[strings.ToLower(fields.Priority)]
		if !ok {
			return core.FieldRefusal{Field: "priority", Refusal: "A priority is high, normal or low."}
		}
		t.Priority = priority
	}
	if fields.Due != "" {
		if err := setDue(t, fields.Due, actor.Asked(tx.Now), actor.Person.Location()); err != nil {
			return err
		}
	}
	list, err := findOrMakeList(tx, actor, fields.listOf(*t))
	if t.ListID = list.ID; err != nil || list.Owner == actor.Person.ID {
		return err
	}
	return ledger.Expose(tx, list.Owner) // These words will be shown to their runs.
}

// nudgeHour is when a todo with only a day is due.
const nudgeHour = 9

// setDue takes dates in the past too: a todo can be overdue from the start, and then needs no nudge.
func setDue(t *Todo, text string, now time.Time, zone *time.Location) error {
	t.DueAt, t.DueDay, t.Nudge = time.Time{}, "", false
	text = strings.TrimSpace(text)
	switch strings.ToLower(text) {
	case "none":
		return nil
	case "today":
		text = now.In(zone).Format(time.DateOnly)
	}
	due, err := when.Due(text, now, zone)
	if err != nil {
		return core.FieldRefusal{Field: "due", Refusal: core.Refusal(words.Sentence(err.Error()))}
	}
	if due = due.In(zone); due.Hour() == 0 && due.Minute() == 0 {
		t.DueDay, due = due.Format(time.DateOnly), time.Date(due.Year(), due.Month(), due.Day(), nudgeHour, 0, 0, 0, zone)
	}
	t.DueAt, t.Nudge = due, due.After(now)
	return nil
}
