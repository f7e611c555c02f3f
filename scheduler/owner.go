package scheduler

import (
	"fmt"
	"slices"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// followOwner moves a person's tasks to their new zone, and pauses them if they may no longer use chief.
func followOwner(tx *storage.Tx, before, person core.Person) error {
	switch {
	case !person.Active:
		wouldRun := func(t Task) bool { return t.State == Active || !t.ResumeAt.IsZero() }
		_, err := pauseEach(tx, core.Audience{Person: person.ID}, "Its owner lost access to chief.", time.Time{}, wouldRun)
		return err
	case person.Zone != before.Zone:
		return moveTasks(tx, person, before.Zone)
	}
	return nil
}

func moveTasks(tx *storage.Tx, owner core.Person, from string) error {
	moved := 0
	_, err := changeEach(tx, core.Audience{Person: owner.ID}, func(t Task) bool { return !t.Spec.Triggered() }, func(t *Task) error {
		was := t.NextAt
		follow(t, owner, tx.Now)
		if !t.NextAt.Equal(was) {
			moved++
		}
		return nil
	})
	if err != nil || moved == 0 {
		return err
	}
	return ledger.Tell(tx, owner.ID, ledger.Body{Plain: fmt.Sprintf(
		"Your time zone changed from %s to %s, so I moved %s to the same time of day there. Tasks for which you named a zone stay put. /chief tasks shows the new times.",
		from, owner.Zone, words.Count(moved, "task"))})
}

// follow moves a task to its owner's zone, unless they gave it one of its own.
func follow(task *Task, owner core.Person, now time.Time) {
	if task.Spec.FixedZone || task.Spec.Triggered() || task.NextAt.IsZero() || task.Spec.Schedule.Location().String() == owner.Zone {
		return
	}
	task.Spec.Schedule, task.NextAt = task.Spec.Schedule.Move(owner.Location(), task.NextAt, now)
	if task.State == Active {
		activate(task)
	}
}

func recurs(t Task) bool { return t.State == Active && t.Spec.Schedule.Recurring() }

// HasRecurring reports whether a person has a task that PauseRecurring would pause.
func HasRecurring(r storage.Reader, person string) (bool, error) {
	tasks, err := List(r, core.Audience{Person: person}, 0, MaxPerPerson)
	return slices.ContainsFunc(tasks, recurs), err
}

// PauseRecurring pauses a person's active recurring tasks until a time.
func PauseRecurring(tx *storage.Tx, person string, until time.Time) error {
	_, err := pauseEach(tx, core.Audience{Person: person}, holiday, until, recurs)
	return err
}

// ResumeRecurring ends early what PauseRecurring began with the same arguments, and counts the tasks.
func ResumeRecurring(tx *storage.Tx, person string, until time.Time) (int, error) {
	return resumeEach(tx, core.Audience{Person: person}, func(t Task) bool {
		return t.PauseReason == holiday && t.ResumeAt.Equal(until) && t.Spec.Schedule.Recurring()
	})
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

// becameLater is what a task's earlier cards say once it has another state.
var becameLater = map[State]string{Active: "Resumed later.", Paused: "Paused later.", Finished: "Ended later."}

// changeEach edits some of the person's own tasks that the audience may see, and counts them.
func changeEach(tx *storage.Tx, audience core.Audience, which func(Task) bool, edit func(*Task) error) (n int, _ error) {
	tasks, err := List(tx.Reader, core.Audience{Person: audience.Person}, 0, MaxPerPerson)
	for _, task := range tasks {
		if err == nil && (audience.Private() || task.Room == audience.Room) && which(task) {
			was := task.State
			if n, err = n+1, edit(&task); err == nil && task.State == was {
				err = updateTask(tx, task)
			} else if err == nil {
				err = save(tx, task, becameLater[task.State])
			}
		}
	}
	return n, err
}
