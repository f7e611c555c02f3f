// Package bot is the one path that all work takes: a message is accepted as a
// run, the run is worked, and what it has to say is delivered. It knows no feature
// and no surface: they plug in through feature.go and surface.go.
package bot

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"chief/agent"
	"chief/config"
	"chief/core"
	"chief/prompts"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/tools"
)

// Options is what a Bot is made of.
type Options struct {
	Store   *storage.Store
	Prompts *prompts.Set
	Tools   *tools.Box
	// Model is nil if none is configured.
	Model agent.Model
	// Sources and Senders are the surfaces, by their name in a core.Place.
	Sources map[string]Source
	Senders map[string]Sender
	// Features come in the order of their tools, commands and overviews.
	Features []Feature

	// AllowedUsers narrows who may use chief, if it is not empty.
	AllowedUsers []string
	// Zone is for people who have none.
	Zone                         *time.Location
	DailyTokens, TaskDailyTokens int
	Cost                         config.Cost
	Admins                       Admins
	Log                          *slog.Logger
}

// Bot works runs and deliveries.
type Bot struct {
	Options
	system  string
	wording agent.Wording
	// helperSystem is the system prompt of sub-agents.
	helperSystem string
	// leftOut stands in for a result or an argument, and cutToFit for the middle of one.
	leftOut, cutToFit string
	commands          map[string]Command
	actions           map[reference]Action
	deciders          map[ledger.ApprovalKind]Decider
	workers           map[ledger.RunKind]Worker
	// atWork holds, by run id, how to interrupt each run that this process is working.
	atWork sync.Map
	// asking holds, by lane, how to have each of those that waits for the model look for a message that joins it.
	asking  sync.Map
	hurried chan struct{}
}

// New returns a Bot. It does nothing until the store is started with its Workers.
func New(options Options) (*Bot, error) {
	b := &Bot{
		Options: options, commands: map[string]Command{}, actions: map[reference]Action{},
		deciders: map[ledger.ApprovalKind]Decider{}, workers: map[ledger.RunKind]Worker{}, hurried: make(chan struct{}, 1),
	}
	b.Tools.Desk = b
	for _, sender := range b.Senders {
		if box, ok := sender.(tools.Postbox); ok && box.Receives() {
			b.Tools.Postbox = box
		}
	}
	b.Tools.Authorise = b.Admit
	b.Features = append(slices.Clip(b.Features), b.builtIn())
	for _, f := range b.Features {
		if err := b.install(f); err != nil {
			return nil, err
		}
	}
	for name, text := range map[string]*string{
		"system.md": &b.system, "helper.md": &b.helperSystem, "result_left_out": &b.leftOut, "cut_to_fit": &b.cutToFit,
		"wrap_up": &b.wording.WrapUp, "unknown_tool": &b.wording.UnknownTool,
		"bad_arguments": &b.wording.BadArguments, "timed_out": &b.wording.TimedOut,
		"crashed": &b.wording.Crashed, "interrupted": &b.wording.Interrupted,
	} {
		var err error
		if *text, err = b.Prompts.Render(name, nil); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// builtIn is what chief can do with no feature at all.
func (b *Bot) builtIn() Feature {
	return Feature{
		Name:  "kernel",
		Tools: append([]tools.Spec{b.withdrawSpec()}, tools.Steering...),
		Commands: []Command{
			{Name: "new", Help: "/chief new: start afresh; I can still look up what we said before", Do: Request.startAfresh},
			{Name: "usage", Help: "/chief usage [team [MONTH]]: your tokens and what they cost; for admins, everyone's", Errand: b.usageErrand},
			{Name: "help", Help: "/chief help", Do: Request.help},
		},
		Actions: []Action{
			{Verb: core.Approve, On: "a", Do: deciding(ledger.Approved)},
			{Verb: core.Reject, On: "a", Do: deciding(ledger.Rejected)},
			{Verb: core.ApproveAll, On: ledger.BatchSubject, OnCard: Request.approveAll},
			{Verb: core.Forward, Do: Request.turnPage},
			{Verb: core.Back, Do: Request.turnPage},
		},
		Approvals: map[ledger.ApprovalKind]Decider{ledger.Outgoing: nil}, // The ledger releases the deliveries.
		Runs: map[ledger.RunKind]Worker{
			ledger.MessageRun: {Work: converse, Fail: b.failMessage},
			ledger.CommandRun: {Work: command},
			ledger.ClickRun:   {Work: click},
			ledger.StopRun:    {Work: stop},
			ledger.HomeRun:    {Work: doing(Request.turnPage), Fail: failQuietly},
			ledger.ProfileRun: {Work: doing(func(Request, string) (string, error) { return "", nil }), Fail: failQuietly, Anyone: true},
		},
		Due: []storage.Sweep{
			{Name: "close the request", Table: "approvals", Owner: "owner", Due: `state = 'pending' AND expires_at <= $1`, Order: "expires_at", Do: b.expire},
			{Name: "show the overview of", Table: "people", Owner: "id", Due: `home_stale`, Do: ledger.RefreshHome},
			queue.Runs.Explanations(explainRun), queue.Deliveries.Explanations(explainDelivery),
		},
		Claim: &doneClaim,
	}
}

// Workers returns the bot's two kinds of work, for the queue.
func (b *Bot) Workers() queue.Workers {
	return queue.Workers{Run: b.work, Deliver: b.deliver}
}

// Tick starts whatever has fallen due: retries, stops, corrections, and the sweeps of all features.
func (b *Bot) Tick(ctx context.Context) error {
	return errors.Join(queue.Wake(ctx, b.Store), b.haltStopped(ctx), b.interrupt(ctx), b.Store.SweepAll(ctx, b.Sweeps(), reportSetAside))
}

// Hurried signals that the next Tick should come at once: someone waits for what their click or command has made due.
func (b *Bot) Hurried() <-chan struct{} { return b.hurried }

// Sweeps lists those of all features.
func (b *Bot) Sweeps() (all []storage.Sweep) {
	for _, f := range b.Features {
		all = append(all, f.Due...)
	}
	return all
}

func reportSetAside(tx *storage.Tx, sweep storage.Sweep, row storage.DueRow) error {
	return ledger.Tell(tx, row.Owner, ledger.Body{Plain: "I could not " + sweep.Name + " " + row.ID + ", and will keep trying. " + internalTrouble})
}

// backoff is the wait after a number of faults in a row: a second, doubling up to a ceiling.
func backoff(faults int, ceiling time.Duration) time.Duration {
	return min(time.Second<<min(faults, 20), ceiling)
}

// broken reports whether the transaction that closes some work failed in a way that
// waiting will not mend. The work must then be closed barely, or it would block its lane for good.
func broken(err error) bool {
	return err != nil && !errors.Is(err, storage.ErrStale) && !storage.IsOutage(err)
}
