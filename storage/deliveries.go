package storage

import (
	"context"
	"crypto/rand"
	"time"

	"chief/core"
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
	Ticket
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

// Subject is the subject of cards that report on the delivery.
func (d *Delivery) Subject() string { return "delivery:" + d.Token }

// Body is what a delivery says. Its cards are rows of their own.
type Body struct {
	// Mention is a person to notify by name.
	Mention string `json:"mention,omitempty"`
	// Note is plain text, shown first and as it is. Markdown is written by the model.
	Note     string    `json:"note,omitempty"`
	Markdown string    `json:"markdown,omitempty"`
	Files    []FileRef `json:"files,omitempty"`
	// Fills are the table results that the Markdown's placeholders stand for.
	// They are filled in on the way out, so that the model never reads them.
	Fills []FileRef `json:"fills,omitempty"`
	// Quoted marks a Note that passes on someone else's words.
	Quoted bool `json:"quoted,omitempty"`
	// RepliesTo, if set, is where replies to this message are passed back to.
	RepliesTo core.Place `json:"replies_to,omitzero"`
	// Title is a mail's subject, and names the delivery in a notice about it.
	Title string `json:"title,omitempty"`
	// To and Cc are the recipients of a mail that goes to more than its Place.
	To []string `json:"to,omitempty"`
	Cc []string `json:"cc,omitempty"`
	// Late is a sentence to add to the Note if sending begins after LateAfter.
	Late      string    `json:"late,omitempty"`
	LateAfter time.Time `json:"late_after,omitzero"`
	// Answers is the Input.Ref of the message whose work this delivery ends.
	Answers string `json:"answers,omitempty"`
}

// Scan implements sql.Scanner.
func (b *Body) Scan(src any) error { return core.ScanJSON(b, src) }

// Progress is how far a surface has got with a delivery.
type Progress struct {
	// Channel and Refs locate the messages posted so far; a long text takes several.
	Channel string   `json:"channel,omitempty"`
	Refs    []string `json:"refs,omitempty"`
	// Upload is the id of a file that has been uploaded and may have been shared.
	Upload string `json:"upload,omitempty"`
	// Started is set from just before an effect that cannot be read back until it is known to have failed.
	Started bool `json:"started,omitempty"`
	// Answer is what a connected tool returned.
	Answer string `json:"answer,omitempty"`
	// Stream is what was shown while the answer was being written.
	Stream Stream `json:"stream,omitzero"`
}

// Stream is the messages of a preview. The answer takes them over, and removes any that it does not need.
type Stream struct {
	Refs []string `json:"refs,omitempty"`
	// Opening is set while a message may exist that is not in Refs.
	Opening  bool      `json:"opening,omitempty"`
	OpenedAt time.Time `json:"opened_at,omitzero"`
	// Status is set if the thread shows that chief is at work.
	Status bool `json:"status,omitempty"`
	// Exact is set if the one message holds just Text, in Size bytes with its
	// task cards, and can simply be continued. Tasks are the cards that it has yet to get.
	Exact bool       `json:"exact,omitempty"`
	Text  string     `json:"text,omitempty"`
	Size  int        `json:"size,omitempty"`
	Tasks []TaskCard `json:"tasks,omitempty"`
}

// TaskCard shows a tool call or a step of a plan in a preview.
type TaskCard struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Status  string `json:"status"`
	Details string `json:"details,omitempty"`
}

// Scan implements sql.Scanner.
func (p *Progress) Scan(src any) error { return core.ScanJSON(p, src) }

// Deliver stores a delivery with its cards, and sets its ID and Token.
func (tx *Tx) Deliver(d *Delivery, cards ...Card) (err error) {
	d.Token, d.State, d.Lane, d.Queue = rand.Text(), Waiting, d.Place.Key(), queueOutbox
	switch {
	case d.Place.Surface == core.Mail:
		d.Lane, d.Queue = d.Token, queueMail // Mails have no order to keep.
	case d.Purpose == Answer:
		d.Queue = queueAnswers
	}
	switch { // These must not hold up the thread, nor wait for it.
	case d.Purpose == Edit || d.Purpose == Retract || d.Purpose == Overview:
		d.Lane = string(d.Purpose) + ":" + d.Lane
	case d.Place.Aside:
		d.Lane = "aside:" + d.Lane
	}
	if d.ApprovalID != "" {
		d.State = Held
	}
	d.ID, err = one[int64](tx.Reader, `INSERT INTO deliveries
		(token, purpose, owner, run_id, approval_id, revises, place, body, progress, lane, queue, state, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) RETURNING id`,
		d.Token, d.Purpose, d.Owner, d.RunID, d.ApprovalID, d.Revises, asJSON(d.Place), asJSON(d.Body), asJSON(d.Progress),
		d.Lane, d.Queue, d.State, tx.Now)
	if err != nil {
		return err
	}
	for _, card := range cards {
		card.Owner, card.RunID, card.DeliveryID = d.Owner, d.RunID, d.ID
		if err := tx.AddCard(card); err != nil {
			return err
		}
	}
	return deliveries.advance(tx, d.Lane)
}

// Post is Deliver for a message that may have files. A mail carries them
// along. Elsewhere each goes ahead as a delivery of its own, so that an upload
// which fails does not take the text with it.
func (tx *Tx) Post(d *Delivery, cards ...Card) error {
	if d.Place.Surface != core.Mail {
		for _, file := range d.Body.Files {
			upload := *d
			upload.Body, upload.Progress = Body{Title: file.Name, Files: []FileRef{file}}, Progress{}
			if err := tx.Deliver(&upload); err != nil {
				return err
			}
		}
		d.Body.Files = nil
	}
	return tx.Deliver(d, cards...)
}

// Tell sends a notice to a person's home.
func (tx *Tx) Tell(personID string, body Body, cards ...Card) error {
	person, err := tx.Person(personID)
	if err != nil {
		return err
	}
	return tx.Post(&Delivery{Purpose: Notice, Owner: personID, Place: person.Home(), Body: body}, cards...)
}

// Delivery returns a delivery, or ErrNotFound.
func (r Reader) Delivery(id int64) (Delivery, error) {
	return one[Delivery](r, `SELECT * FROM deliveries WHERE id = $1`, id)
}

// Deliveries lists what a run has sent or is sending, in order.
func (r Reader) Deliveries(runID int64) ([]Delivery, error) {
	return many[Delivery](r, `SELECT * FROM deliveries WHERE run_id = $1 ORDER BY id`, runID)
}

// Sending reports whether something is on its way to a place.
func (r Reader) Sending(place core.Place) (bool, error) {
	return one[bool](r, `SELECT EXISTS (SELECT 1 FROM deliveries WHERE lane = $1 AND `+isOpen+`)`, place.Key())
}

// ClaimDelivery takes a queued delivery for the caller, or returns ErrStale.
func (s *Store) ClaimDelivery(ctx context.Context, id int64) (Delivery, error) {
	return claim[Delivery](ctx, s, deliveries, id)
}

// SaveProgress stores a delivery's Body, Progress and Unsure.
func (tx *Tx) SaveProgress(d *Delivery) error {
	return deliveries.update(tx, &d.Ticket, `body = $3, progress = $4, unsure = $5, crashes = 0`, asJSON(d.Body), asJSON(d.Progress), d.Unsure)
}

// DelayDelivery sets a delivery aside until a time. A reason marks the delay as a passing fault.
func (tx *Tx) DelayDelivery(d *Delivery, until time.Time, reason string) error {
	if err := tx.SaveProgress(d); err != nil {
		return err
	}
	return deliveries.delay(tx, &d.Ticket, until, reason)
}

// EndDelivery closes a delivery and lets the next in its lane go.
func (tx *Tx) EndDelivery(d *Delivery, state State, reason string) error {
	if err := tx.SaveProgress(d); err != nil {
		return err
	}
	if d.Purpose == Result {
		tx.Touch(d.Owner) // A task's last outcome has changed.
	}
	return deliveries.end(tx, &d.Ticket, state, reason)
}
