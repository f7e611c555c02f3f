package todos

import (
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/when"
)

// Details says what is notable about a todo: its priority, when it is due, and whether it is done.
func Details(actor core.Actor, t Todo, now time.Time) []string {
	var details []string
	if t.Priority != 0 {
		details = append(details, Priority(t)+" priority")
	}
	if !t.DueAt.IsZero() {
		zone := actor.Person.Location()
		due, overdue := when.Format(t.DueAt, zone), t.DueAt.Before(now)
		if day, err := time.Parse(time.DateOnly, t.DueDay); err == nil {
			due, overdue = day.Format("Mon 2 Jan 2006"), t.DueDay < now.In(zone).Format(time.DateOnly)
		}
		if overdue && t.State == Open {
			due += " (overdue)"
		}
		details = append(details, "due "+due)
	}
	if t.State == Done {
		details = append(details, "done")
	}
	return details
}

// Priority names a todo's priority.
func Priority(t Todo) string { return []string{"low", "normal", "high"}[t.Priority+1] }

// Item is a todo as it is listed.
type Item struct {
	Todo
	// List is the list's label, and Details is as from that function.
	List    string
	Details []string
	Shared  bool
}

func (s Shelf) item(t Todo, now time.Time) Item {
	list, _ := s.Find(t.ListID)
	return Item{Todo: t, List: s.Name(t.ListID), Details: Details(s.actor, t, now), Shared: len(list.Readers) > 0}
}

// Line describes an item on one line.
func (i Item) Line() string {
	parts := append([]string{i.ID, i.Text}, i.Details...)
	if i.List != DefaultList {
		parts = append(parts, "list: "+i.List)
	}
	return strings.Join(parts, " · ")
}

// Listing is a page of todos.
type Listing struct {
	Items []Item
	Total int
	// lists are all that the actor can see.
	lists []List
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
	if len(shelf.Lists) == 0 {
		return page, nil
	}
	todos, err := Read(r, actor.Audience(), filter)
	if err != nil {
		return page, err
	}
	for _, t := range todos {
		page.Items = append(page.Items, shelf.item(t, r.Now))
	}
	page.lists = shelf.Lists
	page.Total, err = countTodos(r, actor.Audience(), filter)
	return page, err
}
