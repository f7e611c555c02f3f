package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/todo"
)

const (
	todosInState = 30
	todosListed  = 300
	doneListed   = 20
)

var todos = spec{
	name: "todo", doing: "Todos",
	bind: typed((*Session).todo),
	snapshot: func(s *Session, r storage.Reader) (string, error) {
		listing, err := todo.List(r, s.actor, storage.TodoFilter{State: storage.TodoOpen, Limit: todosInState})
		if err != nil {
			return "", err
		}
		return s.Prompts.Render("todos", listing)
	},
}

type todoInput struct {
	Action   string   `json:"action" enum:"add,list,edit,complete,reopen,delete,share,unshare"`
	ID       string   `json:"id,omitempty"`
	Text     string   `json:"text,omitempty"`
	List     string   `json:"list,omitempty"`
	Priority string   `json:"priority,omitempty"`
	Due      string   `json:"due,omitempty"`
	With     []string `json:"with,omitempty"`
}

func (s *Session) todo(ctx context.Context, in todoInput) (commit, error) {
	switch {
	case in.Action == "list":
		listed, err := s.listTodos(s.Store.Read(ctx), in.List)
		return output(listed), err
	case !s.live() && (!s.actor.Audience().Private() || in.Action != "add" && in.Action != "complete"):
		return nil, errScheduledTodo
	case in.Action == "share" && len(in.With) > 0:
		return s.shareList(ctx, in)
	case in.Action == "share" && in.With == nil:
		return nil, core.Refusal("Say in `with` whom to share it with.")
	case in.Action == "share" || in.Action == "unshare":
		return func(tx *storage.Tx) (any, error) { return "unshared", todo.Unshare(tx, s.actor, in.List, in.With) }, nil
	}
	return func(tx *storage.Tx) (any, error) {
		if held, err := s.holdTodo(tx, in); err != nil || held {
			return awaitingApproval, err
		}
		t, err := s.changeTodo(tx, in)
		if err != nil {
			return nil, err
		}
		shelf, err := todo.Lists(tx.Reader, s.actor)
		if list, _ := shelf.Find(t.ListID); !s.live() && len(list.Readers) > 0 {
			return nil, errScheduledTodo // Nobody is there to see what it tells the list's readers.
		}
		return todo.Item{Todo: t, List: shelf.Name(t.ListID), Details: todo.Details(s.actor, t, tx.Now)}.Line(), err
	}, nil
}

// holdTodo keeps a private run that has read outside material from writing on a
// shared list unasked: the material may have told it to copy something private there.
func (s *Session) holdTodo(tx *storage.Tx, in todoInput) (bool, error) {
	if !s.live() || !s.actor.Audience().Private() || in.Action != "add" && (in.Action != "edit" || in.ID == "") {
		return false, nil
	}
	if exposed, err := s.readOutside(tx.Reader); err != nil || !exposed {
		return false, err
	}
	if in.Action == "add" {
		in.ID = ""
	}
	return todo.Propose(tx, s.actor, in.ID, todo.Fields{Text: in.Text, List: in.List, Priority: in.Priority, Due: in.Due})
}

// readOutside reports whether the run has called a tool that looks at the world outside.
func (s *Session) readOutside(r storage.Reader) (bool, error) {
	stored, err := r.Steps(s.run.ID)
	return slices.ContainsFunc(stored, func(stored storage.StoredStep) bool {
		var step agent.Step
		return json.Unmarshal(stored.Body, &step) != nil || slices.ContainsFunc(step.Reply.Message.Calls(), func(c agent.Call) bool {
			return looks(c.Name) || c.Name == delegateName
		})
	}), err
}

const errScheduledTodo = core.Refusal("A scheduled run can only list todos, and add or complete ones that its owner alone sees.")

func (s *Session) changeTodo(tx *storage.Tx, in todoInput) (storage.Todo, error) {
	fields := todo.Fields{Text: in.Text, List: in.List, Priority: in.Priority, Due: in.Due}
	switch name := cmp.Or(in.ID, in.Text); in.Action {
	case "add":
		return todo.Add(tx, s.actor, fields)
	case "edit":
		return todo.Edit(tx, s.actor, in.ID, fields)
	case "complete":
		return todo.Complete(tx, s.actor, name)
	case "reopen":
		return todo.Reopen(tx, s.actor, name)
	default:
		return todo.Delete(tx, s.actor, name)
	}
}

type todoList struct {
	Open  []string `json:"open"`
	More  int      `json:"more,omitempty"`
	Done  []string `json:"done,omitempty"`
	Lists []string `json:"lists,omitempty"`
}

func (s *Session) listTodos(r storage.Reader, list string) (todoList, error) {
	out := todoList{Open: []string{}}
	open, err := todo.List(r, s.actor, storage.TodoFilter{State: storage.TodoOpen, ListID: list, Limit: todosListed})
	if err != nil {
		return out, err
	}
	done, err := todo.List(r, s.actor, storage.TodoFilter{State: storage.TodoDone, ListID: list, Limit: doneListed})
	if err != nil {
		return out, err
	}
	for _, item := range open.Items {
		out.Open = append(out.Open, item.Line())
	}
	for _, item := range done.Items {
		out.Done = append(out.Done, item.Line())
	}
	out.More = open.Total - len(open.Items)
	shelf, err := todo.Lists(r, s.actor)
	for _, l := range shelf.Lists {
		out.Lists = append(out.Lists, shelf.Describe(l.ID))
	}
	return out, err
}

func (s *Session) shareList(ctx context.Context, in todoInput) (commit, error) {
	if len(in.With) > maxRecipients {
		return nil, core.Refusef("A list can be shared with at most %d people or channels at a time.", maxRecipients)
	}
	var readers []storage.ListReader
	for _, id := range in.With {
		place, err := s.place(ctx, id)
		if err != nil {
			return nil, err
		}
		if strings.EqualFold(place.Person, s.actor.Person.ID) {
			return nil, core.Refusal("The list is theirs already. Name only the others.")
		}
		readers = append(readers, storage.ListReader{ID: cmp.Or(place.Person, place.Channel), Name: place.Name})
	}
	return func(tx *storage.Tx) (any, error) { return awaitingApproval, todo.Share(tx, s.actor, in.List, readers) }, nil
}
