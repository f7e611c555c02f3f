package todo

import (
	"cmp"
	"encoding/json"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/words"
)

// Propose asks the actor to approve a new todo or, with an id, a change to one. It
// reports false, and does nothing, unless that would show words to other people.
func Propose(tx *storage.Tx, actor core.Actor, id string, fields Fields) (held bool, err error) {
	var t storage.Todo
	if id != "" {
		if t, err = tx.FindTodo(actor.Audience(), id); err != nil || fields.Text == "" && fields.List == "" {
			return false, err
		}
	}
	shelf, err := Lists(tx.Reader, actor)
	list, _ := shelf.Find(cmp.Or(strings.TrimSpace(fields.List), t.ListID, DefaultList))
	if err != nil || len(list.Readers) == 0 {
		return false, err
	}
	fields.List, fields.Text = list.ID, cmp.Or(fields.Text, t.Text)
	approval := storage.Approval{
		Kind: storage.Listing, Owner: actor.Person.ID, RunID: actor.RunID, Target: t.ID, Title: "the todo “" + words.Line(fields.Text, 60) + "”",
	}
	if err := apply(tx, actor, &t, fields); err != nil { // Only to check them.
		return false, err
	}
	if approval.Proposal, err = json.Marshal(fields); err != nil {
		return false, err
	}
	if err := tx.AddApproval(&approval); err != nil {
		return false, err
	}
	return true, tx.Receipt(actor, approval.Card(core.Face{Title: "Put this on " + shelf.Describe(list.ID) + "?", Quote: t.Text}))
}

// DecideProposal settles an approval that Propose asked for.
func DecideProposal(tx *storage.Tx, a storage.Approval, decision storage.Decision) error {
	if err := tx.Decide(a, decision); err != nil || decision != storage.Approved {
		return err
	}
	var fields Fields
	if err := json.Unmarshal(a.Proposal, &fields); err != nil {
		return err
	}
	owner, err := tx.Person(a.Owner)
	if err != nil {
		return err
	}
	actor := core.Actor{Person: owner}
	if shelf, err := Lists(tx.Reader, actor); err != nil {
		return err
	} else if shelf.Name(fields.List) == "" {
		return core.Refusal("That list is no longer shared with you.")
	}
	if a.Target == "" {
		_, err = Add(tx, actor, fields)
	} else {
		_, err = Edit(tx, actor, a.Target, fields)
	}
	return err
}
