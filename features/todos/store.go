package todos

import (
	"errors"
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

// Todo is an item on a list. Whoever can see the list can change it.
type Todo struct {
	ID     string `db:"id"`
	ListID string `db:"list_id"`
	// Owner added it, and is nudged.
	Owner string `db:"owner"`
	Text  string `db:"text"`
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

const selectTodos = `SELECT id, list_id, owner, text, priority, state, due_at, due_day, nudge, created_at FROM todos WHERE `

func visibleTodos(a core.Audience) (condition, value string) {
	lists, who := visibleLists(a)
	return `list_id IN (SELECT id FROM lists WHERE ` + lists + `)`, who
}

// insertTodo stores a todo and sets its ID.
func insertTodo(tx *storage.Tx, t *Todo) (err error) {
	if t.ID, err = tx.NewID("todos", 'd'); err != nil {
		return err
	}
	t.CreatedAt = tx.Now
	err = tx.Exec(`INSERT INTO todos (id, list_id, owner, text, text_key, priority, state, due_at, due_day, nudge, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		t.ID, t.ListID, t.Owner, t.Text, storage.SearchKey(t.Text), t.Priority, t.State, t.DueAt, t.DueDay, t.Nudge, t.CreatedAt)
	if err != nil {
		return err
	}
	return touchList(tx, t.ListID)
}

// updateTodo stores the changes to a todo that was read in the same transaction.
func updateTodo(tx *storage.Tx, t Todo) error {
	was, err := storage.One[string](tx.Reader, `SELECT list_id FROM todos WHERE id = $1`, t.ID)
	if err != nil {
		return err
	}
	err = tx.Exec(`UPDATE todos SET list_id = $2, text = $3, text_key = $4, priority = $5, state = $6, due_at = $7, due_day = $8, nudge = $9 WHERE id = $1`,
		t.ID, t.ListID, t.Text, storage.SearchKey(t.Text), t.Priority, t.State, t.DueAt, t.DueDay, t.Nudge)
	if err != nil {
		return err
	}
	return errors.Join(touchList(tx, was), touchList(tx, t.ListID))
}

// getTodo returns a todo that the audience may see, deleted or not; or a Refusal.
func getTodo(r storage.Reader, a core.Audience, id string) (Todo, error) {
	visible, who := visibleTodos(a)
	todo, err := storage.One[Todo](r, selectTodos+visible+` AND id = $2`, who, id)
	return todo, storage.OrMissing(err, "Todo", id)
}

// findTodo returns the todo that the audience may see and that name means; or a Refusal.
func findTodo(r storage.Reader, a core.Audience, name string) (Todo, error) {
	visible, who := visibleTodos(a)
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
func Read(r storage.Reader, a core.Audience, f Filter) ([]Todo, error) {
	visible, who := visibleTodos(a)
	return storage.Many[Todo](r, selectTodos+visible+` AND state = $2 AND $3 IN ('', list_id)
		ORDER BY priority DESC, due_at = $4, due_at, created_at, text_key, id LIMIT $5 OFFSET $6`, who, f.State, f.ListID, time.Time{}, f.Limit, f.Offset)
}

// countTodos counts what Read would list without a limit.
func countTodos(r storage.Reader, a core.Audience, f Filter) (int, error) {
	visible, who := visibleTodos(a)
	return storage.One[int](r, `SELECT count(*) FROM todos WHERE `+visible+` AND state = $2 AND $3 IN ('', list_id)`, who, f.State, f.ListID)
}
