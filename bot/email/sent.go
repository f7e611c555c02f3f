package email

import (
	"errors"
	"strings"
	"time"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// sentMail is what chief keeps of a mail that it wrote, to know a reply or a bounce when one comes.
type sentMail struct {
	// Token is its delivery's, and the part of its Message-ID before the @. Only its readers can know it.
	Token      string `db:"token"`
	Owner      string `db:"owner"`
	DeliveryID int64  `db:"delivery_id"`
	// Thread is the Place.Thread of its conversation. Mail to others than its owner has none.
	Thread    string    `db:"thread"`
	Outline   outline   `db:"outline"`
	CreatedAt time.Time `db:"created_at"`
}

// outline describes a sent mail without its content.
type outline struct {
	Subject    string   `json:"subject"`
	Recipients []string `json:"recipients"`
	// Cells is set if it shows data that the model has not seen, and Charts are the hashes of its pictures.
	Cells  bool     `json:"cells,omitempty"`
	Charts []string `json:"charts,omitempty"`
}

// Scan implements sql.Scanner.
func (o *outline) Scan(src any) error { return core.ScanJSON(o, src) }

// addSentMail stores a mail that is about to be sent, and reports whether this is the first attempt at it.
func addSentMail(tx *storage.Tx, m sentMail) (bool, error) {
	first, err := tx.Changes(`INSERT INTO sent_mails (token, owner, delivery_id, thread, outline, created_at)
		VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`, m.Token, m.Owner, m.DeliveryID, m.Thread, storage.AsJSON(m.Outline), tx.Now)
	if err != nil || first {
		return first, err
	}
	return false, tx.Exec(`UPDATE sent_mails SET outline = $2 WHERE token = $1`, m.Token, storage.AsJSON(m.Outline)) // The owner's address may have changed.
}

// bounced marks a mail's delivery as failed after all, corrects the cards that call it sent, and tells its
// owner whom it did not reach. The bounce may be quicker than the sender's own record, which then gets ErrStale.
func bounced(b *bot.Bot, tx *storage.Tx, sent sentMail, recipients []string, cause string) error {
	missed := strings.Join(recipients, ", ")
	reason := words.Sentence("The mail to " + missed + " came back (" + cause + ")")
	d, err := storage.One[ledger.Delivery](tx.Reader, `UPDATE deliveries SET state = 'failed', ended_at = $4,
		reason = CASE WHEN state = 'failed' THEN reason || ' ' ELSE '' END || $3 WHERE id = $1 AND token = $2 RETURNING *`, sent.DeliveryID, sent.Token, reason, tx.Now)
	if errors.Is(err, storage.ErrNotFound) {
		return nil // The delivery is gone.
	} else if err != nil {
		return err
	}
	d.Progress.Started = false // Its outcome is no longer unknown.
	d.Progress.Partial = len(recipients) < len(sent.Outline.Recipients)
	if err := tx.Exec(`UPDATE deliveries SET progress = $2 WHERE id = $1`, d.ID, storage.AsJSON(d.Progress)); err != nil {
		return err
	}
	tx.Touch(d.Owner)
	if err := ledger.ShowFate(tx, d.Owner, d.ApprovalID); err != nil {
		return err
	}
	b.Log.Warn("a mail bounced", "delivery", d.ID, "run", d.RunID)

	d.Body.Quoted = true // The cause is in a stranger's words.
	if d.Place.Person == "" {
		d.Place.Channel = missed // The others have it.
	}
	return b.FallBack(tx, &d, reason)
}
