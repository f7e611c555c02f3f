package scheduler

import (
	"crypto/rand"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/when"
)

// A taskChange is what a tool, a command, a button and a route can each do to one of the actor's tasks.
type taskChange func(tx *storage.Tx, actor core.Actor, name string) (Task, error)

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

func activate(task *Task) {
	task.State, task.PauseReason, task.ResumeAt = Active, "", time.Time{}
	if task.spent() {
		task.State = Finished
	}
}

// pauseEnd reads when a pause is to end. Without words that is zero: when it is resumed.
func pauseEnd(actor core.Actor, now time.Time, until string) (time.Time, error) {
	if until == "" {
		return time.Time{}, nil
	}
	return when.Moment(until, actor.Asked(now), actor.Person.Location())
}

// pauseTill is the change that stops a task until a time.
func pauseTill(until time.Time) taskChange {
	return func(tx *storage.Tx, actor core.Actor, name string) (Task, error) {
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
