package scheduler

import (
	"crypto/rand"
	"reflect"
	"time"

	"chief/core"
	"chief/storage"
	"chief/when"
	"chief/words"
)

// change applies edit to one of the actor's own tasks, and shows a receipt that can undo it.
func change(tx *storage.Tx, actor core.Actor, name, verb string, edit func(*storage.Task) error) (storage.Task, error) {
	before, err := tx.OwnTask(actor.Audience(), name)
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
func save(tx *storage.Tx, task storage.Task, outcome string) error {
	if err := tx.Settle(subject(task.ID), outcome); err != nil {
		return err
	}
	return tx.SaveTask(task)
}

// Subject begins the subject of every card about a task.
const Subject = "task:"

func subject(taskID string) string { return Subject + taskID }

// require refuses a task that is not in the given state.
func require(task storage.Task, state storage.TaskState) error {
	if task.State == state {
		return nil
	}
	return core.Refusef("“%s” (%s) is %s.", task.Spec.Title, task.ID, stateWords[task.State])
}

var stateWords = map[storage.TaskState]string{
	storage.TaskPending:  "still waiting for your approval",
	storage.TaskActive:   "already active",
	storage.TaskPaused:   "paused",
	storage.TaskFinished: "finished",
	storage.TaskDeleted:  "deleted",
}

// ErrUnchanged refuses an edit that would leave a task as it is.
const ErrUnchanged = core.Refusal("That changes nothing: the task is already so.")

// Edit gives a task the spec that revise makes of its present one. It reports
// whether the change waits for approval, in which case the task goes on as it was.
func Edit(tx *storage.Tx, actor core.Actor, name string, revise func(*storage.TaskSpec) error) (task storage.Task, held bool, err error) {
	if task, err = tx.OwnTask(actor.Audience(), name); err != nil {
		return task, false, err
	}
	spec, err := takeDraft(tx, actor, task)
	if err != nil {
		return task, false, err
	}
	if err := revise(&spec); err != nil {
		return task, false, err
	}
	if err := check(&spec, tx.Now); err != nil {
		return task, false, err
	}
	if task.State != storage.TaskPending && reflect.DeepEqual(spec, task.Spec) {
		return task, false, ErrUnchanged
	}
	if task.State == storage.TaskFinished && spec.Schedule == task.Spec.Schedule {
		return task, false, core.Refusal("That task has finished. Give it a new time to use it again.")
	}
	if needsApproval(actor, spec) {
		return task, true, propose(tx, actor, task, spec)
	}
	task, err = change(tx, actor, task.ID, "Changed", func(t *storage.Task) error {
		t.Room = actor.Room // What is said in private must not be readable from the channel.
		return adopt(tx, t, spec)
	})
	return task, false, err
}

// adopt gives a task a new spec. A paused task stays paused.
func adopt(tx *storage.Tx, task *storage.Task, spec storage.TaskSpec) error {
	if task.State == storage.TaskFinished {
		if err := checkRoomFor(tx, task.Owner); err != nil {
			return err
		}
	}
	if spec.Schedule != task.Spec.Schedule || task.State == storage.TaskPending {
		task.NextAt = first(spec, tx.Now)
	}
	task.Spec = spec
	if task.State != storage.TaskPaused {
		activate(task)
	}
	return nil
}

func activate(task *storage.Task) {
	task.State, task.PauseReason, task.ResumeAt = storage.TaskActive, "", time.Time{}
	if task.NextAt.IsZero() {
		task.State = storage.TaskFinished
	}
}

// Pause stops a task until the given time, or, if that is zero, until it is resumed.
func Pause(tx *storage.Tx, actor core.Actor, name string, until time.Time) (storage.Task, error) {
	return change(tx, actor, name, "Paused", func(t *storage.Task) error {
		if t.State != storage.TaskPaused || t.ResumeAt.Equal(until) {
			if err := require(*t, storage.TaskActive); err != nil {
				return err
			}
		}
		t.State, t.PauseReason, t.ResumeAt = storage.TaskPaused, "", until
		return nil
	})
}

// Resume ends a task's pause.
func Resume(tx *storage.Tx, actor core.Actor, name string) (storage.Task, error) {
	return change(tx, actor, name, "Resumed", func(t *storage.Task) error {
		if err := require(*t, storage.TaskPaused); err != nil {
			return err
		}
		return resume(tx, t, tx.Now)
	})
}

// resume drops a recurring task's slots from before since. A one-time task
// keeps its time and fires late; one whose last run failed is run again.
func resume(tx *storage.Tx, task *storage.Task, since time.Time) error {
	task.Failures = 0
	if task.NextAt.IsZero() {
		activate(task)
		return startNow(tx, *task)
	}
	if task.Spec.Schedule.Recurring() && task.NextAt.Before(since) {
		task.NextAt = next(task.Spec, since.Add(-time.Nanosecond))
	}
	activate(task)
	return nil
}

// Skip drops the next firing of a recurring task.
func Skip(tx *storage.Tx, actor core.Actor, name string) (storage.Task, error) {
	return change(tx, actor, name, "Skipped once", func(t *storage.Task) error {
		if err := require(*t, storage.TaskActive); err != nil {
			return err
		}
		if !t.Spec.Schedule.Recurring() {
			return core.Refusef("“%s” happens only once, so there is nothing to skip to. Delete it or give it a new time.", t.Spec.Title)
		}
		t.NextAt = next(t.Spec, t.NextAt)
		activate(t)
		return nil
	})
}

// Delete removes a task. A run of it that is under way delivers nothing.
func Delete(tx *storage.Tx, actor core.Actor, name string) (storage.Task, error) {
	return change(tx, actor, name, "Deleted", func(t *storage.Task) error {
		if _, err := takeDraft(tx, actor, *t); err != nil {
			return err
		}
		t.State = storage.TaskDeleted
		return nil
	})
}

// End finishes the task that a scheduled run belongs to. The run's result is still delivered.
func End(tx *storage.Tx, run *storage.Run) error {
	task, err := tx.Task(run.TaskID)
	if err != nil || task.State == storage.TaskDeleted || task.State == storage.TaskFinished {
		return err
	}
	owner, err := tx.Person(task.Owner)
	if err != nil {
		return err
	}
	before := task
	task.State = storage.TaskFinished
	if err := save(tx, task, "Ended later."); err != nil {
		return err
	}
	return receipt(tx, run.Actor(owner), "Ended", &before, task)
}

// RunNow starts an extra run of a task. Its schedule is not affected.
func RunNow(tx *storage.Tx, actor core.Actor, name string) (storage.Task, error) {
	task, err := tx.OwnTask(actor.Audience(), name)
	if err != nil {
		return task, err
	}
	if task.State == storage.TaskPending {
		return task, require(task, storage.TaskActive)
	}
	if running, err := tx.TaskIsRunning(task.ID); err != nil {
		return task, err
	} else if running {
		return task, core.Refusef("“%s” is running already.", task.Spec.Title)
	}
	if err := startNow(tx, task); err != nil {
		return task, err
	}
	return task, tx.Receipt(actor, storage.Card{Face: core.Face{
		Title: "Running now: " + task.Spec.Title,
		Lines: []string{destinationLine(actor, task.Spec)},
	}})
}

func startNow(tx *storage.Tx, task storage.Task) error {
	return start(tx, task, "manual:"+rand.Text(), storage.Firing{Due: tx.Now, Manual: true})
}

// holiday is the PauseReason of tasks that were paused together.
const holiday = "Paused with all your tasks."

// PauseAll pauses every active task that the actor owns and can see, and says what it did.
func PauseAll(tx *storage.Tx, actor core.Actor, until time.Time) (string, error) {
	n, err := changeAll(tx, actor.Audience(), func(t *storage.Task) (bool, error) {
		if t.State != storage.TaskActive && t.PauseReason != holiday {
			return false, nil
		}
		t.State, t.PauseReason, t.ResumeAt = storage.TaskPaused, holiday, until
		return true, nil
	})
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

// ResumeAll undoes PauseAll, leaving alone what was paused before it. If
// nothing was paused that way, it resumes every paused task.
func ResumeAll(tx *storage.Tx, actor core.Actor) (string, error) {
	for _, holidayOnly := range []bool{true, false} {
		n, err := changeAll(tx, actor.Audience(), func(t *storage.Task) (bool, error) {
			if t.State != storage.TaskPaused || holidayOnly && t.PauseReason != holiday {
				return false, nil
			}
			return true, resume(tx, t, tx.Now)
		})
		if err != nil || n > 0 {
			return "Resumed " + words.Count(n, "task") + ".", err
		}
	}
	return "", core.Refusal("You have no paused task.")
}

// changeAll saves the person's own tasks that edit says it changed, and counts them.
func changeAll(tx *storage.Tx, audience core.Audience, edit func(*storage.Task) (bool, error)) (int, error) {
	tasks, err := tx.Tasks(core.Audience{Person: audience.Person}, 0, MaxPerPerson)
	if err != nil {
		return 0, err
	}
	n := 0
	for _, task := range tasks {
		if !audience.Private() && task.Room != audience.Room {
			continue
		}
		changed, err := edit(&task)
		if err == nil && changed {
			n++
			err = tx.SaveTask(task)
		}
		if err != nil {
			return n, err
		}
	}
	return n, nil
}

// stamp writes a time in a person's own zone, and names the zone.
func stamp(t time.Time, person core.Person) string {
	return when.Format(t, person.Location()) + " (" + person.Zone + ")"
}
