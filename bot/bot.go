// Package bot is the one path that all work takes: a message is accepted as a
// run, the run is worked, and what it has to say is delivered. It knows no
// surface's protocol; surfaces plug in through the interfaces in surface.go.
package bot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"chief/agent"
	"chief/core"
	"chief/prompts"
	"chief/scheduler"
	"chief/storage"
	"chief/todo"
	"chief/tools"
)

// Options is what a Bot is made of.
type Options struct {
	Store   *storage.Store
	Prompts *prompts.Set
	Tools   *tools.Box
	// Model is nil if none is configured.
	Model agent.Model
	// Sources and Senders are the surfaces, by their name in a storage.Place.
	Sources map[string]Source
	Senders map[string]Sender
	// SignIn returns a message with a link that signs a person in to the web page.
	SignIn func(*storage.Tx, core.Person) (string, error)

	// AllowedUsers narrows who may use chief, if it is not empty.
	AllowedUsers []string
	// Zone is for people who have none.
	Zone                         *time.Location
	DailyTokens, TaskDailyTokens int
	Log                          *slog.Logger
}

// Bot works runs and deliveries.
type Bot struct {
	Options
	system  string
	wording agent.Wording
	// helperSystem is the system prompt of sub-agents.
	helperSystem string
	// atWork holds, by run id, how to interrupt each run that this process is working.
	atWork sync.Map
}

// New returns a Bot. It does nothing until the store is started with its Workers.
func New(options Options) (*Bot, error) {
	b := &Bot{Options: options}
	for name, text := range map[string]*string{
		"system.md": &b.system, "helper.md": &b.helperSystem,
		"wrap_up": &b.wording.WrapUp, "unknown_tool": &b.wording.UnknownTool,
		"bad_arguments": &b.wording.BadArguments, "timed_out": &b.wording.TimedOut,
		"crashed": &b.wording.Crashed, "interrupted": &b.wording.Interrupted,
	} {
		var err error
		if *text, err = b.Prompts.Render(name, nil); err != nil {
			return nil, err
		}
	}
	return b, b.Tools.Prepare()
}

// Workers returns the bot's two kinds of work, for the queue.
func (b *Bot) Workers() storage.Workers {
	return storage.Workers{Run: b.work, Deliver: b.deliver}
}

// Tick starts whatever has fallen due: tasks, nudges, retries, expiries, stops and stale overviews.
func (b *Bot) Tick(ctx context.Context) error {
	return errors.Join(
		scheduler.Tick(ctx, b.Store), todo.Tick(ctx, b.Store), b.Store.Wake(ctx), b.expireApprovals(ctx), b.haltStopped(ctx),
		storage.Drain(ctx, b.Store, 100, storage.Reader.StaleHomes, (*storage.Tx).RefreshHome),
	)
}

// backoff is the wait after a number of faults in a row: a second, doubling up to a ceiling.
func backoff(faults int, ceiling time.Duration) time.Duration {
	return min(time.Second<<min(faults, 20), ceiling)
}

// maxCrashes is how often chief may stop during one piece of work, with no
// progress between, before the work is suspected of causing it and is given up.
const maxCrashes = 30

// broken reports whether the transaction that closes some work failed in a way that
// waiting will not mend. The work must then be closed barely, or it would block its lane for good.
func broken(err error) bool {
	return err != nil && !errors.Is(err, storage.ErrStale) && !storage.IsOutage(err)
}

// contain turns a panic into an error, so that one piece of work cannot end all the others.
func contain(work func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return work()
}
