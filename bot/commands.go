package bot

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"chief/scheduler"
	"chief/scheduler/when"
	"chief/storage"
	"chief/words"
)

const (
	tasksPerPage = 50
	runsShown    = 10
)

const help = `Write to me in a DM, or mention me in a channel. I research, write documents, send mail and do any of that later or on a schedule.

These are answered privately and need no model. In a thread, start with ! instead of /chief, as in !tasks.
/chief tasks: your tasks
/chief show ID: a task's instructions, next times and recent runs
/chief remind [by email] WHEN to WHAT: such as “every weekday at 8:30am to stretch”
/chief pause ID [until DATE], or pause all [until DATE] for a holiday
/chief resume ID, or resume all
/chief skip ID: leave out the next time
/chief run ID: run it now
/chief delete ID
/chief usage: the tokens that you have used
/chief help

For ID you can also give a task's title, or part of it.`

// order is a command being carried out. Its answer is private, so it sees all of its person's things.
type order struct {
	*Bot
	tx    *storage.Tx
	run   *storage.Run
	actor storage.Actor
}

// A handler carries out a command or a click. It returns what to say beside any receipt.
type handler func(o order, argument string) (string, error)

var commands = map[string]handler{
	"help":   func(order, string) (string, error) { return help, nil },
	"tasks":  order.tasks,
	"show":   order.show,
	"remind": order.remind,
	"pause":  order.pause,
	"resume": order.resume,
	"skip":   onTask(scheduler.Skip),
	"run":    onTask(scheduler.RunNow),
	"delete": onTask(scheduler.Delete),
	"usage":  order.usage,
}

var commandLine = regexp.MustCompile(`(?s)^[\s\p{Z}]*!?([^\s\p{Z}]*)[\s\p{Z}]*(.*?)[\s\p{Z}]*$`)

func (b *Bot) command(ctx context.Context, run *storage.Run, person storage.Person) error {
	reading, err := b.Sources[run.Place.Surface].Read(ctx, run, "")
	if err != nil {
		return err
	}
	parts := commandLine.FindStringSubmatch(reading.Text)
	handle, ok := commands[cmp.Or(strings.ToLower(parts[1]), "help")]
	if !ok {
		return storage.Refusef("There is no command %q. /chief help lists them; for anything else, just write to me.", words.Cut(parts[1], 40))
	}
	return b.obey(ctx, run, person, handle, parts[2])
}

// obey runs a handler in the transaction that ends its run, so that it takes effect once.
func (b *Bot) obey(ctx context.Context, run *storage.Run, person storage.Person, handle handler, argument string) error {
	return b.Store.Write(ctx, func(tx *storage.Tx) error {
		said, err := handle(order{b, tx, run, run.Actor(person)}, argument)
		if err != nil {
			return err
		}
		return answer(tx, run, storage.Done, storage.Body{Note: said})
	})
}

func onTask(change func(*storage.Tx, storage.Actor, string) (storage.Task, error)) handler {
	return func(o order, name string) (string, error) {
		_, err := change(o.tx, o.actor, name)
		return "", err
	}
}

func (o order) tasks(argument string) (string, error) {
	count, err := o.tx.CountTasks(o.actor.Audience())
	if err != nil || count == 0 {
		return "You have no tasks. Try: /chief remind tomorrow at 9am to plan the week", err
	}
	pages := (count + tasksPerPage - 1) / tasksPerPage
	page, _ := strconv.Atoi(argument) // Anything else means the first.
	page = min(max(page, 1), pages)
	tasks, err := o.tx.Tasks(o.actor.Audience(), (page-1)*tasksPerPage, tasksPerPage)
	lines := []string{"You have " + words.Count(count, "task") + ":"}
	for _, task := range tasks {
		lines = append(lines, "• "+scheduler.Summary(o.actor, task))
	}
	if page < pages {
		lines = append(lines, fmt.Sprintf("Page %d of %d. For the next: /chief tasks %d", page, pages, page+1))
	}
	return words.Lines(lines...), err
}

func (o order) show(name string) (string, error) {
	task, err := o.tx.FindTask(o.actor.Audience(), name)
	if err != nil {
		return "", err
	}
	face := scheduler.Brief(o.actor, task)
	face.Quote = task.Spec.Instructions
	if err := o.tx.Receipt(o.actor, storage.Card{Face: face}); err != nil {
		return "", err
	}
	records, err := scheduler.History(o.tx.Reader, task.ID, runsShown)
	if err != nil {
		return "", err
	}
	history := storage.Face{Title: "Recent runs", Buttons: scheduler.Controls(task)}
	for _, record := range records {
		history.Lines = append(history.Lines, "• "+record.Line(o.actor.Person.Location()))
	}
	if len(records) == 0 {
		history.Lines = []string{"None yet."}
	}
	return "", o.tx.Receipt(o.actor, storage.Card{Face: history})
}

func (o order) remind(text string) (string, error) {
	reminder, err := when.ReadReminder(text, o.run.CreatedAt, o.actor.Person.Location())
	if err != nil {
		return "", storage.Refusal("No reminder was set. " + words.Sentence(err.Error()))
	}
	return "", o.Bot.remind(o.tx, o.actor, reminder, o.actor.Person.Home())
}

var pauseUntil = regexp.MustCompile(`(?is)^(.*\S)\s+(?:until|till|til)\s+(.+)$`)

func (o order) pause(name string) (string, error) {
	var until time.Time
	// A title may itself hold the word "until".
	_, notATask := o.tx.OwnTask(o.actor.Audience(), name)
	if parts := pauseUntil.FindStringSubmatch(name); parts != nil && notATask != nil {
		var err error
		if until, err = when.Moment(parts[2], o.tx.Now, o.actor.Person.Location()); err != nil {
			return "", storage.Refusal("Nothing was paused. " + words.Sentence(err.Error()))
		}
		name = parts[1]
	}
	if strings.EqualFold(name, "all") {
		return scheduler.PauseAll(o.tx, o.actor, until)
	}
	_, err := scheduler.Pause(o.tx, o.actor, name, until)
	return "", err
}

func (o order) resume(name string) (string, error) {
	if strings.EqualFold(name, "all") {
		return scheduler.ResumeAll(o.tx, o.actor)
	}
	return onTask(scheduler.Resume)(o, name)
}

func (o order) usage(string) (string, error) {
	person := o.actor.Person
	today, err := o.tx.SpendingSince(person.ID, dayStart(o.tx.Now, person, 0))
	if err != nil {
		return "", err
	}
	week, err := o.tx.SpendingSince(person.ID, dayStart(o.tx.Now, person, -6))
	if err != nil {
		return "", err
	}
	lines := []string{fmt.Sprintf("Today: %s, of your budget of %s. It starts again at midnight (%s).", spent(total(today)), words.Number(o.DailyTokens), person.Zone)}
	for _, s := range today {
		what := "Conversations"
		if s.TaskID != "" {
			task, err := o.tx.Task(s.TaskID)
			if err != nil {
				return "", err
			}
			what = task.Spec.Title + " (" + task.ID + ")"
		}
		lines = append(lines, "• "+what+": "+spent(s))
	}
	return words.Lines(append(lines, "Last 7 days: "+spent(total(week))+".")...), nil
}

func spent(s storage.Spending) string {
	return words.Count(s.Tokens, "token") + " in " + words.Count(s.Calls, "model call")
}
