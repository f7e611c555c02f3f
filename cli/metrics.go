package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"chief/core"
	"chief/features/connected"
	"chief/features/messages"
	"chief/scheduler"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/storage/upkeep"
)

// countingTime is how long a scrape spends on counting. What is left is counted by the next.
const countingTime = time.Second

// serveMetrics writes Prometheus's text format. All figures come from the
// database, so every replica reports those of the whole installation.
func (a *App) serveMetrics(w http.ResponseWriter, r *http.Request) {
	counting, cancel := context.WithTimeout(r.Context(), countingTime)
	defer cancel()
	if err := a.Store.Tally(counting); err != nil && counting.Err() == nil { // On a full disk, the rest matters most.
		a.log.Error("cannot count finished work", "error", storage.Explain(err))
	}
	read := a.Store.Read(r.Context())
	tallies, talliesErr := upkeep.ReadTallies(read)
	load, loadErr := upkeep.ReadLoad(read)
	overdue, overdueErr := scheduler.Overdue(read)
	if err := errors.Join(talliesErr, loadErr, overdueErr); err != nil {
		a.log.Error("the database does not answer", "error", err)
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	page := metricsPage{w}
	page.family("chief_build_info", "gauge", "The version of this replica.")(1, "version", version())
	page.load(load, overdue)
	page.counts(tallies)
	page.histogram("chief_task_lateness_seconds", "How long after its time a reminder arrived, or another task began.", tallies, upkeep.TaskLateness)
	page.histogram("chief_answer_seconds", "How long it took from accepting a message to having its answer.", tallies, upkeep.AnswerTime)
}

type metricsPage struct{ io.Writer }

// family begins a metric, and returns how to write its samples, with each label followed by its value.
func (p metricsPage) family(name, kind, help string) func(value float64, labels ...string) {
	fmt.Fprintf(p, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
	return func(value float64, labels ...string) { p.sample(name, value, labels...) }
}

// sample is given only chief's own words as labels, never anything that a person or a service chose.
func (p metricsPage) sample(name string, value float64, labels ...string) {
	before, after := "{", ""
	for i := 0; i < len(labels); i += 2 {
		name += fmt.Sprintf("%s%s=%q", before, labels[i], labels[i+1])
		before, after = ",", "}"
	}
	fmt.Fprintln(p, name+after, decimal(value))
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func (p metricsPage) load(load upkeep.Load, overdue time.Duration) {
	depth := p.family("chief_queue_depth", "gauge", "Runs and deliveries that have yet to end.")
	for _, name := range slices.Sorted(maps.Keys(queue.Sizes)) {
		for _, state := range []queue.State{queue.Waiting, queue.Queued, queue.Running, queue.Delayed} {
			depth(float64(load.Depths[upkeep.Standing{Queue: name, State: state}]), "queue", name, "state", string(state))
		}
	}
	p.family("chief_task_overdue_seconds", "gauge", "How long the longest due task has been waiting to be fired.")(overdue.Seconds())
	p.family("chief_approvals_pending", "gauge", "Requests that wait for a person's approval.")(float64(load.Approvals))
}

// counts writes every series from the start, or Prometheus would miss its first increase.
func (p metricsPage) counts(tallies upkeep.Tallies) {
	runs := p.family("chief_runs_total", "counter", "Runs that have ended.")
	byOutcome(runs, tallies, upkeep.RunsEnded, "kind", ledger.MessageRun, scheduler.TaskRun, ledger.CommandRun, ledger.ClickRun,
		messages.RelayRun, ledger.StopRun, ledger.HomeRun, ledger.ProfileRun)
	deliveries := p.family("chief_deliveries_total", "counter", "Posts, mails and calls to connected tools that have ended.")
	byOutcome(deliveries, tallies, upkeep.DeliveriesEnded, "surface", core.Slack, core.Mail, core.Web, connected.Surface.Name)
	tokens := p.family("chief_tokens_total", "counter", "Model tokens of the runs that have ended. Input includes cached.")
	for _, kind := range []string{"input", "output", "cached"} {
		tokens(float64(tallies[upkeep.Series{Measure: upkeep.TokensUsed, Kind: kind}]), "kind", kind)
	}
}

func byOutcome[Kind ~string](sample func(float64, ...string), tallies upkeep.Tallies, m upkeep.Measure, label string, kinds ...Kind) {
	for _, kind := range kinds {
		for _, outcome := range []queue.State{queue.Done, queue.Failed, queue.Cancelled} {
			series := upkeep.Series{Measure: m, Kind: string(kind), Outcome: string(outcome)}
			sample(float64(tallies[series]), label, series.Kind, "outcome", series.Outcome)
		}
	}
}

func (p metricsPage) histogram(name, help string, tallies upkeep.Tallies, m upkeep.Measure) {
	p.family(name, "histogram", help)
	count := 0.0
	for _, bound := range upkeep.Bounds {
		upTo := decimal(bound.Seconds())
		if bound == upkeep.Unbounded {
			upTo = "+Inf"
		}
		count += float64(tallies[m.UpTo(bound)])
		p.sample(name+"_bucket", count, "le", upTo)
	}
	p.sample(name+"_sum", float64(tallies[upkeep.Series{Measure: m, Kind: upkeep.Sum}])/1000)
	p.sample(name+"_count", count)
}
