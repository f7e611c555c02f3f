package ledger

import (
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/queue"
)

// StoredStep is a reply of the model, with the results of its calls so far.
type StoredStep struct {
	Body    core.JSON
	Results []StoredResult
}

// StoredResult is what the model was shown of a call, and what the call came to.
type StoredResult struct {
	Step, Call int
	Body       core.JSON
	Effect     core.Effect
	// Remains, if set, takes the Body's place when the run ends.
	Remains core.JSON
}

// progress records that a run moved on, which forgives earlier faults.
func progress(tx *storage.Tx, run *Run, exposed bool) error {
	err := queue.Runs.Update(tx, &run.Ticket, `crashes = 0, faults = 0, failing_since = $3, tell_at = $3, exposed = exposed OR $4`, time.Time{}, exposed)
	if err != nil {
		return err
	}
	return queue.Runs.GotThrough(tx, &run.Ticket)
}

// SaveStep stores a reply of the model, before any of its calls is run, and whether its request held outside text.
func SaveStep(tx *storage.Tx, run *Run, step int, body core.JSON, exposed bool) error {
	if err := progress(tx, run, exposed); err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO steps (run_id, step, body) VALUES ($1, $2, $3)`, run.ID, step, body)
}

// SaveAnswer is SaveStep for a last reply, in the write that ends its run. An earlier chief may have stored it already.
func SaveAnswer(tx *storage.Tx, run *Run, step int, body core.JSON) error {
	return tx.Exec(`INSERT INTO steps (run_id, step, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, run.ID, step, body)
}

// SaveResult stores the result of a call. It belongs in the transaction of the
// call's own writes: its key is what keeps them from being made twice.
func SaveResult(tx *storage.Tx, run *Run, result StoredResult) error {
	if err := progress(tx, run, result.Effect.Outside); err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO results (run_id, step, call, body, effect, remains) VALUES ($1, $2, $3, $4, $5, $6)`,
		run.ID, result.Step, result.Call, result.Body, storage.AsJSON(result.Effect), result.Remains)
}

// dropFleeting forgets what only the run itself had to read: some results, and the posts, mails or meetings that started it.
func dropFleeting(tx *storage.Tx, run *Run) (err error) {
	if run.Frame.State != "" { // Without a frame, it has called no tool.
		err = tx.Exec(`UPDATE results SET body = remains, remains = NULL WHERE run_id = $1 AND remains IS NOT NULL`, run.ID)
	}
	if err == nil && run.Firing.Events > 0 && len(run.Prompt) > 0 {
		err = queue.Runs.Update(tx, &run.Ticket, `prompt = NULL`)
	}
	return err
}

// Steps returns what a run has stored so far, in order.
func Steps(r storage.Reader, runID int64) ([]StoredStep, error) {
	rows, err := storage.Many[StoredResult](r, `SELECT step, -1 AS call, body, '{}' AS effect FROM steps WHERE run_id = $1
		UNION ALL SELECT step, call, body, effect FROM results WHERE run_id = $1 ORDER BY step, call`, runID)
	var steps []StoredStep
	for _, row := range rows {
		if row.Call < 0 {
			steps = append(steps, StoredStep{Body: row.Body})
		} else {
			steps[row.Step].Results = append(steps[row.Step].Results, row)
		}
	}
	return steps, err
}

// LinksReturned lists the links in the results of a run's tools.
func LinksReturned(r storage.Reader, runID int64) (links []string, err error) {
	results, err := storage.Many[StoredResult](r, `SELECT effect FROM results WHERE run_id = $1`, runID)
	for _, result := range results {
		links = append(links, result.Effect.Links...)
	}
	return links, err
}
