package storage

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"chief/core"
)

// EachRow passes a query's rows to use, whatever their columns are.
func (r Reader) EachRow(use func(columns []string, values []any) error, query string, args ...any) error {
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

// Visible returns the condition for rows that the audience may see, and the value of its $1.
func Visible(a core.Audience) (condition, value string) {
	if a.Private() {
		return `owner = $1`, a.Person
	}
	return `room = $1`, a.Room
}

// One returns the first row of a query, or ErrNotFound.
func One[T any](r Reader, query string, args ...any) (T, error) {
	var row T
	err := sqlx.GetContext(r.ctx, r.db, &row, r.dialect(query), storable(args)...)
	if errors.Is(err, sql.ErrNoRows) {
		return row, ErrNotFound
	}
	return row, queryError(err)
}

// Many returns all rows of a query.
func Many[T any](r Reader, query string, args ...any) ([]T, error) {
	var rows []T
	err := sqlx.SelectContext(r.ctx, r.db, &rows, r.dialect(query), storable(args)...)
	return rows, queryError(err)
}

// Exec runs a statement.
func (tx *Tx) Exec(query string, args ...any) error {
	_, err := tx.exec(query, args)
	return err
}

func (tx *Tx) exec(query string, args []any) (sql.Result, error) {
	result, err := tx.db.ExecContext(tx.ctx, tx.dialect(query), storable(args)...)
	return result, queryError(err)
}

// Changes runs a statement and reports whether it changed a row.
func (tx *Tx) Changes(query string, args ...any) (bool, error) {
	result, err := tx.exec(query, args)
	if err != nil {
		return false, err
	}
	return anyRows(result)
}

func anyRows(result sql.Result) (bool, error) {
	n, err := result.RowsAffected()
	return n > 0, queryError(err)
}

func queryError(err error) error {
	if err != nil {
		return fmt.Errorf("storage: %w", err)
	}
	return nil
}

// dialect sees every statement just before it runs.
func (r Reader) dialect(query string) string {
	if r.fence != nil {
		r.fence.check(query)
	}
	if r.db.DriverName() == postgresDriver {
		return query
	}
	return forSQLite(query)
}

// storable makes arguments mean the same to both databases. SQLite compares
// times as text, and PostgreSQL refuses text that is not UTF-8 or has a zero byte.
func storable(args []any) []any {
	for i, arg := range args {
		switch value := arg.(type) {
		case time.Time:
			args[i] = value.UTC()
		case string:
			args[i] = strings.ToValidUTF8(strings.ReplaceAll(value, "\x00", "\uFFFD"), "\uFFFD")
		}
	}
	return args
}

// AsJSON makes a query argument of a value that is stored as JSON.
func AsJSON(v any) driver.Valuer { return jsonArgument{v} }

type jsonArgument struct{ v any }

func (a jsonArgument) Value() (driver.Value, error) {
	text, err := json.Marshal(a.v)
	return string(text), err
}

// InsertRows inserts rows, whose values are given one after another, with one statement. That may end in an ON CONFLICT clause.
func (tx *Tx) InsertRows(table string, columns []string, values []any, onConflict string) error {
	if len(values) == 0 {
		return nil
	}
	row := `, (?` + strings.Repeat(`, ?`, len(columns)-1) + `)`
	insert := `INSERT INTO ` + table + ` ("` + strings.Join(columns, `", "`) + `") VALUES` + strings.Repeat(row, len(values)/len(columns))[1:]
	return tx.Exec(tx.db.Rebind(insert)+onConflict, values...)
}

// Exists reports whether a query, given from its FROM on, finds a row.
func (r Reader) Exists(from string, args ...any) (bool, error) {
	return One[bool](r, `SELECT EXISTS (SELECT 1 FROM `+from+`)`, args...)
}

// Holds is the condition that a text holds another. Unlike LIKE, it is the same on both databases.
func Holds(text, part string) string { return `replace(` + text + `, ` + part + `, '') <> ` + text }

// NamesPerson is the condition that a key such as slack:U123:thread has $1 as one of its parts.
func NamesPerson(column string) string { return Holds(`(`+column+` || ':')`, `':' || $1 || ':'`) }

// List returns placeholders for an IN, numbered from first, and the values as their arguments. There must be at least one.
func List[T any](first int, values []T) (placeholders string, args []any) {
	numbers := make([]string, len(values))
	for i, value := range values {
		numbers[i], args = "$"+strconv.Itoa(first+i), append(args, value)
	}
	return "(" + strings.Join(numbers, ", ") + ")", args
}
