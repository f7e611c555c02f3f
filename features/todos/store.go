package todos

import (
	"cmp"
	"time"

	"chief/core"
	"chief/storage"
)

// State is where a todo stands.
type State string

// The states of a todo.
const (
	Open    State = "open"
	Done    State = "done"
	Deleted State = "deleted" // kept so that it can be undone
)

// Todo is an item on a list. Whoever can see the list can change it, unless it is assigned.
type Todo struct {
	ID     string `db:"id"`
	ListID string `db:"list_id"`
	// Owner added it, and is nudged unless it is assigned.
	Owner     string `db:"owner"`
	OwnerName string `db:"owner_name" json:"-"`
	Text      string `db:"text"`
	// Link opens the message in which it was assigned.
	Link string `db:"link"`
	Assignment
	// Priority is 1 for high, 0 for normal and -1 for low.
	Priority int   `db:"priority"`
	State    State `db:"state"`
	// DueAt is zero if there is no due date. DueDay is set if only a day was given: that is the same day in every zone.
	DueAt  time.Time `db:"due_at"`
	DueDay string    `db:"due_day"`
	// Nudge is set while the owner is yet to be nudged.
	Nudge     bool      `db:"nudge"`
	CreatedAt time.Time `db:"created_at"`
}

const selectTodos = `SELECT id, list_id, owner, text, priority, state, due_at, due_day, nudge, created_at, link, assignee, accepted, nudges, report_at,
	coalesce((SELECT name FROM people WHERE people.id = todos.owner), '') AS owner_name,
	coalesce((SELECT name FROM people WHERE people.id = todos.assignee), '') AS assignee_name FROM todos WHERE `

// The conditions for the todos of an assignee: all, and those that count among their own.
const (
	givenTo    = `assignee = $1`
	acceptedBy = givenTo + ` AND accepted`
)

// visibleTodos is the condition for the todos on the audience's lists, and some more. Its first half lets both databases use an index.
func visibleTodos(a core.Audience, more string) (condition, value string) {
	lists, who := visibleLists(a) // A room is nobody's assignee.
	lists = `SELECT id FROM lists WHERE ` + lists
	return `list_id IN (` + lists + ` UNION SELECT list_id FROM todos WHERE ` + more + `) AND (` + more + ` OR list_id IN (` + lists + `))`, who
}

// openAssignments lists the open todos that a person has given or been given.
func openAssignments(r storage.Reader, person string) ([]Todo, error) {
	return storage.Many[Todo](r, selectTodos+`id IN (`+assignments+`) ORDER BY created_at, id`, person)
}

const assignments = `SELECT id FROM todos WHERE assignee = $1 AND state = 'open'
	UNION ALL SELECT id FROM todos WHERE owner = $1 AND assignee <> '' AND state = 'open'`

// putTodo stores a new todo, or the changes to one that was read in the same transaction.
func putTodo(tx *storage.Tx, t Todo) error {
	was, err := storage.Many[Todo](tx.Reader, `SELECT list_id, assignee FROM todos WHERE id = $1`, t.ID)
	for _, version := range append(was, t) {
		if err = cmp.Or(err, touchList(tx, version.ListID)); version.Assignee != "" {
			tx.Touch(version.Assignee)
		}
	}
	return cmp.Or(err, tx.Exec(`INSERT INTO todos
		(id, list_id, text, text_key, priority, state, due_at, due_day, nudge, link, assignee, accepted, nudges, report_at, owner, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
		ON CONFLICT (id) DO UPDATE SET list_id = $2, text = $3, text_key = $4, priority = $5, state = $6, due_at = $7, due_day = $8, nudge = $9,
		link = $10, assignee = $11, accepted = $12, nudges = $13, report_at = $14`,
		t.ID, t.ListID, t.Text, storage.SearchKey(t.Text), t.Priority, t.State, t.DueAt, t.DueDay, t.Nudge, t.Link, t.Assignee, t.Accepted, t.Nudges, t.ReportAt, t.Owner, tx.Now))
}

func loadTodo(r storage.Reader, id string) (Todo, error) {
	return storage.One[Todo](r, selectTodos+`id = $1`, id)
}

// getTodo returns a todo that the audience may see, deleted or not; or a Refusal.
func getTodo(r storage.Reader, a core.Audience, id string) (Todo, error) {
	visible, who := visibleTodos(a, givenTo)
	todo, err := storage.One[Todo](r, selectTodos+visible+` AND id = $2`, who, id)
	return todo, storage.OrMissing(err, "Todo", id)
}

// findTodo returns the todo that the audience may see and that name means; or a Refusal.
func findTodo(r storage.Reader, a core.Audience, name string) (Todo, error) {
	visible, who := visibleTodos(a, givenTo)
	return storage.Finder[Todo]{
		Kind: "Todo", Query: selectTodos + visible, KeyColumn: "text_key", Current: `state = 'open'`, Past: `state = 'done'`,
		Label: func(t Todo) string { return t.ID + " (" + t.Text + ")" },
	}.Find(r, who, name)
}

// Filter narrows a listing of todos.
type Filter struct {
	State State
	// ListID is empty for all lists.
	ListID        string
	Offset, Limit int
}

// Read lists what the audience may see: by priority, then the soonest due, then the oldest.
// Of those that are done, the one with the latest receipt comes first.
func Read(r storage.Reader, a core.Audience, f Filter) ([]Todo, error) {
	visible, who := visibleTodos(a, acceptedBy)
	latest := ""
	if f.State == Done {
		latest = `(SELECT coalesce(max(id), 0) FROM cards WHERE subject = '` + subject + `' || todos.id) DESC, created_at DESC,`
	}
	return storage.Many[Todo](r, selectTodos+visible+` AND state = $2 AND $3 IN ('', list_id)
		ORDER BY `+latest+` priority DESC, due_at = $4, due_at, created_at, text_key, id LIMIT $5 OFFSET $6`, who, f.State, f.ListID, time.Time{}, f.Limit, f.Offset)
}

// countTodos counts what Read would list without a limit.
func countTodos(r storage.Reader, a core.Audience, f Filter) (int, error) {
	visible, who := visibleTodos(a, acceptedBy)
	return storage.One[int](r, `SELECT count(*) FROM todos WHERE `+visible+` AND state = $2 AND $3 IN ('', list_id)`, who, f.State, f.ListID)
}
