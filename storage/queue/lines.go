package queue

import (
	"cmp"
	"errors"
	"time"

	"chief/storage"
)

// A line is the delayed rows that wait at one limit. It goes in rounds, with one row of each person in a
// round. One row is called at a time, and each that gets through calls the next, so a long line costs no
// more attempts for each row than a short one. Any row's wake time is a time to call whoever is first.

const (
	// callEvery is how often a line is called while nothing is refused, so that slow work does not go in single file.
	callEvery = 250 * time.Millisecond
	// recallAfter is the wake time of the other rows. It matters only if the first leaves its line uncalled.
	recallAfter = 30 * time.Second
	// passedOver is the attempt at which a scheduled post moves to the answers' line, so that a flood of answers cannot starve it.
	passedOver = 6
)

// inLine is spelled as in the partial indexes.
const inLine = `state = 'delayed' AND line <> '' AND line = $1`

// person is the column that says whose a row is.
func (l Worklist) person() string {
	if l == Runs {
		return "person"
	}
	return "owner"
}

// lineAt names the row's line at a limit. Each queue has its own, so that answers never stand behind scheduled work.
func (t *Ticket) lineAt(limit string) string { return t.Queue + " " + limit }

// CalledAt reports whether this attempt was called from the line at a limit.
func (t *Ticket) CalledAt(limit string) bool { return t.Line == t.lineAt(limit) }

// MustLineUp reports whether others are waiting at a limit, and the row has not been called ahead of them.
func (l Worklist) MustLineUp(r storage.Reader, t *Ticket, limit string) (bool, error) {
	if t.CalledAt(limit) {
		return false, nil
	}
	return r.Exists(string(l)+` WHERE `+inLine, t.lineAt(limit))
}

// LineUp has a row wait its turn at a limit. One that was called too early keeps its turn.
// With a wait, nobody in the line is called before that has passed. The reason is for display, and marks no fault.
func (l Worklist) LineUp(tx *storage.Tx, t *Ticket, limit string, wait time.Duration, reason string) (err error) {
	tx.NeedsAll()
	joining := *t
	if t.Queue == Outbox && t.CalledAt(limit) && t.Attempt >= passedOver {
		joining.Queue = Answers
	}
	line, turn, table := joining.lineAt(limit), t.Turn, string(l)
	if t.Line != line {
		turn, err = storage.One[int64](tx.Reader, `SELECT 1 + coalesce(
			(SELECT max(turn) FROM `+table+` WHERE `+inLine+` AND `+l.person()+` = (SELECT `+l.person()+` FROM `+table+` WHERE id = $2)),
			(SELECT min(turn) FROM `+table+` WHERE `+inLine+`), 0)`, line, t.ID)
	}
	wake := tx.Now.Add(wait)
	if err == nil && wait > 0 {
		err = l.hush(tx, line, wake)
	} else if err == nil {
		wake, err = l.nextCall(tx, line)
	}
	if err != nil {
		return err
	}
	return l.Update(tx, t, `state = 'delayed', wake_at = $3, line = $4, turn = $5, queue = $6, reason = $7`,
		wake, line, turn, joining.Queue, cmp.Or(reason, t.Reason))
}

// nextCall is a wake time for a row that joins a line, and knows nothing of its limit.
func (l Worklist) nextCall(tx *storage.Tx, line string) (time.Time, error) {
	first, err := l.first(tx, line, 1)
	if len(first) == 0 {
		return tx.Now, err
	}
	return first[0].WakeAt, err
}

func (l Worklist) first(tx *storage.Tx, line string, n int) ([]Ticket, error) {
	return storage.Many[Ticket](tx.Reader, `SELECT id, wake_at FROM `+string(l)+` WHERE `+inLine+` ORDER BY turn, id LIMIT $2`, line, n)
}

// hush cancels a line's calls up to a time. It is spelled so that the index of wake times answers it.
func (l Worklist) hush(tx *storage.Tx, line string, until time.Time) error {
	return tx.Exec(`UPDATE `+string(l)+` SET wake_at = $3 WHERE `+isDue+` AND line = $2`, until, line, until.Add(recallAfter))
}

// call queues the first row of a line, and sets the time of the next call.
func (l Worklist) call(tx *storage.Tx, line string) error {
	first, err := l.first(tx, line, 2)
	if err != nil || len(first) == 0 {
		return err
	}
	err = l.Enqueue(tx, `id = $1 AND state = 'delayed'`, first[0].ID)
	if err != nil || len(first) == 1 {
		return err
	}
	return tx.Exec(`UPDATE `+string(l)+` SET wake_at = $2 WHERE id = $1 AND state = 'delayed'`, first[1].ID, tx.Now.Add(callEvery))
}

// callDue calls the lines whose time has come.
func (l Worklist) callDue(tx *storage.Tx) error {
	lines, err := storage.Many[string](tx.Reader, `SELECT line FROM `+string(l)+` WHERE `+isDue+` AND line <> '' GROUP BY line ORDER BY min(wake_at) LIMIT $2`, tx.Now, maxWoken)
	for i := 0; err == nil && i < len(lines); i++ {
		err = errors.Join(l.hush(tx, lines[i], tx.Now), l.call(tx, lines[i]))
	}
	return err
}

// GotThrough calls the next in the line from which a row was called, if it was, and has not done so yet.
func (l Worklist) GotThrough(tx *storage.Tx, t *Ticket) error {
	if t.Line == "" {
		return nil
	}
	if left, err := tx.Changes(`UPDATE `+string(l)+` SET line = '' WHERE id = $1 AND line <> ''`, t.ID); err != nil || !left {
		return err
	}
	return l.call(tx, t.Line)
}

// Round returns the round that is being served in the line that a row would join at a limit, or zero if nobody waits there.
func (l Worklist) Round(r storage.Reader, t *Ticket, limit string) int64 {
	round, _ := storage.One[int64](r, `SELECT turn FROM `+string(l)+` WHERE `+inLine+` ORDER BY turn LIMIT 1`, t.lineAt(limit))
	return round
}
