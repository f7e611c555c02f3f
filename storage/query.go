package storage

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"
)

// one returns the first row of a query, or ErrNotFound.
func one[T any](r Reader, query string, args ...any) (T, error) {
	var row T
	err := sqlx.GetContext(r.ctx, r.db, &row, forSQLite(query), inUTC(args)...)
	if errors.Is(err, sql.ErrNoRows) {
		return row, ErrNotFound
	}
	return row, queryError(err)
}

// many returns all rows of a query.
func many[T any](r Reader, query string, args ...any) ([]T, error) {
	var rows []T
	err := sqlx.SelectContext(r.ctx, r.db, &rows, forSQLite(query), inUTC(args)...)
	return rows, queryError(err)
}

func (tx *Tx) exec(query string, args ...any) error {
	_, err := tx.changes(query, args...)
	return err
}

// changes runs a statement and reports whether it changed a row.
func (tx *Tx) changes(query string, args ...any) (bool, error) {
	result, err := tx.db.ExecContext(tx.ctx, forSQLite(query), inUTC(args)...)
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

// inUTC keeps times comparable: SQLite stores and compares them as text.
func inUTC(args []any) []any {
	for i, arg := range args {
		if t, ok := arg.(time.Time); ok {
			args[i] = t.UTC()
		}
	}
	return args
}

// JSON is a column that holds a document whose type belongs to a package above this one.
type JSON []byte

// Scan implements sql.Scanner.
func (j *JSON) Scan(src any) error {
	var text sql.NullString
	err := text.Scan(src)
	*j = JSON(text.String)
	return err
}

// Value implements driver.Valuer.
func (j JSON) Value() (driver.Value, error) {
	return sql.NullString{String: string(j), Valid: len(j) > 0}.Value()
}

func scanJSON(dst, src any) error {
	var text JSON
	if err := text.Scan(src); err != nil {
		return err
	}
	return json.Unmarshal(text, dst)
}

// asJSON makes a query argument of a value that is stored as JSON.
func asJSON(v any) driver.Valuer { return jsonArgument{v} }

type jsonArgument struct{ v any }

func (a jsonArgument) Value() (driver.Value, error) {
	text, err := json.Marshal(a.v)
	return string(text), err
}
