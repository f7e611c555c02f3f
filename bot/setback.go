package bot

import (
	"context"
	"errors"
	"time"

	"chief/agent"
	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/words"
)

// How long a run that meets passing faults keeps trying.
const (
	livePatience      = time.Minute
	scheduledPatience = time.Hour
	maxRunBackoff     = 5 * time.Minute
)

// trouble is an error, as a run's person should hear of it.
type trouble struct {
	reason string
	// passing trouble is worth another attempt, after at least wait.
	passing bool
	wait    time.Duration
	// lasting trouble will meet every later run too, until a person acts.
	lasting bool
}

// Explain returns what a person may be told of an error.
func Explain(err error) string { return diagnose(err).reason }

func diagnose(err error) trouble {
	if refusal, ok := errors.AsType[core.Refusal](err); ok {
		return trouble{reason: words.Sentence(string(refusal))}
	}
	if e, ok := errors.AsType[*agent.Error](err); ok {
		return trouble{reason: e.Message, passing: e.Kind == agent.Passing, wait: e.RetryAfter, lasting: e.Kind == agent.Lasting}
	}
	if f, ok := errors.AsType[*Fault](err); ok {
		return trouble{reason: f.Reason, passing: f.Kind != Lasting, wait: f.Wait}
	}
	return trouble{reason: internalTrouble, passing: true}
}

const internalTrouble = "Something went wrong inside chief; its log has the details."

// setback sets a run aside for another attempt, or ends it and says why.
func (b *Bot) setback(ctx context.Context, run *storage.Run, cause error) error {
	if errors.Is(cause, errStopped) {
		return b.Store.Insist(ctx, func(tx *storage.Tx) error { return b.stopped(tx, run) })
	}
	if spent, ok := errors.AsType[*budgetSpent](cause); ok {
		return b.Store.Insist(ctx, func(tx *storage.Tx) error { return b.overBudget(tx, run, spent) })
	}
	if _, refused := errors.AsType[core.Refusal](cause); !refused {
		b.Log.Warn("a run met a fault", "run", run.ID, "error", cause)
	}
	t := diagnose(cause)
	return b.Store.Insist(ctx, func(tx *storage.Tx) error {
		stored, err := tx.Run(run.ID) // Its count of faults starts again with each step.
		if err != nil {
			return err
		}
		if stored.Stop {
			return b.stopped(tx, run)
		}
		if next, ok := retryAt(&stored, t, tx.Now); ok {
			return tx.DelayRun(run, next, t.reason)
		}
		return b.giveUp(tx, run, t)
	})
}

func retryAt(run *storage.Run, t trouble, now time.Time) (time.Time, bool) {
	patience, since := livePatience, now
	if run.Kind == storage.TaskRun || run.Kind == storage.RelayRun {
		patience = scheduledPatience
	}
	if run.Faults > 0 {
		since = run.FailingSince
	}
	next := now.Add(max(t.wait, backoff(run.Faults, maxRunBackoff)))
	return next, t.passing && next.Sub(since) <= patience
}

func (b *Bot) giveUp(tx *storage.Tx, run *storage.Run, t trouble) error {
	switch run.Kind {
	case storage.TaskRun:
		return scheduler.Fail(tx, run, t.reason, t.lasting)
	case storage.ProfileRun, storage.HomeRun:
		return tx.EndRun(run, storage.Failed, t.reason)
	case storage.MessageRun:
		return b.conclude(tx, run, storage.Failed, storage.Body{Note: "I could not finish this. " + t.reason})
	}
	return answer(tx, run, storage.Failed, storage.Body{Note: t.reason})
}

func failBarely(tx *storage.Tx, run *storage.Run) error {
	if run.Kind != storage.TaskRun {
		return answer(tx, run, storage.Failed, storage.Body{Note: "I could not finish this. " + internalTrouble})
	}
	if err := tx.EndRun(run, storage.Failed, internalTrouble); err != nil {
		return err
	}
	return tx.Tell(run.Person, storage.Body{Note: "“" + run.Firing.Spec.Title + "” failed. " + internalTrouble})
}
