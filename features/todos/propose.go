package todos

import (
	"cmp"
	"slices"
	"time"

	"chief/bot"
	"chief/colleagues"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// othersRead reports whether a list is shared, or a request to share it waits: that shows only what was on it then.
func othersRead(r storage.Reader, list List) (bool, error) {
	if list.ID == "" || len(list.Readers) > 0 {
		return list.ID != "", nil
	}
	pending, err := ledger.PendingApprovals(r, list.Owner)
	return slices.ContainsFunc(pending, func(a ledger.Approval) bool { return a.Target == list.ID }), err
}

// propose asks the actor to approve a new todo or, with an id, a change to one, and returns the
// approval's id. It does nothing, and returns none, unless that would show words to other people.
func propose(tx *storage.Tx, actor core.Actor, id string, fields Fields) (held string, err error) {
	var t Todo
	if id != "" {
		if t, err = findTodo(tx.Reader, actor.Audience(), id); err != nil || fields.Text == "" && fields.List == "" || t.Assignee == actor.Person.ID {
			return "", err
		}
	}
	shelf, err := Lists(tx.Reader, actor)
	if err != nil {
		return "", err
	}
	list, _ := shelf.Find(fields.listOf(t))
	if shared, err := othersRead(tx.Reader, list); err != nil || !shared {
		return "", err
	}
	fields.List, fields.Text = list.ID, cmp.Or(fields.Text, t.Text)
	approval := ledger.Approval{Kind: listing, Target: t.ID, Title: "the todo “" + words.Line(fields.Text, 60) + "”"}
	if err := apply(tx, actor, &t, fields); err != nil { // Only to check them.
		return "", err
	}
	if fields.Due != "" && !t.DueAt.IsZero() { // "Tomorrow" may be today by the click.
		fields.Due = cmp.Or(t.DueDay, t.DueAt.Format(time.RFC3339))
	}
	face := core.Face{Title: "Put this on " + shelf.Describe(list.ID) + "?", Lines: Details(actor, t, tx.Now), Quote: t.Text}
	return colleagues.Propose(tx, actor, approval, fields, face, nil)
}

// adoptTodo makes the change that propose has asked about.
func adoptTodo(tx *storage.Tx, actor core.Actor, target string, fields Fields) error {
	err := stillShared(tx.Reader, actor, fields.List)
	if err == nil && target == "" {
		_, err = Add(tx, actor, fields)
	} else if err == nil {
		_, err = Edit(tx, actor, target, fields)
	}
	return err
}

// stillShared refuses a list that the actor has lost sight of since they proposed something for it.
func stillShared(r storage.Reader, actor core.Actor, listID string) error {
	shelf, err := Lists(r, actor)
	if err == nil && shelf.Name(listID) == "" {
		return core.Refusal("That list is no longer shared with you.")
	}
	return err
}

// maxGist is how much of a message becomes a todo's text. Its link has the rest.
const maxGist = 200

// addMessage makes a todo of a message, with no more asked unless others read the list, who may not see the message.
var addMessage = bot.MessageAction{
	ID: "add_to_todos", Label: "Add to todos",
	Do: func(o bot.Request, m bot.Pointed, _ map[string]string) error {
		fields := Fields{Text: words.Line(m.Author+": "+m.Text, maxGist) + " " + m.Link}
		held, err := propose(o.Tx, o.Actor, "", fields)
		if err == nil && held == "" {
			_, err = Add(o.Tx, o.Actor, fields)
		}
		return err
	},
}
