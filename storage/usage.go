package storage

import "time"

// Usage is the cost of one model call, in tokens.
type Usage struct {
	Model                 string
	Input, Output, Cached int
}

// AddUsage records a model call of a run.
func (tx *Tx) AddUsage(run *Run, u Usage) error {
	return tx.exec(`INSERT INTO usage (run_id, person, task_id, model, input, output, cached, used_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		run.ID, run.Person, run.TaskID, u.Model, u.Input, u.Output, u.Cached, tx.Now)
}

// Spending sums model calls.
type Spending struct {
	// TaskID is empty for conversations.
	TaskID string `db:"task_id"`
	Calls  int    `db:"calls"`
	Tokens int    `db:"tokens"`
}

// SpendingSince sums a person's model calls by task, the dearest first.
func (r Reader) SpendingSince(person string, since time.Time) ([]Spending, error) {
	return many[Spending](r, `SELECT task_id, count(*) AS calls, sum(input + output) AS tokens FROM usage
		WHERE person = $1 AND used_at >= $2 GROUP BY task_id ORDER BY tokens DESC`, person, since)
}

// RunSpending sums the model calls of one run.
func (r Reader) RunSpending(runID int64) (Spending, error) {
	return one[Spending](r, `SELECT count(*) AS calls, coalesce(sum(input + output), 0) AS tokens FROM usage WHERE run_id = $1`, runID)
}

// SpendingBetween is SpendingSince for the calls before a time.
func (r Reader) SpendingBetween(person string, from, to time.Time) ([]Spending, error) {
	return many[Spending](r, `SELECT task_id, count(*) AS calls, sum(input + output) AS tokens FROM usage
		WHERE person = $1 AND used_at >= $2 AND used_at < $3 GROUP BY task_id`, person, from, to)
}
