package storage

import (
	"cmp"
	"database/sql"
)

// check fails a write unless a statement has, or has not, met a row.
type check struct {
	result    sql.Result
	wantsRows bool
	otherwise error
}

func (c check) verdict() error {
	met, err := anyRows(c.result)
	if err == nil && met != c.wantsRows {
		return c.otherwise
	}
	return err
}

// expect runs a statement and checks it: at once or, in a pipeline, when the write ends.
func (tx *Tx) expect(c check, query string, args []any) (err error) {
	if c.result, err = tx.exec(query, args); err != nil {
		return err
	} else if tx.pipeline == nil {
		return c.verdict()
	}
	tx.checks = append(tx.checks, c)
	return nil
}

// MustChange runs a statement, and fails the write with an error unless it changes a row.
// In a Scope that may show only when the write ends, so the error is not for its caller to handle.
func (tx *Tx) MustChange(otherwise error, query string, args ...any) error {
	return tx.expect(check{wantsRows: true, otherwise: otherwise}, query, args)
}

// MustNotFind is the same for a query, given from its FROM on, that must find no row.
func (tx *Tx) MustNotFind(otherwise error, from string, args ...any) error {
	if tx.pipeline != nil { // Only PostgreSQL counts the rows of a query.
		return tx.expect(check{otherwise: otherwise}, `SELECT FROM `+from, args)
	} else if found, err := tx.Exists(from, args...); !found {
		return err
	}
	return otherwise
}

func (tx *Tx) checkAll() error {
	for _, c := range tx.checks {
		if err := c.verdict(); err != nil {
			return err
		}
	}
	return nil
}

// Flush waits for the write's statements so far, and returns the first of their errors.
func (tx *Tx) Flush() error {
	if tx.pipeline == nil {
		return nil
	}
	tx.pipeline.flush()
	return cmp.Or(tx.checkAll(), queryError(tx.pipeline.failed))
}
