package query

import (
	"errors"
	"strings"

	"github.com/mattn/go-sqlite3"
)

// ErrMemory means that the work passed the database's limit on memory or on the size of a value.
var ErrMemory = errors.New("out of memory")

// Error is a fault in the SQL.
type Error struct {
	Safe   string // holds no cell
	Detail string // SQLite's own words, which may
}

func (e *Error) Error() string { return e.Safe }

// MissingColumn reports whether the SQL names a column that is not there.
func (e *Error) MissingColumn() bool {
	return strings.HasPrefix(e.Safe, "no such column") || strings.HasPrefix(e.Safe, "cannot join using column")
}

const onlySelect = "only one SELECT may be run"

// knownFaults are all that is said of an error once there are cells to quote.
var knownFaults = []string{
	"integer overflow", "malformed JSON", "bad JSON path", "datatype mismatch", errPattern.Error(), errFraction.Error(),
	"LIKE or GLOB pattern too complex", "ESCAPE expression must be a single character",
}

func (db *DB) explain(err error) error {
	if err == nil {
		return nil
	}
	cause, _ := errors.AsType[sqlite3.Error](err)
	switch {
	case cause.Code == sqlite3.ErrNomem || cause.Code == sqlite3.ErrTooBig || cause.Code == sqlite3.ErrFull || cause.Code == sqlite3.ErrIoErr: // Its files are memory.
		return ErrMemory
	case cause.Code == sqlite3.ErrAuth:
		return &Error{onlySelect, onlySelect}
	case !db.loaded:
		return &Error{err.Error(), err.Error()}
	}
	for _, fault := range knownFaults {
		if strings.HasPrefix(err.Error(), fault) {
			return &Error{fault, err.Error()}
		}
	}
	return &Error{"a function could not take one of the values", err.Error()}
}
