package bot

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/when"
	"chief/words"
)

const (
	tasksPerPage = 50
	runsShown    = 10
)

func onTask(change func(*storage.Tx, core.Actor, string) (storage.Task, error)) handler {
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
	history := core.Face{Title: "Recent runs", Buttons: scheduler.Controls(task)}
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
		return "", core.Refusal("No reminder was set. " + words.Sentence(err.Error()))
	}
	return "", o.Bot.remind(o.tx, o.actor, reminder, o.actor.Home())
}

var pauseUntil = regexp.MustCompile(`(?is)^(.*\S)\s+(?:until|till|til)\s+(.+)$`)

func (o order) pause(name string) (string, error) {
	var until time.Time
	// A title may itself hold the word "until".
	_, notATask := o.tx.OwnTask(o.actor.Audience(), name)
	if parts := pauseUntil.FindStringSubmatch(name); parts != nil && notATask != nil {
		var err error
		if until, err = when.Moment(parts[2], o.tx.Now, o.actor.Person.Location()); err != nil {
			return "", core.Refusal("Nothing was paused. " + words.Sentence(err.Error()))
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
