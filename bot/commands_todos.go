package bot

import (
	"regexp"
	"strings"

	"chief/notes"
	"chief/storage"
	"chief/todo"
	"chief/words"
)

const todosListed = 100

// A verb counts only before an id: "delete old backups" is a todo.
var todoVerb = regexp.MustCompile(`(?is)^(done|complete|reopen|delete|edit)\s+(d[2-9][2-9a-z]{3,})(?:\s+(.+))?$`)

func (o order) todo(text string) (string, error) {
	if text == "" || strings.EqualFold(text, "list") {
		return o.listTodos()
	}
	var err error
	switch parts := todoVerb.FindStringSubmatch(text); {
	case parts == nil || strings.EqualFold(parts[1], "edit") == (parts[3] == ""):
		_, err = todo.Add(o.tx, o.actor, todo.Fields{Text: text})
	case strings.EqualFold(parts[1], "edit"):
		_, err = todo.Edit(o.tx, o.actor, parts[2], todo.Fields{Text: parts[3]})
	case strings.EqualFold(parts[1], "reopen"):
		_, err = todo.Reopen(o.tx, o.actor, parts[2])
	case strings.EqualFold(parts[1], "delete"):
		_, err = todo.Delete(o.tx, o.actor, parts[2])
	default:
		return o.done(parts[2])
	}
	return "", err
}

func (o order) done(name string) (string, error) {
	_, err := todo.Complete(o.tx, o.actor, name)
	return "", err
}

func (o order) listTodos() (string, error) {
	listing, err := todo.List(o.tx.Reader, o.actor, storage.TodoFilter{State: storage.TodoOpen, Limit: todosListed})
	if err != nil || listing.Total == 0 {
		return "You have no open todos. Try: /chief todo book the venue", err
	}
	lines := []string{"You have " + words.Count(listing.Total, "open todo") + ":"}
	for _, item := range listing.Items {
		lines = append(lines, words.Bullets(item.Line()))
	}
	if more := listing.Total - len(listing.Items); more > 0 {
		lines = append(lines, "And "+words.Number(more)+" more; /chief web shows them all.")
	}
	return words.Lines(append(lines, "Change one with /chief done ID, or /chief todo edit ID TEXT, reopen ID or delete ID.")...), nil
}

func (o order) notes(string) (string, error) {
	all, err := o.tx.Notes(o.actor.Audience())
	if err != nil || len(all) == 0 {
		return "I have no notes about you. Tell me something to remember, such as “I prefer bullet points”.", err
	}
	lines := []string{"I have " + words.Count(len(all), "note") + " from you. Drop one with /chief forget ID."}
	for _, note := range all {
		line := note.ID + " · " + note.Text
		if note.Room != "" {
			line += " · known in the channel where you said it"
		}
		lines = append(lines, words.Bullets(line))
	}
	return words.Lines(lines...), nil
}

func (o order) forget(id string) (string, error) { return "", notes.Forget(o.tx, o.actor, id) }
