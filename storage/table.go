package storage

import (
	"context"
	"time"
)

// Table is what export, erasure, pruning and restoring need to know of a table.
type Table struct {
	Name string
	// Theirs is the condition for the rows of the person $1. It is empty if no row is about anyone.
	Theirs string
	// Documents are the columns that hold JSON, and Hidden those that no export has: secrets, and keys for searching.
	Documents, Hidden []string
	// Scoped is set if whatever changes a row also calls Touch or Needs for all whose it is, unless it is the actor's
	// alone. Without it, a write that changes the table waits for all others.
	Scoped bool
	// KeepsRuns is the condition for an old row of runs that is still needed.
	KeepsRuns string
	// Unrestored is set if a restore, and even a move, leaves the table empty.
	Unrestored bool
	// Revocable is set if a row is a secret, which is revoked by deleting it. It is an expression that no other row will ever have
	// the value of. A restore keeps only the rows that the database which it replaces still has.
	Revocable string

	// Prune deletes what is no longer needed. Nothing from before the given time need be kept for the record.
	Prune func(ctx context.Context, s *Store, before time.Time) error
	// BeforeErase saves what is other people's from going with a person's rows.
	BeforeErase func(tx *Tx, person string) error
	// Restored makes sure that nothing which may have been done since a backup is done again.
	Restored func(*Tx) error
	// BeforeRevoke, if set, is given the Revocable of each row that a restore is about to leave out.
	BeforeRevoke func(tx *Tx, key string) error
}

// Owned is Table.Theirs for a table with an owner column.
const Owned = `owner = $1`

// Pruning is a Table.Prune that runs statements, with $1 for the time, each until it changes nothing.
func Pruning(statements ...string) func(context.Context, *Store, time.Time) error {
	return func(ctx context.Context, s *Store, before time.Time) (err error) {
		for i := 0; err == nil && i < len(statements); i++ {
			err = s.WriteUntilDone(ctx, statements[i], before)
		}
		return err
	}
}
