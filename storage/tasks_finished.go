package storage

// FinishedTasks lists a person's finished tasks, the one that ran last first.
func (r Reader) FinishedTasks(owner string, offset, limit int) ([]Task, error) {
	return many[Task](r, selectTasks+`owner = $1 AND state = 'finished'
		ORDER BY (SELECT coalesce(max(id), 0) FROM runs WHERE task_id = tasks.id) DESC, id LIMIT $2 OFFSET $3`, owner, limit, offset)
}
