package ledger

import (
	"cmp"
	"slices"
	"strings"

	"chief/storage"
)

// Copy is a message that a run's model was shown, though it was not sent to chief: a remark in its thread,
// or one that was linked, forwarded or read by a tool. Its words are not kept here.
type Copy struct {
	RunID                int64 `db:"run_id"`
	Channel, Ref, Thread string
	// Files are the ids of the files that were taken from it, one to a line. Early rows have their names.
	Files string
}

// copiesAtOnce saves trips to the database, since a tool may read a thousand messages.
const copiesAtOnce = 100

// NoteCopies records what a run has been shown. Only a run with someone attending has an exchange that could hold it.
func NoteCopies(tx *storage.Tx, run *Run, copies []Copy) (err error) {
	if !run.Attended() {
		return nil
	}
	for some := range slices.Chunk(copies, copiesAtOnce) {
		var values []any
		for _, c := range some {
			values = append(values, run.ID, c.Channel, c.Ref, c.Thread, c.Files)
		}
		err = cmp.Or(err, tx.InsertRows("copies", []string{"run_id", "channel", "ref", "thread", "files"}, values, ""))
	}
	return err
}

// CopiesIn lists a channel's messages, from one ref to another, of which there are copies.
func CopiesIn(r storage.Reader, channel, from, to string) ([]Copy, error) {
	return storage.Many[Copy](r, `SELECT DISTINCT channel, ref, thread FROM copies WHERE channel = $1 AND ref BETWEEN $2 AND $3`, channel, from, to)
}

// ForgetCopies disowns the runs that were shown a message, and deletes the files that they took from it.
func ForgetCopies(tx *storage.Tx, channel, ref string) error {
	copies, err := storage.Many[Copy](tx.Reader, `DELETE FROM copies WHERE channel = $1 AND ref = $2 RETURNING *`, channel, ref)
	for _, c := range copies {
		readers, readErr := Readers(tx.Reader, Run{Host: c.RunID})
		err = cmp.Or(err, readErr)
		for _, reader := range readers {
			err = cmp.Or(err, Disown(tx, &reader))
		}
		for file := range strings.Lines(c.Files) { // The id of one that has gone may be another run's by now.
			err = cmp.Or(err, dropUploads(tx, `$2 IN (id, name) AND run_id IN (SELECT id FROM runs WHERE id = $1 OR host <> 0 AND host = $1)`,
				c.RunID, strings.TrimSuffix(file, "\n")))
		}
	}
	return err
}
