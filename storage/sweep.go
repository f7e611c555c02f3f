package storage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// sweepBatch bounds a sweep's transaction, which incoming messages must wait for.
	sweepBatch = 100
	// sweepGroup is how many rows share a transaction on PostgreSQL, unless one person has more.
	sweepGroup = 10
	// setAsideFor is how long a row that failed is left alone.
	setAsideFor = 10 * time.Minute
)

// Sweep is work on the rows of a table as they fall due.
type Sweep struct {
	// Name tells the sweep from all others, and says to a person what it does: "start the task".
	Name  string
	Table string
	// Owner is the column with the row's person.
	Owner string
	// Due is a condition that an index answers, with $1 for the time, and Order sorts the rows.
	Due, Order string
	// Do must take its row out of what is due. It is first tried in a Scope that has the row's owner.
	Do func(tx *Tx, id string) error
	// DoAll takes the place of Do where so many rows fall due together that each statement counts.
	DoAll func(*Tx, Batch) error
}

// Batch is the rows that a sweep works on in one transaction.
type Batch struct {
	// IDs are in the sweep's order.
	IDs []string
	// From, with Args, is the query for those that are still due, from its FROM on: another replica may have been quicker.
	From string
	Args []any
}

// DueRow is a row that a sweep has found.
type DueRow struct{ ID, Owner string }

// due is the query for the rows to work on, from its FROM on. It takes the placeholder for the sweep's name.
func (w Sweep) due(name string) string {
	return w.Table + ` WHERE ` + w.Due + `
		AND NOT EXISTS (SELECT 1 FROM set_aside WHERE sweep = ` + name + ` AND row_id = CAST(` + w.Table + `.id AS TEXT) AND retry_at > $1)`
}

func (w Sweep) find(r Reader, limit int) ([]DueRow, error) {
	return Many[DueRow](r, `SELECT id, `+w.Owner+` AS owner FROM `+w.due("$2")+` ORDER BY `+cmp.Or(w.Order, "1")+` LIMIT $3`, r.Now, w.Name, limit)
}

// SweepAll is Sweep for several, in order. One query tells which of them have work, and is repeated after each, which may have made more.
func (s *Store) SweepAll(ctx context.Context, sweeps []Sweep, report func(*Tx, Sweep, DueRow) error) (failed error) {
	queries, names := dueQueries(sweeps)
	for i := range queries {
		queries[i] = `SELECT ` + strconv.Itoa(i) + ` WHERE EXISTS (SELECT 1 FROM ` + queries[i] + `)`
	}
	query := strings.Join(queries, ` UNION ALL `)
	var due []int
	var unknown error // Then each is tried, so that a broken one stops no other.
	changed := true
	for i, w := range sweeps {
		if r := s.looking(ctx); changed && unknown == nil {
			due, unknown = Many[int](r, query, append([]any{r.Now}, names...)...)
		}
		if changed = unknown != nil || slices.Contains(due, i); changed {
			failed = errors.Join(failed, s.Sweep(ctx, w, report))
		}
	}
	return failed
}

// dueQueries returns each sweep's query from its FROM on, and their arguments from $2 on.
func dueQueries(sweeps []Sweep) (queries []string, names []any) {
	for i, w := range sweeps {
		queries, names = append(queries, w.due("$"+strconv.Itoa(i+2))), append(names, w.Name)
	}
	return queries, names
}

// Sweep works off all that is due. With nothing to do, it never takes the write lock. A row
// that fails stops no other: it is set aside and tried again later, and report is called the first time.
func (s *Store) Sweep(ctx context.Context, w Sweep, report func(*Tx, Sweep, DueRow) error) error {
	var unreported error
	for {
		rows, err := w.find(s.Read(ctx), sweepBatch)
		if err != nil || len(rows) == 0 {
			return errors.Join(err, unreported)
		}
		for row, err := range s.sweepBatch(ctx, w, rows) {
			if row.ID != "" {
				s.Log.Error("a row was set aside", "sweep", w.Name, "id", row.ID, "error", err)
				err = s.setAside(ctx, w, row)
			}
			if err != nil {
				return err
			}
			unreported = errors.Join(unreported, s.reportOnce(ctx, w, row, report))
		}
	}
}

// sweepBatch returns what failed. With a single writer one transaction is quickest. On PostgreSQL
// a few owners' rows share one, in their scope, and so hold up nobody else.
func (s *Store) sweepBatch(ctx context.Context, w Sweep, rows []DueRow) map[DueRow]error {
	groups := [][]DueRow{rows}
	if s.Shared() {
		groups = byOwners(rows)
	}
	var mu sync.Mutex
	var working sync.WaitGroup
	failed := map[DueRow]error{}
	for _, group := range groups {
		working.Go(func() {
			if row, err := s.sweepTogether(ctx, w, group); err != nil {
				mu.Lock()
				defer mu.Unlock()
				failed[row] = err
			}
		})
	}
	working.Wait()
	return failed
}

// byOwners keeps each owner's rows together, and in order.
func byOwners(rows []DueRow) (groups [][]DueRow) {
	groupOf := map[string]int{}
	for _, row := range rows {
		i, seen := groupOf[row.Owner]
		if !seen {
			if len(groups) == 0 || len(groups[len(groups)-1]) >= sweepGroup {
				groups = append(groups, nil)
			}
			i = len(groups) - 1
		}
		groupOf[row.Owner], groups[i] = i, append(groups[i], row)
	}
	return groups
}

// sweepTogether works rows in one transaction. If one of them fails it, that is found by halving and returned, and those before it are worked.
func (s *Store) sweepTogether(ctx context.Context, w Sweep, rows []DueRow) (failed DueRow, err error) {
	var scope Scope
	var ids []string
	for _, row := range rows {
		scope, ids = append(scope, row.Owner), append(ids, row.ID)
	}
	in, args := List(3, ids)
	err = s.writeIn(ctx, sweeping, scope, func(tx *Tx) error {
		return w.do(tx, Batch{ids, w.due("$2") + ` AND id IN ` + in, append([]any{tx.Now, w.Name}, args...)})
	})
	if err == nil || IsOutage(err) || ctx.Err() != nil {
		return failed, err
	} else if len(rows) == 1 {
		return rows[0], err
	} else if failed, err := s.sweepTogether(ctx, w, rows[:len(rows)/2]); err != nil {
		return failed, err
	}
	return s.sweepTogether(ctx, w, rows[len(rows)/2:])
}

func (w Sweep) do(tx *Tx, batch Batch) error {
	if w.DoAll != nil {
		return w.DoAll(tx, batch)
	}
	due, err := Many[string](tx.Reader, `SELECT id FROM `+batch.From, batch.Args...)
	for _, id := range batch.IDs {
		if err == nil && slices.Contains(due, id) {
			err = w.Do(tx, id)
		}
	}
	return err
}

func (s *Store) setAside(ctx context.Context, w Sweep, row DueRow) error {
	return s.Write(ctx, func(tx *Tx) error {
		return tx.Exec(`INSERT INTO set_aside (sweep, row_id, owner, retry_at) VALUES ($1, $2, $3, $4)
			ON CONFLICT (sweep, row_id) DO UPDATE SET retry_at = $4`, w.Name, row.ID, row.Owner, tx.Now.Add(setAsideFor))
	})
}

// reportOnce has a transaction of its own, since what broke the row may break this too.
func (s *Store) reportOnce(ctx context.Context, w Sweep, row DueRow, report func(*Tx, Sweep, DueRow) error) error {
	return s.Write(ctx, func(tx *Tx) error {
		if first, err := tx.Once("set aside:" + row.Owner + ":" + w.Name + ":" + row.ID); err != nil || !first {
			return err
		}
		return report(tx, w, row)
	})
}
