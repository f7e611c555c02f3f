package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

const (
	// MaxFailures is how many runs in a row may fail before a task is paused.
	MaxFailures = 3

	summaryLength = 1500
)

// withdrawn returns why a run that has started should not go on, or "" if it should.
func withdrawn(r storage.Reader, run *ledger.Run) (string, error) {
	task, err := getTask(r, run.TaskID)
	switch {
	case err != nil:
		return "", err
	case task.State == Deleted:
		return "The task was deleted.", nil
	case task.State == Paused && !run.Firing.Manual && !task.spent():
		return "The task was paused.", nil
	}
	return "", nil
}

// succeed ends a task's run and delivers its result. A watch with no news passes false for speak.
func succeed(tx *storage.Tx, run *ledger.Run, spec Spec, owner core.Person, body ledger.Body, speak bool) error {
	task, err := getTask(tx.Reader, run.TaskID)
	if err != nil {
		return err
	}
	if task.State == Deleted {
		return finish(tx, run, queue.Cancelled, "The task was deleted.")
	}
	run.Summary = words.Cut(body.Markdown, summaryLength)
	if task.Failures > 0 { // Not updateTask, which for a task with a trigger would hold up everyone's writes.
		err = tx.Exec(`UPDATE tasks SET failures = 0 WHERE id = $1`, task.ID)
	}
	ownersCopy, reason := int64(0), "Nothing to report."
	if err == nil && speak {
		reason = ""
		ownersCopy, err = publish(tx, run, spec, task, owner, body)
	}
	if err != nil {
		return err
	}
	return cmp.Or(showReceipts(tx, run, owner, ownersCopy), finish(tx, run, queue.Done, reason))
}

// finish ends a run that will not be tried again, and so needs its events no longer.
func finish(tx *storage.Tx, run *ledger.Run, state queue.State, reason string) error {
	return errors.Join(forgetEvents(tx, run), ledger.EndRun(tx, run, state, reason))
}

// fail ends a task's run with a cause that its owner can read. The owner hears
// of the first failure in a row, of each that leaves events unhandled, and of the pause that follows a lasting cause,
// several failures, or one that leaves no later run.
func fail(tx *storage.Tx, run *ledger.Run, cause string, lasting bool) error {
	if err := errors.Join(forgetPages(tx, run, false), shedEvents(tx, run.TaskID, run.Key), ledger.EndRun(tx, run, queue.Failed, cause)); err != nil {
		return err
	}
	task, err := getTask(tx.Reader, run.TaskID)
	if err != nil || task.State == Deleted {
		return err
	}
	owner, err := ledger.GetPerson(tx.Reader, task.Owner)
	if err != nil {
		return err
	}
	if err := showReceipts(tx, run, owner, 0); err != nil {
		return err
	}
	if run.Exposed { // The cause may quote a page, and is shown to later runs.
		if err := ledger.Expose(tx, owner.ID); err != nil {
			return err
		}
	}
	unhandled, err := materialOf(tx.Reader, run, owner)
	if err != nil {
		return err
	}
	task.Failures++
	last := task.State == Finished && task.spent() && !run.Firing.Manual
	if last || task.State == Active && (lasting || task.Failures >= MaxFailures) {
		return pauseFor(tx, task, cause, unhandled.plainly())
	}
	if err := updateTask(tx, task); err != nil || task.Failures > 1 && !run.Firing.Manual && !task.Spec.Triggered() {
		return err
	}
	note := fmt.Sprintf("“%s” (%s) failed. %s", task.Spec.Title, task.ID, cause)
	if task.State == Active && !task.Spec.Triggered() {
		note += " It runs again " + stamp(task.NextAt, owner) + "."
	}
	return ledger.Tell(tx, owner.ID, ledger.Body{Plain: words.Lines(note, unhandled.plainly())}, ledger.Card{Face: core.Face{
		Buttons: []core.Button{{Verb: core.RunNow, Target: task.ID}},
	}})
}

func pauseFor(tx *storage.Tx, task Task, cause, origin string) error {
	task.State, task.PauseReason, task.ResumeAt = Paused, cause, time.Time{}
	if err := save(tx, task, becameLater[Paused]); err != nil {
		return err
	}
	what := "failed"
	if task.Failures > 1 {
		what = fmt.Sprintf("failed %d times in a row", task.Failures)
	}
	note := fmt.Sprintf("“%s” (%s) %s, so I have paused it. %s", task.Spec.Title, task.ID, what, cause)
	return ledger.Tell(tx, task.Owner, ledger.Body{Plain: words.Lines(note, origin)}, ledger.Card{Subject: subject(task.ID), Face: core.Face{
		Buttons: []core.Button{{Verb: core.Resume, Target: task.ID}},
	}})
}

// earlierRuns returns the last runs of the same task that left a summary and had the same audience, newest first.
func earlierRuns(r storage.Reader, run *ledger.Run) ([]ledger.Run, error) {
	runs, err := storage.Many[ledger.Run](r, `SELECT * FROM runs WHERE task_id = $1 AND summary <> '' ORDER BY id DESC LIMIT `+keptRuns, run.TaskID)
	return slices.DeleteFunc(runs, func(earlier ledger.Run) bool { return earlier.Grant.Room != run.Grant.Room }), err
}
