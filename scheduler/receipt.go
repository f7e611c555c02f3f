package scheduler

import (
	"encoding/json"
	"strings"

	"chief/core"
	"chief/storage"
)

// undoMemo is what a receipt needs to take its change back.
type undoMemo struct {
	// Before is nil if the change made the task.
	Before *storage.Task     `json:"before,omitempty"`
	After  storage.TaskState `json:"after"`
}

func receipt(tx *storage.Tx, actor core.Actor, verb string, before *storage.Task, task storage.Task) error {
	if before != nil && before.State == storage.TaskPending {
		before = nil // Its approval has been withdrawn, so there is nothing to go back to.
	}
	memo, err := json.Marshal(undoMemo{Before: before, After: task.State})
	if err != nil {
		return err
	}
	face := Brief(actor, task)
	face.Title = verb + ": " + face.Title
	if before != nil || task.State != storage.TaskDeleted {
		face.Buttons = []core.Button{{Verb: core.Undo}}
	}
	return tx.Receipt(actor, storage.Card{Subject: subject(task.ID), Face: face, Memo: memo})
}

// Undo takes back the change that a task's receipt shows.
func Undo(tx *storage.Tx, actor core.Actor, card storage.Card) error {
	var memo undoMemo
	if err := json.Unmarshal(card.Memo, &memo); err != nil {
		return err
	}
	task, err := tx.Task(strings.TrimPrefix(card.Subject, Subject))
	if err != nil {
		return err
	}
	if _, err := takeDraft(tx, actor, task); err != nil {
		return err
	}
	switch {
	case memo.Before == nil && task.State != storage.TaskFinished:
		task.State = storage.TaskDeleted
		return save(tx, task, "Undone: the task is deleted.")
	case memo.Before == nil || task.State != memo.After:
		return core.Refusef("It is too late to undo that: “%s” is now %s.", task.Spec.Title, task.State)
	case task.State == storage.TaskDeleted || task.State == storage.TaskFinished:
		if err := checkRoomFor(tx, task.Owner); err != nil {
			return err
		}
	}
	task = *memo.Before
	if task.State == storage.TaskActive && task.Spec.Schedule.Recurring() && task.NextAt.Before(tx.Now) {
		task.NextAt = next(task.Spec, tx.Now)
		activate(&task)
	}
	follow(&task, actor.Person, tx.Now)
	return save(tx, task, "Undone.")
}
