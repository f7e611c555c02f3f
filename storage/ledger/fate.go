package ledger

import (
	"cmp"
	"slices"

	"chief/core"
	"chief/storage"
	"chief/storage/queue"
	"chief/words"
)

// HeldBy lists the deliveries that an approval holds or has released.
func HeldBy(r storage.Reader, a Approval) ([]Delivery, error) {
	return storage.Many[Delivery](r, `SELECT * FROM deliveries WHERE run_id = $1 AND approval_id = $2 ORDER BY id`, a.RunID, a.ID)
}

// DeliverNext sends what had to wait for an approved delivery, under the same approval. Its card then tells of both.
func DeliverNext(tx *storage.Tx, after *Delivery, place core.Place, body Body) error {
	next := Delivery{Purpose: after.Purpose, Owner: after.Owner, RunID: after.RunID, ApprovalID: after.ApprovalID, Place: place, Body: body}
	if err := Deliver(tx, &next); err != nil {
		return err
	}
	return release(tx, Approval{ID: after.ApprovalID, Owner: after.Owner}, []Delivery{next})
}

// FateState is how far a message has got.
type FateState string

// The first two can still change by themselves.
const (
	UnderWay   FateState = "sending"
	Retrying   FateState = "retrying"
	Sent       FateState = "sent"
	PartlySent FateState = "partly_sent"
	NotSent    FateState = "not_sent"
	MaybeSent  FateState = "unknown"
)

// Amiss reports whether chief has stopped trying, and does not know the message to have gone out in full.
func (s FateState) Amiss() bool { return s == PartlySent || s == NotSent || s == MaybeSent }

// Fate is what has become of a message, for a program and for a person.
type Fate struct {
	State FateState
	Words string
}

// FateOf judges the deliveries of one message by the worst that has happened to any.
func FateOf(parts []Delivery) Fate {
	if len(parts) == 0 {
		return Fate{MaybeSent, "I no longer have a record of whether it was sent."}
	}
	if i := slices.IndexFunc(parts, func(d Delivery) bool { return d.State == queue.Failed && d.Progress.Started }); i >= 0 {
		return Fate{MaybeSent, "I do not know whether it was sent. " + parts[i].Reason}
	}
	arrived := slices.ContainsFunc(parts, func(d Delivery) bool { return d.State == queue.Done || len(d.Progress.Refs) > 0 || d.Progress.Partial })
	fate := Fate{Sent, cmp.Or(parts[0].Body.Done, "Sent.")}
	for _, d := range parts {
		switch {
		case !d.State.Open() && d.State != queue.Done && arrived:
			return Fate{PartlySent, "Not sent in full: " + words.Sentence(d.Reason)}
		case !d.State.Open() && d.State != queue.Done:
			return Fate{NotSent, "Not sent: " + words.Sentence(d.Reason)}
		case d.State.Open() && d.Faults > 0:
			fate = Fate{Retrying, "Still trying: " + d.Reason}
		case d.State.Open() && fate.State == Sent:
			fate = Fate{UnderWay, "Sending…"}
		}
	}
	return fate
}

// ShowFate brings the cards of an approval, if one is given, up to date with its deliveries.
func ShowFate(tx *storage.Tx, owner, approvalID string) error {
	if approvalID == "" {
		return nil
	}
	a, err := GetApproval(tx.Reader, owner, approvalID)
	if err != nil {
		return err
	}
	parts, err := HeldBy(tx.Reader, a)
	fate := FateOf(parts).Words
	if a.Kind != ToSelf {
		fate = decisionWords[Approved] + " " + fate
	}
	tx.Touch(owner)
	return cmp.Or(err, Resettle(tx, a.Subject(), fate))
}

// Resettle is Settle for cards that may have an outcome already.
func Resettle(tx *storage.Tx, subject, outcome string) error {
	return setOutcome(tx, subject, outcome, `outcome <> $2`)
}

// CallBack cancels an approved message of which nothing can have left yet, and refuses otherwise.
func CallBack(tx *storage.Tx, a Approval) error {
	parts, err := HeldBy(tx.Reader, a)
	underWay := func(d Delivery) bool {
		return !d.State.Open() || d.State == queue.Running || d.Unsure || d.Progress.Started || len(d.Progress.Refs) > 0
	}
	switch {
	case err != nil:
		return err
	case len(parts) == 0:
		return core.Refusef("That request is already %s.", a.State)
	case parts[0].State == queue.Cancelled || len(parts) == 1 && parts[0].State == queue.Failed:
		return core.Refusef("There is nothing left to withdraw of %s. %s", a.Title, FateOf(parts).Words)
	case slices.ContainsFunc(parts, underWay):
		return core.Refusef("It is too late to withdraw %s. %s", a.Title, FateOf(parts).Words)
	}
	err = tx.Exec(`UPDATE deliveries SET state = 'cancelled', reason = 'you withdrew it', ended_at = $3 WHERE run_id = $1 AND approval_id = $2`, a.RunID, a.ID, tx.Now)
	for _, d := range parts {
		err = cmp.Or(err, d.advance(tx))
	}
	return cmp.Or(err, ShowFate(tx, a.Owner, a.ID))
}

// Drafts lists what waits for the actor's approval, and their messages of the last week, newest first.
// Where others read along, those are only the ones that were made in that conversation.
func Drafts(r storage.Reader, actor core.Actor, limit int) ([]Approval, error) {
	return storage.Many[Approval](r, `SELECT * FROM approvals WHERE owner = $1 AND created_at > $2 AND ($3 OR conversation = $4)
		AND (state = 'pending' OR kind IN ('send', 'own')) ORDER BY state <> 'pending', created_at DESC, run_id DESC, id LIMIT $5`,
		actor.Person.ID, r.Now.AddDate(0, 0, -7), actor.Audience().Private(), actor.Conversation(), limit)
}
