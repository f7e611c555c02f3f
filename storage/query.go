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
)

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
