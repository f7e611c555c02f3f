// Package notes keeps what chief is asked to remember about a person or a channel, and recalls that, files and conversations.
package notes

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// The limits on notes.
const (
	MaxText      = 500
	MaxPerPerson = 200
)

// subject begins the subject of every card about a note.
const subject = "note:"

// add stores a note and shows its receipt. Said in a channel, it is known in that channel.
func add(tx *storage.Tx, actor core.Actor, text string) (Note, error) {
	note := Note{Owner: actor.Person.ID, Room: actor.Room, Text: strings.Join(strings.Fields(text), " ")}
	if note.Text == "" || utf8.RuneCountInString(note.Text) > MaxText {
		return note, core.Refusef("A note needs a text of at most %d characters.", MaxText)
	}
	own, err := List(tx.Reader, core.Audience{Person: note.Owner})
	if err != nil {
		return note, err
	}
	if i := slices.IndexFunc(own, func(n Note) bool { return n.Room == note.Room && strings.EqualFold(n.Text, note.Text) }); i >= 0 {
		return note, core.Repeat{Refusal: core.Refusal("That is already noted, as " + own[i].ID + ".")}
	}
	if len(own) >= MaxPerPerson {
		return note, core.Refusef("One person can have at most %d notes. Forget one first.", MaxPerPerson)
	}
	if err := insertNote(tx, &note); err != nil {
		return note, err
	}
	reach := "used only when I work for you alone"
	if note.Room != "" {
		reach = "known in this channel"
	}
	return note, ledger.Receipt(tx, actor, card(note, "Noted", note.ID+" · "+reach, nil))
}

// forget removes one of the actor's own notes.
func forget(tx *storage.Tx, actor core.Actor, id string) error {
	note, err := deleteNote(tx, actor.Audience(), id)
	if err != nil {
		return err
	}
	memo, err := json.Marshal(note)
	return cmp.Or(err, ledger.Settle(tx, subject+note.ID, "Forgotten."), ledger.Receipt(tx, actor, card(note, "Forgotten", "", memo)))
}

func card(note Note, verb, line string, memo core.JSON) ledger.Card {
	return ledger.Card{Subject: subject + note.ID, Memo: memo, Face: core.Face{
		Title: verb + ": " + note.Text, Lines: []string{line}, Buttons: []core.Button{{Verb: core.Undo}},
	}}
}

// undo takes back what a note's receipt shows.
func undo(o bot.Request, receipt ledger.Card) (err error) {
	tx, actor := o.Tx, o.Actor
	var note Note
	if len(receipt.Memo) == 0 {
		_, err = deleteNote(tx, actor.Audience(), strings.TrimPrefix(receipt.Subject, subject))
	} else if err = json.Unmarshal(receipt.Memo, &note); err == nil {
		err = insertNote(tx, &note)
	}
	if err != nil {
		return err
	}
	return ledger.Settle(tx, receipt.Subject, "Undone.")
}

// Note is something that chief was asked to remember.
type Note struct {
	ID    string `db:"id"`
	Owner string `db:"owner"`
	// Room is the channel that it was said in; empty if it is private.
	Room      string    `db:"room"`
	Text      string    `db:"text"`
	CreatedAt time.Time `db:"created_at"`
}

// insertNote stores a note and sets its ID.
func insertNote(tx *storage.Tx, n *Note) (err error) {
	if n.ID, err = tx.NewID("notes", 'n'); err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO notes (id, owner, room, text, created_at) VALUES ($1, $2, $3, $4, $5)`, n.ID, n.Owner, n.Room, n.Text, tx.Now)
}

// List lists the notes that the audience may see, newest first.
func List(r storage.Reader, a core.Audience) ([]Note, error) {
	visible, who := storage.Visible(a)
	return storage.Many[Note](r, `SELECT * FROM notes WHERE `+visible+` ORDER BY created_at DESC, id`, who)
}

// deleteNote removes one of the person's own notes that the audience may see, and returns it; or a Refusal.
func deleteNote(tx *storage.Tx, a core.Audience, id string) (Note, error) {
	visible, who := storage.Visible(a)
	note, err := storage.One[Note](tx.Reader, `DELETE FROM notes WHERE `+visible+` AND owner = $2 AND id = $3 RETURNING *`, who, a.Person, storage.SearchKey(id))
	return note, storage.OrMissing(err, "Note", id)
}
