package ledger

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"chief/core"
	"chief/storage"
)

// approvalLife is how long an approval waits: enough to span a weekend.
const approvalLife = 72 * time.Hour

// Decision is where an approval stands.
type Decision string

// An approval is Pending until it gets one of the other decisions, which are final.
const (
	Pending   Decision = "pending"
	Approved  Decision = "approved"
	Rejected  Decision = "rejected"
	Withdrawn Decision = "withdrawn"
	Expired   Decision = "expired"
)

// ApprovalKind is what an approval holds back.
type ApprovalKind string

// The kinds of approval that hold deliveries. Features add their own.
const (
	Outgoing ApprovalKind = "send"
	// ToSelf is for a message to its owner alone. It needs no click, and is recorded so that its fate can be told.
	ToSelf ApprovalKind = "own"
)

// Approval is a question to a person: may this go out? Decided rows stay, as the log.
type Approval struct {
	ID    string `db:"id"`
	Owner string `db:"owner"`
	RunID int64  `db:"run_id"`
	// Conversation is where it was asked for. With the Topic it tells which earlier draft a new one replaces.
	Conversation string       `db:"conversation"`
	Topic        string       `db:"topic"`
	Title        string       `db:"title"`
	Kind         ApprovalKind `db:"kind"`
	// Target and Proposal are what approval would change, and how. The Target of a draft is the one that it is an edit of.
	Target    string    `db:"target"`
	Proposal  core.JSON `db:"proposal"`
	State     Decision  `db:"state"`
	CreatedAt time.Time `db:"created_at"`
	ExpiresAt time.Time `db:"expires_at"`
	DecidedAt time.Time `db:"decided_at"`
}

// Card asks for the approval. The face must show exactly what is to be approved.
func (a Approval) Card(face core.Face) Card {
	face.Buttons = []core.Button{{Verb: core.Approve, Target: a.ID}, {Verb: core.Reject, Target: a.ID}}
	return Card{Owner: a.Owner, RunID: a.RunID, Subject: a.Subject(), Face: face}
}

// DraftCard is Card for a text that can be edited.
func (a Approval) DraftCard(face core.Face) Card {
	card := a.Card(face)
	card.Face.Buttons = append(card.Face.Buttons, core.Button{Verb: core.Change, Target: a.ID})
	return card
}

// CheckWaiting returns a Refusal unless the approval can still be decided.
func (a Approval) CheckWaiting(now time.Time) error {
	if a.State != Pending {
		return core.Refusef("That request is already %s.", a.State)
	} else if !now.Before(a.ExpiresAt) {
		return core.Refusal("That request has expired.")
	}
	return nil
}

// Subject is the subject of the cards about the approval.
func (a Approval) Subject() string { return "approval:" + a.ID }

const resumedPrefix = "resumed:"

// ResumedKey is the key of the run, if any, in which a request goes on after the decision.
func (a Approval) ResumedKey() string { return resumedPrefix + a.ID }

// AddApproval stores a pending approval and sets its ID.
func AddApproval(tx *storage.Tx, a *Approval) (err error) {
	if a.ID, err = tx.NewID("approvals", 'a'); err != nil {
		return err
	}
	tx.Touch(a.Owner)
	a.State, a.CreatedAt, a.ExpiresAt = Pending, tx.Now, tx.Now.Add(approvalLife)
	return tx.Exec(`INSERT INTO approvals
		(id, owner, run_id, conversation, topic, title, kind, target, proposal, state, created_at, expires_at, decided_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		a.ID, a.Owner, a.RunID, a.Conversation, a.Topic, a.Title, a.Kind, a.Target, a.Proposal, a.State, a.CreatedAt, a.ExpiresAt, a.DecidedAt)
}

// Hold stores an approval for the actor, and asks for it under their answer.
func Hold(tx *storage.Tx, actor core.Actor, a *Approval, face core.Face) error {
	a.Owner, a.RunID, a.Conversation = actor.Person.ID, actor.RunID, actor.Conversation()
	if err := AddApproval(tx, a); err != nil {
		return err
	}
	return Receipt(tx, actor, a.Card(face))
}

// GetApproval returns a person's own approval, or a Refusal.
func GetApproval(r storage.Reader, owner, id string) (Approval, error) {
	a, err := storage.One[Approval](r, `SELECT * FROM approvals WHERE id = $1 AND owner = $2`, id, owner)
	return a, storage.OrMissing(err, "Request", id)
}

// PendingApprovals lists what waits for a person, oldest first.
func PendingApprovals(r storage.Reader, owner string) ([]Approval, error) {
	return storage.Many[Approval](r, `SELECT * FROM approvals WHERE owner = $1 AND state = 'pending' ORDER BY created_at, id`, owner)
}

// ApprovalCard returns the card that asks for a pending approval.
func ApprovalCard(r storage.Reader, a Approval) (Card, error) {
	return storage.One[Card](r, `SELECT * FROM cards WHERE subject = $1 AND outcome = ''`, a.Subject())
}

var decisionWords = map[Decision]string{
	Approved:  "Approved.",
	Rejected:  "Rejected.",
	Withdrawn: "Withdrawn.",
	Expired:   "Expired without approval.",
}

// Decide settles a pending approval and releases or cancels the deliveries
// that it holds. The first decision wins; a later one gets a Refusal.
func Decide(tx *storage.Tx, a Approval, decision Decision) error {
	first, err := tx.Changes(`UPDATE approvals SET state = $2, decided_at = $3 WHERE id = $1 AND state = 'pending'`, a.ID, decision, tx.Now)
	if err != nil {
		return err
	} else if !first {
		return core.Refusef("That request is already %s.", a.State)
	}
	tx.Touch(a.Owner)
	held, err := storage.Many[Delivery](tx.Reader, `SELECT owner, place, lane FROM deliveries WHERE approval_id = $1 AND state = 'held'`, a.ID)
	if err := cmp.Or(err, closeBatch(tx, a)); err != nil {
		return err
	}
	if decision == Approved && len(held) > 0 {
		return release(tx, a, held)
	}
	return errors.Join(Settle(tx, a.Subject(), decisionWords[decision]), tx.Exec(`UPDATE deliveries SET state = 'cancelled', reason = $2, ended_at = $3
		WHERE approval_id = $1 AND state = 'held'`, a.ID, decision, tx.Now))
}

// Withdraw withdraws those of a person's pending approvals that match, and returns them.
func Withdraw(tx *storage.Tx, owner string, match func(Approval) bool) ([]Approval, error) {
	pending, err := PendingApprovals(tx.Reader, owner)
	pending = slices.DeleteFunc(pending, func(a Approval) bool { return !match(a) })
	for i := 0; err == nil && i < len(pending); i++ {
		err = Decide(tx, pending[i], Withdrawn)
	}
	return pending, err
}

func release(tx *storage.Tx, a Approval, held []Delivery) error {
	err := tx.Exec(`UPDATE deliveries SET state = 'waiting' WHERE approval_id = $1 AND state = 'held'`, a.ID)
	for _, d := range held {
		err = cmp.Or(err, d.advance(tx))
	}
	return cmp.Or(err, ShowFate(tx, a.Owner, a.ID))
}
