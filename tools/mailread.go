package tools

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools/page"
)

// Anyone can put words into a mailbox, next to what is most private. So its addresses stay shut, and what the model sends
// out unasked is shown. Both go with the person, since answers, notes and tasks carry a mail's words into other conversations.

const errFromMail = core.Refusal("That address is in a mail, so it was not opened. The person can open it, or write it to you themselves.")

// barred keeps only a hash, since an address in a mail can be as good as a password.
func barred(url string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(page.Key(url)))) }

// NoteMail records that a text from a person's mailbox is shown to the model, in the run of a task unless that is empty.
func NoteMail(tx *storage.Tx, person, task, text string) (err error) {
	tx.Needs(person)
	keys := []string{"", task}
	for _, url := range page.Addresses(text) {
		keys = append(keys, barred(url))
	}
	for i := 0; err == nil && i < len(keys); i++ {
		err = tx.Exec(`INSERT INTO mail_marks (owner, key, noted_at) VALUES ($1, $2, $3) ON CONFLICT (owner, key) DO UPDATE SET noted_at = $3`, person, keys[i], tx.Now)
	}
	return err
}

// freshInMind is how long after mail was read a new watch is taken to have come of it.
const freshInMind = time.Hour

// PassOnMail has a task count as having read mail, if the run that has written its instructions does.
// Showing a search breaks the silence of a quiet task, so mail from long before does not count for that.
func PassOnMail(tx *storage.Tx, run int64, task string, quiet bool) error {
	var since time.Time
	if quiet {
		since = tx.Now.Add(-freshInMind)
	}
	return tx.Exec(`INSERT INTO mail_marks (owner, key, noted_at) SELECT owner, $2, noted_at FROM mail_marks
		WHERE (owner, key) IN (SELECT person, task_id FROM runs WHERE id = $1) AND (key <> '' OR noted_at > $3) ON CONFLICT DO NOTHING`, run, task, since)
}

// marked is false where others read along: such a run has seen no mail, and must not betray what is in any.
func marked(r storage.Reader, run *ledger.Run, key string) (bool, error) {
	if !run.Audience().Private() {
		return false, nil
	}
	return r.Exists(`mail_marks WHERE owner = $1 AND key = $2`, run.Person, key)
}

// Disclose says under the run's answer what is being sent out, if the model may have read mail. Of tasks that holds only
// for those that have, and for what they have not sent before, or no watch could stay silent. It comes before the
// request, which may fail with its words sent.
func (s *Session) Disclose(ctx context.Context, remark string) error {
	if !s.Guarded() {
		return nil
	} else if read, err := marked(s.Store.Read(ctx), s.Run, s.Run.TaskID); err != nil || !read {
		return err
	}
	card := ledger.Card{Subject: "sent:" + storage.IndexKey(remark), Face: core.Face{Remarks: []string{remark}}}
	return s.Store.WriteIn(ctx, s.Run.Scope(), func(tx *storage.Tx) error {
		if task := s.Run.TaskID; task != "" {
			if first, err := tx.Once(fmt.Sprintf("sent:%s:%s:%x", s.Run.Person, task, sha256.Sum256([]byte(remark)))); err != nil || !first {
				return err
			}
		}
		return cmp.Or(ledger.DropReceipt(tx, s.Run.ID, card.Subject), ledger.Receipt(tx, s.Actor, card))
	})
}
