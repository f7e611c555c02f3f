package todos

import (
	"chief/bot"
	"chief/colleagues"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
)

// The kinds of approval.
const (
	listing   ledger.ApprovalKind = "todo"   // a todo for a list that others read
	sharing   ledger.ApprovalKind = "share"  // the proposed readers of a list
	assigning ledger.ApprovalKind = "assign" // a todo that is to be given to a colleague
)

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
			listing: colleagues.Adopting(adoptTodo), sharing: colleagues.Adopting(adoptReaders), assigning: colleagues.Adopting(adoptAssignment),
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
			{Name: "shares", Scoped: true, Theirs: `reader = $1 OR list_id IN (SELECT id FROM lists WHERE owner = $1)`, BeforeErase: colleagues.Unname(sharing, assigning)},
			{Name: "lists", Scoped: true, Theirs: storage.Owned, BeforeErase: handOverLists},
		},
	}
}
