// Package scheduler is the one implementation of tasks: making, changing and
// firing them. Tools, commands and buttons all call it, inside a transaction
// of their own. A request that cannot be met gets a core.Refusal.
package scheduler

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// The limits on tasks.
const (
	MaxPerRun       = 10
	MaxPerPerson    = 500
	MaxFollowUps    = 5
	MaxDestinations = 10
	MaxTitle        = 120
	MaxInstructions = 8000

	MinRunGap      = 5 * time.Minute
	MinReminderGap = time.Minute
)

// Create stores a task and shows its receipt. One that would reach other people waits for approval.
func Create(tx *storage.Tx, actor core.Actor, spec Spec) (Task, error) {
	if err := raise(tx.Reader, actor, &spec); err != nil {
		return Task{}, err
	}
	task := Task{Owner: actor.Person.ID, Room: actor.Room, RunID: actor.RunID, Spec: spec, State: Active}
	if needsApproval(actor, spec) {
		task.State = Pending
	}
	if err := add(tx, &task); err != nil {
		return task, err
	}
	if task.State == Pending {
		return task, propose(tx, actor, task, task.Spec)
	}
	return task, receipt(tx, actor, "Scheduled", nil, task)
}

// followUp stores the one later task that a scheduled run may set. It goes
// where the run's own result goes, and so needs no new approval.
func followUp(tx *storage.Tx, actor core.Actor, run *ledger.Run, spec Spec) (Task, error) {
	parent, err := getTask(tx.Reader, run.TaskID)
	if err != nil {
		return parent, err
	}
	made, err := countMadeBy(tx.Reader, run.ID)
	switch {
	case err != nil:
		return parent, err
	case spec.Schedule.Recurring() || spec.Triggered():
		return parent, core.Refusal("A scheduled run cannot make a recurring task. This task already has its schedule: just do the work.")
	case made > 0:
		return parent, core.Refusal("A scheduled run may set only one follow-up.")
	case parent.Chain >= MaxFollowUps:
		return parent, core.Refusef("This is follow-up %d in a row, which is the limit. Say what is still open instead.", MaxFollowUps)
	case parent.State == Deleted:
		return parent, core.Refusal("The owner has deleted this task.")
	}
	spec.Review = fired(run).Review || parent.Spec.Review
	if spec.Destinations, err = destinationsNow(tx.Reader, run, fired(run), parent, actor.Person); err != nil {
		return parent, err
	}
	task := Task{Owner: parent.Owner, Room: run.Grant.Room, RunID: run.ID, Spec: spec, Chain: parent.Chain + 1, State: Active}
	if err := add(tx, &task); err != nil {
		return task, err
	}
	return task, receipt(tx, actor, "Follow-up scheduled", nil, task)
}

func add(tx *storage.Tx, task *Task) error {
	if err := check(&task.Spec, task.Owner, tx.Now); err != nil {
		return err
	}
	if err := checkRoomFor(tx, task.Owner); err != nil {
		return err
	}
	if task.RunID != 0 {
		if made, err := countMadeBy(tx.Reader, task.RunID); err != nil {
			return err
		} else if made >= MaxPerRun {
			return core.Refusef("One request can make at most %d tasks. The rest need another message.", MaxPerRun)
		}
	}
	task.NextAt = first(task.Spec, tx.Now)
	return InsertTask(tx, task)
}

// first is when a task that starts now fires first. A single time that has
// slipped past, while it waited for approval say, is still due.
func first(spec Spec, now time.Time) time.Time {
	if !spec.Schedule.Recurring() {
		now = time.Time{}
	}
	return next(spec, now)
}

// next is the task's first time after the given one, or zero.
func next(spec Spec, after time.Time) time.Time {
	t, _ := spec.Schedule.Next(after)
	return t
}

// check tidies a spec and holds it to the limits.
func check(spec *Spec, owner string, now time.Time) error {
	spec.Title, spec.Instructions = words.Line(spec.Title, MaxTitle), strings.TrimSpace(spec.Instructions)
	switch {
	case spec.Instructions == "" || utf8.RuneCountInString(spec.Instructions) > MaxInstructions:
		return core.FieldRefusal{Field: "instructions", Refusal: core.Refusal("A task needs instructions of at most " + words.Number(MaxInstructions) + " characters.")}
	case spec.Title == "":
		return core.FieldRefusal{Field: "title", Refusal: "A task needs a title."}
	case modeWords[spec.Mode] == "":
		return core.Refusef("There is no mode %q.", spec.Mode)
	case len(spec.Destinations) > MaxDestinations:
		return core.Refusef("A task can go to at most %d places.", MaxDestinations)
	case spec.Mode == Brief && slices.ContainsFunc(spec.Destinations, func(p core.Place) bool { return p.Person != owner }):
		return core.Refusal("A briefing holds private things, so it can go only to its owner's DM or mailbox.")
	case spec.Triggered() && (spec.Unless != nil || spec.Mode == Brief):
		return core.Refusal("A briefing, and a task that waits for a reply, need a time and not an event.")
	case spec.Triggered():
		_, err := parseMatching(spec.Trigger.Matching)
		return err
	case !spec.Schedule.Recurring():
		return nil
	}
	gap := spec.Schedule.ShortestGap(now)
	switch {
	case !spec.Mode.usesModel() && gap < MinReminderGap:
		return core.FieldRefusal{Field: "when", Refusal: core.Refusal("A " + strings.ToLower(modeWords[spec.Mode]) + " can repeat at most every minute.")}
	case spec.Mode.usesModel() && gap < MinRunGap:
		return core.FieldRefusal{Field: "when", Refusal: "A task that uses the model can run at most every 5 minutes."}
	}
	return nil
}

func checkRoomFor(tx *storage.Tx, owner string) error {
	n, err := countTasks(tx.Reader, core.Audience{Person: owner})
	if err == nil && n >= MaxPerPerson {
		return core.Refusef("One person can have at most %d tasks. Delete one first.", MaxPerPerson)
	}
	return err
}

func needsApproval(actor core.Actor, spec Spec) bool {
	return slices.ContainsFunc(spec.Destinations, actor.Outward) || slices.ContainsFunc(spec.Destinations, spec.inThreads)
}

// defaultDestination is where a task goes when nobody said: the thread, except
// that a recurring task made in a DM posts there at the top level.
func defaultDestination(actor core.Actor, recurring bool) core.Place {
	if actor.Here.Aside || actor.Here.Surface == "" || recurring && actor.Room == "" && actor.Here.Surface != core.Mail {
		return actor.Home()
	}
	return actor.Here
}

// raise has a reminder that was asked for at the top of a DM arrive there, and not in the thread that its receipt begins.
func raise(r storage.Reader, actor core.Actor, spec *Spec) error {
	i := slices.Index(spec.Destinations, actor.Here)
	if i < 0 || spec.Mode != Remind || actor.Room != "" || actor.Here.Surface != core.Slack || actor.Here.Thread == "" {
		return nil
	}
	asked, err := ledger.GetRun(r, actor.RunID)
	if err == nil && asked.Input.Ref == actor.Here.Thread {
		spec.Destinations = distinct(slices.Replace(slices.Clone(spec.Destinations), i, i+1, actor.Home()))
	}
	return err
}

func among(places []core.Place, place core.Place) bool {
	return slices.ContainsFunc(places, func(p core.Place) bool { return p.Key() == place.Key() })
}

func distinct(places []core.Place) (once []core.Place) {
	for _, place := range places {
		if !among(once, place) {
			once = append(once, place)
		}
	}
	return once
}
