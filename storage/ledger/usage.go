package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"chief/core"
	"chief/storage"
)

// RunModels lists the models that answered in a run, in the order in which they first did.
func RunModels(r storage.Reader, runID int64) ([]string, error) {
	return storage.Many[string](r, `SELECT model FROM usage WHERE run_id = $1 AND model <> '' GROUP BY model ORDER BY min(used_at), model`, runID)
}

// Usage is the cost of one model call, in tokens.
type Usage struct {
	// Model is the version that answered, if one did, and Asked the name in the request. Day is the date in the team's zone.
	Model, Asked, Day     string
	Input, Output, Cached int
}

// AddUsage records a model call of a run.
func AddUsage(tx *storage.Tx, run *Run, u Usage) error {
	return tx.Exec(`INSERT INTO usage (run_id, person, task_id, model, asked, day, input, output, cached, used_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		run.ID, run.Person, run.TaskID, u.Model, u.Asked, u.Day, u.Input, u.Output, u.Cached, tx.Now)
}

// UsedWithin reports whether the model has lately answered anybody. It names the people so that their index answers it.
func UsedWithin(r storage.Reader, age time.Duration) (bool, error) {
	return r.Exists(`usage WHERE person IN (SELECT id FROM people) AND used_at > $1`, r.Now.Add(-age))
}

// Spending sums model calls.
type Spending struct {
	// TaskID is empty for conversations.
	TaskID string `db:"task_id"`
	Calls  int    `db:"calls"`
	Tokens int    `db:"tokens"`
	Person string
	Usage
}

const (
	// usageDay is in UTC for rows from before days were stored.
	usageDay    = `coalesce(nullif(day, ''), substr(CAST(used_at AS TEXT), 1, 10))`
	sumsOfUsage = usageDay + ` AS day, model, asked, count(*) AS calls, sum(input) AS input, sum(output) AS output, sum(cached) AS cached FROM usage`
)

// SpendingOn sums a person's model calls by task, and by all that a price depends on. The days are their own, with today as zero.
func SpendingOn(r storage.Reader, person core.Person, firstDay, lastDay int) ([]Spending, error) {
	return storage.Many[Spending](r, `SELECT task_id, sum(input + output) AS tokens, `+sumsOfUsage+`
		WHERE person = $1 AND used_at >= $2 AND used_at < $3 GROUP BY 1, 3, 4, 5`,
		person.ID, core.DayStart(r.Now, person, firstDay), core.DayStart(r.Now, person, lastDay+1))
}

// RunSpending sums the model calls of one run.
func RunSpending(r storage.Reader, runID int64) (Spending, error) {
	return storage.One[Spending](r, `SELECT count(*) AS calls, coalesce(sum(input + output), 0) AS tokens FROM usage WHERE run_id = $1`, runID)
}

// TaskTitle returns what a task that has run was last called.
func TaskTitle(r storage.Reader, taskID string) (string, error) {
	firing, err := storage.One[Firing](r, `SELECT firing FROM runs WHERE task_id = $1 ORDER BY id DESC LIMIT 1`, taskID)
	return cmp.Or(firing.Title, "A task"), err
}

// countBatch bounds a transaction of CountUsage.
const countBatch = 2000

// TeamSpending sums all calls of a month, such as 2027-01, by day and model. It reads no row of usage that has been counted.
func TeamSpending(r storage.Reader, month string) ([]Spending, error) {
	return storage.Many[Spending](r, `SELECT * FROM spending WHERE person = '' AND day`+inMonth+`
		UNION ALL SELECT '', `+sumsOfUsage+` WHERE NOT counted AND `+usageDay+inMonth+` GROUP BY 2, 3, 4`, month)
}

// PeoplesSpending is TeamSpending by person too. The || keeps SQLite from reading all of usage in the order of people.
func PeoplesSpending(r storage.Reader, month string) ([]Spending, error) {
	return storage.Many[Spending](r, `SELECT * FROM spending WHERE person > '' AND day`+inMonth+`
		UNION ALL SELECT person || '', `+sumsOfUsage+` WHERE NOT counted AND `+usageDay+inMonth+` GROUP BY 1, 2, 3, 4`, month)
}

const inMonth = ` BETWEEN $1 || '-01' AND $1 || '-31'`

// CountUsage adds the oldest uncounted calls to the sums. Every call must be counted before it is deleted.
func CountUsage(tx *storage.Tx) error {
	// One statement marks and reads them, since on PostgreSQL new ones arrive meanwhile.
	calls, err := storage.Many[Spending](tx.Reader, `UPDATE usage SET counted = TRUE
		WHERE NOT counted AND run_id IN (SELECT run_id FROM usage WHERE NOT counted ORDER BY run_id LIMIT $1)
		RETURNING person, `+usageDay+` AS day, model, asked, input, output, cached`, countBatch)
	sums := map[Spending]Spending{}
	for _, call := range calls {
		for _, person := range []string{call.Person, ""} { // The team's sums stay when a person is erased.
			key := Spending{Person: person, Usage: Usage{Day: call.Day, Model: call.Model, Asked: call.Asked}}
			sum := sums[key]
			sum.Calls, sum.Input, sum.Output, sum.Cached = sum.Calls+1, sum.Input+call.Input, sum.Output+call.Output, sum.Cached+call.Cached
			sums[key] = sum
		}
	}
	for keys := range slices.Chunk(slices.Collect(maps.Keys(sums)), sumsAtOnce) {
		err = cmp.Or(err, addSpending(tx, keys, sums))
	}
	return err
}

// sumsAtOnce share a statement. With one each, all other writes would wait for a round trip to PostgreSQL for each person.
const sumsAtOnce = 100

func addSpending(tx *storage.Tx, keys []Spending, sums map[Spending]Spending) error {
	var values []any
	for _, key := range keys {
		sum := sums[key]
		values = append(values, key.Person, key.Day, key.Model, key.Asked, sum.Calls, sum.Input, sum.Output, sum.Cached)
	}
	return tx.InsertRows("spending", []string{"person", "day", "model", "asked", "calls", "input", "output", "cached"}, values,
		` ON CONFLICT (person, day, model, asked) DO UPDATE SET calls = spending.calls + excluded.calls,
			input = spending.input + excluded.input, output = spending.output + excluded.output, cached = spending.cached + excluded.cached`)
}
