package scheduler

import (
	"cmp"
	"context"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/when"
)

const (
	tasksInState        = 15
	instructionsInState = 80
	runsForModel        = 5
)

func tasksState(s *tools.Session, r storage.Reader) (string, error) {
	list, err := taskLines(s, r, tasksInState, instructionsInState)
	if err != nil {
		return "", err
	}
	return s.Prompts.Render("tasks", list)
}

type manageInput struct {
	Action       string `json:"action" enum:"list,show,edit,pause,resume,skip,run,delete"`
	ID           string `json:"id,omitempty"`
	Title        string `json:"title,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	Mode         Mode   `json:"mode,omitempty" enum:"remind,run,watch,brief"`
	arrangement
}

// The arguments that a scheduled run has no use for. Its follow-up fires once and goes where it does, and it changes no task.
var (
	notForFollowUps = []string{"every", "cron", "rrule", "start", "until", "deliver_to", "review"}
	forChanges      = append([]string{"title", "instructions", "mode", "at", "in", "timezone", "unless_reply_from"}, notForFollowUps...)
)

func (o Options) manageTask(ctx context.Context, s *tools.Session, in manageInput) (tools.Commit, error) {
	switch {
	case in.Action == "list":
		list, err := taskLines(s, s.Store.Read(ctx), MaxPerPerson, briefInstructions)
		return tools.Output(list), err
	case in.Action == "show":
		shown, err := detail(s, s.Store.Read(ctx), in.ID)
		return tools.Output(shown), err
	case !s.Run.Attended():
		return endOwnTask(s, in)
	case in.Action == "edit":
		return o.editTask(ctx, s, in)
	case in.Action == "skip" && in.At != "" && in.when() == when.Spec{At: in.At}:
		return skipTaskAt(ctx, s, in)
	case in.Action != "delete" && in.untimely():
		return nil, core.Refusef("Nothing was changed, because %s takes effect now. Call again with only action, id and, "+
			"for a pause that should end on a date, until. For a new time, use edit.", in.Action)
	case in.Action == "pause":
		return pauseTask(ctx, s, in)
	case in.Action == "resume" && strings.EqualFold(in.ID, "all"):
		return reported(s, resumeAll), nil
	}
	return changed(s, in.ID, map[string]taskChange{
		"resume": Resume, "skip": skip, "run": runNow, "delete": Delete,
	}[in.Action]), nil
}

// untimely reports whether the input has a time that only an edit would heed.
// Ignoring it would pause for ever, or skip the wrong day.
func (in manageInput) untimely() bool {
	return len(in.forms()) > 0 || in.Start != "" || in.Until != "" && in.Action != "pause"
}

func changed(s *tools.Session, id string, change taskChange) tools.Commit {
	return func(tx *storage.Tx) (any, error) {
		task, err := change(tx, s.Actor, id)
		if err != nil {
			return nil, err
		}
		return describeToModel(s, task), nil
	}
}

// reported shows what a change to many tasks says of itself, as its receipt.
func reported(s *tools.Session, change func(*storage.Tx, core.Actor) (string, error)) tools.Commit {
	return func(tx *storage.Tx) (any, error) {
		report, err := change(tx, s.Actor)
		if err != nil {
			return nil, err
		}
		return report, ledger.Receipt(tx, s.Actor, ledger.Card{Face: core.Face{Lines: []string{report}}})
	}
}

type taskList struct {
	Lines []string `json:"tasks"`
	More  int      `json:"more,omitempty"`
}

func taskLines(s *tools.Session, r storage.Reader, limit, quoted int) (taskList, error) {
	list := taskList{Lines: []string{}}
	tasks, err := List(r, s.Actor.Audience(), 0, limit)
	for _, task := range tasks {
		list.Lines = append(list.Lines, listed(s.Actor, task, r.Now, quoted))
	}
	if err != nil || len(tasks) < limit {
		return list, err
	}
	total, err := countTasks(r, s.Actor.Audience())
	list.More = total - len(tasks)
	return list, err
}

type taskDetail struct {
	taskOutput
	Instructions string   `json:"instructions"`
	Runs         []string `json:"latest_runs,omitempty"`
}

func detail(s *tools.Session, r storage.Reader, id string) (taskDetail, error) {
	task, err := findTask(r, s.Actor.Audience(), id)
	if err != nil {
		return taskDetail{}, err
	}
	detail := taskDetail{taskOutput: describeToModel(s, task), Instructions: task.Spec.Instructions}
	records, err := History(r, task.ID, runsForModel)
	for _, record := range records {
		if record.Run.Grant.Room != s.Actor.Room && !s.Actor.Audience().Private() {
			if spec := fired(&record.Run); spec.Triggered() || spec.Unless != nil {
				continue // That it ran, or did not, tells of a post, a mail or a reply.
			}
			record.Reason = "" // It may quote what a more private run saw.
		}
		detail.Runs = append(detail.Runs, record.Line(s.Actor.Person.Location()))
	}
	return detail, err
}

// endOwnTask is the only change that a scheduled run may make.
func endOwnTask(s *tools.Session, in manageInput) (tools.Commit, error) {
	own := in.ID == "" || strings.EqualFold(in.ID, s.Run.TaskID) || strings.EqualFold(in.ID, fired(s.Run).Title)
	if in.Action != "delete" || !own {
		return nil, core.Refusef("A scheduled run can change no task, except to end its own with delete (%s).", s.Run.TaskID)
	}
	return func(tx *storage.Tx) (any, error) {
		return "This is the task's last run.", end(tx, s.Run, s.Actor.Person)
	}, nil
}

func pauseTask(ctx context.Context, s *tools.Session, in manageInput) (tools.Commit, error) {
	until, err := pauseEnd(s.Actor, s.Store.Now(), in.Until)
	if err != nil {
		return nil, tools.Refuse(ctx, err)
	} else if strings.EqualFold(in.ID, "all") {
		return reported(s, func(tx *storage.Tx, actor core.Actor) (string, error) { return pauseAll(tx, actor, until) }), nil
	}
	return changed(s, in.ID, pauseTill(until)), nil
}

// skipTaskAt skips the next firing only if that is on the day that the model named.
func skipTaskAt(ctx context.Context, s *tools.Session, in manageInput) (tools.Commit, error) {
	zone := s.Actor.Person.Location()
	named, err := when.New(in.when(), s.Actor.Asked(s.Store.Now()), zone)
	if err != nil {
		return nil, tools.Refuse(ctx, err)
	}
	day := func(t time.Time) string { return t.In(zone).Format(time.DateOnly) }
	return changed(s, in.ID, func(tx *storage.Tx, actor core.Actor, id string) (Task, error) {
		task, err := ownTask(tx.Reader, actor.Audience(), id)
		if at, _ := named.Next(time.Time{}); err == nil && !task.nextRun().IsZero() && day(at) != day(task.NextAt) {
			return task, core.Refusef("Nothing was skipped: only the next firing can be, and that is on %s.", when.Format(task.NextAt, zone))
		}
		return skip(tx, actor, id)
	}), nil
}

// revision looks up what an edit names, and returns how it changes a spec.
func (o Options) revision(ctx context.Context, s *tools.Session, in manageInput) (func(storage.Reader, *Spec) error, error) {
	task, unfound := ownTask(s.Store.Read(ctx), s.Actor.Audience(), in.ID)
	trigger, err := in.trigger(ctx, s)
	if err := cmp.Or(unfound, err); err != nil {
		return nil, err
	}
	places, err := destinations(ctx, s, in.DeliverTo, cmp.Or(trigger, task.Spec.Trigger))
	unless, unlessErr := awaitedReply(ctx, s, in.UnlessReplyFrom, cmp.Or(in.Instructions, task.Spec.Instructions))
	if err := cmp.Or(err, unlessErr); err != nil {
		return nil, err
	}
	revise := func(r storage.Reader, spec *Spec) error {
		in.apply(spec, places)
		if err := in.retime(spec, trigger, s.Actor.Asked(r.Now), s.Actor.Person.Location()); err != nil {
			return tools.Refuse(ctx, err)
		} else if in.UnlessReplyFrom == "" {
			return o.weigh(r, task.ID, spec)
		}
		spec.Unless = unless
		return cmp.Or(o.weigh(r, task.ID, spec), settleReply(s, r, spec))
	}
	if revise(s.Store.Read(ctx), &task.Spec) != nil {
		return revise, nil //nolint:nilerr // The edit may yet fit a proposal that waits.
	}
	return revise, o.vet(ctx, s, task.Spec)
}

func (o Options) editTask(ctx context.Context, s *tools.Session, in manageInput) (tools.Commit, error) {
	revise, err := o.revision(ctx, s, in)
	if err != nil {
		return nil, err
	}
	return func(tx *storage.Tx) (any, error) {
		var barred []string
		var repeated bool
		var revised Spec
		task, held, err := Edit(tx, s.Actor, in.ID, func(spec *Spec) (err error) {
			repeated = spec.Schedule.Recurring()
			if err := revise(tx.Reader, spec); err != nil {
				return err
			}
			barred, err = keepAddresses(s, tx, spec)
			revised = *spec
			return err
		})
		if err == nil && (in.Instructions != "" || in.Mode != "") {
			err = tools.PassOnMail(tx, s.Run.ID, task.ID, revised.Mode == Watch)
		}
		if err != nil {
			return nil, err
		}
		if held { // The model is told of what waits, and not of what it would replace.
			task.Spec, task.State = revised, Pending
		}
		output := describeToModel(s, task)
		if output.Barred = barred; held {
			output.Status = "the change is " + tools.AwaitingApproval
		} else if repeated && !task.Spec.Schedule.Recurring() && !task.Spec.Triggered() {
			output.Status = "It no longer repeats. Unless they asked for that, edit it again with cron in place of at."
		}
		return tools.With(output, core.Effect{Changed: []core.Act{scheduling}}), nil
	}, nil
}

// apply changes what a spec says and where it goes, as far as the input gives that.
func (in manageInput) apply(spec *Spec, places []core.Place) {
	spec.retitle(in.Title, in.Instructions, in.Instructions == "") // The model renames a task only when it is asked to.
	spec.Instructions, spec.Mode = cmp.Or(in.Instructions, spec.Instructions), cmp.Or(in.Mode, spec.Mode)
	if len(places) > 0 {
		spec.Destinations = places
	}
	// Review is never switched off by default, only by being named.
	spec.Review = in.review(places) || spec.Review && in.Review == nil
}
