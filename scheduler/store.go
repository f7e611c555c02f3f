package scheduler

import (
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/tools"
)

func taskLane(id string) string { return "task:" + id }

const isLive = `state IN ('pending', 'active', 'paused')`

// isDue holds for a task whose time has come at $1.
const isDue = `state = 'active' AND next_at > '0001-01-01 00:00:00+00:00' AND next_at <= $1`

const (
	taskColumns = `id, owner, room, run_id, spec, chain, state, pause_reason, failures, next_at, resume_at, created_at`
	selectTasks = `SELECT ` + taskColumns + ` FROM tasks WHERE `
)

// InsertTask stores a new task and sets its ID.
func InsertTask(tx *storage.Tx, t *Task) (err error) {
	if t.ID, err = tx.NewID("tasks", 't'); err != nil {
		return err
	}
	t.CreatedAt = tx.Now
	tx.Touch(t.Owner)
	err = tx.Exec(`INSERT INTO tasks (id, owner, room, run_id, title_key, spec, chain, state, pause_reason, failures, next_at, resume_at, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, '', 0, $9, $10, $11)`,
		t.ID, t.Owner, t.Room, t.RunID, storage.SearchKey(t.Spec.Title), storage.AsJSON(t.Spec), t.Chain, t.State, t.NextAt, t.ResumeAt, t.CreatedAt)
	if err == nil && t.Spec.Mode.usesModel() {
		err = tools.PassOnMail(tx, t.RunID, t.ID, t.Spec.Mode == Watch)
	}
	if err != nil {
		return err
	}
	return listen(tx, *t)
}

// updateTask stores the changes to a task that was read in the same transaction.
func updateTask(tx *storage.Tx, t Task) error {
	tx.Touch(t.Owner)
	if err := listen(tx, t); err != nil {
		return err
	}
	return tx.Exec(`UPDATE tasks SET room = $2, title_key = $3, spec = $4, state = $5, pause_reason = $6, failures = $7, next_at = $8, resume_at = $9
		WHERE id = $1`, t.ID, t.Room, storage.SearchKey(t.Spec.Title), storage.AsJSON(t.Spec), t.State, t.PauseReason, t.Failures, t.NextAt, t.ResumeAt)
}

// reschedule gives active tasks their next time, or finishes them if that is zero.
func reschedule(tx *storage.Tx, ids []string, nextAt time.Time) error {
	state := Active
	if nextAt.IsZero() {
		state = Finished
	}
	in, args := storage.List(3, ids)
	return tx.Exec(`UPDATE tasks SET state = $1, next_at = $2 WHERE id IN `+in, append([]any{state, nextAt}, args...)...)
}

// getTask returns any task by its id. It is for chief's own use; what a person or
// the model names goes through findTask or ownTask.
func getTask(r storage.Reader, id string) (Task, error) {
	return storage.One[Task](r, selectTasks+`id = $1`, id)
}

// findTask returns the task that the audience may see and that name means: its
// id, or a title that fits only one. Otherwise it returns a Refusal.
func findTask(r storage.Reader, a core.Audience, name string) (Task, error) {
	visible, who := storage.Visible(a)
	return storage.Finder[Task]{
		Kind: "Task", Query: selectTasks + visible, KeyColumn: "title_key", Current: isLive, Past: `state = 'finished'`,
		Label: func(t Task) string { return t.ID + " (" + t.Spec.Title + ")" },
	}.Find(r, who, name)
}

// ownTask is findTask for a change, which only the owner may make.
func ownTask(r storage.Reader, a core.Audience, name string) (Task, error) {
	task, err := findTask(r, a, name)
	if err == nil && task.Owner != a.Person {
		return Task{}, core.Refusef("Task %q was not found among yours. Only its owner can change it.", name)
	}
	return task, err
}

// List lists the unfinished tasks that the audience may see: active ones first, the soonest first.
func List(r storage.Reader, a core.Audience, offset, limit int) ([]Task, error) {
	visible, who := storage.Visible(a)
	return storage.Many[Task](r, selectTasks+visible+` AND `+isLive+` ORDER BY state, next_at = $4, next_at, id LIMIT $2 OFFSET $3`, who, limit, offset, time.Time{})
}

// countTasks counts what List lists.
func countTasks(r storage.Reader, a core.Audience) (int, error) {
	visible, who := storage.Visible(a)
	return storage.One[int](r, `SELECT count(*) FROM tasks WHERE `+visible+` AND `+isLive, who)
}

// countMadeBy counts the tasks that a run has made.
func countMadeBy(r storage.Reader, runID int64) (int, error) {
	return storage.One[int](r, `SELECT count(*) FROM tasks WHERE run_id = $1`, runID)
}

// isRunning reports whether a run of the task has yet to end.
func isRunning(r storage.Reader, id string) (bool, error) {
	return r.Exists(`runs WHERE lane = $1 AND `+queue.IsOpen, taskLane(id))
}

// Overdue returns how long the longest due task has been waiting for a tick.
func Overdue(r storage.Reader) (time.Duration, error) {
	due, err := storage.Many[Task](r, selectTasks+isDue+` ORDER BY next_at LIMIT 1`, r.Now)
	if len(due) == 0 {
		return 0, err
	}
	return r.Now.Sub(due[0].NextAt), err
}

// latestRuns lists a task's latest runs, newest first.
func latestRuns(r storage.Reader, id string, limit int) ([]ledger.Run, error) {
	return storage.Many[ledger.Run](r, `SELECT * FROM runs WHERE task_id = $1 ORDER BY id DESC LIMIT $2`, id, limit)
}

// finishedTasks lists a person's finished tasks, the one that ran last first.
func finishedTasks(r storage.Reader, owner string, offset, limit int) ([]Task, error) {
	return storage.Many[Task](r, selectTasks+`owner = $1 AND state = 'finished'
		ORDER BY (SELECT coalesce(max(id), 0) FROM runs WHERE task_id = tasks.id) DESC, id LIMIT $2 OFFSET $3`, owner, limit, offset)
}
