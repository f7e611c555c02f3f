// Package notes is the one implementation of what chief remembers about a person or a channel.
package notes

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"chief/core"
	"chief/storage"
)

// The limits on notes.
const (
	MaxText      = 500
	MaxPerPerson = 200
)

// Subject begins the subject of every card about a note.
const Subject = "note:"

// Remember stores a note and shows its receipt. Said in a channel, it is known in that channel.
func Remember(tx *storage.Tx, actor core.Actor, text string) (storage.Note, error) {
	note := storage.Note{Owner: actor.Person.ID, Room: actor.Room, Text: strings.Join(strings.Fields(text), " ")}
	if note.Text == "" || utf8.RuneCountInString(note.Text) > MaxText {
		return note, core.Refusef("A note needs a text of at most %d characters.", MaxText)
	}
	own, err := tx.Notes(core.Audience{Person: note.Owner})
	if err != nil {
		return note, err
	}
	if i := slices.IndexFunc(own, func(n storage.Note) bool { return n.Room == note.Room && strings.EqualFold(n.Text, note.Text) }); i >= 0 {
		return note, core.Refusef("That is already noted, as %s.", own[i].ID)
	}
	if len(own) >= MaxPerPerson {
		return note, core.Refusef("One person can have at most %d notes. Forget one first.", MaxPerPerson)
	}
	if err := tx.AddNote(&note); err != nil {
		return note, err
	}
	reach := "used only when I work for you alone"
	if note.Room != "" {
		reach = "known in this channel"
	}
	return note, tx.Receipt(actor, card(note, "Noted", note.ID+" · "+reach, nil))
}

// Forget removes one of the actor's own notes.
func Forget(tx *storage.Tx, actor core.Actor, id string) error {
	note, err := tx.DeleteNote(actor.Audience(), id)
	if err != nil {
		return err
	}
	memo, err := json.Marshal(note)
	if err != nil {
		return err
	}
	if err := tx.Settle(Subject+note.ID, "Forgotten."); err != nil {
		return err
	}
	return tx.Receipt(actor, card(note, "Forgotten", "", memo))
}

func card(note storage.Note, verb, line string, memo core.JSON) storage.Card {
	return storage.Card{Subject: Subject + note.ID, Memo: memo, Face: core.Face{
		Title: verb + ": " + note.Text, Lines: []string{line}, Buttons: []core.Button{{Verb: core.Undo}},
	}}
}

// Undo takes back what a note's receipt shows.
func Undo(tx *storage.Tx, actor core.Actor, receipt storage.Card) (err error) {
	var note storage.Note
	if len(receipt.Memo) == 0 {
		_, err = tx.DeleteNote(actor.Audience(), strings.TrimPrefix(receipt.Subject, Subject))
	} else if err = json.Unmarshal(receipt.Memo, &note); err == nil {
		err = tx.AddNote(&note)
	}
	if err != nil {
		return err
	}
	return tx.Settle(receipt.Subject, "Undone.")
}
