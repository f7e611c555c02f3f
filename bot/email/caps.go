package email

import (
	"cmp"
	"fmt"
	"time"

	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// caps end a loop with a program whose mail bears no mark of one.
var caps = []struct {
	mails     int
	period    time.Duration
	perThread bool
	scope     string
}{
	{50, 24 * time.Hour, false, "in a day"},
	{30, 24 * time.Hour, true, "in one thread in a day"},
	{10, time.Hour, true, "in one thread in an hour"},
}

// dropIfCapped drops a mail that is past a cap. The owner hears of it at their home, once in the cap's period.
func dropIfCapped(tx *storage.Tx, req request) (dropped bool, err error) {
	letter := req.record
	for _, limit := range caps {
		thread := ""
		if limit.perThread {
			thread = letter.Thread
		}
		count, err := countLetters(tx.Reader, letter.Owner, letter.Sender, thread, tx.Now.Add(-limit.period))
		if err != nil {
			return false, err
		} else if count < limit.mails {
			continue
		}
		letter.Fate = LetterDropped
		if err := saveLetter(tx, letter); err != nil {
			return false, err
		}
		occasion := fmt.Appendln(nil, letter.Owner, letter.Sender, thread, limit.scope, tx.Now.Truncate(limit.period).Unix())
		if first, err := tx.Once("capped:" + digest(occasion)); err != nil || !first {
			return true, err
		}
		return true, ledger.Tell(tx, letter.Owner, ledger.Body{Plain: fmt.Sprintf(
			"I have had %s from %s %s, which is my limit, in case a program is answering me. Further ones are dropped until that time has passed. You can still write to me here.",
			words.Count(count, "mail"), cmp.Or(letter.Sender, "unverified senders"), limit.scope)})
	}
	return false, nil
}
