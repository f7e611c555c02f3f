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

	"chief/bot"
	"chief/scheduler"
	"chief/storage"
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
	read := a.Store.Read(r.Context()).Apart()
	tallies, talliesErr := upkeep.ReadTallies(read)
	overdue, overdueErr := scheduler.Overdue(read)
	if err := errors.Join(talliesErr, overdueErr); err != nil {
		a.log.Error("the database does not answer", "error", err)
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	page := metricsPage{w, tallies}
	page.family("chief_build_info", "gauge", "The version of this replica.")(1, "version", version())
	page.family("chief_task_overdue_seconds", "gauge", "How long the longest due task has been waiting to be fired.")(overdue.Seconds())
	page.counts(a.Bot.Features)
	page.histogram("chief_task_lateness_seconds", "How long after its time a reminder arrived, or another task began.", upkeep.TaskLateness)
	page.histogram("chief_answer_seconds", "How long it took from accepting a message to having its answer.", upkeep.AnswerTime)
}

type metricsPage struct {
	io.Writer
	tallies upkeep.Tallies
}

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

// counts writes every series from the start, or Prometheus would miss its first increase.
func (p metricsPage) counts(features []bot.Feature) {
	var kinds, surfaces []string
	for _, f := range features {
		for kind := range f.Runs {
			kinds = append(kinds, string(kind))
		}
	}
	for _, s := range Surfaces {
		surfaces = append(surfaces, s.Name)
	}
	ended := []queue.State{queue.Done, queue.Failed, queue.Cancelled}
	p.byState(p.family("chief_runs_total", "counter", "Runs that have ended."), upkeep.RunsEnded, "kind", kinds, "outcome", ended...)
	p.byState(p.family("chief_deliveries_total", "counter", "Posts, mails, bookings and calls to connected tools that have ended."),
		upkeep.DeliveriesEnded, "surface", surfaces, "outcome", ended...)
	p.byState(p.family("chief_queue_depth", "gauge", "Runs and deliveries that have yet to end."),
		upkeep.OpenWork, "queue", slices.Collect(maps.Keys(queue.Sizes)), "state", queue.Waiting, queue.Queued, queue.Running, queue.Delayed)
	p.family("chief_approvals_pending", "gauge", "Requests that wait for a person's approval.")(float64(p.tallies[upkeep.Series{Measure: upkeep.PendingApprovals}]))
	tokens := p.family("chief_tokens_total", "counter", "Model tokens of the runs that have ended. Input includes cached.")
	for _, kind := range []string{"input", "output", "cached"} {
		tokens(float64(p.tallies[upkeep.Series{Measure: upkeep.TokensUsed, Kind: kind}]), "kind", kind)
	}
}

func (p metricsPage) byState(sample func(float64, ...string), m upkeep.Measure, label string, kinds []string, stateLabel string, states ...queue.State) {
	slices.Sort(kinds)
	for _, kind := range kinds {
		for _, state := range states {
			sample(float64(p.tallies[upkeep.Series{Measure: m, Kind: kind, Outcome: string(state)}]), label, kind, stateLabel, string(state))
		}
	}
}

func (p metricsPage) histogram(name, help string, m upkeep.Measure) {
	p.family(name, "histogram", help)
	count := 0.0
	for _, bound := range upkeep.Bounds {
		upTo := decimal(bound.Seconds())
		if bound == upkeep.Unbounded {
			upTo = "+Inf"
		}
		count += float64(p.tallies[m.UpTo(bound)])
		p.sample(name+"_bucket", count, "le", upTo)
	}
	p.sample(name+"_sum", float64(p.tallies[upkeep.Series{Measure: m, Kind: upkeep.Sum}])/1000)
	p.sample(name+"_count", count)
}
