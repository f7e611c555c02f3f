package web

import (
	"time"

	"chief/core"
	"chief/storage"
	"chief/todo"
)

// Todo is an item on a list.
type Todo struct {
	ID        string            `json:"id"`
	Text      string            `json:"text"`
	List      string            `json:"list"`
	Priority  string            `json:"priority" enum:"high,normal,low"`
	State     storage.TodoState `json:"state" enum:"open,done"`
	DueAt     time.Time         `json:"due_at,omitzero" required:"false"`
	DueDay    string            `json:"due_day,omitempty" format:"date" doc:"Set if only a day was given."`
	Details   []string          `json:"details,omitempty" doc:"What is notable about it, in words."`
	CreatedAt time.Time         `json:"created_at"`
}

func todoOf(item todo.Item) Todo {
	return Todo{
		ID: item.ID, Text: item.Text, List: item.List, Priority: todo.Priority(item.Todo), State: item.State,
		DueAt: item.DueAt, DueDay: item.DueDay, Details: item.Details, CreatedAt: item.CreatedAt,
	}
}

// TodoFields are the parts of a todo. In an edit, what is left out stays as it is.
type TodoFields struct {
	Text     string `json:"text,omitempty" maxLength:"500" pattern:"^[^\\x00]*$" patternDescription:"text"`
	List     string `json:"list,omitempty" maxLength:"200" pattern:"^[^\\x00]*$" patternDescription:"text" doc:"By default “todos”. A new name makes a new list."`
	Priority string `json:"priority,omitempty" enum:"high,normal,low"`
	Due      string `json:"due,omitempty" maxLength:"300" doc:"A date, a local time or everyday English; or “none”."`
}

type todosInput struct {
	Paging
	State storage.TodoState `query:"state" enum:"open,done" default:"open"`
	List  string            `query:"list" maxLength:"200" doc:"By default all lists."`
}

type todoEditInput struct {
	Named
	Body TodoFields
}

func (a api) addTodos() {
	read(a, op("GET /todos", "listTodos", "List todos: by priority, then the soonest due"), listTodos)
	change(a, withExample(created(op("POST /todos", "addTodo", "Add a todo")), TodoFields{Text: "Book the venue", Due: "tomorrow"}), addTodo)
	read(a, op("GET /todos/{id}", "getTodo", "Get a todo"), func(r storage.Reader, c caller, in *Named) (Todo, error) {
		t, err := findTodo(r, c.actor(), in.ID)
		if err != nil {
			return Todo{}, err
		}
		return showTodo(r, c.actor(), t)
	})
	change(a, withExample(op("PATCH /todos/{id}", "editTodo", "Edit a todo"), TodoFields{Priority: "high"}), editTodo)
	change(a, op("DELETE /todos/{id}", "deleteTodo", "Delete a todo"), func(tx *storage.Tx, actor core.Actor, in *Named) (Deleted, error) {
		if _, err := onTodo(todo.Delete)(tx, actor, in); err != nil {
			return Deleted{}, err
		}
		return deleted(tx, actor)
	})
	change(a, op("POST /todos/{id}/complete", "completeTodo", "Tick a todo off"), onTodo(todo.Complete))
	change(a, op("POST /todos/{id}/reopen", "reopenTodo", "Take the tick back"), onTodo(todo.Reopen))
}

func findTodo(r storage.Reader, actor core.Actor, id string) (storage.Todo, error) {
	t, err := r.Todo(actor.Audience(), id)
	if t.State == storage.TodoDeleted {
		err = storage.ErrNotFound
	}
	return t, orMissing(err, "todo")
}

func showTodo(r storage.Reader, actor core.Actor, t storage.Todo) (Todo, error) {
	shelf, err := todo.Lists(r, actor)
	if err != nil {
		return Todo{}, err
	}
	return todoOf(todo.Item{Todo: t, List: shelf.Name(t.ListID), Details: todo.Details(actor, t, r.Now)}), nil
}

func onTodo(do func(*storage.Tx, core.Actor, string) (storage.Todo, error)) func(*storage.Tx, core.Actor, *Named) (Todo, error) {
	return func(tx *storage.Tx, actor core.Actor, in *Named) (Todo, error) {
		t, err := findTodo(tx.Reader, actor, in.ID)
		if err == nil {
			t, err = do(tx, actor, t.ID)
		}
		if err != nil {
			return Todo{}, err
		}
		return showTodo(tx.Reader, actor, t)
	}
}

func listTodos(r storage.Reader, c caller, in *todosInput) (Page[Todo], error) {
	listing, err := todo.List(r, c.actor(), storage.TodoFilter{State: in.State, ListID: in.List, Offset: in.Cursor, Limit: in.fetch()})
	if err != nil {
		return Page[Todo]{}, orMissing(err, "list")
	}
	return pageOf(in.Paging, listing.Items, surely(todoOf))
}

func addTodo(tx *storage.Tx, actor core.Actor, in *struct{ Body TodoFields }) (Todo, error) {
	t, err := todo.Add(tx, actor, todo.Fields(in.Body))
	if err != nil {
		return Todo{}, err
	}
	return showTodo(tx.Reader, actor, t)
}

func editTodo(tx *storage.Tx, actor core.Actor, in *todoEditInput) (Todo, error) {
	return onTodo(func(tx *storage.Tx, actor core.Actor, id string) (storage.Todo, error) {
		return todo.Edit(tx, actor, id, todo.Fields(in.Body))
	})(tx, actor, &in.Named)
}
