package storage

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"
)

// Returned has the rows that a statement changed, where they could travel with its commit. That spares reading them again.
type Returned struct {
	promise
	committed bool
}

// ExecReturning is Exec for a statement that changes rows with an id.
func (tx *Tx) ExecReturning(query string, args ...any) (*Returned, error) {
	rows := new(Returned)
	if tx.pipeline == nil {
		return rows, tx.Exec(query, args...)
	}
	result, err := tx.exec(query+` RETURNING *`, args)
	rows.promise = result.(promise)
	tx.OnCommit(func() { rows.committed = true })
	return rows, err
}

// Pick returns a row as its write left it, if that is at hand and is known to be committed.
func Pick[Row any](from *Returned, id int64) (row Row, ok bool) {
	if from == nil || !from.committed {
		return row, false
	}
	column := slices.Index(from.columns, "id")
	i := slices.IndexFunc(from.rows, func(values []any) bool { return values[column] == id })
	if i < 0 {
		return row, false
	}
	err := sqlx.GetContext(context.Background(), from.strand.DB, &row, "", &statement{columns: from.columns, rows: from.rows[i : i+1]})
	return row, err == nil
}
