package storage

import "chief/core"

// StoredStep is a reply of the model, with the results of its calls so far.
type StoredStep struct {
	Body    core.JSON
	Results map[int]core.JSON // by the call's position
}

// SaveStep stores a reply of the model, before any of its calls is run.
func (tx *Tx) SaveStep(run *Run, step int, body core.JSON) error {
	if err := runs.progress(tx, &run.Ticket); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO steps (run_id, step, body) VALUES ($1, $2, $3)`, run.ID, step, body)
}

// SaveResult stores the result of a call. It belongs in the transaction of the
// call's own writes: its key is what keeps them from being made twice.
func (tx *Tx) SaveResult(run *Run, step, call int, body core.JSON) error {
	if err := runs.progress(tx, &run.Ticket); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO results (run_id, step, call, body) VALUES ($1, $2, $3, $4)`, run.ID, step, call, body)
}

// Steps returns what a run has stored so far, in order.
func (r Reader) Steps(runID int64) ([]StoredStep, error) {
	type row struct {
		Step, Call int
		Body       core.JSON
	}
	rows, err := many[row](r, `SELECT step, -1 AS call, body FROM steps WHERE run_id = $1
		UNION ALL SELECT step, call, body FROM results WHERE run_id = $1 ORDER BY step, call`, runID)
	var steps []StoredStep
	for _, row := range rows {
		if row.Call < 0 {
			steps = append(steps, StoredStep{Body: row.Body, Results: map[int]core.JSON{}})
		} else {
			steps[row.Step].Results[row.Call] = row.Body
		}
	}
	return steps, err
}
