package storage

import (
	"errors"
	"time"

	"chief/core"
	"chief/when"
)

// Mode is what a task does with its instructions.
type Mode string

// The modes of a task.
const (
	Remind Mode = "remind" // post the words
	Work   Mode = "run"    // carry them out
	Watch  Mode = "watch"  // carry them out, and speak only of news
)

// TaskState is where a task stands.
type TaskState string

// The states of a task.
const (
	TaskPending  TaskState = "pending" // it has never been approved
	TaskActive   TaskState = "active"
	TaskPaused   TaskState = "paused"
	TaskFinished TaskState = "finished"
	TaskDeleted  TaskState = "deleted" // kept so that it can be undone
)

const isLive = `state IN ('pending', 'active', 'paused')`

// Task is something to do later, once or on a schedule.
type Task struct {
	ID    string `db:"id"`
	Owner string `db:"owner"`
	// Room is the channel whose members may know of the task; empty if it is private.
	Room string `db:"room"`
	// RunID is the run that made it.
	RunID int64    `db:"run_id"`
	Spec  TaskSpec `db:"spec"`
	// Chain counts the follow-ups between this task and one that a person asked for.
	Chain       int       `db:"chain"`
	State       TaskState `db:"state"`
	PauseReason string    `db:"pause_reason"`
	// Failures counts failed runs in a row.
	Failures int `db:"failures"`
	// NextAt is zero once the schedule has no time left.
	NextAt time.Time `db:"next_at"`
	// ResumeAt ends a pause; zero if only the owner does.
	ResumeAt  time.Time `db:"resume_at"`
	CreatedAt time.Time `db:"created_at"`
}

// TaskSpec is everything about a task that its owner asked for, and may have had to approve.
type TaskSpec struct {
	Title        string        `json:"title,omitempty"`
	Instructions string        `json:"instructions,omitempty"`
	Mode         Mode          `json:"mode,omitempty"`
	Schedule     when.Schedule `json:"schedule,omitzero"`
	// FixedZone is set when the owner named a zone, so that the task does not follow them.
	FixedZone    bool         `json:"fixed_zone,omitempty"`
	Destinations []core.Place `json:"destinations,omitempty"`
	// Review holds each result for the owner's approval before anyone else gets it.
	Review bool `json:"review,omitempty"`
	// Addresses are the pages in the instructions that its runs may open.
	Addresses []string `json:"addresses,omitempty"`
}

// Scan implements sql.Scanner.
func (s *TaskSpec) Scan(src any) error { return core.ScanJSON(s, src) }

const selectTasks = `SELECT id, owner, room, run_id, spec, chain, state, pause_reason, failures, next_at, resume_at, created_at FROM tasks WHERE `

// AddTask stores a new task and sets its ID.
func (tx *Tx) AddTask(t *Task) (err error) {
	if t.ID, err = tx.newID("tasks", 't'); err != nil {
		return err
	}
	t.CreatedAt = tx.Now
	tx.Touch(t.Owner)
	return tx.exec(`INSERT INTO tasks (id, owner, room, run_id, title_key, spec, chain, state, pause_reason, failures, next_at, resume_at, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, '', 0, $9, $10, $11)`,
		t.ID, t.Owner, t.Room, t.RunID, searchKey(t.Spec.Title), asJSON(t.Spec), t.Chain, t.State, t.NextAt, t.ResumeAt, t.CreatedAt)
}

// SaveTask stores the changes to a task that was read in the same transaction.
func (tx *Tx) SaveTask(t Task) error {
	tx.Touch(t.Owner)
	return tx.exec(`UPDATE tasks SET room = $2, title_key = $3, spec = $4, state = $5, pause_reason = $6, failures = $7, next_at = $8, resume_at = $9
		WHERE id = $1`, t.ID, t.Room, searchKey(t.Spec.Title), asJSON(t.Spec), t.State, t.PauseReason, t.Failures, t.NextAt, t.ResumeAt)
}

// Task returns any task by its id. It is for chief's own use; what a person or
// the model names goes through FindTask or OwnTask.
func (r Reader) Task(id string) (Task, error) {
	return one[Task](r, selectTasks+`id = $1`, id)
}

// FindTask returns the task that the audience may see and that name means: its
// id, or a title that fits only one. Otherwise it returns a Refusal.
func (r Reader) FindTask(a core.Audience, name string) (Task, error) {
	visible, who := Visible(a)
	return finder[Task]{
		kind: "Task", query: selectTasks + visible, keyColumn: "title_key", current: isLive, past: `state = 'finished'`,
		label: func(t Task) string { return t.ID + " (" + t.Spec.Title + ")" },
	}.find(r, who, name)
}

// OwnTask is FindTask for a change, which only the owner may make.
func (r Reader) OwnTask(a core.Audience, name string) (Task, error) {
	task, err := r.FindTask(a, name)
	if err == nil && task.Owner != a.Person {
		return Task{}, core.Refusef("Task %q was not found among yours. Only its owner can change it.", name)
	}
	return task, err
}

// Tasks lists the unfinished tasks that the audience may see: active ones first, the soonest first.
func (r Reader) Tasks(a core.Audience, offset, limit int) ([]Task, error) {
	visible, who := Visible(a)
	return many[Task](r, selectTasks+visible+` AND `+isLive+` ORDER BY state, next_at, id LIMIT $2 OFFSET $3`, who, limit, offset)
}

// CountTasks counts what Tasks lists.
func (r Reader) CountTasks(a core.Audience) (int, error) {
	visible, who := Visible(a)
	return one[int](r, `SELECT count(*) FROM tasks WHERE `+visible+` AND `+isLive, who)
}

// CountTasksMadeBy counts the tasks that a run has made.
func (r Reader) CountTasksMadeBy(runID int64) (int, error) {
	return one[int](r, `SELECT count(*) FROM tasks WHERE run_id = $1`, runID)
}

// DueTasks lists active tasks whose time has come, the longest due first.
func (r Reader) DueTasks(limit int) ([]Task, error) {
	return many[Task](r, selectTasks+`state = 'active' AND next_at <= $1 ORDER BY next_at LIMIT $2`, r.Now, limit)
}

// RestedTasks lists paused tasks whose pause has run out.
func (r Reader) RestedTasks(limit int) ([]Task, error) {
	return many[Task](r, selectTasks+`state = 'paused' AND resume_at > $1 AND resume_at <= $2 LIMIT $3`, time.Time{}, r.Now, limit)
}

// TaskIsRunning reports whether a run of the task has yet to end.
func (r Reader) TaskIsRunning(id string) (bool, error) {
	_, err := one[int64](r, `SELECT id FROM runs WHERE lane = $1 AND `+isOpen+` LIMIT 1`, taskLane(id))
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// TaskRuns lists a task's latest runs, newest first.
func (r Reader) TaskRuns(id string, limit int) ([]Run, error) {
	return many[Run](r, `SELECT * FROM runs WHERE task_id = $1 ORDER BY id DESC LIMIT $2`, id, limit)
}

// SummarisedRuns is TaskRuns for the runs that left a summary.
func (r Reader) SummarisedRuns(id string, limit int) ([]Run, error) {
	return many[Run](r, `SELECT * FROM runs WHERE task_id = $1 AND summary <> '' ORDER BY id DESC LIMIT $2`, id, limit)
}
