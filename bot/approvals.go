package bot

import (
	"context"

	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/todo"
	"chief/words"
)

func deciding(decision storage.Decision) handler {
	return func(o order, id string) (string, error) {
		approval, err := o.Decide(o.tx, o.actor, id, decision)
		if err != nil || o.shownInPlace() {
			return "", err
		}
		return words.Sentence(string(decision) + ": " + approval.Title), nil
	}
}

// Decide approves or rejects one of the actor's own requests.
func (b *Bot) Decide(tx *storage.Tx, actor core.Actor, id string, decision storage.Decision) (storage.Approval, error) {
	approval, err := tx.Approval(actor.Person.ID, id)
	if err != nil {
		return approval, err
	}
	if approval.State == storage.Pending && !tx.Now.Before(approval.ExpiresAt) {
		return approval, core.Refusal("That request has expired.")
	}
	return approval, b.decide(tx, approval, decision)
}

func (b *Bot) decide(tx *storage.Tx, approval storage.Approval, decision storage.Decision) (err error) {
	switch approval.Kind {
	case storage.Scheduling:
		err = scheduler.Decide(tx, approval, decision)
	case storage.Listing:
		err = todo.DecideProposal(tx, approval, decision)
	case storage.Sharing:
		err = todo.Decide(tx, approval, decision)
	case storage.Answering:
		err = decideLetter(tx, approval, decision)
	case storage.Sending:
		err = tx.Decide(approval, decision)
	}
	if err == nil {
		b.Log.Info("an approval was decided", "approval", approval.ID, "person", approval.Owner, "decision", decision)
	}
	return err
}

func (b *Bot) expireApprovals(ctx context.Context) error {
	return storage.Drain(ctx, b.Store, 100, storage.Reader.OverdueApprovals, func(tx *storage.Tx, approval storage.Approval) error {
		if err := b.decide(tx, approval, storage.Expired); err != nil {
			return err
		}
		return tx.Tell(approval.Owner, storage.Body{
			Note: "I did not go ahead with " + approval.Title + ": the request for your approval has expired. Ask me again if you still want it.",
		})
	})
}
