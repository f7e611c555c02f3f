package bot

import (
	"fmt"
	"slices"
	"strconv"

	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/todo"
	"chief/words"
)

// How much of each kind an overview holds.
const (
	overviewTasks     = 20
	overviewTodos     = 20
	overviewApprovals = 5
)

// Overview is a person's things at a glance.
type Overview struct {
	// Tasks are one page of the person's tasks, and Paging leads to the others.
	Tasks  []core.Face
	Paging core.Face
	Todos  todo.Listing
	// Approvals are the oldest of the Waiting ones.
	Approvals []core.Face
	Waiting   int
	Usage     string
}

// Empty reports whether the person has nothing with chief.
func (o *Overview) Empty() bool { return len(o.Tasks) == 0 && o.Todos.Total == 0 && o.Waiting == 0 }

// turnPage shows the person their overview, at a page of tasks or, without one, where it was.
func (o order) turnPage(page string) (string, error) {
	number, _ := strconv.ParseInt(page, 10, 16)
	return "", o.tx.OpenHome(o.actor.Person.ID, int(number))
}

func (b *Bot) overview(r storage.Reader, person core.Person) (o *Overview, err error) {
	o, actor := &Overview{}, core.Actor{Person: person}
	if err := o.addTasks(r, actor); err != nil {
		return nil, err
	}
	if o.Todos, err = todo.List(r, actor, storage.TodoFilter{State: storage.TodoOpen, Limit: overviewTodos}); err != nil {
		return nil, err
	}
	pending, err := r.PendingApprovals(person.ID)
	if err != nil {
		return nil, err
	}
	o.Waiting = len(pending)
	for _, approval := range pending[:min(len(pending), overviewApprovals)] {
		card, err := r.ApprovalCard(approval)
		if err != nil {
			return nil, err
		}
		o.Approvals = append(o.Approvals, card.Face)
	}
	today, err := r.SpendingSince(person.ID, core.DayStart(r.Now, person, 0))
	o.Usage = b.usageToday(today, person)
	return o, err
}

func (o *Overview) addTasks(r storage.Reader, actor core.Actor) error {
	count, err := r.CountTasks(actor.Audience())
	if err != nil {
		return err
	}
	page, err := r.HomePage(actor.Person.ID)
	if err != nil {
		return err
	}
	pages := (count + overviewTasks - 1) / overviewTasks
	page = max(1, min(page, pages))
	tasks, err := r.Tasks(actor.Audience(), (page-1)*overviewTasks, overviewTasks)
	if err != nil {
		return err
	}
	for _, task := range tasks {
		face, err := taskFace(r, actor, task)
		if err != nil {
			return err
		}
		o.Tasks = append(o.Tasks, face)
	}
	if pages > 1 {
		o.Paging.Status = fmt.Sprintf("Page %d of %d, with %s in all", page, pages, words.Count(count, "task"))
	}
	if page > 1 {
		o.Paging.Buttons = append(o.Paging.Buttons, core.Button{Verb: core.Back, Target: strconv.Itoa(page - 1)})
	}
	if page < pages {
		o.Paging.Buttons = append(o.Paging.Buttons, core.Button{Verb: core.Forward, Target: strconv.Itoa(page + 1)})
	}
	return nil
}

func taskFace(r storage.Reader, actor core.Actor, task storage.Task) (core.Face, error) {
	controls := scheduler.Controls(task)
	face := core.Face{
		Title:   task.Spec.Title,
		Lines:   []string{task.ID + " · " + scheduler.Rule(task), scheduler.Standing(actor, task, 1)},
		Buttons: slices.Insert(controls, len(controls)-1, core.Button{Verb: core.Change, Target: task.ID}),
	}
	records, err := scheduler.History(r, task.ID, 1)
	for _, last := range records {
		face.Lines = append(face.Lines, "Last: "+words.Cut(last.Line(actor.Person.Location()), 300))
	}
	return face, err
}
