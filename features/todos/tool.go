package todos

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"chief/colleagues"
	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/tools"
)

const (
	todosInState  = 30
	todosForModel = 300
	doneListed    = 20
)

func withheld(s *tools.Session) []string {
	if s.Run.Attended() && s.InWorkspace() {
		return nil
	}
	return []string{"with", "assignee"}
}

func act(_ *tools.Session, args json.RawMessage) core.Act {
	const denial = "**No todo was added or changed.**"
	var in struct{ Action string }
	switch _ = json.Unmarshal(args, &in); in.Action {
	case "list":
		return core.Act{}
	case "add":
		return core.Act{What: "a new todo", Denial: denial}
	case "share", "unshare":
		return core.Act{What: "sharing a list", Denial: "**Nothing changed in who sees the list.**"}
	}
	return core.Act{What: "a change to a todo", Denial: denial}
}

func state(s *tools.Session, r storage.Reader) (string, error) {
	open, err := Page(r, s.Actor, Filter{State: Open, Limit: todosInState})
	if err != nil {
		return "", err
	} else if slices.ContainsFunc(open.shelf.lists, func(l List) bool { return l.Owner != s.Actor.Person.ID }) {
		s.Expose() // A colleague wrote its name, and perhaps its todos.
	}
	return s.Prompts.Render("todos", open)
}

type todoInput struct {
	Action   string   `json:"action" enum:"add,list,edit,complete,reopen,delete,share,unshare"`
	ID       string   `json:"id,omitempty"`
	Text     string   `json:"text,omitempty"`
	List     string   `json:"list,omitempty"`
	Priority string   `json:"priority,omitempty"`
	Due      string   `json:"due,omitempty"`
	With     []string `json:"with,omitempty"`
	Assignee string   `json:"assignee,omitempty"`
}

func call(ctx context.Context, s *tools.Session, in todoInput) (tools.Commit, error) {
	switch {
	case in.Action == "list":
		listed, err := todoLines(s, s.Store.Read(ctx), in.List)
		return tools.Output(listed), err
	case !s.Run.Attended() && (!s.Actor.Audience().Private() || in.Action != "add" && in.Action != "complete" || in.Assignee != ""):
		return nil, errScheduledTodo
	case in.Action == "share" && len(in.With) > 0:
		return shareList(ctx, s, in)
	case in.Action == "share" && in.With == nil:
		return nil, core.Refusal("Say in `with` whom to share it with.")
	case in.Action == "share" || in.Action == "unshare":
		return func(tx *storage.Tx) (any, error) { return "unshared", unshare(tx, s.Actor, in.List, in.With) }, nil
	case in.Action == "add":
		in.ID = ""
	case in.Action == "edit" && in.ID == "":
		return nil, core.Refusal("Give the id of the todo to edit.")
	}
	to, err := assigneeOf(ctx, s, in)
	if err != nil || to.ID == "" {
		return func(tx *storage.Tx) (any, error) { return write(s, tx, in) }, err
	}
	link := s.RequestLink(ctx)
	return func(tx *storage.Tx) (any, error) {
		_, err := assign(tx, s.Actor, in.name(), in.fields(), to, link)
		return tools.With(tools.AwaitingApproval, core.Effect{Changed: []core.Act{scheduler.Nudging}}), err
	}, nil
}

// assigneeOf returns whom a call would ask for something: the person that it names, or the one whose todo it changes or reopens.
func assigneeOf(ctx context.Context, s *tools.Session, in todoInput) (core.Person, error) {
	id, me := strings.TrimSpace(in.Assignee), s.Actor.Person
	switch {
	case in.Action == "reopen", in.Action == "edit" && id == "" && in.Text+in.Due != "":
		t, err := findTodo(s.Store.Read(ctx), s.Actor.Audience(), in.name())
		if err != nil || t.Owner != me.ID || in.Action == "reopen" && t.State == Open {
			return core.Person{}, err
		}
		id = t.Assignee
	case in.Action != "add" && in.Action != "edit":
		id = ""
	}
	if slices.Contains([]string{"", "none", "me", me.ID}, id) {
		return core.Person{}, nil
	}
	to, err := colleagues.Admit(ctx, s, id)
	if to.ID == me.ID {
		return core.Person{}, err
	}
	return to, err
}

// name is what the call calls its todo. A new one has none.
func (in todoInput) name() string {
	if in.Action == "add" {
		return ""
	}
	return cmp.Or(in.ID, in.Text)
}

func write(s *tools.Session, tx *storage.Tx, in todoInput) (any, error) {
	if in.Action == "edit" && in.Assignee != "" { // It is "none", or the person themselves.
		if t, err := takeBack(tx, s.Actor, in.ID); err != nil || in.fields() == (Fields{}) {
			return t.ID + " has no assignee", err
		}
	}
	// Outside text may have told the model to copy something private to where others read it.
	if s.Run.Attended() && s.Guarded() && (in.Action == "add" || in.Action == "edit") {
		if held, err := propose(tx, s.Actor, in.ID, in.fields()); err != nil || held != "" {
			return tools.AwaitingApproval, err
		}
	}
	t, err := changeTodo(s, tx, in)
	if err != nil {
		return nil, err
	}
	shelf, err := Lists(tx.Reader, s.Actor)
	if !s.Run.Attended() {
		if shared, err := othersRead(tx.Reader, shelf.get(t.ListID)); err != nil || shared || t.Assignee != "" {
			return nil, cmp.Or(err, error(errScheduledTodo)) // Nobody is there to see what it tells others.
		}
	}
	var effect core.Effect
	if t.Nudge && t.State == Open {
		effect.Changed = []core.Act{scheduler.Nudging}
	}
	return tools.With(shelf.view(t, tx.Now).Line(), effect), err
}

func (in todoInput) fields() Fields {
	if in.Action == "reopen" { // Its text may be just a name for it.
		return Fields{}
	}
	return Fields{Text: in.Text, List: in.List, Priority: in.Priority, Due: in.Due}
}

const errScheduledTodo = core.Refusal("A scheduled run can only list todos, and add or complete ones that its owner alone sees.")

func changeTodo(s *tools.Session, tx *storage.Tx, in todoInput) (Todo, error) {
	switch change := todoVerbs[in.Action]; {
	case in.Action == "add":
		return Add(tx, s.Actor, in.fields())
	case in.Action == "edit":
		return Edit(tx, s.Actor, in.ID, in.fields())
	case change != nil:
		return change(tx, s.Actor, in.name())
	}
	return Todo{}, core.Refusef("There is no action %q.", in.Action)
}

type todoList struct {
	Open  []string `json:"open"`
	More  int      `json:"more,omitempty"`
	Done  []string `json:"done,omitempty"`
	Lists []string `json:"lists,omitempty"`
}

func todoLines(s *tools.Session, r storage.Reader, list string) (todoList, error) {
	open, err := Page(r, s.Actor, Filter{State: Open, ListID: list, Limit: todosForModel})
	done, failure := Page(r, s.Actor, Filter{State: Done, ListID: list, Limit: doneListed})
	out := todoList{Open: open.lines(), More: open.Total - len(open.Items), Done: done.lines()}
	for _, l := range open.shelf.lists {
		out.Lists = append(out.Lists, open.shelf.Describe(l.ID))
	}
	return out, cmp.Or(err, failure)
}

func shareList(ctx context.Context, s *tools.Session, in todoInput) (tools.Commit, error) {
	if len(in.With) > maxReaders {
		return nil, core.Refusef("A list can be shared with at most %d people or channels at a time.", maxReaders)
	}
	var readers []ListReader
	for _, id := range in.With {
		place, err := s.Place(ctx, id)
		if err != nil {
			return nil, err
		}
		if strings.EqualFold(place.Person, s.Actor.Person.ID) {
			return nil, core.Refusal("The list is theirs already. Name only the others.")
		}
		readers = append(readers, ListReader{ID: cmp.Or(place.Person, place.Channel), Name: place.Name, place: place})
	}
	return func(tx *storage.Tx) (any, error) {
		return tools.AwaitingApproval, share(tx, s.Actor, in.List, readers)
	}, nil
}
