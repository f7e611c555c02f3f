package storage

import (
	"errors"
	"time"
)

// Queues names every queue.
var Queues = []string{queueLive, queueScheduled, queueAnswers, queueOutbox, queueMail}

// Load is the work that is waiting now.
type Load struct {
	// Depths counts the open runs and deliveries.
	Depths map[Stage]int
	// Overdue is how long the longest due task has been waiting for a tick.
	Overdue   time.Duration
	Approvals int
}

// Stage is a state in a queue.
type Stage struct {
	Queue string
	State State
}

// Load reads only the indexes of open rows, and those rows.
func (r Reader) Load() (load Load, err error) {
	const byQueue = ` WHERE ` + isOpen + ` GROUP BY queue, state`
	depths, err := many[struct {
		Stage
		Count int
	}](r, `SELECT queue, state, count(*) AS count FROM runs`+byQueue+
		` UNION ALL SELECT queue, state, count(*) FROM deliveries`+byQueue)
	load.Depths = map[Stage]int{}
	for _, depth := range depths {
		load.Depths[depth.Stage] = depth.Count
	}
	due, dueErr := r.DueTasks(1)
	for _, task := range due {
		load.Overdue = r.Now.Sub(task.NextAt)
	}
	var approvalErr error
	load.Approvals, approvalErr = one[int](r, `SELECT count(*) FROM approvals WHERE state = 'pending'`)
	return load, errors.Join(err, dueErr, approvalErr)
}
