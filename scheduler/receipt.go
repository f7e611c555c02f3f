package scheduler

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/when"
	"chief/words"
)

// undoMemo is what a receipt needs to take its change back.
type undoMemo struct {
	// Before is nil if the change made the task.
	Before *Task `json:"before,omitempty"`
	After  State `json:"after"`
}

func memoOf(card ledger.Card) (memo undoMemo) {
	_ = json.Unmarshal(card.Memo, &memo) // receipt wrote it.
	return memo
}

func receipt(tx *storage.Tx, actor core.Actor, verb string, before *Task, task Task) error {
	if before != nil && before.State == Pending {
		before = nil // Its approval has been withdrawn, so there is nothing to go back to.
	}
	memo, err := json.Marshal(undoMemo{Before: before, After: task.State})
	if err != nil {
		return err
	}
	face := brief(actor, task)
	face.Title = verb + ": " + face.Title
	if before == nil && task.State == Active && isSimple(actor, task.Spec) {
		face.Title, face.Lines = "", []string{face.Title + " · " + timing(actor, task) + " · " + task.ID}
	}
	if before != nil || task.State != Deleted {
		face.Buttons = []core.Button{{Verb: core.Undo}}
	}
	return ledger.Receipt(tx, actor, ledger.Card{Subject: subject(task.ID), Face: face, Memo: memo})
}

// isSimple reports whether one line says all about a new task: it is a reminder for its owner, in the usual place.
// A rule that the model wrote is not simple, since its next few times are how a person checks it.
func isSimple(actor core.Actor, spec Spec) bool {
	usual := func(p core.Place) bool { return p.Key() == actor.Here.Key() || p.Key() == actor.Home().Key() }
	return spec.Mode == Remind && !spec.Triggered() && spec.Unless == nil && len(spec.Destinations) == 1 && usual(spec.Destinations[0]) &&
		(!spec.Schedule.Recurring() || spec.Title == spec.Instructions)
}

func timing(actor core.Actor, task Task) string {
	if !task.Spec.Schedule.Recurring() {
		return stamp(task.NextAt, actor.Person)
	}
	return rule(task) + ", from " + when.Format(task.NextAt, task.Spec.Schedule.Location())
}

// undo takes back the change that a task's receipt shows.
func undo(o bot.Request, card ledger.Card) error {
	tx, actor := o.Tx, o.Actor
	memo := memoOf(card)
	task, err := getTask(tx.Reader, strings.TrimPrefix(card.Subject, Subject))
	if err != nil {
		return err
	}
	if _, err := takeDraft(tx, actor, task); err != nil {
		return err
	}
	switch {
	case memo.Before == nil && task.State != Finished:
		task.State = Deleted
		return save(tx, task, "Undone: the task is deleted.")
	case memo.Before == nil || task.State != memo.After:
		return core.Refusef("It is too late to undo that: “%s” is now %s.", task.Spec.Title, task.State)
	case task.State == Deleted || task.State == Finished:
		if err := checkRoomFor(tx, task.Owner); err != nil {
			return err
		}
	}
	task = *memo.Before
	if task.State == Active && task.Spec.Schedule.Recurring() && task.NextAt.Before(tx.Now) {
		task.NextAt = next(task.Spec, tx.Now)
		activate(&task)
	}
	follow(&task, actor.Person, tx.Now)
	return save(tx, task, "Undone.")
}

// followReceipt keeps a receipt true as time passes, which changes no card: its next times
// move on, and once the task is over it says how that ended, and offers no Undo.
func followReceipt(r storage.Reader, stored ledger.Card, id string, card *api.Card) error {
	nextLine := func(line string) bool { return strings.HasPrefix(line, nextTimes) }
	if card.Outcome != "" {
		card.Lines = slices.DeleteFunc(card.Lines, nextLine)
		return nil
	}
	task, err := getTask(r, id)
	if err != nil {
		return err
	}
	actor, err := ledger.ActorOf(r, stored.Owner)
	if i := slices.IndexFunc(card.Lines, nextLine); i >= 0 {
		card.Lines[i] = standing(actor, task, 3)
	}
	if err != nil || task.State != Finished || memoOf(stored).After == Finished {
		return err
	}
	card.Outcome = "Finished."
	records, err := History(r, id, 1)
	if err != nil || len(records) == 0 {
		return err
	}
	last := records[0]
	// That is what its owner did with the reminder: done, or snoozed.
	answers, err := storage.Many[string](r, `SELECT outcome FROM cards WHERE subject = $1 AND outcome <> '' LIMIT 1`, reminderSubject+strconv.FormatInt(last.Run.ID, 10))
	card.Outcome = cmp.Or(strings.Join(answers, ""), words.Sentence(last.Outcome))
	return err
}
