package email

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/tools"
)

// fate is what chief did with a letter.
type fate string

// The fates of a letter.
const (
	letterAnswered fate = "answered" // it is part of its thread's conversation
	letterHeld     fate = "held"     // it was put to its owner for a click
	letterShown    fate = "shown"    // its text was shown to its owner
	letterDropped  fate = "dropped"  // it was past a cap
)

// storedLetter is a mail that came in and concerns a person. Nothing is kept of any other.
type storedLetter struct {
	Seq int64 `db:"seq"`
	// Key is the same for every copy of the mail, and is the key of its run.
	Key   string `db:"key"`
	Owner string `db:"owner"`
	// Sender is whose allowance it counts against: the From address if that is proven, and otherwise empty.
	Sender  string  `db:"sender"`
	Thread  string  `db:"thread"`
	Fate    fate    `db:"fate"`
	RunID   int64   `db:"run_id"`
	Heading heading `db:"heading"`
	// Quoted is its quoted and forwarded text.
	Quoted string `db:"quoted"`
	// Held is the Input of its run, while that waits for a click.
	Held      core.JSON `db:"held"`
	CreatedAt time.Time `db:"created_at"`
}

// heading is what an answer needs in order to join a letter's thread.
type heading struct {
	Subject    string   `json:"subject,omitempty"`
	MessageID  string   `json:"message_id,omitempty"`
	References []string `json:"references,omitempty"`
}

// Scan implements sql.Scanner.
func (h *heading) Scan(src any) error { return core.ScanJSON(h, src) }

// Place is the conversation that the letter belongs to.
func (l storedLetter) Place() core.Place {
	return core.Place{Surface: core.Mail, Person: l.Owner, Thread: l.Thread}
}

// saveLetter stores a letter, or what has become of it.
func saveLetter(tx *storage.Tx, l storedLetter) error {
	return tx.Exec(`INSERT INTO letters (key, owner, sender, thread, fate, run_id, heading, quoted, held, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (key) DO UPDATE SET fate = $5, run_id = $6, heading = $7, quoted = $8, held = $9`,
		l.Key, l.Owner, l.Sender, l.Thread, l.Fate, l.RunID, storage.AsJSON(l.Heading), l.Quoted, l.Held, tx.Now)
}

// getLetter returns a letter, or ErrNotFound.
func getLetter(r storage.Reader, key string) (storedLetter, error) {
	return storage.One[storedLetter](r.Apart(), `SELECT * FROM letters WHERE key = $1`, key)
}

// hasLetter reports whether a mail has been taken in before.
func hasLetter(r storage.Reader, key string) (bool, error) {
	return r.Exists(`letters WHERE key = $1`, key)
}

// Receives implements tools.Postbox.
func (s *Surface) Receives() bool { return s.servers.IMAP != nil }

// Replied implements tools.Postbox. Automatic mail is never stored, and the owner's own is in another thread.
func (s *Surface) Replied(ctx context.Context, token string, awaited tools.AwaitedMail) (bool, error) {
	senders, err := storage.Many[string](s.store.Read(ctx), `SELECT sender FROM letters WHERE thread = $1 AND created_at >= $2`, token, awaited.Since)
	wanted := func(sender string) bool {
		return sender != "" && (awaited.From == "" || sender == storage.IndexKey(strings.ToLower(awaited.From)))
	}
	switch {
	case err != nil || slices.ContainsFunc(senders, wanted):
		return err == nil, err
	case slices.Contains(senders, ""):
		return false, core.Refusal("A reply came, but I could not verify who sent it.")
	}
	if err := s.Ready(); err != nil {
		return false, &bot.Fault{Kind: bot.Passing, Reason: "My mailbox cannot be read.", Cause: err}
	}
	return false, nil
}

// Prune forgets the mail from before a time. A thread that is still written to keeps the headings that tie it together.
func Prune(ctx context.Context, s *storage.Store, before time.Time) error {
	return errors.Join(
		s.WriteUntilDone(ctx, `DELETE FROM sent_mails WHERE created_at < $1`, before),
		s.WriteUntilDone(ctx, `DELETE FROM letters WHERE created_at < $1 AND (fate <> 'answered'
			OR NOT EXISTS (SELECT 1 FROM sent_mails WHERE sent_mails.thread = letters.thread))`, before),
		s.WriteUntilDone(ctx, `UPDATE letters SET quoted = '' WHERE created_at < $1 AND quoted <> ''`, before),
	)
}
