package queue

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"chief/storage"
)

// Waits are stored as times of the wall clock, which may be set back while they last.

// dueAtOnce dates every job long ago. River would date it now, and keep it back if the clock then stepped behind that.
var dueAtOnce = river.HookInsertBeginFunc(func(_ context.Context, job *rivertype.JobInsertParams) error {
	if job.State == rivertype.JobStateAvailable {
		job.ScheduledAt = new(time.Unix(0, 0).UTC())
	}
	return nil
})

// FollowClock moves all waits back by as much as the wall clock has been set back since the last call. It is for one goroutine.
func (q *Queue) FollowClock(ctx context.Context) error {
	_, lost := q.Steady()
	step := lost - q.followed
	if step == 0 {
		return nil
	}
	err := q.Write(ctx, func(tx *storage.Tx) error { return bringForward(tx, step) })
	if err == nil {
		q.followed = lost
		q.Log.Warn("the clock was set back", "by", step.Round(time.Second))
	}
	return err
}

// followEarlierStep ends all waits if one of them began in the future: the clock was then set back, by an unknown amount, while chief was not running.
func (q *Queue) followEarlierStep(ctx context.Context) error {
	const ahead = ` WHERE state = 'delayed' AND started_at > $1`
	r := q.Read(ctx)
	stepped, err := storage.One[bool](r, `SELECT EXISTS (SELECT 1 FROM runs`+ahead+`) OR EXISTS (SELECT 1 FROM deliveries`+ahead+`)`, r.Now.Add(time.Second))
	if err != nil || !stepped {
		return err
	}
	return q.Write(ctx, func(tx *storage.Tx) error { return bringForward(tx, math.MaxInt64) })
}

// bringForward leaves each wait at least the SettleTime. So it is safe on a row
// that was delayed after the step, and when several replicas do it for the same step.
func bringForward(tx *storage.Tx, step time.Duration) error {
	soonest := tx.Now.Add(SettleTime)
	for _, l := range []Worklist{Runs, Deliveries} {
		rows, err := storage.Many[Ticket](tx.Reader, `SELECT id, wake_at FROM `+string(l)+` WHERE state = 'delayed' AND wake_at > $1 ORDER BY id`, soonest)
		for _, row := range rows {
			wake := soonest.Add(max(0, row.WakeAt.Sub(soonest)-step))
			err = cmp.Or(err, tx.Exec(`UPDATE `+string(l)+` SET wake_at = $2 WHERE id = $1 AND state = 'delayed' AND wake_at = $3`, row.ID, wake, row.WakeAt))
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(tx.Exec(`UPDATE set_aside SET retry_at = $1 WHERE retry_at > $1`, tx.Now),
		inBoth(tx, `tell_at = $1 WHERE `+IsOpen+` AND tell_at > $1`, soonest),
		inBoth(tx, `failing_since = $1 WHERE `+IsOpen+` AND failing_since > $1`, tx.Now))
}
