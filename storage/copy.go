package storage

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/jmoiron/sqlx"
)

// tables lists the tables of a SQLite database that are worth keeping, each
// after those that it refers to. It asks the schema, so a new one cannot be
// forgotten. Jobs are made anew from our rows, and the last three describe processes.
func (r Reader) tables() ([]string, error) {
	return many[string](r, `SELECT name FROM sqlite_schema WHERE type = 'table'
		AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'goose_*' AND name NOT GLOB 'river_*'
		AND name NOT IN ('replicas', 'leases', 'allowances') ORDER BY rowid`)
}

// serial is a column that numbers a table's rows.
type serial struct {
	Table  string `db:"tbl"`
	Column string `db:"col"`
}

// serials lists those of a SQLite database.
func (r Reader) serials() ([]serial, error) {
	return many[serial](r, `SELECT t.name AS tbl, c.name AS col FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
		WHERE t.type = 'table' AND t.sql LIKE '%AUTOINCREMENT%' AND t.name NOT GLOB 'goose_*' AND t.name NOT GLOB 'river_*' AND c.pk = 1`)
}

// snapshot gives read a view of a database that no commit changes, and that holds up no writer.
func snapshot(ctx context.Context, db *sqlx.DB, read func(Reader) error) error {
	tx, err := db.BeginTxx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return queryError(err)
	}
	defer tx.Rollback() //nolint:errcheck // Nothing was written.
	return read(Reader{ctx: ctx, db: tx})
}

// eachRow passes a query's rows to use, whatever their columns are.
func (r Reader) eachRow(use func(columns []string, values []any) error, query string, args ...any) error {
	rows, err := r.db.QueryxContext(r.ctx, r.dialect(query), storable(args)...)
	if err != nil {
		return queryError(err)
	}
	defer rows.Close() //nolint:errcheck // Err reports the same.
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		var values []any
		if values, err = rows.SliceScan(); err == nil {
			err = use(columns, storable(values))
		}
	}
	if err != nil {
		return err
	}
	return queryError(rows.Err())
}

// copyTables inserts all rows of some tables from another database, of either kind.
func (tx *Tx) copyTables(from Reader, tables []string) error {
	for _, table := range tables {
		batch := insertBatch{tx: tx, table: table}
		err := from.eachRow(batch.add, `SELECT * FROM `+table)
		if err == nil {
			err = batch.flush()
		}
		if err != nil {
			return fmt.Errorf("copying %s: %w", table, err)
		}
	}
	return nil
}

// An insert takes several rows, to save trips to the server, but few large ones.
const (
	insertRows  = 32
	insertBytes = 1 << 20
)

type insertBatch struct {
	tx      *Tx
	table   string
	columns []string
	values  []any
	bytes   int
}

func (b *insertBatch) add(columns []string, values []any) error {
	b.columns, b.values = columns, append(b.values, values...)
	for _, value := range values {
		switch value := value.(type) {
		case string:
			b.bytes += len(value)
		case []byte:
			b.bytes += len(value)
		}
	}
	if len(b.values) < insertRows*len(columns) && b.bytes < insertBytes {
		return nil
	}
	return b.flush()
}

func (b *insertBatch) flush() error {
	if len(b.values) == 0 {
		return nil
	}
	row := `, (?` + strings.Repeat(`, ?`, len(b.columns)-1) + `)`
	insert := `INSERT INTO ` + b.table + ` ("` + strings.Join(b.columns, `", "`) + `") VALUES` + strings.Repeat(row, len(b.values)/len(b.columns))[1:]
	values := b.values
	b.values, b.bytes = nil, 0
	return b.tx.exec(b.tx.db.Rebind(insert), values...)
}
