package storage

import (
	"time"

	"chief/core"
)

// ApprovalLife is how long an approval waits: enough to span a weekend.
const ApprovalLife = 72 * time.Hour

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

// The kinds of approval.
const (
	Sending    ApprovalKind = "send"  // deliveries
	Scheduling ApprovalKind = "task"  // a task's proposed spec
	Listing    ApprovalKind = "todo"  // a todo for a list that others read
	Sharing    ApprovalKind = "share" // the proposed readers of a list
	Answering  ApprovalKind = "mail"  // the run of a letter that starts a thread
)

// Approval is a question to a person: may this go out? Decided rows stay, as the log.
type Approval struct {
	ID    string `db:"id"`
	Owner string `db:"owner"`
	RunID int64  `db:"run_id"`
	// Conversation and Topic tell which earlier draft a new one replaces.
	Conversation string       `db:"conversation"`
	Topic        string       `db:"topic"`
	Title        string       `db:"title"`
	Kind         ApprovalKind `db:"kind"`
	// Target and Proposal are what approval would change, and how.
	Target    string    `db:"target"`
	Proposal  core.JSON `db:"proposal"`
	State     Decision  `db:"state"`
	CreatedAt time.Time `db:"created_at"`
	ExpiresAt time.Time `db:"expires_at"`
	DecidedAt time.Time `db:"decided_at"`
}

// Card asks for the approval. The face must show exactly what is to be approved.
func (a Approval) Card(face core.Face) Card {
	face.Buttons = []core.Button{{core.Approve, a.ID}, {core.Reject, a.ID}}
	return Card{Owner: a.Owner, RunID: a.RunID, Subject: a.subject(), Face: face}
}

func (a Approval) subject() string { return "approval:" + a.ID }

// AddApproval stores a pending approval and sets its ID.
func (tx *Tx) AddApproval(a *Approval) (err error) {
	if a.ID, err = tx.newID("approvals", 'a'); err != nil {
		return err
	}
	tx.Touch(a.Owner)
	a.State, a.CreatedAt, a.ExpiresAt = Pending, tx.Now, tx.Now.Add(ApprovalLife)
	return tx.exec(`INSERT INTO approvals
		(id, owner, run_id, conversation, topic, title, kind, target, proposal, state, created_at, expires_at, decided_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		a.ID, a.Owner, a.RunID, a.Conversation, a.Topic, a.Title, a.Kind, a.Target, a.Proposal, a.State, a.CreatedAt, a.ExpiresAt, a.DecidedAt)
}

// Approval returns a person's own approval, or a Refusal.
func (r Reader) Approval(owner, id string) (Approval, error) {
	a, err := one[Approval](r, `SELECT * FROM approvals WHERE id = $1 AND owner = $2`, id, owner)
	return a, orMissing(err, "Request", id)
}

// PendingApprovals lists what waits for a person, oldest first.
func (r Reader) PendingApprovals(owner string) ([]Approval, error) {
	return many[Approval](r, `SELECT * FROM approvals WHERE owner = $1 AND state = 'pending' ORDER BY created_at, id`, owner)
}

// ApprovalCard returns the card that asks for a pending approval.
func (r Reader) ApprovalCard(a Approval) (Card, error) {
	return one[Card](r, `SELECT * FROM cards WHERE subject = $1 AND outcome = ''`, a.subject())
}

// OverdueApprovals lists pending approvals whose time has run out.
func (r Reader) OverdueApprovals(limit int) ([]Approval, error) {
	return many[Approval](r, `SELECT * FROM approvals WHERE state = 'pending' AND expires_at <= $1 LIMIT $2`, r.Now, limit)
}

var decisionWords = map[Decision]string{
	Approved:  "Approved.",
	Rejected:  "Rejected.",
	Withdrawn: "Withdrawn.",
	Expired:   "Expired without approval.",
}

// Decide settles a pending approval and releases or cancels the deliveries
// that it holds. The first decision wins; a later one gets a Refusal.
func (tx *Tx) Decide(a Approval, decision Decision) error {
	first, err := tx.changes(`UPDATE approvals SET state = $2, decided_at = $3 WHERE id = $1 AND state = 'pending'`, a.ID, decision, tx.Now)
	if err != nil {
		return err
	} else if !first {
		return core.Refusef("That request is already %s.", a.State)
	}
	tx.Touch(a.Owner)
	if err := tx.Settle(a.subject(), decisionWords[decision]); err != nil {
		return err
	}
	if decision != Approved {
		return tx.exec(`UPDATE deliveries SET state = 'cancelled', reason = $2, ended_at = $3
			WHERE approval_id = $1 AND state = 'held'`, a.ID, decision, tx.Now)
	}
	lanes, err := many[string](tx.Reader, `UPDATE deliveries SET state = 'waiting' WHERE approval_id = $1 AND state = 'held' RETURNING lane`, a.ID)
	if err != nil {
		return err
	}
	for _, lane := range lanes {
		if err := deliveries.advance(tx, lane); err != nil {
			return err
		}
	}
	return nil
}
