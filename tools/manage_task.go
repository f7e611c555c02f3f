package tools

import (
	"cmp"
	"context"
	"strings"
	"time"

	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/when"
)

const (
	tasksInState = 15
	runsShown    = 5
)

var manageTask = spec{
	name: "manage_task", doing: "Tasks",
	bind: typed((*Session).manageTask),
	snapshot: func(s *Session, r storage.Reader) (string, error) {
		list, err := s.listTasks(r, tasksInState)
		if err != nil {
			return "", err
		}
		return s.Prompts.Render("tasks", list)
	},
}

type manageInput struct {
	Action       string       `json:"action" enum:"list,show,edit,pause,resume,skip,run,delete"`
	ID           string       `json:"id,omitempty"`
	Title        string       `json:"title,omitempty"`
	Instructions string       `json:"instructions,omitempty"`
	Mode         storage.Mode `json:"mode,omitempty" enum:"remind,run,watch"`
	arrangement
}

func (s *Session) manageTask(ctx context.Context, in manageInput) (commit, error) {
	switch {
	case in.Action == "list":
		list, err := s.listTasks(s.Store.Read(ctx), scheduler.MaxPerPerson)
		return output(list), err
	case in.Action == "show":
		shown, err := s.showTask(s.Store.Read(ctx), in.ID)
		return output(shown), err
	case !s.live():
		return s.endOwnTask(in)
	case in.Action == "edit":
		return s.editTask(ctx, in)
	case in.Action == "skip" && in.At != "" && in.when() == when.Spec{At: in.At}:
		return s.skipTaskAt(ctx, in)
	case in.Action != "delete" && in.untimely():
		return nil, core.Refusef("Nothing was changed, because %s takes effect now. Call again with only action, id and, "+
			"for a pause that should end on a date, until. For a new time, use edit.", in.Action)
	case in.Action == "pause":
		return s.pauseTask(ctx, in)
	case in.Action == "resume" && strings.EqualFold(in.ID, "all"):
		return s.reported(scheduler.ResumeAll), nil
	}
	return s.changed(in.ID, map[string]taskChange{
		"resume": scheduler.Resume, "skip": scheduler.Skip, "run": scheduler.RunNow, "delete": scheduler.Delete,
	}[in.Action]), nil
}

// untimely reports whether the input has a time that only an edit would heed.
// Ignoring it would pause for ever, or skip the wrong day.
func (in manageInput) untimely() bool {
	return len(in.forms()) > 0 || in.Start != "" || in.Until != "" && in.Action != "pause"
}

type taskChange func(*storage.Tx, core.Actor, string) (storage.Task, error)

func (s *Session) changed(id string, change taskChange) commit {
	return func(tx *storage.Tx) (any, error) {
		task, err := change(tx, s.actor, id)
		if err != nil {
			return nil, err
		}
		return s.describe(task), nil
	}
}

// reported shows what a change to many tasks says of itself, as its receipt.
func (s *Session) reported(change func(*storage.Tx, core.Actor) (string, error)) commit {
	return func(tx *storage.Tx) (any, error) {
		report, err := change(tx, s.actor)
		if err != nil {
			return nil, err
		}
		return report, tx.Receipt(s.actor, storage.Card{Face: core.Face{Lines: []string{report}}})
	}
}

type taskList struct {
	Lines []string `json:"tasks"`
	More  int      `json:"more,omitempty"`
}

func (s *Session) listTasks(r storage.Reader, limit int) (taskList, error) {
	list := taskList{Lines: []string{}}
	tasks, err := r.Tasks(s.actor.Audience(), 0, limit)
	for _, task := range tasks {
		line := scheduler.Summary(s.actor, task)
		if task.Owner != s.actor.Person.ID {
			line += " · someone else's"
		}
		list.Lines = append(list.Lines, line)
	}
	if err != nil || len(tasks) < limit {
		return list, err
	}
	total, err := r.CountTasks(s.actor.Audience())
	list.More = total - len(tasks)
	return list, err
}

type taskDetail struct {
	taskOutput
	Instructions string   `json:"instructions"`
	Runs         []string `json:"latest_runs,omitempty"`
}

func (s *Session) showTask(r storage.Reader, id string) (taskDetail, error) {
	task, err := r.FindTask(s.actor.Audience(), id)
	if err != nil {
		return taskDetail{}, err
	}
	detail := taskDetail{taskOutput: s.describe(task), Instructions: task.Spec.Instructions}
	records, err := scheduler.History(r, task.ID, runsShown)
	for _, record := range records {
		if record.Run.Firing.Room != s.actor.Room && !s.actor.Audience().Private() {
			record.Reason = "" // It may quote what a more private run saw.
		}
		detail.Runs = append(detail.Runs, record.Line(s.actor.Person.Location()))
	}
	return detail, err
}

// endOwnTask is the only change that a scheduled run may make.
func (s *Session) endOwnTask(in manageInput) (commit, error) {
	own := in.ID == "" || strings.EqualFold(in.ID, s.run.TaskID) || strings.EqualFold(in.ID, s.run.Firing.Spec.Title)
	if in.Action != "delete" || !own {
		return nil, core.Refusef("A scheduled run can change no task, except to end its own with delete (%s).", s.run.TaskID)
	}
	return func(tx *storage.Tx) (any, error) { return "This is the task's last run.", scheduler.End(tx, s.run) }, nil
}

func (s *Session) pauseTask(ctx context.Context, in manageInput) (commit, error) {
	var until time.Time
	if in.Until != "" {
		var err error
		if until, err = when.Moment(in.Until, s.Store.Now(), s.actor.Person.Location()); err != nil {
			return nil, refuse(ctx, err)
		}
	}
	if strings.EqualFold(in.ID, "all") {
		return s.reported(func(tx *storage.Tx, actor core.Actor) (string, error) { return scheduler.PauseAll(tx, actor, until) }), nil
	}
	return s.changed(in.ID, func(tx *storage.Tx, actor core.Actor, id string) (storage.Task, error) {
		return scheduler.Pause(tx, actor, id, until)
	}), nil
}

// skipTaskAt skips the next firing only if that is on the day that the model named.
func (s *Session) skipTaskAt(ctx context.Context, in manageInput) (commit, error) {
	zone := s.actor.Person.Location()
	named, err := when.New(in.when(), s.Store.Now(), zone)
	if err != nil {
		return nil, refuse(ctx, err)
	}
	day := func(t time.Time) string { return t.In(zone).Format(time.DateOnly) }
	return s.changed(in.ID, func(tx *storage.Tx, actor core.Actor, id string) (storage.Task, error) {
		task, err := tx.OwnTask(actor.Audience(), id)
		if at, _ := named.Next(time.Time{}); err == nil && task.State == storage.TaskActive && day(at) != day(task.NextAt) {
			return task, core.Refusef("Nothing was skipped: only the next firing can be, and that is on %s.", when.Format(task.NextAt, zone))
		}
		return scheduler.Skip(tx, actor, id)
	}), nil
}

func (s *Session) editTask(ctx context.Context, in manageInput) (commit, error) {
	if err := in.checkForms(); err != nil {
		return nil, err
	}
	places, err := s.destinations(ctx, in.DeliverTo)
	if err != nil {
		return nil, err
	}
	return func(tx *storage.Tx) (any, error) {
		var barred []string
		var repeated bool
		task, held, err := scheduler.Edit(tx, s.actor, in.ID, func(spec *storage.TaskSpec) (err error) {
			repeated = spec.Schedule.Recurring()
			if err := in.apply(spec, places, tx.Now, s.actor.Person.Location()); err != nil {
				return refuse(ctx, err)
			}
			barred, err = s.keepAddresses(tx, spec)
			return err
		})
		if err != nil {
			return nil, err
		}
		output := s.describe(task)
		if output.Barred = barred; held {
			output.Status = "the change is " + awaitingApproval
		} else if repeated && !task.Spec.Schedule.Recurring() {
			output.Status = "It no longer repeats. Unless they asked for that, edit it again with cron in place of at."
		}
		return output, nil
	}, nil
}

// apply changes the fields of a spec that the input gives.
func (in manageInput) apply(spec *storage.TaskSpec, places []core.Place, now time.Time, ownZone *time.Location) error {
	spec.Title, spec.Instructions, spec.Mode = cmp.Or(in.Title, spec.Title), cmp.Or(in.Instructions, spec.Instructions), cmp.Or(in.Mode, spec.Mode)
	if len(places) > 0 {
		spec.Destinations = places
	}
	// Review is never switched off by default, only by being named.
	spec.Review = in.review(places) || spec.Review && in.Review == nil
	if in.when() == (when.Spec{}) && in.Timezone == "" {
		return nil
	}
	if spec.FixedZone {
		ownZone = spec.Schedule.Location()
	}
	zone, err := in.zone(ownZone)
	if err != nil {
		return err
	}
	spec.FixedZone = spec.FixedZone || in.Timezone != ""
	spec.Schedule, err = spec.Schedule.Revise(in.when(), now, zone)
	return err
}
