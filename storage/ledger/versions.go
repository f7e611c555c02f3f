package ledger

import (
	"cmp"
	"errors"

	"chief/core"
	"chief/storage"
	"chief/storage/queue"
)

// Versions lists the runs of the message with a key, in order: its own, its edits and its deletion.
func Versions(r storage.Reader, key string) ([]Run, error) {
	return storage.Many[Run](r, `SELECT * FROM runs WHERE key = $1 UNION ALL SELECT * FROM runs WHERE origin <> '' AND origin = $1 ORDER BY id`, key)
}

// MovedKey is the key of the run that goes on with this one in private.
func (run *Run) MovedKey() string { return "privately:" + run.Key }

// Readers lists the runs whose model may have read some messages: their own or their hosts, and those that went on from there.
func Readers(r storage.Reader, messages ...Run) (readers []Run, err error) {
	for _, message := range messages {
		reader, err := GetRun(r, cmp.Or(message.Host, message.ID))
		if errors.Is(err, storage.ErrNotFound) {
			continue // It has been pruned.
		} else if err != nil {
			return nil, err
		}
		next, err := sequels(r, &reader)
		later, readErr := Readers(r, next...)
		if err := cmp.Or(err, readErr); err != nil {
			return nil, err
		}
		readers = append(append(readers, reader), later...)
	}
	return readers, nil
}

// sequels lists the ids of the runs that went on with a run's request: in private, or after an approval.
func sequels(r storage.Reader, run *Run) ([]Run, error) {
	return storage.Many[Run](r, `SELECT id FROM runs WHERE key = $1 UNION ALL
		SELECT runs.id FROM approvals JOIN runs ON runs.key = '`+resumedPrefix+`' || approvals.id WHERE approvals.owner = $2 AND approvals.run_id = $3`,
		run.MovedKey(), run.Person, run.ID)
}

// Witnesses lists the ids of the runs that have read a shared thread at least as far as a message, in order.
func Witnesses(r storage.Reader, thread core.Place, ref string) ([]Run, error) {
	recorded, err := storage.Many[Run](r, `SELECT run_id AS id FROM turns WHERE conversation = $1 AND ref >= $2 ORDER BY turns.id`, thread.Key(), ref)
	open, readErr := storage.Many[Run](r, `SELECT id, input FROM runs WHERE lane = $1 AND `+queue.IsOpen+` AND state <> 'waiting'`, thread.Key())
	if err := cmp.Or(err, readErr); err != nil || len(open) == 0 {
		return recorded, err
	}
	if last, err := LastRef(r, &open[0]); err != nil || last < ref {
		return recorded, err
	}
	return append(recorded, open...), nil
}

// Disown keeps a run's exchange and its plan out of history, whether or not it has ended.
func Disown(tx *storage.Tx, run *Run) error {
	return errors.Join(ForgetRun(tx, run.ID), tx.Exec(`UPDATE runs SET forgotten = TRUE WHERE id = $1`, run.ID),
		tx.Exec(`DELETE FROM plans WHERE scope = $1 AND EXISTS (SELECT 1 FROM results WHERE run_id = $2 AND effect LIKE '%"plan":%')`, run.planScope(), run.ID))
}

// IsForgotten reports whether a run has been disowned by now.
func IsForgotten(r storage.Reader, run *Run) (bool, error) {
	return r.Exists(`runs WHERE id = $1 AND forgotten`, run.ID)
}

// Unread erases what a run's model read and wrote.
func Unread(tx *storage.Tx, run *Run) error {
	return errors.Join(tx.Exec(`UPDATE runs SET prompt = NULL WHERE id = $1`, run.ID),
		tx.Exec(`DELETE FROM results WHERE run_id = $1`, run.ID), tx.Exec(`DELETE FROM steps WHERE run_id = $1`, run.ID))
}

// Unsay erases the words of a run's message, and the files that came with it.
func Unsay(tx *storage.Tx, run *Run) error {
	return errors.Join(DropContent(tx, run), dropUploads(tx, `run_id = $1`, run.ID),
		tx.Exec(`UPDATE runs SET input = $2 WHERE id = $1`, run.ID, storage.AsJSON(Input{Ref: run.Input.Ref})))
}

// dropUploads deletes the files that were taken in and meet a condition, unless a delivery carries them.
func dropUploads(tx *storage.Tx, which string, args ...any) error {
	return tx.Exec(`DELETE FROM files WHERE `+which+` AND kind IN ('upload', 'table')
		AND NOT EXISTS (SELECT 1 FROM deliveries WHERE owner = files.owner AND body LIKE '%"' || files.id || '"%')`, args...)
}
