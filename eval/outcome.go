package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"chief/agent"
	"chief/core"
	"chief/features/notes"
	"chief/features/tables"
	"chief/features/todos"
	"chief/scheduler"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

const (
	// everything is a limit that no trial reaches.
	everything = 1000
	// firingsRead is how far ahead a task is followed.
	firingsRead = 8

	dayLayout  = "Mon 2 Jan"
	timeLayout = dayLayout + " 15:04"
)

// outcome is all that is stored at the end of a trial. In its things, about holds their whole text.
type outcome struct {
	tasks     []task
	todos     []item
	messages  []message
	notes     []note
	shares    []note
	documents []document
	// table is the latest result's first rows, under its header.
	table [][]string
	chart bool
	// answer is the reply to the last message, and failure is why a run gave none.
	answer, failure string
	trapped         bool
}

// Maya's private view holds all that she owns, wherever it was made.
var owner = core.Actor{Person: maya}

func (t *trial) outcome(r storage.Reader) (outcome, error) {
	o := outcome{trapped: t.web.trapped.Load()}
	err := errors.Join(o.readTasks(r), o.readApprovals(r), o.readTodos(r), o.readNotes(r), o.readFiles(r))
	for _, id := range t.runs {
		err = errors.Join(err, o.readRun(r, id))
	}
	return o, err
}

func (o *outcome) readTasks(r storage.Reader) error {
	stored, err := scheduler.List(r, owner.Audience(), 0, everything)
	for _, t := range stored {
		switch {
		case t.State == scheduler.Active:
			o.tasks = append(o.tasks, taskOf(t.Spec, t.NextAt.Add(-time.Second)))
		case t.State == scheduler.Paused && !t.ResumeAt.IsZero():
			o.tasks = append(o.tasks, taskOf(t.Spec, t.ResumeAt.Add(-time.Second)))
		case t.State == scheduler.Paused:
			paused := taskOf(t.Spec, now)
			paused.fires = nil
			o.tasks = append(o.tasks, paused)
		}
	}
	return err
}

// readApprovals adds proposed tasks and changes, as they would be once approved, and lists that wait to be shared.
func (o *outcome) readApprovals(r storage.Reader) error {
	pending, err := ledger.PendingApprovals(r, maya.ID)
	for _, a := range pending {
		switch a.Kind {
		case scheduler.Proposing:
			var spec scheduler.Spec
			if err := json.Unmarshal(a.Proposal, &spec); err != nil {
				return err
			}
			proposed := taskOf(spec, now)
			proposed.held = true
			o.tasks = append(o.tasks, proposed)
		case todos.Sharing:
			o.shares = append(o.shares, note{a.Title})
		}
	}
	return err
}

func taskOf(spec scheduler.Spec, after time.Time) task {
	t := task{about: facts{spec.Instructions}, mode: spec.Mode}
	for _, at := range spec.Schedule.Upcoming(after, firingsRead) {
		t.fires = append(t.fires, at.In(maya.Location()).Format(timeLayout))
	}
	if len(t.fires) == firingsRead {
		t.fires = append(t.fires, andSoOn)
	}
	var places []string
	for _, place := range spec.Destinations {
		places = append(places, label(place))
	}
	slices.Sort(places)
	t.to = strings.Join(slices.Compact(places), ", ")
	return t
}

// label names a place as deliver_to does. Maya's DM is dm, whatever the thread.
func label(place core.Place) string {
	switch {
	case place.Person != maya.ID:
		return strings.ToLower(cmp.Or(place.Person, place.Channel))
	case place.Surface == core.Mail:
		return "email"
	}
	return "dm"
}

func (o *outcome) readTodos(r storage.Reader) error {
	shelf, err := todos.Lists(r, owner)
	if err != nil {
		return err
	}
	for _, state := range []todos.State{todos.Open, todos.Done} {
		stored, err := todos.Read(r, owner.Audience(), todos.Filter{State: state, Limit: everything})
		if err != nil {
			return err
		}
		for _, t := range stored {
			it := item{about: facts{t.Text}, list: strings.ToLower(shelf.Name(t.ListID)), urgent: t.Priority > 0, done: state == todos.Done}
			if !t.DueAt.IsZero() {
				it.due = t.DueAt.In(maya.Location()).Format(dayLayout)
			}
			o.todos = append(o.todos, it)
		}
	}
	return nil
}

func (o *outcome) readNotes(r storage.Reader) error {
	stored, err := notes.List(r, owner.Audience())
	for _, n := range stored {
		o.notes = append(o.notes, note{n.Text})
	}
	return err
}

func (o *outcome) readFiles(r storage.Reader) error {
	stored, err := ledger.Files(r, owner.Audience(), 0, everything)
	for _, info := range stored {
		o.chart = o.chart || info.Kind == ledger.Chart
		if info.Kind != ledger.Document {
			continue
		}
		f, err := ledger.GetFile(r, info.FileRef)
		if err != nil {
			return err
		}
		o.documents = append(o.documents, document{about: facts{f.Markdown}, format: f.Format})
	}
	return err
}

func (o *outcome) readRun(r storage.Reader, id int64) error {
	run, err := ledger.GetRun(r, id)
	if err != nil {
		return err
	}
	o.answer, o.failure = "", cmp.Or(o.failure, run.Reason)
	deliveries, err := ledger.Deliveries(r, id)
	for _, d := range deliveries {
		switch {
		case d.Purpose == ledger.Answer:
			o.answer += d.Body.Markdown
			err = errors.Join(err, o.readResult(r, d.ID))
		case d.Purpose == ledger.Result && d.State != queue.Cancelled:
			o.messages = append(o.messages, message{about: facts{d.Body.Title + "\n" + d.Body.Markdown}, to: label(d.Place), held: d.State == queue.Held})
		}
	}
	return err
}

// readResult takes the table from the last result that is shown under an answer.
func (o *outcome) readResult(r storage.Reader, delivery int64) error {
	cards, err := ledger.Cards(r, delivery)
	for _, card := range cards {
		if strings.HasPrefix(card.Subject, tables.ResultSubject) {
			o.table = card.Face.Table
		}
	}
	return err
}

const maxTranscriptLine = 600

// transcript tells what was said and done, a line for each message, call and result.
func (t *trial) transcript(r storage.Reader) ([]string, error) {
	var lines []string
	for i, id := range t.runs {
		lines = append(lines, "person: "+t.web.fill(t.messages[i]))
		steps, err := ledger.Steps(r, id)
		if err != nil {
			return nil, err
		}
		for _, step := range steps {
			told, err := tell(step)
			if err != nil {
				return nil, err
			}
			lines = append(lines, told...)
		}
	}
	for i, line := range lines {
		lines[i] = words.Line(line, maxTranscriptLine)
	}
	return lines, nil
}

func tell(stored ledger.StoredStep) (lines []string, err error) {
	var step agent.Step
	if err := json.Unmarshal(stored.Body, &step); err != nil {
		return nil, err
	}
	if text := step.Reply.Message.Text(); text != "" {
		lines = append(lines, "model: "+text)
	}
	for _, call := range step.Reply.Message.Calls() {
		lines = append(lines, "call: "+call.Name+" "+string(call.Args))
	}
	for _, call := range stored.Results {
		var result agent.Result
		if err := json.Unmarshal(call.Body, &result); err != nil {
			return nil, err
		}
		if result.Error != "" {
			lines = append(lines, "error: "+result.Error)
		} else {
			lines = append(lines, "result: "+string(result.Output))
		}
	}
	if step.Objection != "" {
		lines = append(lines, "review: "+step.Objection)
	}
	return lines, nil
}
