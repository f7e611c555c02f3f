package todos

import (
	"cmp"
	"context"
	"strings"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// TodoFields are the parts of a todo. In an edit, what is left out stays as it is.
type TodoFields struct {
	Text     string `json:"text,omitempty" maxLength:"500" pattern:"^[^\\x00]*$" patternDescription:"text"`
	List     string `json:"list,omitempty" maxLength:"200" pattern:"^[^\\x00]*$" patternDescription:"text" doc:"By default “todos”. A new name makes a new list."`
	Priority string `json:"priority,omitempty" enum:"high,normal,low"`
	Due      string `json:"due,omitempty" maxLength:"300" doc:"A date, a local time or everyday English; or “none”."`
}

type todosInput struct {
	api.Paging
	State State  `query:"state" enum:"open,done" default:"open"`
	List  string `query:"list" maxLength:"200" doc:"By default all lists."`
}

type todoEditInput struct {
	api.Named
	Body TodoFields
}

func addRoutes(a api.API, b *bot.Bot) {
	api.Read(a, api.Op("GET /todos", "listTodos", "List todos: by priority, then the soonest due"), listRoute)
	api.Change(a, api.WithExample(api.Created(api.Op("POST /todos", "addTodo", "Add a todo")), TodoFields{Text: "Book the venue", Due: "tomorrow"}), addTodo)
	api.Read(a, api.Op("GET /todos/{id}", "getTodo", "Get a todo"), func(r storage.Reader, c api.Caller, in *api.Named) (TodoView, error) {
		t, missing := todoByID(r, c.Actor, in.ID)
		shelf, err := Lists(r, c.Actor)
		return shelf.view(t, r.Now), cmp.Or(missing, err)
	})
	api.Change(a, api.WithExample(api.Op("PATCH /todos/{id}", "editTodo", "Edit a todo"), TodoFields{Priority: "high"}), editTodo)
	api.Change(a, api.Op("DELETE /todos/{id}", "deleteTodo", "Delete a todo"), func(tx *storage.Tx, actor core.Actor, in *api.Named) (api.Deleted, error) {
		if _, err := onTodo(Delete)(tx, actor, in); err != nil {
			return api.Deleted{}, err
		}
		return api.Undoable(tx, actor)
	})
	api.Change(a, api.Op("POST /todos/{id}/complete", "completeTodo", "Tick a todo off"), onTodo(complete))
	api.Change(a, api.Op("POST /todos/{id}/reopen", "reopenTodo", "Take the tick back"), onTodo(reopen))
	api.Change(a, api.Op("POST /todos/{id}/accept", "acceptTodo", "Accept a todo that you were given"), onTodo(accept))
	api.Change(a, api.Op("POST /todos/{id}/decline", "declineTodo", "Hand it back"), onTodo(decline))
	give := api.WithExample(api.Op("POST /todos/{id}/assign", "assignTodo", "Give a todo to a colleague"), Assigning{Assignee: "none"})
	api.Handle(a, give, func(ctx context.Context, c api.Caller, in *assignInput) (*api.Response[TodoView], error) {
		r := b.Store.Read(ctx)
		if _, err := todoByID(r, c.Actor, in.ID); err != nil {
			return nil, err
		}
		to, err := assigneeOf(ctx, b.Tools.Open(r, &ledger.Run{Person: c.Person.ID}, c.Person), todoInput{Action: "edit", Assignee: in.Body.Assignee})
		if err != nil {
			return nil, err
		}
		return api.Commit(ctx, a, c, give, in, func(tx *storage.Tx, actor core.Actor, in *assignInput) (TodoView, error) {
			if to.ID == "" {
				return onTodo(takeBack)(tx, actor, &in.Named)
			}
			held, err := assign(tx, actor, in.ID, Fields{}, to, "")
			return showTodo(tx.Reader, actor, in.ID, held, err)
		})
	})
}

// Assigning names who is to have a todo.
type Assigning struct {
	Assignee string `json:"assignee" minLength:"1" maxLength:"100" doc:"A Slack user's id, or “none” to take it back."`
}

type assignInput struct {
	api.Named
	Body Assigning
}

func todoByID(r storage.Reader, actor core.Actor, id string) (Todo, error) {
	t, err := getTodo(r, actor.Audience(), id)
	if t.State == Deleted {
		err = storage.ErrNotFound
	}
	return t, api.OrMissing(err, "todo")
}

// showTodo answers for a change that has failed with err, or else has been made or is held.
func showTodo(r storage.Reader, actor core.Actor, id, held string, err error) (TodoView, error) {
	t, missing := loadTodo(r, id)
	shelf, failure := Lists(r, actor)
	view := shelf.view(t, r.Now)
	view.Held = held
	return view, cmp.Or(err, missing, failure)
}

func onTodo(do func(*storage.Tx, core.Actor, string) (Todo, error)) func(*storage.Tx, core.Actor, *api.Named) (TodoView, error) {
	return func(tx *storage.Tx, actor core.Actor, in *api.Named) (TodoView, error) {
		_, err := todoByID(tx.Reader, actor, in.ID)
		if err == nil {
			_, err = do(tx, actor, in.ID)
		}
		return showTodo(tx.Reader, actor, in.ID, "", err)
	}
}

func listRoute(r storage.Reader, c api.Caller, in *todosInput) (api.Page[TodoView], error) {
	listing, err := Page(r, c.Actor, Filter{State: in.State, ListID: in.List, Offset: in.Cursor, Limit: in.Fetch()})
	page, failure := api.PageOf(in.Paging, listing.Items, func(v TodoView) (TodoView, error) { return v, nil })
	return page, cmp.Or(api.OrMissing(err, "list"), failure)
}

func addTodo(tx *storage.Tx, actor core.Actor, in *struct{ Body TodoFields }) (TodoView, error) {
	shelf, err := Lists(tx.Reader, actor)
	name := strings.Join(strings.Fields(in.Body.List), " ")
	// A name that was meant for a new list of one's own may happen to be a colleague's.
	if list, ok := shelf.Find(name); err != nil || ok && list.Owner != actor.Person.ID && name != list.ID && !strings.EqualFold(name, list.Label) {
		return TodoView{}, cmp.Or(err, api.Invalid("body.list", "That is the name of a colleague's shared list. To put the todo there, write “"+list.Label+"”."))
	}
	t, err := Add(tx, actor, Fields(in.Body))
	return showTodo(tx.Reader, actor, t.ID, "", err)
}

// editTodo asks first if the todo would move to where other people read it.
func editTodo(tx *storage.Tx, actor core.Actor, in *todoEditInput) (TodoView, error) {
	var held string
	t, missing := todoByID(tx.Reader, actor, in.ID)
	shelf, err := Lists(tx.Reader, actor)
	err = cmp.Or(missing, err)
	if list, ok := shelf.Find(in.Body.List); err == nil && ok && list.ID != t.ListID {
		held, err = propose(tx, actor, in.ID, Fields(in.Body))
	}
	if err == nil && held == "" {
		_, err = Edit(tx, actor, in.ID, Fields(in.Body))
	}
	return showTodo(tx.Reader, actor, in.ID, held, err)
}
