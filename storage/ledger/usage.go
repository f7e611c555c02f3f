package ledger

import (
	"cmp"
	"time"

	"chief/core"
	"chief/storage"
)

// RunModels lists the models that answered in a run, in the order in which they first did.
func RunModels(r storage.Reader, runID int64) ([]string, error) {
	return storage.Many[string](r, `SELECT model FROM usage WHERE run_id = $1 AND model <> '' GROUP BY model ORDER BY min(used_at), model`, runID)
}

// Usage is the cost of one model call, in tokens.
type Usage struct {
	Model                 string
	Input, Output, Cached int
}

// AddUsage records a model call of a run.
func AddUsage(tx *storage.Tx, run *Run, u Usage) error {
	return tx.Exec(`INSERT INTO usage (run_id, person, task_id, model, input, output, cached, used_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		run.ID, run.Person, run.TaskID, u.Model, u.Input, u.Output, u.Cached, tx.Now)
}

// UsedWithin reports whether the model has lately answered anybody. It names the people so that their index answers it.
func UsedWithin(r storage.Reader, age time.Duration) (bool, error) {
	return r.Exists(`usage WHERE person IN (SELECT id FROM people) AND used_at > $1`, r.Now.Add(-age))
}

// Spending sums model calls.
type Spending struct {
	// TaskID is empty for conversations.
	TaskID string `db:"task_id"`
	Calls  int    `db:"calls"`
	Tokens int    `db:"tokens"`
}

// SpendingOn sums a person's model calls by task, the dearest first. The days are their own, with today as zero.
func SpendingOn(r storage.Reader, person core.Person, firstDay, lastDay int) ([]Spending, error) {
	return storage.Many[Spending](r, `SELECT task_id, count(*) AS calls, sum(input + output) AS tokens FROM usage
		WHERE person = $1 AND used_at >= $2 AND used_at < $3 GROUP BY task_id ORDER BY tokens DESC`,
		person.ID, core.DayStart(r.Now, person, firstDay), core.DayStart(r.Now, person, lastDay+1))
}

// RunSpending sums the model calls of one run.
func RunSpending(r storage.Reader, runID int64) (Spending, error) {
	return storage.One[Spending](r, `SELECT count(*) AS calls, coalesce(sum(input + output), 0) AS tokens FROM usage WHERE run_id = $1`, runID)
}

// TaskTitle returns what a task that has run was last called.
func TaskTitle(r storage.Reader, taskID string) (string, error) {
	firing, err := storage.One[Firing](r, `SELECT firing FROM runs WHERE task_id = $1 ORDER BY id DESC LIMIT 1`, taskID)
	return cmp.Or(firing.Title, "A task"), err
}
