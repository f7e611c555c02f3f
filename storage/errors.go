package storage

import (
	"errors"

	"chief/core"
)

var (
	// ErrNotFound means that a row does not exist, or not for the one who asked.
	ErrNotFound = errors.New("not found")
	// ErrStale means that a run or delivery is no longer this worker's to change.
	ErrStale = errors.New("the work has passed to another attempt")
)

// OrMissing words ErrNotFound. Something that belongs to another person gets
// the same answer as something that never existed.
func OrMissing(err error, kind, name string) error {
	if errors.Is(err, ErrNotFound) {
		return core.Refusef("%s %q was not found.", kind, name)
	}
	return err
}
