package storage

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/riverqueue/river"
)

// State is where a run or a delivery stands.
type State string

// In each lane, the oldest open row is Queued, Running or Delayed, and the rest are Waiting.
const (
	Waiting State = "waiting" // behind an earlier row of its lane
	Queued  State = "queued"  // a job will pick it up
	Running State = "running" // a worker has claimed it
	Delayed State = "delayed" // it will be queued again at its wake time

	Held      State = "held" // a delivery that needs approval; it blocks no lane
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Open reports whether the row is still in its lane.
func (s State) Open() bool { return s == Waiting || s == Queued || s == Running || s == Delayed }

// isOpen is spelled exactly as in the partial indexes, or they would not be used.
const isOpen = `state IN ('waiting', 'queued', 'running', 'delayed')`

// Ticket is a row's place in its lane. Runs and deliveries both have one.
type Ticket struct {
	ID    int64  `db:"id"`
	Lane  string `db:"lane"`
	Queue string `db:"queue"`
	State State  `db:"state"`
	// Reason says why the row was delayed, failed or was cancelled.
	Reason string `db:"reason"`
	// Replica is the process that claimed the row last, and Claim is a random number for that claim.
	Replica string `db:"replica"`
	Claim   int64  `db:"claim"`
	// Attempt counts claims. A write by any attempt but the last gets ErrStale.
	Attempt int `db:"attempt"`
	// Faults and FailingSince describe the passing faults since the last progress.
	Faults       int       `db:"faults"`
	FailingSince time.Time `db:"failing_since"`
	// Interruptions counts the times that chief stopped during this work, and
	// Crashes those of them since the last progress.
	Interruptions int `db:"interruptions"`
	Crashes       int `db:"crashes"`

	CreatedAt time.Time `db:"created_at"`
	StartedAt time.Time `db:"started_at"`
	WakeAt    time.Time `db:"wake_at"`
	EndedAt   time.Time `db:"ended_at"`
}

// line is a table whose rows are worked one at a time per lane, in order.
type line string

const (
	runs       line = "runs"
	deliveries line = "deliveries"
)

// advance queues the oldest waiting row of a lane, unless another is ahead of it.
func (l line) advance(tx *Tx, lane string) error {
	return l.enqueue(tx, `id = (SELECT min(id) FROM `+string(l)+` WHERE lane = $1 AND `+isOpen+`)
		AND NOT EXISTS (SELECT 1 FROM `+string(l)+` WHERE lane = $1 AND `+isOpen+` AND state <> 'waiting')`, lane)
}

// enqueue marks the matching rows as queued and gives each a job.
func (l line) enqueue(tx *Tx, where string, args ...any) error {
	tickets, err := many[Ticket](tx.Reader, `UPDATE `+string(l)+` SET state = 'queued' WHERE `+where+` RETURNING id, queue`, args...)
	for _, t := range tickets {
		tx.jobs = append(tx.jobs, river.InsertManyParams{Args: job{l, t.ID}, InsertOpts: &river.InsertOpts{Queue: t.Queue}})
	}
	return err
}

// claim hands a queued row to a worker, or returns ErrStale if there is nothing to do.
func claim[Row any](ctx context.Context, s *Store, l line, id int64) (row Row, err error) {
	mine := rand.Int64() // If the answer to a commit is lost, the next try knows its own claim by this.
	err = s.Insist(ctx, func(tx *Tx) error {
		row, err = one[Row](tx.Reader, `UPDATE `+string(l)+` SET state = 'running', attempt = attempt + 1, replica = $3, claim = $4,
			started_at = CASE WHEN attempt = 0 THEN $2 ELSE started_at END
			WHERE id = $1 AND (state = 'queued' OR state = 'running' AND claim = $4) RETURNING *`, id, tx.Now, s.replica, mine)
		return err
	})
	if errors.Is(err, ErrNotFound) {
		err = ErrStale
	}
	return row, err
}

// update is the compare-and-set that every write of a worker goes through. In
// set, $1 and $2 are taken.
func (l line) update(tx *Tx, t *Ticket, set string, args ...any) error {
	changed, err := tx.changes(`UPDATE `+string(l)+` SET `+set+` WHERE id = $1 AND attempt = $2 AND state = 'running'`,
		append([]any{t.ID, t.Attempt}, args...)...)
	if err == nil && !changed {
		return ErrStale
	}
	return err
}

// progress records that the work moved on, which forgives earlier faults.
func (l line) progress(tx *Tx, t *Ticket) error {
	return l.update(tx, t, `crashes = 0, faults = 0, failing_since = $3`, time.Time{})
}

// delay sets a row aside until a time. It keeps its place in the lane. A reason marks the delay as a fault.
func (l line) delay(tx *Tx, t *Ticket, until time.Time, reason string) error {
	if reason == "" {
		return l.update(tx, t, `state = 'delayed', wake_at = $3`, until)
	}
	return l.update(tx, t, `state = 'delayed', wake_at = $3, reason = $4, faults = faults + 1,
		failing_since = CASE WHEN faults = 0 THEN $5 ELSE failing_since END`, until, reason, tx.Now)
}

// end closes a row and lets the next one in its lane go.
func (l line) end(tx *Tx, t *Ticket, state State, reason string) error {
	if err := l.update(tx, t, `state = $3, reason = $4, ended_at = $5`, state, reason, tx.Now); err != nil {
		return err
	}
	return l.advance(tx, t.Lane)
}

// isAbandoned matches rows whose process is gone. SQLite has no replicas on record, so at its start that is all that are running.
const isAbandoned = `state = 'running' AND replica NOT IN (SELECT id FROM replicas)`

// SettleTime is how long a request whose answer was lost may still take effect.
// Looking for its message any sooner could miss it, and post a second.
const SettleTime = 2 * time.Second

// recoverAbandoned queues abandoned runs again, and treats abandoned deliveries as perhaps sent.
func (tx *Tx) recoverAbandoned() error {
	const interrupted = `interruptions = interruptions + 1, crashes = crashes + 1 WHERE ` + isAbandoned
	if err := tx.exec(`UPDATE deliveries SET state = 'delayed', wake_at = $1, unsure = TRUE, `+interrupted, tx.Now.Add(SettleTime)); err != nil {
		return err
	}
	ids, err := many[int64](tx.Reader, `UPDATE runs SET `+interrupted+` RETURNING id`)
	for _, id := range ids {
		err = cmp.Or(err, runs.enqueue(tx, `id = $1`, id))
	}
	return err
}

// requeue makes the jobs anew from our rows, which are the truth.
func (tx *Tx) requeue() error {
	for _, l := range []line{runs, deliveries} {
		if err := l.enqueue(tx, isOpen+` AND state = 'queued'`); err != nil {
			return err
		}
	}
	return tx.recoverAbandoned()
}

// maxWoken bounds the scheduled posts that one tick wakes. When Slack limits
// thousands of them, their trying again must not crowd out live work.
const maxWoken = 100

// Wake queues the delayed runs and deliveries whose time has come.
func (s *Store) Wake(ctx context.Context) error {
	const due = `state = 'delayed' AND wake_at <= $1`
	for _, l := range []line{runs, deliveries} {
		// Look before taking the write lock: nearly every tick finds nothing.
		found, err := one[bool](s.Read(ctx), `SELECT EXISTS (SELECT 1 FROM `+string(l)+` WHERE `+due+`)`, s.Now())
		if found {
			err = s.Write(ctx, func(tx *Tx) error {
				return l.enqueue(tx, due+` AND (queue <> $2 OR id IN (SELECT id FROM `+string(l)+` WHERE `+due+` AND queue = $2 ORDER BY wake_at LIMIT $3))`,
					tx.Now, queueOutbox, maxWoken)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Backlog lists the runs and deliveries that are at the head of a lane.
func (r Reader) Backlog() ([]Ticket, error) {
	const heads = ` WHERE ` + isOpen + ` AND state <> 'waiting'`
	return many[Ticket](r, `SELECT id, queue, state, wake_at FROM runs`+heads+
		` UNION ALL SELECT id, queue, state, wake_at FROM deliveries`+heads)
}
