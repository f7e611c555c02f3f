package storage

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"chief/core"
)

// Visible returns the condition for rows that the audience may see, and the value of its $1.
func Visible(a core.Audience) (condition, value string) {
	if a.Private() {
		return `owner = $1`, a.Person
	}
	return `room = $1`, a.Room
}

// one returns the first row of a query, or ErrNotFound.
func one[T any](r Reader, query string, args ...any) (T, error) {
	var row T
	err := sqlx.GetContext(r.ctx, r.db, &row, r.dialect(query), storable(args)...)
	if errors.Is(err, sql.ErrNoRows) {
		return row, ErrNotFound
	}
	return row, queryError(err)
}

// many returns all rows of a query.
func many[T any](r Reader, query string, args ...any) ([]T, error) {
	var rows []T
	err := sqlx.SelectContext(r.ctx, r.db, &rows, r.dialect(query), storable(args)...)
	return rows, queryError(err)
}

func (tx *Tx) exec(query string, args ...any) error {
	_, err := tx.changes(query, args...)
	return err
}

// changes runs a statement and reports whether it changed a row.
func (tx *Tx) changes(query string, args ...any) (bool, error) {
	result, err := tx.db.ExecContext(tx.ctx, tx.dialect(query), storable(args)...)
	if err != nil {
		return false, queryError(err)
	}
	n, err := result.RowsAffected()
	return n > 0, queryError(err)
}

func queryError(err error) error {
	if err != nil {
		return fmt.Errorf("storage: %w", err)
	}
	return nil
}

func (r Reader) dialect(query string) string {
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

// asJSON makes a query argument of a value that is stored as JSON.
func asJSON(v any) driver.Valuer { return jsonArgument{v} }

type jsonArgument struct{ v any }

func (a jsonArgument) Value() (driver.Value, error) {
	text, err := json.Marshal(a.v)
	return string(text), err
}
