package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/queue"
)

// Purpose is why a delivery was made.
type Purpose string

// The purposes of a delivery.
const (
	// Answer replies to something that a person just did. Answers go first.
	Answer Purpose = "answer"
	// Result is what a task or a tool sends. It joins the conversation where it lands.
	Result Purpose = "result"
	// Notice tells a person what became of their things.
	Notice Purpose = "notice"
	// Edit brings the cards of an earlier delivery up to date.
	Edit Purpose = "edit"
	// Retract removes what an attempt posted after its work had passed to another.
	Retract Purpose = "retract"
	// Overview shows a person the present state of their things.
	Overview Purpose = "overview"
)

// Speaks reports whether a delivery with this purpose says something new, and does not just keep a view up to date.
func (p Purpose) Speaks() bool { return p == Answer || p == Result || p == Notice }

// Delivery is one message on its way out. Nothing leaves chief any other way.
type Delivery struct {
	queue.Ticket
	// Token marks the message on its surface, so that it can be recognised
	// there. Unlike the ID, it cannot recur after a reinstall or a restore.
	Token   string  `db:"token"`
	Purpose Purpose `db:"purpose"`
	// Owner is told if the delivery fails.
	Owner string `db:"owner"`
	RunID int64  `db:"run_id"`
	// ApprovalID, if set, holds the delivery until that approval is given.
	ApprovalID string `db:"approval_id"`
	// Revises is the delivery that an Edit or a Retract is about.
	Revises  int64      `db:"revises"`
	Place    core.Place `db:"place"`
	Body     Body       `db:"body"`
	Progress Progress   `db:"progress"`
	// Unsure is set once an attempt has ended without knowing whether it took effect.
	Unsure bool `db:"unsure"`
}

// Deliver stores a delivery with its cards, and sets its ID and Token. A letter carries its files along.
// Elsewhere each goes ahead as a delivery of its own, so that an upload which fails does not take the text with it.
func Deliver(tx *storage.Tx, d *Delivery, cards ...Card) error {
	if err := tx.Surfaces.Check(d.Place); err != nil {
		return err
	}
	if !tx.Surfaces.Of(d.Place).Letters {
		for _, file := range d.Body.Files {
			upload := *d
			upload.Body, upload.Progress = Body{Title: file.Name, Files: []FileRef{file}}, Progress{}
			if err := insertDelivery(tx, &upload); err != nil {
				return err
			}
		}
		d.Body.Files = nil
	}
	return insertDelivery(tx, d, cards...)
}

func insertDelivery(tx *storage.Tx, d *Delivery, cards ...Card) (err error) {
	d.Token, d.State, d.Lane, d.Queue = rand.Text(), "", d.Place.Key(), queue.Outbox
	d.Progress.WholeCards = true
	switch {
	case tx.Surfaces.Of(d.Place).Letters:
		d.Lane, d.Queue = d.Token, queue.Letters
	case d.Purpose == Answer:
		d.Queue = queue.Answers
	}
	switch { // These must not hold up the thread, nor wait for it.
	case d.Purpose == Edit || d.Purpose == Retract || d.Purpose == Overview:
		d.Lane = string(d.Purpose) + ":" + d.Lane
	case d.Place.Aside:
		d.Lane = "aside:" + d.Lane
	}
	if d.ApprovalID != "" {
		d.State = queue.Held
	}
	d.ID, err = queue.Deliveries.Insert(tx, `INSERT INTO deliveries
		(token, purpose, owner, run_id, approval_id, revises, place, body, progress, lane, queue, state, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, `+queue.Deliveries.Entering("$10", "$12")+`, $13)`,
		d.Token, d.Purpose, d.Owner, d.RunID, d.ApprovalID, d.Revises, storage.AsJSON(d.Place), storage.AsJSON(d.Body), storage.AsJSON(d.Progress),
		d.Lane, d.Queue, d.State, tx.Now)
	if err != nil {
		return err
	}
	for _, card := range cards {
		card.Owner, card.RunID, card.DeliveryID = d.Owner, d.RunID, d.ID
		if err := addCard(tx, card); err != nil {
			return err
		}
	}
	d.needs(tx)
	return nil
}

// Tell sends a notice to a person's home.
func Tell(tx *storage.Tx, personID string, body Body, cards ...Card) error {
	person, err := GetPerson(tx.Reader, personID)
	if err != nil {
		return err
	}
	return Deliver(tx, &Delivery{Purpose: Notice, Owner: personID, Place: person.Home(), Body: body}, cards...)
}

// GetDelivery returns a delivery, or ErrNotFound.
func GetDelivery(r storage.Reader, id int64) (Delivery, error) {
	return storage.One[Delivery](r, `SELECT * FROM deliveries WHERE id = $1`, id)
}

// Deliveries lists what a run has sent or is sending, in order.
func Deliveries(r storage.Reader, runID int64) ([]Delivery, error) {
	return storage.Many[Delivery](r, `SELECT * FROM deliveries WHERE run_id = $1 ORDER BY id`, runID)
}

// Sending reports whether something is on its way to a place.
func Sending(r storage.Reader, place core.Place) (bool, error) {
	return r.Exists(`deliveries WHERE lane = $1 AND `+queue.IsOpen, place.Key())
}

// ClaimDelivery takes a queued delivery for the caller, or returns ErrStale.
func ClaimDelivery(ctx context.Context, s *storage.Store, id int64) (Delivery, error) {
	return queue.Claim[Delivery](ctx, s, queue.Deliveries, id)
}

// SaveProgress stores a delivery's Body, Progress and Unsure.
func SaveProgress(tx *storage.Tx, d *Delivery) error {
	return queue.Deliveries.Update(tx, &d.Ticket, `body = $3, progress = $4, unsure = $5, crashes = 0`, storage.AsJSON(d.Body), storage.AsJSON(d.Progress), d.Unsure)
}

// DelayDelivery sets a delivery aside until a time. A reason marks the delay as a passing fault.
func DelayDelivery(tx *storage.Tx, d *Delivery, until time.Time, reason string) error {
	if err := errors.Join(SaveProgress(tx, d), queue.Deliveries.Delay(tx, &d.Ticket, until, reason)); err != nil || reason == "" {
		return err
	}
	return ShowFate(tx, d.Owner, d.ApprovalID)
}

// EndDelivery closes a delivery and lets the next in its lane go.
func EndDelivery(tx *storage.Tx, d *Delivery, state queue.State, reason string) error {
	if d.Purpose == Result {
		tx.Touch(d.Owner) // A task's last outcome has changed.
	}
	if err := queue.Deliveries.End(tx, &d.Ticket, state, reason, `body = $6, progress = $7, unsure = $8, crashes = 0`, storage.AsJSON(d.Body), storage.AsJSON(d.Progress), d.Unsure); err != nil {
		return err
	}
	return ShowFate(tx, d.Owner, d.ApprovalID)
}
