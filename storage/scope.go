package storage

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"sync"
)

// Scope names the people and channels whose rows a write reads in order to change them. On PostgreSQL, writes whose
// scopes share no name go on side by side, though never beside a Write. So whatever only a Write changes stands still.
type Scope []string

// errStrayed means that a write was rolled back because it reached beyond its scope.
var errStrayed = errors.New("the write left its scope")

// WriteIn is Write for fn that normally keeps to a scope. If it does not, or if a write that shares its commit
// fails, it is rolled back and run again, so it must bear that. It has its turn from its first answer on: on PostgreSQL,
// what needs no answer leaves with the next statement that does, and an error may show only there. It must hold no lock while it queries.
func (s *Store) WriteIn(ctx context.Context, scope Scope, fn func(*Tx) error) error {
	return s.writeIn(ctx, live, scope, fn)
}

func (s *Store) writeIn(ctx context.Context, kind traffic, scope Scope, fn func(*Tx) error) error {
	if s.cluster != nil {
		if err := s.cluster.writeIn(ctx, s.cluster.convoys[kind], scope, fn); !errors.Is(err, errStrayed) {
			return err
		}
	}
	return s.Write(ctx, fn)
}

// InsistIn is to WriteIn as Insist is to Write.
func (s *Store) InsistIn(ctx context.Context, scope Scope, fn func(*Tx) error) error {
	return s.insist(ctx, func(ctx context.Context) error { return s.WriteIn(ctx, scope, fn) })
}

// Needs says that the write depends on the rows of a person or a channel.
func (tx *Tx) Needs(name string) {
	if tx.fence != nil && !slices.Contains(tx.fence.scope, name) {
		tx.NeedsAll()
	}
}

// NeedsAll says that the write depends on rows that may be anyone's.
func (tx *Tx) NeedsAll() {
	if tx.fence != nil {
		tx.fence.stop(errStrayed)
	}
}

// fence ends a write that leaves its scope, or changes a table that is not Scoped: every statement from then on fails.
type fence struct {
	scope  Scope
	tables []string
	stop   context.CancelCauseFunc
}

var (
	changing      = regexp.MustCompile(`(?i)\b(?:DO\s+UPDATE|(?:INTO|DELETE\s+FROM|UPDATE)\s+(\S+))`)
	changedTables sync.Map
)

func (f *fence) check(statement string) {
	matches, known := changedTables.Load(statement)
	if !known {
		matches = changing.FindAllStringSubmatch(statement, -1)
		changedTables.Store(statement, matches)
	}
	for _, match := range matches.([][]string) {
		if table := match[1]; table != "" && !slices.Contains(f.tables, table) {
			f.stop(errStrayed)
		}
	}
}
