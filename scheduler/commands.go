package scheduler

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
	"chief/words"
)

const (
	tasksPerPage = 50
	runsShown    = 10
)

func onTask(change taskChange) bot.Handler {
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
	end := ""
	_, notATask := ownTask(o.Tx.Reader, o.Actor.Audience(), name) // A title may itself hold the word "until".
	if parts := pauseUntil.FindStringSubmatch(name); parts != nil && notATask != nil {
		name, end = parts[1], parts[2]
	}
	until, err := pauseEnd(o.Actor, o.Tx.Now, end)
	if err != nil {
		return "", core.Refusal("Nothing was paused. " + words.Sentence(err.Error()))
	} else if strings.EqualFold(name, "all") {
		return pauseAll(o.Tx, o.Actor, until)
	}
	return onTask(pauseTill(until))(o, name)
}

func resumeCommand(o bot.Request, name string) (string, error) {
	if strings.EqualFold(name, "all") {
		return resumeAll(o.Tx, o.Actor)
	}
	return onTask(Resume)(o, name)
}
