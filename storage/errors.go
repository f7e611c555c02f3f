package storage

import (
	"errors"
	"fmt"
)

var (
	// ErrNotFound means that a row does not exist, or not for the one who asked.
	ErrNotFound = errors.New("not found")
	// ErrStale means that a run or delivery is no longer this worker's to change.
	ErrStale = errors.New("the work has passed to another attempt")
)

// Refusal is an error that says why a request cannot be met, in words that are
// safe and useful for the person or model that made it.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refusef formats a Refusal.
func Refusef(format string, args ...any) error {
	return Refusal(fmt.Sprintf(format, args...))
}

// FieldRefusal is a Refusal that is about one field of a form or a request.
type FieldRefusal struct {
	Field string
	Refusal
}

func (f FieldRefusal) Unwrap() error { return f.Refusal }

// orMissing words ErrNotFound. Something that belongs to another person gets
// the same answer as something that never existed.
func orMissing(err error, kind, name string) error {
	if errors.Is(err, ErrNotFound) {
		return Refusef("%s %q was not found.", kind, name)
	}
	return err
}
