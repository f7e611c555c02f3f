package storage

import (
	"database/sql/driver"
	"io"

	"github.com/jackc/pgx/v5"
)

// A round trip to PostgreSQL costs more than most of chief's statements do. So those
// of one write (pipeline.go), and the reads of many people (sharing.go), travel in batches.

// reply is what a statement of a batch came to. It is the driver.Rows of a query.
type reply struct {
	// arrived is set if the statement was carried out, and count is how many rows it changed or found.
	arrived bool
	count   int64
	columns []string
	rows    [][]any
}

func enqueue(batch *pgx.Batch, query string, args []any) *reply {
	r := new(reply)
	batch.Queue(query, args...).Query(r.read)
	return r
}

func (r *reply) read(rows pgx.Rows) (err error) {
	for _, field := range rows.FieldDescriptions() {
		r.columns = append(r.columns, field.Name)
	}
	r.rows, err = pgx.CollectRows(rows, pgx.CollectableRow.Values)
	r.arrived, r.count = err == nil, rows.CommandTag().RowsAffected()
	return err
}

func (r *reply) Columns() []string { return r.columns }
func (r *reply) Close() error      { return nil }

func (r *reply) Next(into []driver.Value) (err error) {
	if len(r.rows) == 0 {
		return io.EOF
	}
	for i := 0; err == nil && i < len(into); i++ {
		into[i], err = driver.DefaultParameterConverter.ConvertValue(r.rows[0][i])
	}
	r.rows = r.rows[1:]
	return err
}
