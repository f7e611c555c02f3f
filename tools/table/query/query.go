// Package query runs one untrusted SELECT in a private SQLite database. What it sets holds for the
// whole process, so it is for a process that does nothing else.
package query

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/mattn/go-sqlite3"
)

const maxValueBytes = 10 << 20

// DB is a database in memory. Create its tables, Check the query, Load the tables, then Select what Guard makes of the query.
type DB struct {
	conn    *sqlite3.SQLiteConn
	origins int
	loaded  bool
	guarded bool
	reads   map[[2]string]bool
}

// Open makes an empty database that may use so many bytes. It lasts as long as the process.
func Open(memory int) (*DB, error) {
	if err := prepareConnections(); err != nil {
		return nil, err
	}
	// SQLite sorts quickest, and on several cores, through temporary files. With memdb those too are in memory.
	conn, err := new(sqlite3.SQLiteDriver).Open("file::memory:?vfs=memdb&_mutex=no")
	if err != nil {
		return nil, err
	}
	db := &DB{conn: conn.(*sqlite3.SQLiteConn), reads: map[[2]string]bool{}}
	db.conn.SetLimit(sqlite3.SQLITE_LIMIT_LENGTH, maxValueBytes)
	db.conn.RegisterAuthorizer(db.authorize)
	_, err = db.conn.Exec(fmt.Sprintf("PRAGMA hard_heap_limit=%d; PRAGMA temp_store=FILE; PRAGMA threads=2; PRAGMA journal_mode=OFF", memory), nil)
	return db, errors.Join(err, registerFunctions(db.conn))
}

const actionRecursive = 33 // go-sqlite3 has no name for it

func (db *DB) authorize(action int, table, name, _ string) int {
	switch {
	case !db.guarded, action == sqlite3.SQLITE_SELECT, action == actionRecursive:
	case action == sqlite3.SQLITE_READ:
		db.reads[[2]string{strings.ToLower(table), ""}] = true
		db.reads[[2]string{strings.ToLower(table), name}] = true
	case action != sqlite3.SQLITE_FUNCTION, name == "load_extension", name == "fts3_tokenizer":
		return sqlite3.SQLITE_DENY
	}
	return sqlite3.SQLITE_OK
}

// Affinity is how SQLite stores and compares a column.
type Affinity string

// Text ignores case and extra spaces, and ExactText does not.
const (
	Integer   Affinity = "INTEGER_%d"
	Real      Affinity = "REAL_%d"
	Text      Affinity = "TEXT_%d COLLATE FOLD"
	ExactText Affinity = "TEXT_%d"
)

// Column declares a column. Columns are numbered from 1 in order of creation, across all tables.
type Column struct {
	Name     string
	Affinity Affinity
}

// Create makes an empty table. Each column's number is part of its declared type, which SQLite
// reports for a result's column however it was renamed on the way.
func (db *DB) Create(table string, columns []Column) error {
	definitions := make([]string, len(columns))
	for i, c := range columns {
		db.origins++
		definitions[i] = Quote(c.Name) + " " + fmt.Sprintf(string(c.Affinity), db.origins)
	}
	_, err := db.conn.Exec(fmt.Sprintf("CREATE TABLE %s (%s)", Quote(table), strings.Join(definitions, ",")), nil)
	return db.explain(err)
}

// Quote writes a name for SQL.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Output is a column of a result.
type Output struct {
	Name   string
	Origin int // the number of the column that it copies, or 0
}

// Check compiles a statement while the tables are empty, so its error can hold no cell.
func (db *DB) Check(s Statement) ([]Output, error) {
	if err := s.checkForm(); err != nil {
		return nil, err
	}
	rows, err := db.open(s.sql)
	if err != nil {
		return nil, db.explain(err)
	}
	defer release(rows)
	types := rows.DeclTypes()
	outputs := make([]Output, len(types))
	for i, name := range rows.Columns() {
		_, number, _ := strings.Cut(types[i], "_")
		origin, _ := strconv.Atoi(number)
		outputs[i] = Output{name, origin}
	}
	return outputs, nil
}

// Reads reports whether a checked statement needs a column or, with no column, a table.
func (db *DB) Reads(s Statement, table, column string) bool {
	// SQLite does not tell the authorizer about the columns that these two joins compare.
	joined := s.has("natural") || s.has("using") && (column == "" || s.Mentions(column))
	return db.reads[[2]string{strings.ToLower(table), column}] || joined && s.Mentions(table)
}

func (db *DB) open(sql string, args ...driver.Value) (*sqlite3.SQLiteRows, error) {
	db.guarded = true
	rows, err := db.conn.Query(sql, args)
	if err != nil {
		return nil, err
	}
	return rows.(*sqlite3.SQLiteRows), nil
}

// Select yields rows of nil, int64, float64 and string.
func (db *DB) Select(sql string, args ...driver.Value) iter.Seq2[[]any, error] {
	return func(yield func([]any, error) bool) {
		rows, err := db.open(sql, args...)
		if err != nil {
			yield(nil, db.explain(err))
			return
		}
		defer release(rows)
		values := make([]driver.Value, len(rows.Columns()))
		for {
			err := rows.Next(values)
			if errors.Is(err, io.EOF) || !yield(plainValues(values), db.explain(err)) || err != nil {
				return
			}
		}
	}
}

// release closes a statement or its rows. An error would only repeat that of the last step.
func release(c io.Closer) { c.Close() }

func plainValues(values []driver.Value) []any {
	row := make([]any, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case []byte:
			row[i] = fmt.Sprintf("%X", value)
		case string:
			row[i] = strings.ToValidUTF8(strings.ReplaceAll(value, "\x00", ""), "\ufffd")
		case float64:
			row[i] = finite(value)
		default:
			row[i] = value
		}
	}
	return row
}
