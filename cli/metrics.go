package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"chief/core"
	"chief/storage"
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
	tallies, talliesErr := read.Tallies()
	load, loadErr := read.Load()
	if err := errors.Join(talliesErr, loadErr); err != nil {
		a.log.Error("the database does not answer", "error", err)
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	page := metricsPage{w}
	page.family("chief_build_info", "gauge", "The version of this replica.")(1, "version", version())
	page.load(load)
	page.counts(tallies)
	page.histogram("chief_task_lateness_seconds", "How long after its time a reminder arrived, or another task began.", tallies, storage.TaskLateness)
	page.histogram("chief_answer_seconds", "How long it took from accepting a message to having its answer.", tallies, storage.AnswerTime)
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

func (p metricsPage) load(load storage.Load) {
	depth := p.family("chief_queue_depth", "gauge", "Runs and deliveries that have yet to end.")
	for _, queue := range storage.Queues {
		for _, state := range []storage.State{storage.Waiting, storage.Queued, storage.Running, storage.Delayed} {
			depth(float64(load.Depths[storage.Stage{Queue: queue, State: state}]), "queue", queue, "state", string(state))
		}
	}
	p.family("chief_task_overdue_seconds", "gauge", "How long the longest due task has been waiting to be fired.")(load.Overdue.Seconds())
	p.family("chief_approvals_pending", "gauge", "Requests that wait for a person's approval.")(float64(load.Approvals))
}

// counts writes every series from the start, or Prometheus would miss its first increase.
func (p metricsPage) counts(tallies storage.Tallies) {
	runs := p.family("chief_runs_total", "counter", "Runs that have ended.")
	byOutcome(runs, tallies, storage.RunsEnded, "kind", storage.MessageRun, storage.TaskRun, storage.CommandRun, storage.ClickRun,
		storage.RelayRun, storage.StopRun, storage.HomeRun, storage.ProfileRun)
	deliveries := p.family("chief_deliveries_total", "counter", "Posts, mails and calls to connected tools that have ended.")
	byOutcome(deliveries, tallies, storage.DeliveriesEnded, "surface", core.Slack, core.Mail, core.Web, core.Tool)
	tokens := p.family("chief_tokens_total", "counter", "Model tokens of the runs that have ended. Input includes cached.")
	for _, kind := range []string{"input", "output", "cached"} {
		tokens(float64(tallies[storage.Series{Measure: storage.TokensUsed, Kind: kind}]), "kind", kind)
	}
}

func byOutcome[Kind ~string](sample func(float64, ...string), tallies storage.Tallies, m storage.Measure, label string, kinds ...Kind) {
	for _, kind := range kinds {
		for _, outcome := range []storage.State{storage.Done, storage.Failed, storage.Cancelled} {
			series := storage.Series{Measure: m, Kind: string(kind), Outcome: string(outcome)}
			sample(float64(tallies[series]), label, series.Kind, "outcome", series.Outcome)
		}
	}
}

func (p metricsPage) histogram(name, help string, tallies storage.Tallies, m storage.Measure) {
	p.family(name, "histogram", help)
	count := 0.0
	for _, bound := range storage.Bounds {
		upTo := decimal(bound.Seconds())
		if bound == storage.Unbounded {
			upTo = "+Inf"
		}
		count += float64(tallies[m.UpTo(bound)])
		p.sample(name+"_bucket", count, "le", upTo)
	}
	p.sample(name+"_sum", float64(tallies[storage.Series{Measure: m, Kind: storage.Sum}])/1000)
	p.sample(name+"_count", count)
}
