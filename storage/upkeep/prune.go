package upkeep

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"chief/storage"
	"chief/storage/queue"
)

// pruneBatch bounds a transaction of pruning, which incoming messages must wait for.
const pruneBatch = 100

// Prune deletes the record of work that ended longer ago than retention, unless something
// live still points at it. It never deletes what people made. Decided approvals stay
// too, so that an old button's id cannot come to mean a new request.
func (db Database) Prune(ctx context.Context, retention time.Duration) error {
	before, runs := db.Now().Add(-retention), oldRuns
	var theirs []func(context.Context, *storage.Store, time.Time) error
	for _, table := range db.Tables {
		if table.KeepsRuns != "" {
			runs.due += ` AND NOT (` + table.KeepsRuns + `)`
		}
		if table.Prune != nil {
			theirs = append(theirs, table.Prune)
		}
	}
	err := db.Tally(ctx)
	// Erasing finds a turn by its run or delivery, so turns go first.
	for _, step := range slices.Insert(theirs, 0, oldTurns.prune, oldDetails.prune, runs.prune, oldNotices.prune, pruneAddresses, prunePlans, pruneOddments) {
		if err == nil {
			err = step(ctx, db.Store, before)
		}
	}
	return storage.Explain(err)
}

// pruning prunes a table whose ids follow the order of creation.
type pruning struct {
	table string
	// due is the condition for a row to go, where $1 is the time that it must be older than.
	due string
	// statements remove the rows whose list of ids stands in for "?".
	statements []string
}

// neededDelivery is the condition for the delivery d to be recent, unsent, about to be rewritten, or a live request for approval.
const neededDelivery = `(d.state NOT IN ('done', 'failed', 'cancelled') OR d.ended_at >= $1
	OR d.id IN (SELECT revises FROM deliveries WHERE ` + queue.IsOpen + `)
	OR d.id IN (SELECT delivery_id FROM cards WHERE outcome = '' AND subject IN (SELECT 'approval:' || id FROM approvals WHERE state = 'pending')))`

const (
	endedRun       = `NOT (` + queue.IsOpen + `) AND ended_at < $1`
	deleteRunPlans = `DELETE FROM plans WHERE scope IN (SELECT 'run:' || id FROM runs WHERE id IN ?)`
)

var (
	oldTurns = pruning{"turns", `created_at < $1`, []string{`DELETE FROM turns WHERE id IN ?`}}

	// Even a run that is kept loses what the model read and wrote.
	oldDetails = pruning{"runs", endedRun + ` AND prompt IS NOT NULL`, []string{
		`DELETE FROM steps WHERE run_id IN ?`,
		`DELETE FROM results WHERE run_id IN ?`,
		deleteRunPlans,
		`UPDATE runs SET prompt = NULL WHERE id IN ?`,
	}}

	// A run goes together with its deliveries and cards, so a button finds all that it needs or nothing.
	oldRuns = pruning{
		"runs", endedRun + `
		AND NOT EXISTS (SELECT 1 FROM deliveries AS d WHERE d.run_id = runs.id AND ` + neededDelivery + `)
		AND id NOT IN (SELECT run_id FROM approvals WHERE state = 'pending')`,
		[]string{
			`DELETE FROM cards WHERE delivery_id IN (SELECT id FROM deliveries WHERE run_id IN ?)`,
			`DELETE FROM cards WHERE delivery_id = 0 AND run_id IN ?`,
			`DELETE FROM deliveries WHERE run_id IN ?`,
			`DELETE FROM usage WHERE run_id IN ?`,
			`DELETE FROM addresses WHERE scope IN (SELECT 'run:' || id FROM runs WHERE id IN ?)`,
			deleteRunPlans,
			`DELETE FROM runs WHERE id IN ?`,
		},
	}

	// These are the deliveries that belong to no run.
	oldNotices = pruning{
		"deliveries AS d", `NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = d.run_id) AND NOT ` + neededDelivery,
		[]string{`DELETE FROM cards WHERE delivery_id IN ?`, `DELETE FROM deliveries WHERE id IN ?`},
	}
)

// prune walks the table from its start until it meets a recent row, so it needs no index, and costs little when nothing is due.
func (w pruning) prune(ctx context.Context, s *storage.Store, before time.Time) error {
	type row struct {
		ID  int64
		Old bool
	}
	for after := int64(0); ; {
		rows, err := storage.Many[row](s.Read(ctx).Apart(), `SELECT id, created_at < $1 AS old FROM `+w.table+` WHERE id > $2 ORDER BY id LIMIT $3`, before, after, pruneBatch)
		if err != nil || len(rows) == 0 {
			return err
		}
		last := rows[len(rows)-1]
		due := func(r storage.Reader) ([]int64, error) {
			return storage.Many[int64](r, `SELECT id FROM `+w.table+` WHERE id > $2 AND id <= $3 AND `+w.due, before, after, last.ID)
		}
		if err := w.remove(ctx, s, due); err != nil || !last.Old {
			return err
		}
		after = last.ID
	}
}

// remove looks before it takes the write lock, and again once it has it.
func (w pruning) remove(ctx context.Context, s *storage.Store, due func(storage.Reader) ([]int64, error)) error {
	if ids, err := due(s.Read(ctx).Apart()); err != nil || len(ids) == 0 {
		return errors.Join(err, ctx.Err())
	}
	return s.Write(ctx, func(tx *storage.Tx) error {
		ids, err := due(tx.Reader)
		if err != nil || len(ids) == 0 {
			return err
		}
		// Statements are cached by their text, so every batch is filled up to one length.
		marks, args := storage.List(1, append(ids, slices.Repeat(ids[:1], pruneBatch-len(ids))...))
		for _, statement := range w.statements {
			if err := tx.Exec(strings.Replace(statement, "?", marks, 1), args...); err != nil {
				return err
			}
		}
		return nil
	})
}

func pruneAddresses(ctx context.Context, s *storage.Store, before time.Time) error {
	// The names of a conversation's lanes begin with its own.
	const inUse = `EXISTS (SELECT 1 FROM runs WHERE ` + queue.IsOpen + ` AND substr(lane, 1, length(scope)) = scope)`
	const some = ` WHERE (scope, key) IN (SELECT scope, key FROM addresses WHERE `
	return errors.Join(
		s.WriteUntilDone(ctx, `DELETE FROM addresses`+some+`dated_at < $1 AND NOT `+inUse+` LIMIT $2)`, before, 5*pruneBatch),
		s.WriteUntilDone(ctx, `UPDATE addresses SET dated_at = $1`+some+`dated_at IS NULL LIMIT $2)`, s.Now(), 5*pruneBatch),
	)
}

// prunePlans deletes the plans of threads that have no history left.
func prunePlans(ctx context.Context, s *storage.Store, _ time.Time) error {
	scopes, err := storage.Many[string](s.Read(ctx).Apart(), `SELECT scope FROM plans WHERE scope NOT LIKE 'run:%'`)
	if err != nil {
		return err
	}
	const forgotten = ` FROM plans WHERE scope = $1 AND NOT EXISTS (SELECT 1 FROM turns WHERE conversation IN ($1, $2) AND thread = $3)
		AND NOT EXISTS (SELECT 1 FROM runs WHERE lane IN ($1, $2) AND ` + queue.IsOpen + `)`
	for _, scope := range scopes {
		surface, rest, _ := strings.Cut(scope, ":")
		who, thread, _ := strings.Cut(rest, ":")
		dm := surface + ":" + who
		gone, err := storage.One[bool](s.Read(ctx), `SELECT EXISTS (SELECT 1`+forgotten+`)`, scope, dm, thread)
		if gone {
			err = s.Write(ctx, func(tx *storage.Tx) error { return tx.Exec(`DELETE`+forgotten, scope, dm, thread) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pruneOddments is for the tables that get few rows.
func pruneOddments(ctx context.Context, s *storage.Store, before time.Time) error {
	return errors.Join(
		s.WriteUntilDone(ctx, `DELETE FROM once WHERE key IN (SELECT key FROM once WHERE created_at < $1 LIMIT $2)`, before, pruneBatch),
		s.WriteUntilDone(ctx, `DELETE FROM threads WHERE place IN (SELECT place FROM threads WHERE updated_at < $1 LIMIT $2)`, before, pruneBatch),
		// Only whole months go, so that no total falls. The day to spare is for the team's zone. The team's own sums name nobody, and stay.
		s.WriteUntilDone(ctx, `DELETE FROM spending WHERE person <> '' AND day < $1`, before.AddDate(0, 0, -1).Format("2006-01")+"-01"),
		s.WriteUntilDone(ctx, `DELETE FROM set_aside WHERE retry_at < $1`, before),
		s.WriteUntilDone(ctx, `DELETE FROM allowances WHERE key IN (SELECT key FROM allowances WHERE clear_at < $1 LIMIT $2)`, before.UnixMicro(), pruneBatch),
		s.WriteUntilDone(ctx, `UPDATE approvals SET proposal = NULL WHERE id IN
			(SELECT id FROM approvals WHERE proposal IS NOT NULL AND state <> 'pending' AND decided_at < $1 LIMIT $2)`, before, pruneBatch),
	)
}
