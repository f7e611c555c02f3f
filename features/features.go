// Package features lists what chief can do. Each folder below holds one feature: its rules,
// SQL, tools, commands, buttons, routes and overview. Tasks, which others build on, are in scheduler.
package features

import (
	"chief/accounts"
	"chief/bot"
	"chief/colleagues"
	"chief/features/asks"
	"chief/features/calendar"
	"chief/features/connected"
	"chief/features/documents"
	"chief/features/inbox"
	"chief/features/messages"
	"chief/features/notes"
	"chief/features/research"
	"chief/features/tables"
	"chief/features/todos"
	"chief/features/waiting"
	"chief/scheduler"
)

// Engines are what the features work with. What is not configured is left zero.
type Engines struct {
	Accounts  *accounts.Keeper
	Web       research.Web
	Library   notes.Library
	Connected connected.Servers
	Calendars *calendar.Calendars
	Mailboxes *inbox.Mailboxes
	Backlog   colleagues.Backlog
	// TaskTokens is the most that one task can use in a day.
	TaskTokens int
}

// All returns every feature.
func All(e Engines) []bot.Feature {
	triggers := map[scheduler.TriggerKind]scheduler.Source{scheduler.OnMail: e.Mailboxes.Trigger(), scheduler.BeforeMeeting: e.Calendars.Trigger()}
	return []bot.Feature{
		calendar.Feature(e.Calendars),
		research.Feature(e.Web),
		documents.Feature(),
		messages.Feature(),
		colleagues.Diaries(),
		scheduler.Feature(scheduler.Options{Pages: e.Web.Pages, DailyTokens: e.TaskTokens, Sources: triggers}),
		todos.Feature(e.Backlog),
		asks.Feature(e.Backlog),
		waiting.Feature(),
		notes.Feature(e.Library),
		e.Mailboxes.Feature(),
		tables.Feature(),
		connected.Feature(e.Connected),
		colleagues.Feature(e.Backlog, todos.Topic, asks.Topic),
		accounts.Feature(e.Accounts),
	}
}
