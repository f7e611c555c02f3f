package ledger

import (
	"errors"

	"chief/core"
	"chief/storage"
)

// Thread is who has the word in a shared thread that chief has a part in. Its refs sort in the order of writing.
type Thread struct {
	// Person is whom chief last spoke to, and Asked is the message of theirs that it answered.
	Person, Asked string
	// Spoke is chief's latest message, and Heard the latest of anyone else's.
	Spoke, Heard string
	// Began is set if chief wrote the first message, and Muted from its dismissal until it is next mentioned.
	Began, Muted bool
}

// Expects reports whether a message that does not name chief may be meant for it.
func (t Thread) Expects(person, ref string) bool {
	switch {
	case t.Muted:
		return false
	case ref <= t.Spoke: // It crossed with the answer. Had it come sooner, it would have joined that run.
		return person == t.Person && ref > t.Asked
	}
	return t.Heard <= t.Spoke && (person == t.Person || t.Began)
}

// GetThread returns a place's thread, and whether chief has a part in it.
func GetThread(r storage.Reader, place core.Place) (Thread, bool, error) {
	t, err := storage.One[Thread](r, `SELECT person, asked, spoke, heard, began, muted FROM threads WHERE place = $1`, place.Key())
	if errors.Is(err, storage.ErrNotFound) {
		return t, false, nil
	}
	return t, err == nil, err
}

// ChangeThread stores a change to a place's thread.
func ChangeThread(tx *storage.Tx, place core.Place, change func(*Thread)) error {
	tx.Needs(place.Readers())
	t, _, err := GetThread(tx.Reader, place)
	if err != nil {
		return err
	}
	change(&t)
	return tx.Exec(`INSERT INTO threads (place, person, asked, spoke, heard, began, muted, updated_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (place) DO UPDATE SET person = $2, asked = $3, spoke = $4, heard = $5, began = $6, muted = $7, updated_at = $8`,
		place.Key(), t.Person, t.Asked, t.Spoke, t.Heard, t.Began, t.Muted, tx.Now)
}
