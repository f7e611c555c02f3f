package tools

import (
	"sync"

	"chief/storage"
)

// fact is something that a session reads once, when it is first needed.
type fact[T any] struct {
	read  func(storage.Reader) (T, error)
	once  sync.Once
	value T
	err   error
}

func (f *fact[T]) get(r storage.Reader) (T, error) {
	f.once.Do(func() { f.value, f.err = f.read(r) })
	return f.value, f.err
}

// learn reads it ahead. Its error is kept for whoever needs it.
func (f *fact[T]) learn(r storage.Reader) error {
	_, _ = f.get(r)
	return nil
}
