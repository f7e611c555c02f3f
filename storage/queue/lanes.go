package queue

import (
	"context"
	"errors"
	"time"

	"chief/storage"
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

// IsOpen is spelled exactly as in the partial indexes, or they would not be used.
const IsOpen = `state IN ('waiting', 'queued', 'running', 'delayed')`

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
	// Line is where the row waits at a limit, or was last called from, and Turn is its round there.
	Line string `db:"line"`
	Turn int64  `db:"turn"`
	// Why is what its person is told if the row still waits at TellAt. Told is set once they know.
	Why    string    `db:"why"`
	TellAt time.Time `db:"tell_at"`
	Told   bool      `db:"told"`

	CreatedAt time.Time `db:"created_at"`
	StartedAt time.Time `db:"started_at"`
	WakeAt    time.Time `db:"wake_at"`
	EndedAt   time.Time `db:"ended_at"`
}

// Worklist is a table whose rows are worked one at a time per lane, in order.
type Worklist string

// The worklists.
const (
	Runs       Worklist = "runs"
	Deliveries Worklist = "deliveries"
)

// Entering is the SQL for a new row's state, given that for its lane and for the state that it has if it is not to enter one.
func (l Worklist) Entering(lane, otherwise string) string {
	return `coalesce(nullif(` + otherwise + `, ''),
		CASE WHEN EXISTS (SELECT 1 FROM ` + string(l) + ` WHERE lane = ` + lane + ` AND ` + IsOpen + `) THEN 'waiting' ELSE 'queued' END)`
}

// Insert runs a statement that adds a row as Entering says, and gives the row a job if it is first in its lane.
// The write's scope must cover the lane.
func (l Worklist) Insert(tx *storage.Tx, statement string, args ...any) (int64, error) {
	t, err := storage.One[Ticket](tx.Reader, statement+` RETURNING id, queue, state`, args...)
	if t.State == Queued {
		tx.AddJobs(storage.Job{Table: string(l), ID: t.ID, Queue: t.Queue})
	}
	return t.ID, err
}

// Advance queues the oldest waiting row of a lane, unless another is ahead of it. The write's scope must cover the lane.
func (l Worklist) Advance(tx *storage.Tx, lane string) error {
	return l.enqueue(tx, `id = (SELECT min(id) FROM `+string(l)+` WHERE lane = $1 AND `+IsOpen+`)
		AND NOT EXISTS (SELECT 1 FROM `+string(l)+` WHERE lane = $1 AND `+IsOpen+` AND state <> 'waiting')`, lane)
}

// Enqueue marks the matching rows as queued and gives each a job.
func (l Worklist) Enqueue(tx *storage.Tx, where string, args ...any) error {
	tx.NeedsAll()
	return l.enqueue(tx, where, args...)
}

func (l Worklist) enqueue(tx *storage.Tx, where string, args ...any) error {
	jobs, err := storage.Many[storage.Job](tx.Reader, `UPDATE `+string(l)+` SET state = 'queued' WHERE `+where+` RETURNING '`+string(l)+`' AS "table", id, queue`, args...)
	tx.AddJobs(jobs...)
	return err
}

// Update is the compare-and-set that every write of a worker goes through. In set, $1 and $2 are taken.
func (l Worklist) Update(tx *storage.Tx, t *Ticket, set string, args ...any) error {
	return tx.MustChange(storage.ErrStale, `UPDATE `+string(l)+` SET `+set+` WHERE id = $1 AND attempt = $2 AND state = 'running'`,
		append([]any{t.ID, t.Attempt}, args...)...)
}

// Delay sets a row aside until a time. It keeps its place in the lane. A reason marks the delay as a fault.
func (l Worklist) Delay(tx *storage.Tx, t *Ticket, until time.Time, reason string) error {
	if reason == "" {
		return l.Update(tx, t, `state = 'delayed', wake_at = $3, line = '', why = ''`, until)
	}
	return l.Update(tx, t, `state = 'delayed', wake_at = $3, line = '', why = '', reason = $4, faults = faults + 1,
		failing_since = CASE WHEN faults = 0 THEN $5 ELSE failing_since END`, until, reason, tx.Now)
}

// CountFault notes a passing fault of a row that goes on to wait in a line.
func (l Worklist) CountFault(tx *storage.Tx, t *Ticket) error {
	return l.Update(tx, t, `faults = faults + 1, failing_since = CASE WHEN faults = 0 THEN $3 ELSE failing_since END`, tx.Now)
}

// End closes a row and lets the next one in its lane go. It also sets what set says, with args from $6 on.
func (l Worklist) End(tx *storage.Tx, t *Ticket, state State, reason, set string, args ...any) error {
	if err := l.Update(tx, t, `state = $3, reason = $4, ended_at = $5, why = '', `+set, append([]any{state, reason, tx.Now}, args...)...); err != nil {
		return err
	}
	return errors.Join(l.GotThrough(tx, t), l.Advance(tx, t.Lane))
}

// maxWoken bounds the scheduled posts that one tick wakes, and the lines that it calls. When
// thousands have failed, their trying again must not crowd out live work.
const maxWoken = 100

// Wake queues the delayed runs and deliveries whose time has come.
func Wake(ctx context.Context, s *storage.Store) error {
	// Look before taking the write lock: nearly every tick finds nothing.
	due, err := storage.Many[Worklist](s.Read(ctx), `SELECT 'runs' WHERE EXISTS (SELECT 1 FROM runs WHERE `+isDue+`)
		UNION ALL SELECT 'deliveries' WHERE EXISTS (SELECT 1 FROM deliveries WHERE `+isDue+`)`, s.Now())
	for _, l := range due {
		err = errors.Join(err, s.Write(ctx, l.wake))
	}
	return err
}

const isDue = `state = 'delayed' AND wake_at <= $1`

func (l Worklist) wake(tx *storage.Tx) error {
	const free = isDue + ` AND line = '' AND crashes < $2`
	err := l.Enqueue(tx, free+` AND (queue <> $3 OR id IN (SELECT id FROM `+string(l)+` WHERE `+free+` AND queue = $3 ORDER BY wake_at LIMIT $4))`,
		tx.Now, aloneAfter, Outbox, maxWoken)
	return errors.Join(err, l.callDue(tx), wakeForTrial(tx))
}

// Backlog lists the runs and deliveries that are at the head of a lane.
func Backlog(r storage.Reader) ([]Ticket, error) {
	const heads = ` WHERE ` + IsOpen + ` AND state <> 'waiting'`
	return storage.Many[Ticket](r, `SELECT id, queue, state, wake_at FROM runs`+heads+
		` UNION ALL SELECT id, queue, state, wake_at FROM deliveries`+heads)
}
