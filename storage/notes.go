package storage

import (
	"time"

	"chief/core"
)

// Note is something that chief was asked to remember.
type Note struct {
	ID    string `db:"id"`
	Owner string `db:"owner"`
	// Room is the channel that it was said in; empty if it is private.
	Room      string    `db:"room"`
	Text      string    `db:"text"`
	CreatedAt time.Time `db:"created_at"`
}

// AddNote stores a note and sets its ID.
func (tx *Tx) AddNote(n *Note) (err error) {
	if n.ID, err = tx.newID("notes", 'n'); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO notes (id, owner, room, text, created_at) VALUES ($1, $2, $3, $4, $5)`, n.ID, n.Owner, n.Room, n.Text, tx.Now)
}

// Notes lists the notes that the audience may see, newest first.
func (r Reader) Notes(a core.Audience) ([]Note, error) {
	visible, who := Visible(a)
	return many[Note](r, `SELECT * FROM notes WHERE `+visible+` ORDER BY created_at DESC, id`, who)
}

// DeleteNote removes one of the person's own notes that the audience may see, and returns it; or a Refusal.
func (tx *Tx) DeleteNote(a core.Audience, id string) (Note, error) {
	visible, who := Visible(a)
	note, err := one[Note](tx.Reader, `DELETE FROM notes WHERE `+visible+` AND owner = $2 AND id = $3 RETURNING *`, who, a.Person, searchKey(id))
	return note, orMissing(err, "Note", id)
}
