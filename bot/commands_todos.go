package bot

import (
	"regexp"
	"strings"

	"chief/core"
	"chief/notes"
	"chief/storage"
	"chief/todo"
	"chief/words"
)

const todosListed = 100

var (
	todoEdit = regexp.MustCompile(`(?is)^edit\s+(d[2-9][2-9a-z]{3,})\s+(.+)$`)
	todoID   = regexp.MustCompile(`^d[2-9][2-9a-z]{3,}$`)
)

var todoVerbs = map[string]func(*storage.Tx, core.Actor, string) (storage.Todo, error){
	"done": todo.Complete, "complete": todo.Complete, "reopen": todo.Reopen, "delete": todo.Delete,
}

func (o order) todo(text string) (said string, err error) {
	verb, name, _ := strings.Cut(text, " ")
	change, edit := todoVerbs[strings.ToLower(verb)], todoEdit.FindStringSubmatch(text)
	switch {
	case text == "" || strings.EqualFold(text, "list"):
		return o.listTodos()
	case edit != nil:
		_, err = todo.Edit(o.tx, o.actor, edit[1], todo.Fields{Text: edit[2]})
	case change != nil && o.namesATodo(name, text):
		_, err = change(o.tx, o.actor, name)
	default:
		_, err = todo.Add(o.tx, o.actor, todo.Fields{Text: text})
	}
	return "", err
}

// namesATodo tells "delete groceries", where there is such a todo, from the new todo "delete old backups".
func (o order) namesATodo(name, whole string) bool {
	found, err := o.tx.FindTodo(o.actor.Audience(), name)
	return todoID.MatchString(name) || err == nil && !strings.EqualFold(found.Text, whole)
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
