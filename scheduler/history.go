package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/when"
	"chief/words"
)

// Record is one run of a task, as its history shows it.
type Record struct {
	Run ledger.Run
	// Outcome is a word or two, and Reason the cause where it was not a success.
	Outcome, Reason string
	// Late is how long after its time the run began, or its reminder arrived.
	Late          time.Duration
	Interruptions int
	Spent         ledger.Spending
	Models        []string
}

// History returns a task's latest runs, newest first.
func History(r storage.Reader, taskID string, limit int) ([]Record, error) {
	runs, err := latestRuns(r, taskID, limit)
	records := make([]Record, len(runs))
	for i, run := range runs {
		sent, sentErr := ledger.Deliveries(r, run.ID)
		records[i] = record(run, sent)
		var spentErr, modelsErr error
		if fired(&run).Mode != Remind { // Each reminder that fires has its owner's overview drawn again.
			records[i].Spent, spentErr = ledger.RunSpending(r, run.ID)
			records[i].Models, modelsErr = ledger.RunModels(r, run.ID)
		}
		err = cmp.Or(err, sentErr, spentErr, modelsErr)
	}
	return records, err
}

func record(run ledger.Run, sent []ledger.Delivery) Record {
	rec := Record{Run: run, Reason: run.Reason, Interruptions: run.Interruptions}
	began := run.StartedAt
	for _, d := range sent {
		rec.Interruptions += d.Interruptions
		if fired(&run).Mode == Remind && d.State == queue.Done && d.ApprovalID == "" && d.EndedAt.After(began) {
			began = d.EndedAt
		}
	}
	if !began.IsZero() {
		rec.Late = max(0, began.Sub(run.Firing.Due))
	}
	switch run.State {
	case queue.Failed:
		rec.Outcome = "failed"
	case queue.Cancelled:
		rec.Outcome = "skipped"
	case queue.Delayed:
		rec.Outcome = "waiting to try again"
	case queue.Done:
		rec.Outcome, rec.Reason = deliveryOutcome(sent)
		if run.Reason == unchanged {
			rec.Reason = unchanged
		}
	default:
		rec.Outcome = "running"
	}
	return rec
}

var unsent = map[queue.State]string{queue.Failed: "undelivered", queue.Cancelled: "not sent", queue.Held: "waiting for your review"}

// deliveryOutcome reports the worst that has happened to any copy of a result.
func deliveryOutcome(sent []ledger.Delivery) (outcome, reason string) {
	if len(sent) == 0 {
		return "nothing to report", ""
	}
	for _, worst := range []queue.State{queue.Failed, queue.Cancelled, queue.Held, queue.Delayed, queue.Waiting, queue.Queued, queue.Running} {
		if i := slices.IndexFunc(sent, func(d ledger.Delivery) bool { return d.State == worst }); i >= 0 {
			return cmp.Or(unsent[worst], "sending"), sent[i].Reason
		}
	}
	return "delivered", ""
}

// Line writes a record for a reader in the given zone.
func (rec Record) Line(zone *time.Location) string {
	firing := rec.Run.Firing
	parts := []string{when.Format(firing.Due.Truncate(time.Second), zone), rec.Outcome}
	if rec.Reason != "" {
		parts[1] += ": " + strings.TrimSuffix(rec.Reason, ".")
	}
	switch {
	case firing.Manual:
		parts = append(parts, "started by you")
	case firing.Events > 0:
		parts = append(parts, "started by "+words.Count(firing.Events, nouns[fired(&rec.Run).Trigger.Kind]))
	case rec.Late >= time.Second:
		parts = append(parts, rec.Late.Round(time.Second).String()+" late")
	case !rec.Run.StartedAt.IsZero():
		parts = append(parts, "on time")
	}
	parts = append(parts, words.Count(rec.Spent.Tokens, "token"))
	if len(rec.Models) > 0 {
		parts = append(parts, strings.Join(rec.Models, " and "))
	}
	if rec.Interruptions > 0 {
		parts = append(parts, "interrupted by "+words.Count(rec.Interruptions, "restart"))
	}
	if firing.Missed > 0 {
		var slots []string
		if firing.Missed > len(firing.MissedAt) {
			slots = append(slots, "…")
		}
		for _, t := range firing.MissedAt {
			slots = append(slots, when.Format(t, zone))
		}
		parts = append(parts, fmt.Sprintf("missed %s before it (%s)", words.Count(firing.Missed, "slot"), strings.Join(slots, "; ")))
	}
	return strings.Join(parts, " · ")
}
