package scheduler

import (
	"fmt"
	"time"

	"chief/core"
	"chief/storage"
	"chief/words"
)

const (
	// MaxFailures is how many runs in a row may fail before a task is paused.
	MaxFailures = 3

	summariesGiven = 5
	summaryLength  = 1500
)

// Withdrawn returns why a run that has started should not go on, or "" if it should.
func Withdrawn(r storage.Reader, run *storage.Run) (string, error) {
	task, err := r.Task(run.TaskID)
	switch {
	case err != nil:
		return "", err
	case task.State == storage.TaskDeleted:
		return "The task was deleted.", nil
	case task.State == storage.TaskPaused && !run.Firing.Manual && !task.NextAt.IsZero():
		return "The task was paused.", nil
	}
	return "", nil
}

// Succeed ends a task's run and delivers its result. A watch with no news passes false for speak.
func Succeed(tx *storage.Tx, run *storage.Run, body storage.Body, speak bool) error {
	task, err := tx.Task(run.TaskID)
	if err != nil {
		return err
	}
	if task.State == storage.TaskDeleted {
		return tx.EndRun(run, storage.Cancelled, "The task was deleted.")
	}
	task.Failures, run.Summary = 0, words.Cut(body.Markdown, summaryLength)
	if err := tx.SaveTask(task); err != nil {
		return err
	}
	if speak {
		if err := publish(tx, run, task, body); err != nil {
			return err
		}
		return tx.EndRun(run, storage.Done, "")
	}
	owner, err := tx.Person(task.Owner)
	if err != nil {
		return err
	}
	if err := showReceipts(tx, run, owner, 0); err != nil {
		return err
	}
	return tx.EndRun(run, storage.Done, "Nothing to report.")
}

// Fail ends a task's run with a cause that its owner can read. The owner hears
// of the first failure in a row, and of the pause that follows a lasting cause,
// several failures, or one that leaves no later run.
func Fail(tx *storage.Tx, run *storage.Run, cause string, lasting bool) error {
	if err := tx.EndRun(run, storage.Failed, cause); err != nil {
		return err
	}
	task, err := tx.Task(run.TaskID)
	if err != nil || task.State == storage.TaskDeleted {
		return err
	}
	owner, err := tx.Person(task.Owner)
	if err != nil {
		return err
	}
	if err := showReceipts(tx, run, owner, 0); err != nil {
		return err
	}
	task.Failures++
	last := task.State == storage.TaskFinished && task.NextAt.IsZero() && !run.Firing.Manual
	if last || task.State == storage.TaskActive && (lasting || task.Failures >= MaxFailures) {
		return pauseFor(tx, task, cause)
	}
	if err := tx.SaveTask(task); err != nil || task.Failures > 1 && !run.Firing.Manual {
		return err
	}
	note := fmt.Sprintf("“%s” (%s) failed. %s", task.Spec.Title, task.ID, cause)
	if task.State == storage.TaskActive {
		note += " It runs again " + stamp(task.NextAt, owner) + "."
	}
	return tx.Tell(owner.ID, storage.Body{Note: note}, storage.Card{Face: core.Face{
		Buttons: []core.Button{{Verb: core.RunNow, Target: task.ID}},
	}})
}

func pauseFor(tx *storage.Tx, task storage.Task, cause string) error {
	task.State, task.PauseReason, task.ResumeAt = storage.TaskPaused, cause, time.Time{}
	if err := tx.SaveTask(task); err != nil {
		return err
	}
	what := "failed"
	if task.Failures > 1 {
		what = fmt.Sprintf("failed %d times in a row", task.Failures)
	}
	note := fmt.Sprintf("“%s” (%s) %s, so I have paused it. %s", task.Spec.Title, task.ID, what, cause)
	return tx.Tell(task.Owner, storage.Body{Note: note}, storage.Card{Subject: subject(task.ID), Face: core.Face{
		Buttons: []core.Button{{Verb: core.Resume, Target: task.ID}},
	}})
}

// EarlierRuns returns the last runs of the same task that left a summary and had the same audience, newest first.
func EarlierRuns(r storage.Reader, run *storage.Run) ([]storage.Run, error) {
	runs, err := r.SummarisedRuns(run.TaskID, summariesGiven)
	var same []storage.Run
	for _, earlier := range runs {
		if earlier.Firing.Room == run.Firing.Room {
			same = append(same, earlier)
		}
	}
	return same, err
}
