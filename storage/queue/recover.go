package queue

import (
	"context"
	"errors"
	"time"

	"chief/storage"
)

// isAbandoned matches rows whose process is gone. SQLite has no replicas on record, so at its start that is all that are running.
const isAbandoned = `state = 'running' AND replica NOT IN (SELECT id FROM replicas)`

// SettleTime is how long a request whose answer was lost may still take effect.
// Looking for its message any sooner could miss it, and post a second.
const SettleTime = 2 * time.Second

// recoverAbandoned resumes the work that a crash has cut off. Finding none tells
// something only if a process has surely stopped: another replica may have been quicker.
func recoverAbandoned(tx *storage.Tx, stopped bool) error {
	cutOff, err := suspects(tx.Reader, isAbandoned)
	if err == nil && (stopped || len(cutOff) > 0) {
		err = judge(tx, cutOff)
	}
	for i := 0; err == nil && i < len(cutOff); i++ {
		crashes, wait := cutOff[i].sentence(cutOff)
		err = cutOff[i].resume(tx, crashes, wait)
	}
	return err
}

// resume has an abandoned row worked again after a wait. A delivery has perhaps been sent.
func (s suspect) resume(tx *storage.Tx, crashes int, wait time.Duration) error {
	set := `state = 'delayed', wake_at = $2, line = '', turn = 0, why = '', crashes = $3, interruptions = interruptions + 1`
	if s.List == Deliveries {
		set, wait = set+`, unsure = TRUE`, wait+SettleTime
	}
	changed, err := tx.Changes(`UPDATE `+string(s.List)+` SET `+set+` WHERE id = $1 AND `+isAbandoned, s.ID, tx.Now.Add(wait), crashes)
	if err != nil || !changed || wait > 0 {
		return err
	}
	return s.List.Enqueue(tx, `id = $1`, s.ID)
}

// Requeue makes the jobs anew from our rows, which are the truth. No other process may be at work.
func Requeue(tx *storage.Tx) error {
	const queued = IsOpen + ` AND state = 'queued'`
	return errors.Join(tx.Exec(`DELETE FROM river_job`), tx.Exec(`DELETE FROM river_leader`),
		Runs.Enqueue(tx, queued), Deliveries.Enqueue(tx, queued), recoverAbandoned(tx, true))
}

const (
	anyAbandoned = `EXISTS (SELECT 1 FROM runs WHERE ` + isAbandoned + `) OR EXISTS (SELECT 1 FROM deliveries WHERE ` + isAbandoned + `)`
	// A job has served its purpose once its row is claimed, which takes no time.
	spentJobs = ` FROM river_job WHERE state IN ('running', 'retryable', 'discarded') AND attempted_at < now() - interval '5 seconds'`
	anySpent  = `EXISTS (SELECT 1` + spentJobs + `)`
)

// rescue gives new jobs to the rows whose replica has gone, and to those whose job was taken and then lost.
// A replica that died with nothing in hand matters too: it clears the suspects.
func (q *Queue) rescue(ctx context.Context, died bool) error {
	found, err := storage.One[struct{ Rows, Jobs bool }](q.Read(ctx), `SELECT `+anyAbandoned+` AS "rows", `+anySpent+` AS jobs`)
	if err != nil || !found.Rows && !found.Jobs && !died {
		return err
	}
	return q.Write(ctx, func(tx *storage.Tx) error {
		jobs, err := storage.Many[job](tx.Reader, `DELETE`+spentJobs+` RETURNING args->>'line' AS "table", (args->>'id')::bigint AS id`)
		for _, j := range jobs {
			if l := Worklist(j.Table); err == nil && (l == Runs || l == Deliveries) {
				err = l.Enqueue(tx, `id = $1 AND state = 'queued'`, j.ID)
			}
		}
		if err != nil {
			return err
		}
		return recoverAbandoned(tx, died && !found.Rows)
	})
}
