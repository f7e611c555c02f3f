package upkeep

import (
	"errors"

	"chief/storage"
	"chief/storage/queue"
)

// Load is the work that is waiting now.
type Load struct {
	// Depths counts the open runs and deliveries.
	Depths map[Standing]int

	Approvals int
}

// Standing is a state in a queue.
type Standing struct {
	Queue string
	State queue.State
}

// ReadLoad reads only the indexes of open rows, and those rows.
func ReadLoad(r storage.Reader) (load Load, err error) {
	const byQueue = ` WHERE ` + queue.IsOpen + ` GROUP BY queue, state`
	depths, err := storage.Many[struct {
		Standing
		Count int
	}](r, `SELECT queue, state, count(*) AS count FROM runs`+byQueue+
		` UNION ALL SELECT queue, state, count(*) FROM deliveries`+byQueue)
	load.Depths = map[Standing]int{}
	for _, depth := range depths {
		load.Depths[depth.Standing] = depth.Count
	}

	var approvalErr error
	load.Approvals, approvalErr = storage.One[int](r, `SELECT count(*) FROM approvals WHERE state = 'pending'`)
	return load, errors.Join(err, approvalErr)
}
