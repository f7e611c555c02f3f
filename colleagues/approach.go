package colleagues

import (
	"cmp"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// DailyCap is how many approaches one person gets in a day of theirs, from everyone together.
const DailyCap = 20

// Fate is what has become of an approach.
type Fate string

// The fates. The first three are also why an approach never went out, once it no longer Waits.
const (
	Waiting       Fate = "waiting" // for its time, or for working hours
	Away          Fate = "away"
	Capped        Fate = "capped"
	Sending       Fate = "sending"
	Sent          Fate = "sent"
	Doubted       Fate = "doubted" // it may have gone out after the backup that chief was restored from
	Muted         Fate = "muted"
	Undeliverable Fate = "undeliverable" // the recipient has lost access to chief, or their DM cannot be reached
)

// Approach is a question or a nudge from one person to another.
type Approach struct {
	ID int64 `db:"id"`
	// From and To are people that Admit has returned, or that have used chief.
	From string `db:"asker"`
	To   string `db:"recipient"`
	// Subject begins with its Topic's Prefix, and names something of this one recipient. It is also the subject of the card.
	Subject string `db:"subject"`
	// Nudge is set for a reminder. One that would overtake its subject's question, or come with it, is dropped.
	Nudge bool `db:"nudge"`
	// AnyHour is set if it does not wait for working hours, unless something else has held it back.
	AnyHour bool `db:"any_hour"`
	// NotBefore and Deadline may be zero. Nothing goes out from its deadline on.
	NotBefore time.Time `db:"not_before"`
	Deadline  time.Time `db:"deadline"`

	// The rest is filled in here. While it Waits, DueAt is when it is expected to go out or to lapse; then, when it did.
	Fate       Fate      `db:"fate"`
	Waits      bool      `db:"waits"`
	DueAt      time.Time `db:"due_at"`
	DeliveryID int64     `db:"delivery_id"`
	// Refs are the messages that show it, each between spaces.
	Refs string `db:"refs"`
}

// ShownIn reports whether the approach is in the message with a ref.
func (a Approach) ShownIn(ref string) bool { return strings.Contains(a.Refs, " "+ref+" ") }

// Topic is a feature's part in its approaches.
type Topic struct {
	// Prefix begins their subjects, and ends in a colon.
	Prefix string
	// Card is asked for as an approach goes out, so that it shows the latest words, in the zone that the recipient is in by then.
	// It must say who asks. The card is the recipient's, and nothing of it enters their history.
	Card func(r storage.Reader, a Approach, to core.Person) (core.Face, error)
	// Replies is the kind of run that a written reply becomes. No nudge overtakes one.
	Replies ledger.RunKind
	// Changed, if set, follows each change of an approach's Fate, and its lapse at the deadline.
	Changed func(*storage.Tx, Approach) error
	// Recurs, if set, reports whether an asker has something that repeats, and that heeds Resting.
	Recurs func(r storage.Reader, asker string) (bool, error)
	// Restored, if set, follows a restore, once the approaches that are in doubt have been dealt with.
	Restored func(*storage.Tx) error
}

// Send stores an approach. It goes out with all else that is then due for its recipient.
func Send(tx *storage.Tx, a Approach) error {
	tx.Needs(a.To)
	return tx.Exec(`INSERT INTO approaches (asker, recipient, subject, nudge, any_hour, not_before, deadline, fate, waits, due_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, 'waiting', TRUE, $6)`, a.From, a.To, a.Subject, a.Nudge, a.AnyHour, cmp.Or(a.NotBefore, tx.Now), a.Deadline)
}

// Withdraw deletes what still waits to go to a person about a subject. An outcome, if given, takes the place of the buttons on what has gone.
func Withdraw(tx *storage.Tx, to, subject, outcome string) error {
	tx.Touch(to)
	if err := tx.Exec(`DELETE FROM approaches WHERE subject = $1 AND recipient = $2 AND waits`, subject, to); err != nil || outcome == "" {
		return err
	}
	return ledger.Settle(tx, subject, outcome)
}

// Of lists the approaches about one or more subjects, oldest first.
func Of(r storage.Reader, subjects ...string) ([]Approach, error) {
	in, args := storage.List(1, subjects)
	return storage.Many[Approach](r, `SELECT * FROM approaches WHERE subject IN `+in+` ORDER BY id`, args...)
}

// HasMuted reports whether a person has muted an asker.
func HasMuted(r storage.Reader, person, asker string) (bool, error) {
	return r.Exists(`mutes WHERE owner = $1 AND asker = $2`, person, asker)
}

// reconsider has all that waits for a person looked at again, since what it waits for may have changed.
func reconsider(tx *storage.Tx, person string) error {
	tx.Needs(person)
	return tx.Exec(`UPDATE approaches SET due_at = not_before WHERE recipient = $1 AND waits`, person)
}

// toldSubject begins the subject of a card from Tell. Both people follow.
const toldSubject = "told:"

// Tell reports at once to one person on what concerns another. A card, unlike a text, can be erased
// with either of them. known is what enters the history in its place, and must hold nobody's words.
func Tell(tx *storage.Tx, to, of string, face core.Face, known string) error {
	tx.Needs(to)
	if active, err := tx.Exists(`people WHERE id = $1 AND active`, to); err != nil || !active {
		return err
	}
	return ledger.Tell(tx, to, ledger.Body{Known: known}, ledger.Card{Subject: toldSubject + to + ":" + of, Face: face})
}

// forget takes a person's words and name off the cards that their colleagues were sent.
func forget(tx *storage.Tx, person string) error {
	return tx.Exec(`DELETE FROM cards WHERE (subject, owner) IN (SELECT subject, recipient FROM approaches WHERE asker = $1)
		OR subject LIKE '`+toldSubject+`%' AND `+storage.NamesPerson("subject"), person)
}
