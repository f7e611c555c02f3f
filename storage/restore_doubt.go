package storage

import (
	"errors"
	"slices"
	"time"

	"chief/core"
)

// chief may have gone on after a backup was taken, so whatever the backup has as
// still to do may have been done. A post can be looked for. Mail to others and a
// call to a tool cannot, and must never be repeated: their owner is told instead.

const restoredNote = "chief was restored from a backup, and cannot tell whether "

func unrepeatable(p core.Place) bool {
	return p.Surface == core.Tool || p.Surface == core.Mail && p.Person == ""
}

// mailsOthers reports whether a firing sends mail to others without a click.
func (s TaskSpec) mailsOthers() bool {
	return !s.Review && slices.ContainsFunc(s.Destinations, unrepeatable)
}

// doubt makes a restored database safe to run. Deliveries come first, since the rest adds new ones.
func (tx *Tx) doubt() error {
	return errors.Join(tx.doubtDeliveries(), tx.doubtRuns(), tx.doubtTasks())
}

func (tx *Tx) doubtDeliveries() error {
	const unsent = `(` + isOpen + ` OR state = 'held')`
	// Looking for a post goes back as far as its start.
	err := tx.exec(`UPDATE deliveries SET unsure = TRUE, attempt = attempt + 1, started_at = created_at WHERE ` + unsent)
	if err != nil {
		return err
	}
	found, err := many[Delivery](tx.Reader, `SELECT id, state, owner, approval_id, place, progress FROM deliveries WHERE `+unsent+` ORDER BY id`)
	for _, d := range found {
		switch d.Progress.Started = true; {
		case err != nil || !unrepeatable(d.Place):
		case d.State == Held:
			err = tx.doubtApproval(d.Owner, d.ApprovalID)
		default:
			err = tx.exec(`UPDATE deliveries SET progress = $2 WHERE id = $1`, d.ID, asJSON(d.Progress))
		}
	}
	return err
}

func (tx *Tx) doubtApproval(owner, id string) error {
	a, err := tx.Approval(owner, id)
	if err != nil || a.State != Pending {
		return err
	}
	return errors.Join(
		tx.Settle(a.subject(), restoredNote+"this was approved since."),
		tx.Decide(a, Withdrawn),
		tx.Tell(owner, Body{Note: restoredNote + "you have approved " + a.Title + " since. " +
			"I have withdrawn the request, so that it cannot happen twice. Ask me again if it is still needed."}),
	)
}

func (tx *Tx) doubtRuns() error {
	open, err := many[Run](tx.Reader, `SELECT id, person, lane, firing FROM runs WHERE kind = 'task' AND `+isOpen)
	for _, run := range open {
		if spec := run.Firing.Spec; err == nil && spec.mailsOthers() {
			err = errors.Join(
				tx.exec(`UPDATE runs SET state = 'cancelled', reason = $2, ended_at = $3 WHERE id = $1`, run.ID, restoredNote+"it was finished.", tx.Now),
				runs.advance(tx, run.Lane),
				tx.Tell(run.Person, Body{Note: restoredNote + "“" + spec.Title + "” has sent its mail. I have stopped that run, so that nobody gets it twice."}),
			)
		}
	}
	return err
}

// doubtTasks deals with the tasks that have come due since, or whose pause has ended.
func (tx *Tx) doubtTasks() error {
	due, err := many[Task](tx.Reader, selectTasks+`next_at <= $1 AND (state = 'active' OR state = 'paused' AND resume_at > $2 AND resume_at <= $1)`, tx.Now, time.Time{})
	for _, task := range due {
		if err != nil || !task.Spec.mailsOthers() {
			continue
		}
		task.State, task.PauseReason, task.ResumeAt = TaskPaused, restoredNote+"its mail was sent.", time.Time{}
		next := "I have paused it, so that nobody gets it twice. If it is still needed: !resume " + task.ID
		if task.Spec.Schedule.Recurring() && !task.NextAt.IsZero() {
			task.ResumeAt = tx.Now // The end of a pause skips the slots before it.
			next = "I have skipped that, so that nobody gets it twice, and it goes on at its next time."
		}
		err = errors.Join(tx.SaveTask(task),
			tx.Tell(task.Owner, Body{Note: restoredNote + "“" + task.Spec.Title + "” sent the mail that was due. " + next}))
	}
	return err
}
