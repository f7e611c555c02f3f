package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jmoiron/sqlx"

	"chief/core"
)

// Tx is a write transaction. It is valid only inside the function given to Write.
type Tx struct {
	Reader
	jobs     []Job
	onCommit []func()
	// touched are the people whose things the transaction changed.
	touched map[string]bool
	// pipeline is set if statements may be kept back. Some of those have checks.
	pipeline *pipeline
	checks   []check
}

// absorb takes over what is left to do for a write that shares the commit.
func (tx *Tx) absorb(part *Tx) {
	tx.jobs, tx.onCommit = append(tx.jobs, part.jobs...), append(tx.onCommit, part.onCommit...)
	maps.Copy(tx.touched, part.touched)
}

// OnCommit has a function called if and when the transaction commits.
func (tx *Tx) OnCommit(do func()) { tx.onCommit = append(tx.onCommit, do) }

// Touch notes that a person's things have changed, so that every view of them is brought up to date.
func (tx *Tx) Touch(person string) {
	tx.Needs(person)
	tx.touched[person] = true
}

func (tx *Tx) markHomesStale() error {
	for people := range slices.Chunk(slices.Sorted(maps.Keys(tx.touched)), maxBatch) {
		in, args := List(1, people)
		if err := tx.Exec(`UPDATE people SET home_stale = TRUE WHERE id IN `+in+` AND home_page > 0 AND NOT home_stale`, args...); err != nil {
			return err
		}
	}
	return nil
}

// Job is a wake-up call for a row that has work to do.
type Job struct {
	Table string `json:"line"`
	ID    int64  `json:"id"`
	Queue string `json:"-"`
}

// Dispatcher hands jobs to workers.
type Dispatcher interface {
	// Dispatch is the last step of the transaction that made the jobs. Its
	// ended is called after that, even after an error: a commit may fail and yet take effect.
	Dispatch(context.Context, *Tx, *sql.Tx, []Job) (ended func(), err error)
}

// AddJobs has jobs dispatched, if and when the transaction commits.
func (tx *Tx) AddJobs(jobs ...Job) { tx.jobs = append(tx.jobs, jobs...) }

// Write runs fn in a transaction and commits it, together with the jobs of the
// rows that it queued, unless fn fails. Every other writer waits meanwhile, so
// fn must do nothing slow. Once it has been called, the end of ctx does not undo it.
//
// Writes that arrive while another is being committed share the next commit, and
// so its wait for the disk. Each still succeeds or fails by itself, and returns only once it is durable.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := &pendingWrite{fn: fn, done: make(chan struct{})}
	if idle := s.writes.push(w); idle {
		go s.commitAll()
	}
	<-w.done
	return w.err
}

type pendingWrite struct {
	fn   func(*Tx) error
	err  error
	done chan struct{}
}

// maxBatch bounds how long a write waits for those that share its commit. On PostgreSQL
// each of their statements is a round trip, for which every write with a Scope waits too.
const (
	maxBatch         = 64
	maxPostgresBatch = 4
)

type writeQueue struct {
	mu      sync.Mutex
	waiting []*pendingWrite
	busy    bool
}

// push reports whether the queue was idle, in which case the caller must have it worked off.
func (q *writeQueue) push(w *pendingWrite) (idle bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting, idle, q.busy = append(q.waiting, w), !q.busy, true
	return idle
}

func (q *writeQueue) take(most int) []*pendingWrite {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := min(len(q.waiting), most)
	batch := slices.Clone(q.waiting[:n])
	q.waiting, q.busy = slices.Delete(q.waiting, 0, n), n > 0
	return batch
}

func (s *Store) commitAll() {
	most := maxBatch
	if s.Shared() {
		most = maxPostgresBatch
	}
	for batch := s.writes.take(most); len(batch) > 0; batch = s.writes.take(most) {
		err := s.commit(batch)
		for _, w := range batch {
			if err != nil {
				w.err = err // Even a refusal may rest on what was not committed.
			}
			close(w.done)
		}
	}
}

func (s *Store) commit(batch []*pendingWrite) error {
	ctx, cancel := s.writeContext()
	defer cancel()
	sqlTx, err := s.writer.BeginTxx(ctx, nil)
	if err != nil {
		return fmt.Errorf("storage: begin: %w", err)
	}
	defer sqlTx.Rollback() //nolint:errcheck // A no-op after the commit; before it, the first error is the one to report.

	all := s.newTx(ctx, sqlTx)
	if err := s.cluster.takeTurn(all); err != nil {
		return err
	}
	for _, w := range batch {
		tx := s.newTx(ctx, sqlTx)
		if err := w.apply(tx, len(batch) > 1); err != nil {
			return err
		} else if w.err == nil {
			all.absorb(tx)
		}
	}
	return s.finish(all, sqlTx.Tx)
}

func (s *Store) writeContext() (context.Context, context.CancelFunc) {
	if s.cluster == nil {
		return context.Background(), func() {}
	}
	return context.WithTimeout(context.Background(), networkPatience)
}

func (s *Store) newTx(ctx context.Context, db sqlx.ExtContext) *Tx {
	return &Tx{Reader: s.reader(ctx, db), touched: map[string]bool{}}
}

// apply runs a write and keeps its error. It returns an error only if the whole transaction must be given up.
func (w *pendingWrite) apply(tx *Tx, shared bool) error {
	if !shared {
		return w.run(tx)
	}
	if err := tx.Exec(`SAVEPOINT one`); err != nil {
		return err
	}
	if w.err = w.run(tx); IsOutage(w.err) {
		return w.err
	} else if w.err != nil {
		if err := tx.Exec(`ROLLBACK TO one`); err != nil {
			return err
		}
	}
	return tx.Exec(`RELEASE one`)
}

func (w *pendingWrite) run(tx *Tx) error { return core.Contain(func() error { return w.fn(tx) }) }

// finish commits, and tells those who watch.
func (s *Store) finish(tx *Tx, sqlTx *sql.Tx) error {
	if err := tx.markHomesStale(); err != nil {
		return err
	}

	if len(tx.jobs) > 0 {
		ended, err := s.Dispatcher.Dispatch(tx.ctx, tx, sqlTx, tx.jobs)
		defer ended()
		if err != nil {
			return fmt.Errorf("storage: enqueue: %w", err)
		}
	}
	if err := sqlTx.Commit(); err != nil {
		return fmt.Errorf("storage: commit: %w", err)
	}
	for _, do := range tx.onCommit {
		do()
	}
	s.changed.ring()
	for person := range tx.touched {
		s.feeds.publish(person, nil)
	}
	s.cluster.announceTouched(tx.ctx, tx.touched)
	return nil
}

// Insist is Write for recording an outcome that must not be lost, such as a
// post that Slack has accepted. While the database fails (a full disk, say) it
// keeps trying, until ctx ends. A commit whose answer was lost may have taken
// effect, so fn must bear being run again.
func (s *Store) Insist(ctx context.Context, fn func(*Tx) error) error {
	return s.insist(ctx, func(ctx context.Context) error { return s.Write(ctx, fn) })
}

func (s *Store) insist(ctx context.Context, write func(context.Context) error) error {
	for {
		err := write(context.WithoutCancel(ctx))
		if !IsOutage(err) {
			return err
		}
		s.Log.Error("cannot write to the database; trying again", "error", Explain(err))
		select {
		case <-ctx.Done():
			return err
		case <-time.After(time.Second):
		}
	}
}

// WriteAtLength is Write for an operator's work that may take minutes. It shares its commit with nothing.
func (s *Store) WriteAtLength(ctx context.Context, fn func(*Tx) error) error {
	sqlTx, err := s.writer.BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	defer sqlTx.Rollback() //nolint:errcheck // A no-op after the commit.
	tx := s.newTx(s.Read(ctx).ctx, sqlTx)
	if s.cluster != nil {
		err = errors.Join(tx.Exec(`SET LOCAL idle_in_transaction_session_timeout = 0`), s.cluster.takeTurn(tx))
	}
	if err == nil {
		err = fn(tx)
	}
	if err != nil {
		return err
	}
	return s.finish(tx, sqlTx.Tx)
}

// WriteUntilDone runs a statement, a transaction at a time, until it changes nothing. A DELETE that would find no row holds up no writer.
func (s *Store) WriteUntilDone(ctx context.Context, statement string, args ...any) (err error) {
	more := true
	if from, deletes := strings.CutPrefix(statement, "DELETE FROM "); deletes {
		more, err = s.Read(ctx).Apart().Exists(from, args...)
	}
	for more && err == nil {
		err = s.Write(ctx, func(tx *Tx) (err error) {
			more, err = tx.Changes(statement, args...)
			return err
		})
	}
	return err
}
