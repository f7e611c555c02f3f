package scheduler

import (
	"errors"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/page"
)

const (
	// TaskRun is the kind of a task's firing.
	TaskRun ledger.RunKind = "task"
	// Proposing is the kind of approval that holds a task's proposed spec.
	Proposing ledger.ApprovalKind = "task"

	// keptRuns is how many of its latest runs, and of its latest summaries, a live task keeps however old they are.
	keptRuns = "5"
)

// Making a task and editing one each make up for a refused try at the other.
var (
	scheduling = core.Act{What: "a new task", Denial: "**Nothing was scheduled:** no task was stored for this."}
	changing   = core.Act{What: "a change to a task", Denial: "**No task was changed.**"}
	// Nudging is for another feature's call after which chief will speak up by itself, so that the model may promise that.
	Nudging = core.Act{What: "a nudge"}
)

// Options are what the scheduler works with.
type Options struct {
	// Sources are the kinds of trigger that other features supply.
	Sources map[TriggerKind]Source
	// Pages tells whether a watch's pages have changed.
	Pages *page.Reader
	// DailyTokens is the most that one task can use in a day. Without it, no task is warned of its cost.
	DailyTokens int
}

// Feature returns the feature.
func Feature(o Options) bot.Feature {
	return bot.Feature{
		Name: "tasks",
		Tools: []tools.Spec{
			{
				Name: "schedule_task", Doing: "Scheduling", Needs: core.AnyGrant, Inside: true, Act: tools.Does(scheduling), State: comingDays,
				Withholds: o.withholds(notForFollowUps), Bind: tools.Typed(o.scheduleTask),
			},
			{
				Name: "manage_task", Doing: "Tasks", Needs: core.AnyGrant, Inside: true, Act: tools.Does(changing, "list", "show"), State: tasksState,
				Withholds: o.withholds(forChanges), Bind: tools.Typed(o.manageTask),
			},
		},
		Commands: []bot.Command{
			{Name: "tasks", Help: "/chief tasks: your tasks", Do: tasksCommand},
			{Name: "show", Help: "/chief show ID: a task's instructions, next times and recent runs", Do: showCommand},
			{Name: "remind", Help: "/chief remind [@WHO or #CHANNEL] [by email] WHEN to WHAT: such as “every weekday at 8:30am to stretch”", Errand: remindCommand},
			{Name: "pause", Help: "/chief pause ID [until DATE], or pause all [until DATE] for a holiday", Do: pauseCommand},
			{Name: "resume", Help: "/chief resume ID, or resume all", Do: resumeCommand},
			{Name: "skip", Help: "/chief skip ID: leave out the next time", Do: onTask(skip)},
			{Name: "run", Help: "/chief run ID: run it now", Do: onTask(runNow)},
			{Name: "delete", Help: "/chief delete ID", Do: onTask(Delete)},
		},
		Actions: []bot.Action{
			{Verb: core.Pause, On: "t", Do: pauseCommand},
			{Verb: core.Resume, On: "t", Do: resumeCommand},
			{Verb: core.RunNow, On: "t", Do: onTask(runNow)},
			{Verb: core.Delete, On: "t", Do: onTask(Delete)},
			{Verb: core.Undo, On: Subject, OnCard: undo},
			{On: choiceSubject, OnCard: choose},
			snoozing(core.Snooze, "in an hour"), snoozing(core.Tomorrow, "tomorrow"), snoozing(core.NextWeek, "next week"),
			{Verb: core.Finish, On: reminderSubject, OnCard: func(o bot.Request, card ledger.Card) error { return ledger.Settle(o.Tx, card.Subject, "Done.") }},
		},
		Forms:          []bot.Form{{On: "t", Title: "Edit task", Fields: formFields, Save: o.saveForm}, snoozeForm},
		MessageActions: []bot.MessageAction{remindOfMessage},
		Routes: []bot.Routes{
			{Tag: "Tasks", About: "Reminders and scheduled work.", Add: o.addRoutes},
			{Tag: "Runs", About: "What tasks have done and will do.", Add: addRuns},
		},
		Approvals: map[ledger.ApprovalKind]bot.Decider{Proposing: decided},
		Runs: map[ledger.RunKind]bot.Worker{
			TaskRun:   {Work: o.perform, Fail: giveUp},
			replyLook: {Work: lookEarly, Fail: func(tx *storage.Tx, run *ledger.Run, _ bot.Trouble) error { return ledger.EndRoutine(tx, run) }, Anyone: true},
		},
		Due: []storage.Sweep{
			{Name: "resume the task", Table: "tasks", Owner: "owner", Due: `state = 'paused' AND resume_at > '0001-01-01 00:00:00+00:00' AND resume_at <= $1`, Order: "resume_at", Do: withTask(endPause)},
			{Name: "start the task", Table: "tasks", Owner: "owner", Due: isDue, Order: "next_at", DoAll: fireAll},
			gathering,
		},
		Loops:         awaitedReplies,
		AnyLoops:      `EXISTS (SELECT 1 FROM tasks WHERE owner = $1 AND ` + awaiting + `)`,
		Delivered:     passedBack,
		Awaits:        awaitsReplyTo,
		Overview:      overview,
		Claim:         &bot.Claim{Act: scheduling, Objection: "nothing_scheduled", Unfounded: falsePromise},
		Posted:        new(channels).heard,
		Shortcut:      plainReminder,
		Replace:       replaceReminder,
		PersonChanged: followOwner,
		Recheck:       `EXISTS (SELECT 1 FROM tasks WHERE owner = people.id AND state = 'active')`,
		Tables:        tables,
	}
}

var tables = []storage.Table{
	{
		Name: "tasks", Scoped: true, Theirs: storage.Owned, Documents: []string{"spec"}, Hidden: []string{"title_key"},
		KeepsRuns: `EXISTS (SELECT 1 FROM tasks WHERE tasks.id = runs.task_id AND tasks.` + isLive + `) AND (` + amongLatest(`TRUE`) + ` OR ` + amongLatest(`later.summary <> ''`) + `)`,
		Restored:  func(tx *storage.Tx) error { return errors.Join(doubtRuns(tx), doubtTasks(tx)) },
	},
	{Name: "triggers", Theirs: storage.Owned}, // Not Scoped, so that its rows commit in the order of their seq.
	{Name: "events", Scoped: true, Theirs: storage.Owned, Prune: pruneEvents},
	{Name: "watched_pages", Scoped: true, Theirs: storage.Owned, Prune: prunePages},
}

func amongLatest(condition string) string {
	return `runs.id IN (SELECT later.id FROM runs AS later WHERE later.task_id = runs.task_id AND ` + condition + ` ORDER BY later.id DESC LIMIT ` + keptRuns + `)`
}
