package scheduler

import (
	"encoding/json"
	"errors"
	"strings"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// propose asks the owner to approve a spec for a task.
func propose(tx *storage.Tx, actor core.Actor, task Task, spec Spec) error {
	proposal, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	approval := ledger.Approval{
		Kind: Proposing, Target: task.ID, Proposal: proposal,
		Owner: task.Owner, RunID: actor.RunID, Conversation: actor.Conversation(),
		Topic: "task:" + strings.ToLower(spec.Title), Title: "the task “" + spec.Title + "”",
	}
	if err := withdrawEarlierDraft(tx, approval); err != nil {
		return err
	}

	draft := task
	draft.Spec, draft.State, draft.NextAt = spec, Active, first(spec, tx.Now)
	face := brief(actor, draft)
	face.Title, face.Quote = "Approve this task? "+spec.Title, spec.Instructions
	face.Status = "It reaches other people, so nothing runs until you approve."
	if task.State != Pending {
		face.Title = "Approve this change? " + spec.Title
		face.Status = "Until you approve, the task goes on as it was."
	}
	return ledger.Hold(tx, actor, &approval, face)
}

// withdrawEarlierDraft drops an unapproved task of the same title that an earlier request in the conversation made.
func withdrawEarlierDraft(tx *storage.Tx, next ledger.Approval) error {
	pending, err := ledger.PendingApprovals(tx.Reader, next.Owner)
	if err != nil {
		return err
	}
	for _, a := range pending {
		if a.Conversation == next.Conversation && a.Topic == next.Topic && a.RunID != next.RunID {
			if err := errors.Join(ledger.Decide(tx, a, ledger.Withdrawn), decided(bot.Request{Tx: tx}, a, ledger.Withdrawn)); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeDraft withdraws the proposal that waits for a task, if there is one, and
// returns the spec that a further edit starts from: that proposal, if it was
// made in this conversation, and otherwise the task's own.
func takeDraft(tx *storage.Tx, actor core.Actor, task Task) (Spec, error) {
	pending, err := ledger.PendingApprovals(tx.Reader, task.Owner)
	if err != nil {
		return task.Spec, err
	}
	for _, a := range pending {
		if a.Target != task.ID {
			continue
		}
		if a.Conversation == actor.Conversation() {
			if task.Spec, err = proposed(a); err != nil {
				return task.Spec, err
			}
		}
		return task.Spec, ledger.Decide(tx, a, ledger.Withdrawn)
	}
	return task.Spec, nil
}

func proposed(a ledger.Approval) (spec Spec, err error) {
	err = json.Unmarshal(a.Proposal, &spec)
	return spec, err
}

// decided brings a task into line with the decision about its proposed spec.
func decided(o bot.Request, a ledger.Approval, decision ledger.Decision) error {
	tx := o.Tx
	task, err := getTask(tx.Reader, a.Target)
	if err != nil {
		return err
	}
	if decision != ledger.Approved {
		if task.State != Pending {
			return nil
		}
		task.State = Deleted
		return updateTask(tx, task)
	}

	asked, err := ledger.GetRun(tx.Reader, a.RunID)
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
	if task.State == Finished {
		return core.Refusef("“%s” has no time left to run. Ask me for a new schedule.", task.Spec.Title)
	}
	follow(&task, o.Actor.Person, tx.Now)
	return save(tx, task, "Changed later.")
}
