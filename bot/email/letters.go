package email

import (
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// Fate is what chief did with a letter.
type Fate string

// The fates of a letter.
const (
	LetterAnswered Fate = "answered" // it is part of its thread's conversation
	LetterHeld     Fate = "held"     // it was put to its owner for a click
	LetterShown    Fate = "shown"    // its text was shown to its owner
	LetterDropped  Fate = "dropped"  // it was past a cap
)

// Letter is a mail that came in and concerns a person. Nothing is kept of any other.
type Letter struct {
	Seq int64 `db:"seq"`
	// Key is the same for every copy of the mail, and is the key of its run.
	Key   string `db:"key"`
	Owner string `db:"owner"`
	// Sender is whose allowance it counts against: the From address if that is proven, and otherwise empty.
	Sender  string  `db:"sender"`
	Thread  string  `db:"thread"`
	Fate    Fate    `db:"fate"`
	RunID   int64   `db:"run_id"`
	Heading Heading `db:"heading"`
	// Quoted is its quoted and forwarded text.
	Quoted string `db:"quoted"`
	// Held is the Input of its run, while that waits for a click.
	Held      core.JSON `db:"held"`
	CreatedAt time.Time `db:"created_at"`
}

// Heading is what an answer needs in order to join a letter's thread.
type Heading struct {
	Subject    string   `json:"subject,omitempty"`
	MessageID  string   `json:"message_id,omitempty"`
	References []string `json:"references,omitempty"`
}

// Scan implements sql.Scanner.
func (h *Heading) Scan(src any) error { return core.ScanJSON(h, src) }

// Place is the conversation that the letter belongs to.
func (l Letter) Place() core.Place {
	return core.Place{Surface: core.Mail, Person: l.Owner, Thread: l.Thread}
}

// saveLetter stores a letter, or what has become of it.
func saveLetter(tx *storage.Tx, l Letter) error {
	return tx.Exec(`INSERT INTO letters (key, owner, sender, thread, fate, run_id, heading, quoted, held, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (key) DO UPDATE SET fate = $5, run_id = $6, heading = $7, quoted = $8, held = $9`,
		l.Key, l.Owner, l.Sender, l.Thread, l.Fate, l.RunID, storage.AsJSON(l.Heading), l.Quoted, l.Held, tx.Now)
}

// getLetter returns a letter, or ErrNotFound.
func getLetter(r storage.Reader, key string) (Letter, error) {
	return storage.One[Letter](r, `SELECT * FROM letters WHERE key = $1`, key)
}

// hasLetter reports whether a mail has been taken in before.
func hasLetter(r storage.Reader, key string) (bool, error) {
	return r.Exists(`letters WHERE key = $1`, key)
}

// letterToAnswer returns the letter that a delivery to a thread replies to: its run's, or else the latest. It may be ErrNotFound.
func letterToAnswer(r storage.Reader, d *ledger.Delivery) (Letter, error) {
	return storage.One[Letter](r, `SELECT * FROM letters WHERE thread = $1 AND owner = $2 AND fate = 'answered'
		ORDER BY run_id = $3 DESC, seq DESC LIMIT 1`, d.Place.Thread, d.Place.Person, d.RunID)
}

// countLetters counts what a sender has written to or for an owner since a time, in one thread or, without one, in all.
func countLetters(r storage.Reader, owner, sender, thread string, since time.Time) (int, error) {
	return storage.One[int](r, `SELECT count(*) FROM letters WHERE sender = $1 AND created_at > $2 AND owner = $3
		AND ($4 = '' OR thread = $4) AND fate <> 'dropped'`, sender, since, owner, thread)
}

// mailboxPosition returns how far an account's mailbox has been read, or ErrNotFound.
func mailboxPosition(r storage.Reader, account string) (core.JSON, error) {
	return storage.One[core.JSON](r, `SELECT reached FROM mailboxes WHERE account = $1`, account)
}

// saveMailboxPosition stores how far an account's mailbox has been read.
func saveMailboxPosition(tx *storage.Tx, account string, position core.JSON) error {
	return tx.Exec(`INSERT INTO mailboxes (account, reached) VALUES ($1, $2)
		ON CONFLICT (account) DO UPDATE SET reached = $2`, account, position)
}
