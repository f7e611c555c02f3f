package queue

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"chief/storage"
)

// Explainer tells a row's person why it keeps them waiting.
type Explainer func(tx *storage.Tx, id int64, why string) error

// ExplainAt has a row's person told why they wait, unless the row has moved on by then or they have been told.
func (l Worklist) ExplainAt(tx *storage.Tx, t *Ticket, at time.Time, why string) error {
	return tx.Exec(`UPDATE `+string(l)+` SET why = $2, tell_at = $3 WHERE id = $1 AND NOT told`, t.ID, why, at)
}

// stillHolds leaves out a row whose replica has died: it waits for no server, and is about to be resumed.
// SQLite has no replicas on record.
const stillHolds = `NOT (` + isAbandoned + ` AND (SELECT max(id) FROM replicas) IS NOT NULL)`

// Explanations is the sweep that does so.
func (l Worklist) Explanations(tell Explainer) storage.Sweep {
	return storage.Sweep{
		Name: "explain the wait of one of your " + string(l) + ", number", Table: string(l), Owner: l.person(), Order: "tell_at",
		Due: `why <> '' AND tell_at <= $1 AND ` + stillHolds,
		Do: func(tx *storage.Tx, id string) error {
			row, err := strconv.ParseInt(id, 10, 64)
			if err != nil {
				return err
			}
			return l.ExplainNow(tx, row, tell)
		},
	}
}

// ExplainNow gives a row's explanation, if it has one. A person hears only one while any of their rows that it covered is open.
func (l Worklist) ExplainNow(tx *storage.Tx, id int64, tell Explainer) error {
	row, err := storage.One[struct {
		Why, Person string
		State       State
	}](tx.Reader, `SELECT why, state, `+l.person()+` AS person FROM `+string(l)+` WHERE id = $1 AND why <> ''`, id)
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	knows, err := tx.Exists(string(l)+` WHERE told AND `+IsOpen+` AND `+l.person()+` = $1`, row.Person)
	if err != nil {
		return err
	}
	first, err := tx.Changes(`UPDATE `+string(l)+` SET why = '', told = TRUE WHERE id = $1 AND why <> ''`, id)
	if err != nil || !first || knows || !row.State.Open() {
		return err
	}
	// It covers all that they are waiting for, or they would hear it again if this row ended just before the next fell due.
	return cmp.Or(tx.Exec(`UPDATE `+string(l)+` SET why = '', told = TRUE WHERE why <> '' AND `+l.person()+` = $1`, row.Person), tell(tx, id, row.Why))
}
