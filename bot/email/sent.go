package email

import (
	"context"
	"errors"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// SentMail is what chief keeps of a mail that it wrote, to know a reply or a bounce when one comes.
type SentMail struct {
	// Token is its delivery's, and the part of its Message-ID before the @. Only its readers can know it.
	Token      string `db:"token"`
	Owner      string `db:"owner"`
	DeliveryID int64  `db:"delivery_id"`
	// Thread is the Place.Thread of its conversation. Mail to others than its owner has none.
	Thread    string    `db:"thread"`
	Outline   Outline   `db:"outline"`
	CreatedAt time.Time `db:"created_at"`
}

// Outline describes a sent mail without its content.
type Outline struct {
	Subject    string   `json:"subject"`
	Recipients []string `json:"recipients"`
	// Cells is set if it shows data that the model has not seen, and Charts are the hashes of its pictures.
	Cells  bool     `json:"cells,omitempty"`
	Charts []string `json:"charts,omitempty"`
}

// Scan implements sql.Scanner.
func (o *Outline) Scan(src any) error { return core.ScanJSON(o, src) }

// addSentMail stores a mail that is about to be sent, and reports whether this is the first attempt at it.
func addSentMail(tx *storage.Tx, m SentMail) (bool, error) {
	first, err := tx.Changes(`INSERT INTO sent_mails (token, owner, delivery_id, thread, outline, created_at)
		VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`, m.Token, m.Owner, m.DeliveryID, m.Thread, storage.AsJSON(m.Outline), tx.Now)
	if err != nil || first {
		return first, err
	}
	return false, tx.Exec(`UPDATE sent_mails SET outline = $2 WHERE token = $1`, m.Token, storage.AsJSON(m.Outline)) // The owner's address may have changed.
}

// getSentMail returns a sent mail, or ErrNotFound.
func getSentMail(r storage.Reader, token string) (SentMail, error) {
	return storage.One[SentMail](r, `SELECT * FROM sent_mails WHERE token = $1`, token)
}

// threadOutlines describes all that chief has sent in a thread.
func threadOutlines(r storage.Reader, thread string) ([]Outline, error) {
	mails, err := storage.Many[SentMail](r, `SELECT * FROM sent_mails WHERE thread = $1`, thread)
	outlines := make([]Outline, len(mails))
	for i, m := range mails {
		outlines[i] = m.Outline
	}
	return outlines, err
}

// markBounced marks a mail's delivery as failed after all, and corrects the cards that call it sent. The
// bounce may be quicker than the sender's own record, which then gets ErrStale. It returns ErrNotFound if the delivery is gone.
func markBounced(tx *storage.Tx, m SentMail, reason string, partial bool) (ledger.Delivery, error) {
	d, err := storage.One[ledger.Delivery](tx.Reader, `UPDATE deliveries SET state = 'failed', ended_at = $4,
		reason = CASE WHEN state = 'failed' THEN reason || ' ' ELSE '' END || $3 WHERE id = $1 AND token = $2 RETURNING *`, m.DeliveryID, m.Token, reason, tx.Now)
	if err != nil {
		return d, err
	}
	d.Progress.Started, d.Progress.Partial = false, partial // Its outcome is no longer unknown.
	if err := tx.Exec(`UPDATE deliveries SET progress = $2 WHERE id = $1`, d.ID, storage.AsJSON(d.Progress)); err != nil {
		return d, err
	}
	tx.Touch(d.Owner)
	return d, ledger.ShowFate(tx, d.Owner, d.ApprovalID)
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
