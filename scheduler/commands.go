package scheduler

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/when"
	"chief/words"
)

const (
	tasksPerPage = 50
	runsShown    = 10
)

func onTask(change func(*storage.Tx, core.Actor, string) (Task, error)) bot.Handler {
	return func(o bot.Request, name string) (string, error) {
		_, err := change(o.Tx, o.Actor, name)
		return "", err
	}
}

func tasksCommand(o bot.Request, argument string) (string, error) {
	count, err := countTasks(o.Tx.Reader, o.Actor.Audience())
	if err != nil || count == 0 {
		return "You have no tasks. Try: /chief remind tomorrow at 9am to plan the week", err
	}
	pages := (count + tasksPerPage - 1) / tasksPerPage
	page, _ := strconv.Atoi(argument) // Anything else means the first.
	page = min(max(page, 1), pages)
	tasks, err := List(o.Tx.Reader, o.Actor.Audience(), (page-1)*tasksPerPage, tasksPerPage)
	lines := []string{"You have " + words.Count(count, "task") + ":"}
	for _, task := range tasks {
		lines = append(lines, "• "+Summary(o.Actor, task))
	}
	if page < pages {
		lines = append(lines, fmt.Sprintf("Page %d of %d. For the next: /chief tasks %d", page, pages, page+1))
	}
	return words.Lines(lines...), err
}

func showCommand(o bot.Request, name string) (string, error) {
	task, err := findTask(o.Tx.Reader, o.Actor.Audience(), name)
	if err != nil {
		return "", err
	}
	face := brief(o.Actor, task)
	face.Quote = task.Spec.wording()
	if err := ledger.Receipt(o.Tx, o.Actor, ledger.Card{Face: face}); err != nil {
		return "", err
	}
	records, err := History(o.Tx.Reader, task.ID, runsShown)
	if err != nil {
		return "", err
	}
	history := core.Face{Title: "Recent runs", Buttons: controls(task)}
	for _, record := range records {
		history.Lines = append(history.Lines, "• "+record.Line(o.Actor.Person.Location()))
	}
	if len(records) == 0 {
		history.Lines = []string{"None yet."}
	}
	return "", ledger.Receipt(o.Tx, o.Actor, ledger.Card{Face: history})
}

var pauseUntil = regexp.MustCompile(`(?is)^(.*\S)\s+(?:until|till|til)\s+(.+)$`)

func pauseCommand(o bot.Request, name string) (string, error) {
	var until time.Time
	// A title may itself hold the word "until".
	_, notATask := ownTask(o.Tx.Reader, o.Actor.Audience(), name)
	if parts := pauseUntil.FindStringSubmatch(name); parts != nil && notATask != nil {
		var err error
		if until, err = when.Moment(parts[2], o.Actor.Asked(o.Tx.Now), o.Actor.Person.Location()); err != nil {
			return "", core.Refusal("Nothing was paused. " + words.Sentence(err.Error()))
		}
		name = parts[1]
	}
	if strings.EqualFold(name, "all") {
		return pauseAll(o.Tx, o.Actor, until)
	}
	_, err := pause(o.Tx, o.Actor, name, until)
	return "", err
}

func resumeCommand(o bot.Request, name string) (string, error) {
	if strings.EqualFold(name, "all") {
		return resumeAll(o.Tx, o.Actor)
	}
	return onTask(Resume)(o, name)
}
