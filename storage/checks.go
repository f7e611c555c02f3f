package storage

import "database/sql"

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

// MustChange runs a statement, and fails the write with an error unless it changes a row.
// In a Scope that may show only when the write ends, so the error is not for its caller to handle.
func (tx *Tx) MustChange(otherwise error, query string, args ...any) error {
	if err := tx.Exec(query, args...); err != nil {
		return err
	} else if !tx.pipelined {
		return check{tx.last, true, otherwise}.verdict()
	}
	tx.checks = append(tx.checks, check{tx.last, true, otherwise})
	return nil
}

// MustNotFind is the same for a query, given from its FROM on, that must find no row.
func (tx *Tx) MustNotFind(otherwise error, from string, args ...any) error {
	if !tx.pipelined {
		if found, err := tx.Exists(from, args...); !found {
			return err
		}
		return otherwise
	}
	err := tx.Exec(`SELECT FROM `+from, args...)
	if err == nil {
		tx.checks = append(tx.checks, check{tx.last, false, otherwise})
	}
	return err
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
	if err := tx.checkAll(); err != nil || tx.last == nil {
		return err
	}
	_, err := anyRows(tx.last)
	return err
}
