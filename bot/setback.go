package bot

import (
	"context"
	"errors"
	"time"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

// How long a run that meets passing faults keeps trying.
const (
	livePatience      = time.Minute
	scheduledPatience = time.Hour
	maxRunBackoff     = 5 * time.Minute
)

// Trouble is an error, as a run's person should hear of it.
type Trouble struct {
	Reason string
	// Lasting trouble will meet every later run too, until a person acts.
	Lasting bool
	// Until is set if the day's budget is spent. The Reason is then empty if the person has been told.
	Until time.Time
	// passing trouble is worth another attempt, after at least wait.
	passing bool
	wait    time.Duration
}

// Explain returns what a person may be told of an error.
func Explain(err error) string { return diagnose(err).Reason }

func diagnose(err error) Trouble {
	if refusal, ok := errors.AsType[core.Refusal](err); ok {
		return Trouble{Reason: words.Sentence(string(refusal))}
	}
	if e, ok := errors.AsType[*agent.Error](err); ok {
		return Trouble{Reason: e.Message, passing: e.Kind == agent.Passing, wait: e.RetryAfter, Lasting: e.Kind == agent.Lasting}
	}
	if f, ok := errors.AsType[*Fault](err); ok {
		return Trouble{Reason: f.Reason, passing: f.Kind != Lasting, wait: f.Wait}
	}
	return Trouble{Reason: internalTrouble, passing: true}
}

const internalTrouble = "Something went wrong inside chief; its log has the details."

// setback sets a run aside for another attempt, or ends it and says why.
func (b *Bot) setback(ctx context.Context, run *ledger.Run, cause error) error {
	spent, overBudget := errors.AsType[*budgetSpent](cause)
	if !overBudget && !core.IsRefusal(cause) && !errors.Is(cause, ledger.ErrStopped) {
		b.Log.Warn("a run met a fault", "run", run.ID, "error", cause)
	}
	return b.Store.Insist(ctx, func(tx *storage.Tx) error {
		stored, err := ledger.GetRun(tx.Reader, run.ID) // Its count of faults starts again with each step.
		t := diagnose(cause)
		switch next, again := retryAt(&stored, t, tx.Now); {
		case err != nil:
		case stored.Stop:
			return b.stopped(tx, run, cause)
		case overBudget:
			t, err = spent.trouble(tx)
		case again:
			return ledger.DelayRun(tx, run, next, t.Reason)
		}
		if err != nil {
			return err
		} else if fail := b.workers[run.Kind].Fail; fail != nil {
			return fail(tx, run, t)
		}
		return failPlainly(tx, run, t.Reason)
	})
}

// retryAt returns when to try a run again, and whether to.
func retryAt(run *ledger.Run, t Trouble, now time.Time) (time.Time, bool) {
	patience, since := livePatience, now
	if !run.Attended() {
		patience = scheduledPatience
	}
	if run.Faults > 0 {
		since = run.FailingSince
	}
	next := now.Add(max(t.wait, backoff(run.Faults, maxRunBackoff)))
	return next, t.passing && next.Sub(since) <= patience
}

func failQuietly(tx *storage.Tx, run *ledger.Run, t Trouble) error {
	return ledger.EndRun(tx, run, queue.Failed, t.Reason)
}

// failPlainly ends any run, with as little as possible that could go wrong.
func failPlainly(tx *storage.Tx, run *ledger.Run, reason string) error {
	if tx.Surfaces.Check(run.Place) == nil {
		return answer(tx, run, queue.Failed, ledger.Body{Plain: reason})
	}
	if err := ledger.EndRun(tx, run, queue.Failed, reason); err != nil {
		return err
	}
	if run.Firing.Title != "" {
		reason = "“" + run.Firing.Title + "”: " + reason
	}
	if err := ledger.Tell(tx, run.Person, ledger.Body{Plain: reason}); storage.IsOutage(err) {
		return err
	}
	return nil // With nowhere to tell them, the run must still leave its lane.
}
