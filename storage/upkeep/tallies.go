package upkeep

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// Measure is something that is counted, as a rule for as long as the installation lasts.
type Measure string

// The measures, with what the Kind and the Outcome of their Series are.
const (
	RunsEnded       Measure = "runs"       // the RunKind; the State
	DeliveriesEnded Measure = "deliveries" // the surface; the State
	TokensUsed      Measure = "tokens"     // input, output or cached
	// The durations have a series for each of the Bounds, and one of the kind Sum, in milliseconds.
	TaskLateness Measure = "lateness"
	AnswerTime   Measure = "answers"
	// These two are of the present, and are not stored.
	OpenWork         Measure = "open" // the queue; the State
	PendingApprovals Measure = "approvals"

	reached Measure = "reached" // the line; its value is the last id that has been looked at
)

// Series names one number.
type Series struct {
	Measure       Measure
	Kind, Outcome string
}

// Tallies are counts of work. A missing one is zero.
type Tallies map[Series]int64

// Bounds divide durations. Each is counted under the first that it does not exceed.
var Bounds = []time.Duration{
	250 * time.Millisecond, time.Second, 3 * time.Second, 10 * time.Second, 30 * time.Second,
	time.Minute, 5 * time.Minute, time.Hour, Unbounded,
}

// Unbounded is the last of the Bounds, and Sum the Kind of a total of durations.
const (
	Unbounded = time.Duration(1<<63 - 1)
	Sum       = "sum"
)

// UpTo is the series that counts the durations between a bound and the one before it.
func (m Measure) UpTo(bound time.Duration) Series {
	return Series{Measure: m, Kind: strconv.FormatInt(bound.Milliseconds(), 10)}
}

func (t Tallies) observe(m Measure, d time.Duration) {
	d = max(0, d)
	i, _ := slices.BinarySearch(Bounds, d)
	t[m.UpTo(Bounds[i])]++
	t[Series{Measure: m, Kind: Sum}] += d.Milliseconds()
}

// ReadTallies returns the counts as of the last Tally, and those of the present, for which it reads only open rows.
func ReadTallies(r storage.Reader) (Tallies, error) {
	const open, byQueue = ` UNION ALL SELECT '` + OpenWork + `', queue, state, count(*) FROM `, ` WHERE ` + queue.IsOpen + ` GROUP BY queue, state`
	rows, err := storage.Many[struct {
		Series
		Value int64
	}](r, string(`SELECT measure, kind, outcome, value FROM tallies`+open+`runs`+byQueue+open+`deliveries`+byQueue+
		` UNION ALL SELECT '`+PendingApprovals+`', '', '', count(*) FROM approvals WHERE state = 'pending'`))
	tallies := Tallies{}
	for _, row := range rows {
		tallies[row.Series] = row.Value
	}
	return tallies, err
}

// tallyBatch bounds a transaction of counting.
const tallyBatch = 200

// Tally counts the runs, deliveries and model calls that have ended since it was last called,
// by any replica. It reads no row that has been counted, and with nothing to count it writes nothing.
func (db Database) Tally(ctx context.Context) error {
	return errors.Join(runTally.run(ctx, db.Store), deliveryTally.run(ctx, db.Store), countUsage(ctx, db.Store))
}

func countUsage(ctx context.Context, s *storage.Store) error {
	for {
		if more, err := s.Read(ctx).Exists(`usage WHERE NOT counted`); err != nil || !more {
			return err
		} else if err := s.Write(ctx, ledger.CountUsage); err != nil {
			return err
		}
	}
}

// tallied is what is counted of a run or a delivery.
type tallied struct {
	queue.Ticket
	Kind                  ledger.RunKind
	Firing                ledger.Firing
	Input, Output, Cached int64
	Purpose               ledger.Purpose
	Place                 core.Place
	ApprovalID            string `db:"approval_id"`
}

// tally counts the rows of a list, which its query calls l.
type tally struct {
	list  queue.Worklist
	query string
	add   func(Tallies, tallied)
}

var (
	runTally = tally{queue.Runs, `SELECT id, state, kind, firing, attempt, created_at, started_at, ended_at` +
		tokens("input") + tokens("output") + tokens("cached") + ` FROM runs AS l`, Tallies.addRun}
	deliveryTally = tally{queue.Deliveries, `SELECT id, state, purpose, place, approval_id, ended_at,
		coalesce((SELECT firing FROM runs WHERE runs.id = l.run_id AND runs.attempt = 0), '{}') AS firing FROM deliveries AS l`, Tallies.addDelivery}
)

func tokens(column string) string {
	return `, (SELECT coalesce(sum(u.` + column + `), 0) FROM usage AS u WHERE u.run_id = l.id) AS ` + column
}

func (t tally) run(ctx context.Context, s *storage.Store) error {
	for {
		if rows, err := t.untallied(s.Read(ctx), 1); err != nil || len(rows) == 0 {
			return err
		} else if err := s.Write(ctx, t.count); err != nil {
			return err
		}
	}
}

// untallied lists rows that are new or, if there are none, that have ended since they were passed.
// Ids are committed in order, so none can appear behind the last that was reached.
func (t tally) untallied(r storage.Reader, limit int) ([]tallied, error) {
	rows, err := storage.Many[tallied](r, t.query+` WHERE l.id > coalesce((SELECT value FROM tallies WHERE measure = $1 AND kind = $2), 0)
		ORDER BY l.id LIMIT $3`, reached, t.list, limit)
	if err != nil || len(rows) > 0 {
		return rows, err
	}
	return storage.Many[tallied](r, t.query+` WHERE l.id IN (SELECT id FROM untallied WHERE line = $1) AND l.state IN ('done', 'failed', 'cancelled') LIMIT $2`, t.list, limit)
}

// count makes a few statements however many rows there are, since every other write waits for it.
func (t tally) count(tx *storage.Tx) error {
	rows, err := t.untallied(tx.Reader, tallyBatch)
	if err != nil || len(rows) == 0 {
		return err
	}
	more, last := Tallies{}, int64(0)
	var ended []int64
	var passed, sums []any
	for _, row := range rows {
		if last = max(last, row.ID); row.State.Open() || row.State == queue.Held {
			passed = append(passed, t.list, row.ID)
		} else {
			t.add(more, row)
			ended = append(ended, row.ID)
		}
	}
	for series, n := range more {
		sums = append(sums, series.Measure, series.Kind, series.Outcome, n)
	}
	const adding = ` ON CONFLICT (measure, kind, outcome) DO UPDATE SET value = `
	columns := []string{"measure", "kind", "outcome", "value"}
	in, ids := storage.List(2, append(ended, 0)) // No row has that id, and a list must have one.
	return cmp.Or(
		tx.Exec(`DELETE FROM untallied WHERE line = $1 AND id IN `+in, append([]any{t.list}, ids...)...),
		tx.InsertRows("untallied", []string{"line", "id"}, passed, ""),
		tx.InsertRows("tallies", columns, sums, adding+`tallies.value + excluded.value`),
		tx.InsertRows("tallies", columns, []any{reached, t.list, "", last}, adding+`excluded.value WHERE tallies.value < excluded.value`),
	)
}

func (t Tallies) addRun(r tallied) {
	t[Series{RunsEnded, string(r.Kind), string(r.State)}]++
	for kind, n := range map[string]int64{"input": r.Input, "output": r.Output, "cached": r.Cached} {
		t[Series{Measure: TokensUsed, Kind: kind}] += n
	}
	switch {
	case r.Kind == ledger.MessageRun && r.State == queue.Done:
		t.observe(AnswerTime, r.EndedAt.Sub(r.CreatedAt))
	case !r.Firing.Due.IsZero() && r.Attempt > 0 && !r.Firing.Manual: // A reminder's run is never attempted.
		t.observe(TaskLateness, r.StartedAt.Sub(r.Firing.Due))
	}
}

func (t Tallies) addDelivery(d tallied) {
	t[Series{DeliveriesEnded, d.Place.Surface, string(d.State)}]++
	if !d.Firing.Due.IsZero() && !d.Firing.Manual && d.Purpose == ledger.Result && d.State == queue.Done && d.ApprovalID == "" {
		t.observe(TaskLateness, d.EndedAt.Sub(d.Firing.Due))
	}
}
