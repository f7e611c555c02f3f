package storage

// RunModels lists the models that answered in a run, in the order in which they first did.
func (r Reader) RunModels(runID int64) ([]string, error) {
	return many[string](r, `SELECT model FROM usage WHERE run_id = $1 AND model <> '' GROUP BY model ORDER BY min(used_at), model`, runID)
}
