package queue

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
	alike := map[resumption][]int64{} // Every other write waits for this one, so they share their statements.
	for _, s := range cutOff {
		crashes, wait := s.sentence(cutOff)
		how := resumption{s.List, crashes, wait}
		alike[how] = append(alike[how], s.ID)
	}
	for how, all := range alike {
		for ids := range slices.Chunk(all, resumedAtOnce) {
			err = cmp.Or(err, how.resume(tx, ids))
		}
	}
	return err
}

const resumedAtOnce = 500

// resumption is how abandoned rows are worked again.
type resumption struct {
	list    Worklist
	crashes int
	wait    time.Duration
}

// resume has rows worked again after their wait. A delivery has perhaps been sent.
func (how resumption) resume(tx *storage.Tx, ids []int64) error {
	set, wait := `state = 'delayed', wake_at = $1, line = '', turn = 0, why = '', crashes = $2, interruptions = interruptions + 1`, how.wait
	if how.list == Deliveries {
		set, wait = set+`, unsure = TRUE`, wait+SettleTime
	}
	in, args := storage.List(3, ids)
	resumed, err := storage.Many[int64](tx.Reader, `UPDATE `+string(how.list)+` SET `+set+` WHERE id IN `+in+` AND `+isAbandoned+` RETURNING id`,
		append([]any{tx.Now.Add(wait), how.crashes}, args...)...)
	if err != nil || len(resumed) == 0 || wait > 0 {
		return err
	}
	in, args = storage.List(1, resumed)
	return how.list.Enqueue(tx, `id IN `+in, args...)
}

// Requeue makes the jobs anew from our rows, which are the truth. No other process may be at work.
func Requeue(tx *storage.Tx) error {
	const queued = IsOpen + ` AND state = 'queued'`
	return errors.Join(tx.Exec(`DELETE FROM river_job`), tx.Exec(`DELETE FROM river_leader`),
		Runs.Enqueue(tx, queued), Deliveries.Enqueue(tx, queued), recoverAbandoned(tx, true))
}

const (
	anyRunning   = `EXISTS (SELECT 1 FROM runs WHERE state = 'running') OR EXISTS (SELECT 1 FROM deliveries WHERE state = 'running')`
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
