package upkeep

import (
	"fmt"

	"chief/storage"
)

// tables lists the tables of a SQLite database that are worth keeping, each
// after those that it refers to. It asks the schema, so a new one cannot be
// forgotten. Jobs are made anew from our rows, and the last three describe processes.
func tables(r storage.Reader) ([]string, error) {
	return storage.Many[string](r, `SELECT name FROM sqlite_schema WHERE type = 'table'
		AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'goose_*' AND name NOT GLOB 'river_*'
		AND name NOT IN ('replicas', 'leases', 'allowances') ORDER BY rowid`)
}

// serial is a column that numbers a table's rows.
type serial struct {
	Table  string `db:"tbl"`
	Column string `db:"col"`
}

// serials lists those of a SQLite database.
func serials(r storage.Reader) ([]serial, error) {
	return storage.Many[serial](r, `SELECT t.name AS tbl, c.name AS col FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
		WHERE t.type = 'table' AND t.sql LIKE '%AUTOINCREMENT%' AND t.name NOT GLOB 'goose_*' AND t.name NOT GLOB 'river_*' AND c.pk = 1`)
}

// copyTables inserts all rows of some tables from another database, of either kind.
func copyTables(tx *storage.Tx, from storage.Reader, tables []string) error {
	for _, table := range tables {
		batch := insertBatch{tx: tx, table: table}
		err := from.EachRow(batch.add, `SELECT * FROM `+table)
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
	tx      *storage.Tx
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
	values := b.values
	b.values, b.bytes = nil, 0
	return b.tx.InsertRows(b.table, b.columns, values, "")
}
