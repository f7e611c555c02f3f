package core

import (
	"errors"
	"fmt"
	"runtime/debug"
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

// Repeat is a Refusal of what has been done already, so that nothing is left undone.
type Repeat struct{ Refusal }

func (r Repeat) Unwrap() error { return r.Refusal }

// IsRefusal reports whether an error is, or wraps, a Refusal.
func IsRefusal(err error) bool { return errors.As(err, new(Refusal)) }

// Contain turns a panic into an error, so that one piece of work cannot end all the others.
func Contain(work func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return work()
}
