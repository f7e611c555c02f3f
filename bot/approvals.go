package bot

import (
	"cmp"
	"errors"
	"fmt"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

func deciding(decision ledger.Decision) Handler {
	return func(o Request, id string) (string, error) {
		approval, err := o.Decide(o.Tx, o.Actor, id, decision)
		if core.IsRefusal(err) && approval.ID == "" {
			return "", ledger.ErrNotYours
		} else if err != nil || o.shownInPlace() {
			return "", err
		}
		return words.Sentence(string(decision) + ": " + approval.Title), nil
	}
}

// approveAll approves all of a card's requests or, if one cannot be, none.
func (o Request) approveAll(card ledger.Card) error {
	waiting, err := ledger.Batch(o.Tx.Reader, card)
	err = cmp.Or(err, ledger.Settle(o.Tx, card.Subject, "Approved "+words.Count(len(waiting), "request")+"."))
	for i := 0; err == nil && i < len(waiting); i++ {
		if _, err = o.Decide(o.Tx, o.Actor, waiting[i].ID, ledger.Approved); core.IsRefusal(err) {
			return core.Refusef("Nothing was approved, because %s cannot be. %s Reject that one to approve the rest.", waiting[i].Title, err)
		}
	}
	return err
}

// Decide approves or rejects one of the actor's own requests.
func (b *Bot) Decide(tx *storage.Tx, actor core.Actor, id string, decision ledger.Decision) (ledger.Approval, error) {
	approval, err := ledger.GetApproval(tx.Reader, actor.Person.ID, id)
	if err != nil {
		return approval, err
	}
	if err := approval.CheckWaiting(tx.Now); err != nil {
		return approval, err
	}
	return approval, b.decide(tx, approval, decision)
}

func (b *Bot) decide(tx *storage.Tx, approval ledger.Approval, decision ledger.Decision) error {
	decider, known := b.deciders[approval.Kind]
	if !known && approval.State == ledger.Pending {
		return fmt.Errorf("approval %s is of the unknown kind %q", approval.ID, approval.Kind)
	}
	owner, err := ledger.ActorOf(tx.Reader, approval.Owner)
	if err != nil {
		return err
	} else if err = ledger.Decide(tx, approval, decision); err == nil && decider != nil {
		err = decider(Request{Bot: b, Tx: tx, Actor: owner}, approval, decision)
	}
	tx.OnCommit(func() {
		b.Log.Info("an approval was decided", "approval", approval.ID, "person", approval.Owner, "decision", decision)
	})
	return err
}

// Resume goes on with the request that asked for an approval: in its place, with its grant, and with outside text to read.
func (o Request) Resume(approval ledger.Approval, material string) error {
	first, err := ledger.GetRun(o.Tx.Reader, approval.RunID)
	goOn, renderErr := o.Prompts.Render("go_on", nil)
	prompt, promptErr := UserMessage(material, goOn)
	if err := cmp.Or(err, renderErr, promptErr); err != nil {
		return err
	} else if first.Forgotten { // The material may be from the deleted message, and the model no longer knows what was asked.
		body := ledger.Body{Plain: "A message that this request rested on was deleted, so the model has read nothing. Ask again for whatever you still need."}
		return ledger.Deliver(o.Tx, &ledger.Delivery{Purpose: ledger.Answer, Owner: first.Person, Place: privatePlace(&first), Body: body})
	}
	_, err = ledger.AddRun(o.Tx, &ledger.Run{
		Key: approval.ResumedKey(), Kind: ledger.MessageRun, Person: first.Person, Place: first.Place, Grant: first.Grant, Exposed: true,
		Prompt: prompt, Ticket: queue.Ticket{Lane: first.Lane},
	})
	return err
}

func (b *Bot) expire(tx *storage.Tx, id string) error {
	approval, err := storage.One[ledger.Approval](tx.Reader, `SELECT * FROM approvals WHERE id = $1`, id)
	if err != nil {
		return err
	}
	return errors.Join(b.decide(tx, approval, ledger.Expired), ledger.Tell(tx, approval.Owner, ledger.Body{
		Plain: "I did not go ahead with " + approval.Title + ": the request for your approval has expired. Ask me again if you still want it.",
	}))
}
