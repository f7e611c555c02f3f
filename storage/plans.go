package storage

import "chief/core"

// planScope keeps a plan with its thread, so that a later message can take it up; a task's stays with its run.
func (run *Run) planScope() string {
	if run.Kind == TaskRun {
		return run.AddressScope()
	}
	return run.Place.Key()
}

// SavePlan stores the plan of the run's thread.
func (tx *Tx) SavePlan(run *Run, plan core.JSON) error {
	return tx.exec(`INSERT INTO plans (scope, body) VALUES ($1, $2) ON CONFLICT (scope) DO UPDATE SET body = $2`, run.planScope(), plan)
}

// Plan returns the plan of the run's thread, or ErrNotFound.
func (r Reader) Plan(run *Run) (core.JSON, error) {
	return one[core.JSON](r, `SELECT body FROM plans WHERE scope = $1`, run.planScope())
}
