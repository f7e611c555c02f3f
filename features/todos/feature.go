package todos

import (
	"cmp"
	"time"

	"chief/bot"
	"chief/colleagues"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/when"
	"chief/words"
)

// The kinds of approval.
const (
	listing   ledger.ApprovalKind = "todo"   // a todo for a list that others read
	Sharing   ledger.ApprovalKind = "share"  // the proposed readers of a list
	assigning ledger.ApprovalKind = "assign" // a todo that is to be given to a colleague
)

// An overview has the first few todos. A briefing has all that are due, and fills up with some that have no date.
const todosInOverview, todosInBriefing = 20, 8

func withheld(s *tools.Session) []string {
	if s.Run.Attended() && s.InWorkspace() {
		return nil
	}
	return []string{"with", "assignee"}
}

// Feature returns the feature.
func Feature(backlog colleagues.Backlog) bot.Feature {
	return bot.Feature{
		Name:  "todos",
		Tools: []tools.Spec{{Name: "todo", Doing: "Todos", Needs: core.AnyGrant, Inside: true, Act: act, State: state, Withholds: withheld, Bind: tools.Typed(call)}},
		Commands: []bot.Command{
			{Name: "todo", Help: "/chief todo: your todos\n/chief todo TEXT: add one", Do: command},
			{Name: "todos", Do: command},
			{Name: "done", Help: "/chief done ID", Do: doneCommand},
		},
		Actions: []bot.Action{
			{Verb: core.Finish, On: "d", Do: doneCommand},
			{Verb: core.Accept, On: "d", Do: answering(accept)},
			{Verb: core.Decline, On: "d", Do: answering(decline)},
			{Verb: core.Undo, On: subject, OnCard: undo},
		},
		Forms:          []bot.Form{moveForm},
		MessageActions: []bot.MessageAction{addMessage},
		Approvals: map[ledger.ApprovalKind]bot.Decider{
			listing: colleagues.Adopting(adoptTodo), Sharing: colleagues.Adopting(adoptReaders), assigning: colleagues.Adopting(adoptAssignment),
		},
		Due: []storage.Sweep{
			{Name: "nudge you about", Table: "todos", Owner: "owner", Due: `nudge AND state = 'open' AND due_at <= $1`, Order: "due_at", Do: nudge},
			{
				Name: "report to you on", Table: "todos", Owner: "owner", Due: reportIsDue, Order: "report_at",
				Do: func(tx *storage.Tx, id string) error { return report(tx, backlog, id) },
			},
		},
		Routes:        []bot.Routes{{Tag: "Todos", About: "Your own, those that you have accepted, and those on lists that are shared with you.", Add: addRoutes}},
		Overview:      overview,
		Loops:         loops,
		AnyLoops:      `EXISTS (` + assignments + `)`,
		Intercept:     hearDone,
		PersonChanged: followPerson,
		Tables: []storage.Table{
			{Name: "todos", Scoped: true, Theirs: `owner = $1 OR assignee = $1`, Hidden: []string{"text_key"}, BeforeErase: forgetAssignments},
			{Name: "shares", Scoped: true, Theirs: `reader = $1 OR list_id IN (SELECT id FROM lists WHERE owner = $1)`, BeforeErase: colleagues.Unname(Sharing, assigning)},
			{Name: "lists", Scoped: true, Theirs: storage.Owned, BeforeErase: handOverLists},
		},
	}
}

func overview(r storage.Reader, actor core.Actor, page int) (core.Section, error) {
	filter := Filter{State: Open, Limit: todosInOverview}
	if page == bot.ForBriefing {
		filter.Limit = MaxLists * MaxOpen
	}
	open, err := Page(r, actor, filter)
	if page == bot.ForBriefing {
		open.Items = forToday(open.Items, actor.Person, r.Now)
	}
	section := core.Section{Title: "Todos", Foot: bot.AndMore(open.Total-len(open.Items), "in /chief todo")}
	for _, item := range open.Items {
		section.Items = append(section.Items, core.Face{Lines: []string{item.Line()}, Today: item.Line(), Buttons: []core.Button{{Verb: core.Finish, Target: item.ID}}})
	}
	return section, err
}

// forToday puts today's todos before the overdue, and those before the ones without a date.
func forToday(items []Item, person core.Person, now time.Time) (picked []Item) {
	today, tomorrow := core.DayStart(now, person, 0), core.DayStart(now, person, 1)
	for _, belongs := range []func(time.Time) bool{
		func(due time.Time) bool { return !due.Before(today) && due.Before(tomorrow) },
		func(due time.Time) bool { return !due.IsZero() && due.Before(today) },
		func(due time.Time) bool { return due.IsZero() && len(picked) < todosInBriefing },
	} {
		for _, item := range items {
			if belongs(item.DueAt) {
				picked = append(picked, item)
			}
		}
	}
	return picked
}

// nudge tells the owner of a todo that it has fallen due, once.
func nudge(tx *storage.Tx, id string) error {
	t, err := loadTodo(tx.Reader, id)
	if t.Nudge = false; err != nil {
		return err
	}
	actor, err := ledger.ActorOf(tx.Reader, t.Owner)
	if err = cmp.Or(err, updateTodo(tx, t)); err != nil || !actor.Person.Active {
		return err
	}
	if _, err := getTodo(tx.Reader, actor.Audience(), t.ID); core.IsRefusal(err) {
		return nil // Its list is no longer shared with them.
	} else if err != nil {
		return err
	}
	note := "Todo due: " + t.Text + " (" + t.ID + ")"
	if late := tx.Now.Sub(t.DueAt); late > time.Minute {
		note = words.Lines(note, "This was due "+when.Format(t.DueAt, actor.Person.Location())+".")
	}
	return ledger.Tell(tx, t.Owner, ledger.Body{Mention: t.Owner, Plain: note}, ledger.Card{
		Subject: subject + t.ID, Face: core.Face{Buttons: []core.Button{{Verb: core.Finish, Target: t.ID}}},
	})
}
