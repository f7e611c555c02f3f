package scheduler

import (
	"encoding/json"
	"strings"

	"chief/core"
	"chief/storage"
)

// propose asks the owner to approve a spec for a task.
func propose(tx *storage.Tx, actor core.Actor, task storage.Task, spec storage.TaskSpec) error {
	proposal, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	approval := storage.Approval{
		Kind: storage.Scheduling, Target: task.ID, Proposal: proposal,
		Owner: task.Owner, RunID: actor.RunID, Conversation: actor.Here.Conversation(),
		Topic: "task:" + strings.ToLower(spec.Title), Title: "the task “" + spec.Title + "”",
	}
	if err := withdrawEarlierDraft(tx, approval); err != nil {
		return err
	}
	if err := tx.AddApproval(&approval); err != nil {
		return err
	}
	draft := task
	draft.Spec, draft.State, draft.NextAt = spec, storage.TaskActive, first(spec, tx.Now)
	face := Brief(actor, draft)
	face.Title, face.Quote = "Approve this task? "+spec.Title, spec.Instructions
	face.Status = "It reaches other people, so nothing runs until you approve."
	if task.State != storage.TaskPending {
		face.Title = "Approve this change? " + spec.Title
		face.Status = "Until you approve, the task goes on as it was."
	}
	return tx.Receipt(actor, approval.Card(face))
}

// withdrawEarlierDraft drops an unapproved task of the same title that an earlier request in the conversation made.
func withdrawEarlierDraft(tx *storage.Tx, next storage.Approval) error {
	pending, err := tx.PendingApprovals(next.Owner)
	if err != nil {
		return err
	}
	for _, a := range pending {
		if a.Conversation == next.Conversation && a.Topic == next.Topic && a.RunID != next.RunID {
			if err := Decide(tx, a, storage.Withdrawn); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeDraft withdraws the proposal that waits for a task, if there is one, and
// returns the spec that a further edit starts from: that proposal, if it was
// made in this conversation, and otherwise the task's own.
func takeDraft(tx *storage.Tx, actor core.Actor, task storage.Task) (storage.TaskSpec, error) {
	pending, err := tx.PendingApprovals(task.Owner)
	if err != nil {
		return task.Spec, err
	}
	for _, a := range pending {
		if a.Target != task.ID {
			continue
		}
		if a.Conversation == actor.Here.Conversation() {
			if task.Spec, err = proposed(a); err != nil {
				return task.Spec, err
			}
		}
		return task.Spec, tx.Decide(a, storage.Withdrawn)
	}
	return task.Spec, nil
}

func proposed(a storage.Approval) (spec storage.TaskSpec, err error) {
	err = json.Unmarshal(a.Proposal, &spec)
	return spec, err
}

// Decide settles an approval that holds a task's proposed spec, and brings the task into line.
func Decide(tx *storage.Tx, a storage.Approval, decision storage.Decision) error {
	if err := tx.Decide(a, decision); err != nil {
		return err
	}
	task, err := tx.Task(a.Target)
	if err != nil {
		return err
	}
	if decision != storage.Approved {
		if task.State != storage.TaskPending {
			return nil
		}
		task.State = storage.TaskDeleted
		return tx.SaveTask(task)
	}
	owner, err := tx.Person(a.Owner)
	if err != nil {
		return err
	}
	asked, err := tx.Run(a.RunID)
	if err != nil {
		return err
	}
	task.Room = asked.Audience().Room
	spec, err := proposed(a)
	if err != nil {
		return err
	}
	if err := adopt(tx, &task, spec); err != nil {
		return err
	}
	if task.State == storage.TaskFinished {
		return core.Refusef("“%s” has no time left to run. Ask me for a new schedule.", task.Spec.Title)
	}
	follow(&task, owner, tx.Now)
	return save(tx, task, "Changed later.")
}
