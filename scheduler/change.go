package scheduler

import (
	"crypto/rand"
	"reflect"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/when"
	"chief/words"
)

// change applies edit to one of the actor's own tasks, and shows a receipt that can undo it.
func change(tx *storage.Tx, actor core.Actor, name, verb string, edit func(*Task) error) (Task, error) {
	before, err := ownTask(tx.Reader, actor.Audience(), name)
	if err != nil {
		return before, err
	}
	task := before
	if err := edit(&task); err != nil {
		return before, err
	}
	if err := save(tx, task, verb+" later."); err != nil {
		return before, err
	}
	return task, receipt(tx, actor, verb, &before, task)
}

// save stores a task and settles its earlier cards, whose buttons no longer apply.
func save(tx *storage.Tx, task Task, outcome string) error {
	if err := ledger.Settle(tx, subject(task.ID), outcome); err != nil {
		return err
	}
	return updateTask(tx, task)
}

// Subject begins the subject of every card about a task.
const Subject = "task:"

func subject(taskID string) string { return Subject + taskID }

// require refuses a task that is not in the given state.
func require(task Task, state State) error {
	if task.State == state {
		return nil
	}
	return core.Refusef("“%s” (%s) is %s.", task.Spec.Title, task.ID, stateWords[task.State])
}

var stateWords = map[State]string{
	Pending:  "still waiting for your approval",
	Active:   "already active",
	Paused:   "paused",
	Finished: "finished",
	Deleted:  "deleted",
}

// errUnchanged refuses an edit that would leave a task as it is.
const errUnchanged = core.Refusal("That changes nothing: the task is already so.")

// Edit gives a task the spec that revise makes of its present one. It reports
// whether the change waits for approval, in which case the task goes on as it was.
func Edit(tx *storage.Tx, actor core.Actor, name string, revise func(*Spec) error) (task Task, held bool, err error) {
	if task, err = ownTask(tx.Reader, actor.Audience(), name); err != nil {
		return task, false, err
	}
	spec, err := takeDraft(tx, actor, task)
	if err != nil {
		return task, false, err
	}
	if err := revise(&spec); err != nil {
		return task, false, err
	}
	if err := check(&spec, task.Owner, tx.Now); err != nil {
		return task, false, err
	}
	if task.State != Pending && reflect.DeepEqual(spec, task.Spec) {
		return task, false, errUnchanged
	}
	if task.State == Finished && spec.sameTiming(task.Spec) {
		return task, false, core.Refusal("That task has finished. Give it a new time to use it again.")
	}
	if needsApproval(actor, spec) {
		return task, true, propose(tx, actor, task, spec)
	}
	task, err = change(tx, actor, task.ID, "Changed", func(t *Task) error {
		t.Room = actor.Room // What is said in private must not be readable from the channel.
		return adopt(tx, t, spec)
	})
	return task, false, err
}

// adopt gives a task a new spec. A paused task stays paused.
func adopt(tx *storage.Tx, task *Task, spec Spec) error {
	if task.State == Finished {
		if err := checkRoomFor(tx, task.Owner); err != nil {
			return err
		}
	}
	if !spec.sameTiming(task.Spec) || task.State == Pending {
		task.NextAt = first(spec, tx.Now)
	}
	task.Spec = spec
	if task.State != Paused {
		activate(task)
	}
	return nil
}

func activate(task *Task) {
	task.State, task.PauseReason, task.ResumeAt = Active, "", time.Time{}
	if task.spent() {
		task.State = Finished
	}
}

// pause stops a task until the given time, or, if that is zero, until it is resumed.
func pause(tx *storage.Tx, actor core.Actor, name string, until time.Time) (Task, error) {
	return change(tx, actor, name, "Paused", func(t *Task) error {
		if t.State != Paused || t.ResumeAt.Equal(until) {
			if err := require(*t, Active); err != nil {
				return err
			}
		}
		t.State, t.PauseReason, t.ResumeAt = Paused, "", until
		return nil
	})
}

// Resume ends a task's pause.
func Resume(tx *storage.Tx, actor core.Actor, name string) (Task, error) {
	return change(tx, actor, name, "Resumed", func(t *Task) error {
		if err := require(*t, Paused); err != nil {
			return err
		}
		return resume(tx, t, tx.Now)
	})
}

// resume drops a recurring task's slots from before since. A one-time task
// keeps its time and fires late; one whose last run failed is run again.
func resume(tx *storage.Tx, task *Task, since time.Time) error {
	task.Failures = 0
	if task.spent() {
		activate(task)
		return startNow(tx, *task)
	}
	if task.Spec.Schedule.Recurring() && task.NextAt.Before(since) {
		task.NextAt = next(task.Spec, since.Add(-time.Nanosecond))
	}
	activate(task)
	return nil
}

// skip drops the next firing of a recurring task.
func skip(tx *storage.Tx, actor core.Actor, name string) (Task, error) {
	return change(tx, actor, name, "Skipped once", func(t *Task) error {
		if err := require(*t, Active); err != nil {
			return err
		}
		if t.Spec.Triggered() {
			return core.Refusef("“%s” has no next time to skip. Pause it, with a date if you like.", t.Spec.Title)
		} else if !t.Spec.Schedule.Recurring() {
			return core.Refusef("“%s” happens only once, so there is nothing to skip to. Delete it or give it a new time.", t.Spec.Title)
		}
		t.NextAt = next(t.Spec, t.NextAt)
		activate(t)
		return nil
	})
}

// Delete removes a task. A run of it that is under way delivers nothing.
func Delete(tx *storage.Tx, actor core.Actor, name string) (Task, error) {
	return change(tx, actor, name, "Deleted", func(t *Task) error {
		if _, err := takeDraft(tx, actor, *t); err != nil {
			return err
		}
		t.State = Deleted
		return nil
	})
}

// end finishes the task that a scheduled run belongs to. The run's result is still delivered.
func end(tx *storage.Tx, run *ledger.Run, owner core.Person) error {
	task, err := getTask(tx.Reader, run.TaskID)
	if err != nil || task.State == Deleted || task.State == Finished {
		return err
	}
	before := task
	task.State = Finished
	if err := save(tx, task, "Ended later."); err != nil {
		return err
	}
	return receipt(tx, run.Actor(tx.Reader, owner), "Ended", &before, task)
}

// runNow starts an extra run of a task. Its schedule is not affected.
func runNow(tx *storage.Tx, actor core.Actor, name string) (Task, error) {
	task, err := ownTask(tx.Reader, actor.Audience(), name)
	if err != nil {
		return task, err
	}
	if task.State == Pending {
		return task, require(task, Active)
	}
	if running, err := isRunning(tx.Reader, task.ID); err != nil {
		return task, err
	} else if running {
		return task, core.Refusef("“%s” is running already.", task.Spec.Title)
	}
	if err := startNow(tx, task); err != nil {
		return task, err
	}
	return task, ledger.Receipt(tx, actor, ledger.Card{Face: core.Face{
		Title: "Running now: " + task.Spec.Title,
		Lines: []string{destinationLine(actor, task.Spec)},
	}})
}

func startNow(tx *storage.Tx, task Task) error {
	firing := ledger.Firing{Due: tx.Now, Manual: true}
	if task.Spec.Triggered() {
		return startOnEvents(tx, task, firing)
	}
	owner, err := ledger.GetPerson(tx.Reader, task.Owner)
	if err != nil {
		return err
	}
	return start(tx, task, owner, "manual:"+rand.Text(), firing)
}

// holiday is the PauseReason of tasks that were paused together.
const holiday = "Paused with all your tasks."

// pauseAll pauses every active task that the actor owns and can see, and says what it did.
func pauseAll(tx *storage.Tx, actor core.Actor, until time.Time) (string, error) {
	n, err := pauseEach(tx, actor.Audience(), holiday, until, func(t Task) bool { return t.State == Active || t.PauseReason == holiday })
	if err != nil {
		return "", err
	} else if n == 0 {
		return "", core.Refusal("You have no active task to pause.")
	}
	end := "until you say /chief resume all"
	if !until.IsZero() {
		end = "until " + stamp(until, actor.Person)
	}
	return "Paused " + words.Count(n, "task") + " " + end + ". One-time tasks that fall due meanwhile will arrive then.", nil
}

// resumeAll undoes pauseAll, leaving alone what was paused before it. If
// nothing was paused that way, it resumes every paused task.
func resumeAll(tx *storage.Tx, actor core.Actor) (string, error) {
	for _, holidayOnly := range []bool{true, false} {
		n, err := resumeEach(tx, actor.Audience(), func(t Task) bool { return !holidayOnly || t.PauseReason == holiday })
		if err != nil || n > 0 {
			return "Resumed " + words.Count(n, "task") + ".", err
		}
	}
	return "", core.Refusal("You have no paused task.")
}

func pauseEach(tx *storage.Tx, audience core.Audience, reason string, until time.Time, which func(Task) bool) (int, error) {
	return changeEach(tx, audience, which, func(t *Task) error {
		t.State, t.PauseReason, t.ResumeAt = Paused, reason, until
		return nil
	})
}

func resumeEach(tx *storage.Tx, audience core.Audience, which func(Task) bool) (int, error) {
	paused := func(t Task) bool { return t.State == Paused && which(t) }
	return changeEach(tx, audience, paused, func(t *Task) error { return resume(tx, t, tx.Now) })
}

// changeEach edits some of the person's own tasks that the audience may see, and counts them.
func changeEach(tx *storage.Tx, audience core.Audience, which func(Task) bool, edit func(*Task) error) (n int, _ error) {
	tasks, err := List(tx.Reader, core.Audience{Person: audience.Person}, 0, MaxPerPerson)
	for _, task := range tasks {
		if err == nil && (audience.Private() || task.Room == audience.Room) && which(task) {
			if n, err = n+1, edit(&task); err == nil {
				err = updateTask(tx, task)
			}
		}
	}
	return n, err
}

// stamp writes a time in a person's own zone, and names the zone.
func stamp(t time.Time, person core.Person) string {
	return when.Format(t, person.Location()) + " (" + person.Zone + ")"
}
