package todos

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/when"
)

// Details says what is notable about a todo: whose it is, its priority, when it is due, and whether it is done.
func Details(actor core.Actor, t Todo, now time.Time) []string {
	var party, standing string
	if t.Assignee == actor.Person.ID {
		party = "from " + t.OwnerName
	} else if t.AssigneeName != "" {
		party = "for " + t.AssigneeName
	}
	if t.State == Done {
		standing = "done"
	} else if party != "" && t.State == Open && !t.Accepted {
		standing = "not accepted yet"
	}
	return present([]string{party, priorityWords(t), dueWords(t, actor.Person, now), standing, t.linkFor(actor.Person)})
}

func priorityWords(t Todo) string {
	if t.Priority == 0 {
		return ""
	}
	return Priority(t) + " priority"
}

func dueWords(t Todo, reader core.Person, now time.Time) string {
	if t.DueAt.IsZero() {
		return ""
	}
	zone := reader.Location()
	due, overdue := when.Format(t.DueAt, zone), now.Sub(t.DueAt) > time.Minute // Not in the nudge that it is due.
	if day, err := time.Parse(time.DateOnly, t.DueDay); err == nil {
		due, overdue = day.Format("Mon 2 Jan 2006"), t.DueDay < now.In(zone).Format(time.DateOnly)
	}
	if overdue && t.State == Open {
		due += " (overdue)"
	}
	return "due " + due
}

// linkFor keeps a link into the owner's DM from others, who could not open it.
func (t Todo) linkFor(reader core.Person) string {
	if reader.ID != t.Owner && strings.Contains(t.Link, "/archives/D") {
		return ""
	}
	return t.Link
}

func present(parts []string) []string {
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

// joined puts the parts that are not empty on one line.
func joined(parts []string) string { return strings.Join(present(parts), " · ") }

// Priority names a todo's priority.
func Priority(t Todo) string { return []string{"low", "normal", "high"}[t.Priority+1] }

// TodoView is a todo as it is listed.
type TodoView struct {
	ID        string    `json:"id"`
	Text      string    `json:"text"`
	List      string    `json:"list"`
	Priority  string    `json:"priority" enum:"high,normal,low"`
	State     State     `json:"state" enum:"open,done"`
	DueAt     time.Time `json:"due_at,omitzero" required:"false"`
	DueDay    string    `json:"due_day,omitempty" format:"date" doc:"Set if only a day was given."`
	Details   []string  `json:"details,omitempty" doc:"What is notable about it, in words."`
	Shared    bool      `json:"shared" doc:"Whether others read its list."`
	Held      string    `json:"held,omitempty" doc:"After an edit that would move it to a shared list or assign it: the approval that the edit waits for."`
	Asker     string    `json:"asker,omitempty" doc:"The id of the person who assigned it."`
	Assignee  string    `json:"assignee,omitempty" doc:"The id of the person that it is assigned to."`
	Accepted  bool      `json:"accepted,omitempty"`
	Link      string    `json:"link,omitempty" doc:"Opens the message that it came from."`
	CreatedAt time.Time `json:"created_at"`
}

func (s Shelf) view(t Todo, now time.Time) TodoView {
	list := s.get(t.ListID)
	view := TodoView{
		ID: t.ID, Text: t.Text, List: cmp.Or(list.Label, DefaultList), Priority: Priority(t), State: t.State,
		DueAt: t.DueAt, DueDay: t.DueDay, Details: Details(s.actor, t, now), Shared: len(list.Readers) > 0, CreatedAt: t.CreatedAt,
		Assignee: t.Assignee, Accepted: t.Accepted, Link: t.linkFor(s.actor.Person),
	}
	if t.Assignee != "" {
		view.Asker = t.Owner
	}
	return view
}

// Line describes a todo on one line.
func (v TodoView) Line() string {
	parts := append([]string{v.ID, v.Text}, v.Details...)
	if v.List != DefaultList {
		parts = append(parts, "list: "+v.List)
	}
	return joined(parts)
}

// Listing is a page of todos.
type Listing struct {
	Items []TodoView
	Total int
	shelf Shelf
}

func (l Listing) lines() []string {
	lines := make([]string, len(l.Items))
	for i, item := range l.Items {
		lines[i] = item.Line()
	}
	return lines
}

// Page returns the todos that the actor can see. The filter's ListID may also be a list's name.
func Page(r storage.Reader, actor core.Actor, filter Filter) (page Listing, err error) {
	shelf, err := Lists(r, actor)
	if err != nil {
		return page, err
	}
	if filter.ListID != "" {
		list, ok := shelf.Find(filter.ListID)
		if !ok {
			return page, core.Refusef("The list %q was not found.", filter.ListID)
		}
		filter.ListID = list.ID
	}
	todos, err := Read(r, actor.Audience(), filter)
	for _, t := range todos {
		page.Items = append(page.Items, shelf.view(t, r.Now))
	}
	if page.shelf, page.Total = shelf, len(todos); err == nil && (filter.Offset > 0 || len(todos) == filter.Limit) {
		page.Total, err = countTodos(r, actor.Audience(), filter)
	}
	return page, err
}
