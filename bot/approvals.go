package bot

import (
	"context"

	"chief/scheduler"
	"chief/storage"
	"chief/words"
)

func deciding(decision storage.Decision) handler {
	return func(o order, id string) (string, error) {
		approval, err := o.tx.Approval(o.actor.Person.ID, id)
		if err != nil {
			return "", err
		}
		if approval.State == storage.Pending && !o.tx.Now.Before(approval.ExpiresAt) {
			return "", storage.Refusal("That request has expired.")
		}
		if err := o.decide(o.tx, approval, decision); err != nil || o.run.Input.Ref != "" {
			return "", err
		}
		return words.Sentence(string(decision) + ": " + approval.Title), nil
	}
}

func (b *Bot) decide(tx *storage.Tx, approval storage.Approval, decision storage.Decision) (err error) {
	if approval.TaskID != "" {
		err = scheduler.Decide(tx, approval, decision)
	} else {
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
