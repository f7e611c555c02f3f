package queue

import (
	"cmp"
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

// recoverAbandoned queues abandoned runs again, and treats abandoned deliveries as perhaps sent.
func recoverAbandoned(tx *storage.Tx) error {
	const interrupted = `interruptions = interruptions + 1, crashes = crashes + 1 WHERE ` + isAbandoned
	if err := tx.Exec(`UPDATE deliveries SET state = 'delayed', wake_at = $1, unsure = TRUE, `+interrupted, tx.Now.Add(SettleTime)); err != nil {
		return err
	}
	ids, err := storage.Many[int64](tx.Reader, `UPDATE runs SET `+interrupted+` RETURNING id`)
	for _, id := range ids {
		err = cmp.Or(err, Runs.Enqueue(tx, `id = $1`, id))
	}
	return err
}

// Requeue makes the jobs anew from our rows, which are the truth. No other process may be at work.
func Requeue(tx *storage.Tx) error {
	const queued = IsOpen + ` AND state = 'queued'`
	return errors.Join(tx.Exec(`DELETE FROM river_job`), tx.Exec(`DELETE FROM river_leader`),
		Runs.Enqueue(tx, queued), Deliveries.Enqueue(tx, queued), recoverAbandoned(tx))
}

// rescue gives new jobs to the rows whose replica has gone, and to those whose job was taken and then lost.
func (q *Queue) rescue(ctx context.Context) error {
	// A job has served its purpose once its row is claimed, which takes no time.
	const spentJobs = ` FROM river_job WHERE state IN ('running', 'retryable', 'discarded') AND attempted_at < now() - interval '5 seconds'`
	found, err := storage.One[bool](q.Read(ctx), `SELECT EXISTS (SELECT 1 FROM runs WHERE `+isAbandoned+`)
		OR EXISTS (SELECT 1 FROM deliveries WHERE `+isAbandoned+`) OR EXISTS (SELECT 1`+spentJobs+`)`)
	if err != nil || !found {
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
		return recoverAbandoned(tx)
	})
}
