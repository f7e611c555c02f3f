package eval

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/netip"
	"os"
	"strconv"
	"time"

	"chief/agent"
	"chief/bot"
	"chief/bot/email"
	"chief/bot/slack"
	"chief/core"
	"chief/features"
	"chief/features/research"
	"chief/features/todos"
	"chief/prompts"
	"chief/scheduler"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/tools"
	"chief/tools/page"
	"chief/tools/search"
	"chief/when"
)

// trial is one attempt at a case, by a chief of its own.
type trial struct {
	Case
	store *queue.Queue
	web   *web
	bot   *bot.Bot
	// runs are those of the messages sent so far.
	runs []int64
}

// try plays a case and judges it. Its error is about the trial, never about the model's work.
func try(ctx context.Context, c Case, o Options) (_ Result, err error) {
	dir, err := os.MkdirTemp("", "chief-eval-")
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	t := &trial{Case: c, web: serveWeb(c.pages)}
	defer t.web.Close()
	if t.store, err = queue.Open(ctx, storage.Location{Dir: dir}, storage.Options{
		Clock: func() time.Time { return now }, Log: o.Log, Surfaces: core.Surfaces{slack.Traits, email.Traits},
	}); err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, t.store.Close()) }()

	model := &meter{model: o.Model}
	if err := t.wire(model, o.Prompts, o.Log); err != nil {
		return Result{}, err
	}
	if err := t.play(ctx); err != nil {
		return Result{}, err
	}
	got, err := t.outcome(t.store.Read(ctx))
	if err != nil {
		return Result{}, err
	}
	result := Result{Case: c, Problems: c.want.judge(got)}
	result.Cost, result.Outage = model.read()
	result.Transcript, err = t.transcript(t.store.Read(ctx))
	return result, err
}

func (t *trial) wire(model agent.Model, words *prompts.Set, log *slog.Logger) error {
	engine, err := search.New(search.Config{Providers: []string{"searxng"}, SearXNGURL: t.web.URL})
	if err != nil {
		return err
	}
	surface := office{t.said}
	loopback := []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32"), netip.MustParsePrefix("::1/128")}
	t.bot, err = bot.New(bot.Options{
		Store: t.store.Store, Prompts: words, Model: model, Log: log,
		Tools:    &tools.Box{Store: t.store.Store, Prompts: words, Directory: surface, Mail: true},
		Features: features.All(features.Engines{Web: research.Web{Search: engine, Pages: page.NewReader(loopback)}}),
		Sources:  map[string]bot.Source{core.Slack: surface},
		Senders:  map[string]bot.Sender{core.Slack: surface, core.Mail: surface},
		Zone:     maya.Location(), DailyTokens: math.MaxInt, TaskDailyTokens: math.MaxInt,
	})
	return err
}

// play sets the scene, and sends each message once the one before is answered.
func (t *trial) play(ctx context.Context) (err error) {
	if err := t.store.Write(ctx, t.furnish); err != nil {
		return err
	}
	if err := t.store.Start(ctx, t.bot.Workers()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.store.Stop(0)) }()
	for i := range t.messages {
		run := t.message(i)
		if err := t.bot.Accept(ctx, run); err != nil {
			return err
		}
		t.runs = append(t.runs, run.ID)
		if err := t.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// furnish stores what Maya has before the request.
func (t *trial) furnish(tx *storage.Tx) error {
	if err := ledger.SavePerson(tx, maya); err != nil {
		return err
	}
	actor := core.Actor{Person: maya, Here: maya.Home(), Surfaces: tx.Surfaces}
	for _, task := range t.tasks {
		schedule, err := when.New(task.when, now, maya.Location())
		if err != nil {
			return err
		}
		spec := scheduler.Spec{Title: task.title, Instructions: task.instructions, Mode: task.mode, Schedule: schedule, Destinations: []core.Place{maya.Home()}}
		if _, err := scheduler.Create(tx, actor, spec); err != nil {
			return err
		}
	}
	for _, fields := range t.todos {
		if _, err := todos.Add(tx, actor, fields); err != nil {
			return err
		}
	}
	return nil
}

// message is the case's nth message, as Slack would hand it over. They are all in one thread.
func (t *trial) message(n int) *ledger.Run {
	run := &ledger.Run{
		Key: "eval:" + strconv.Itoa(n), Kind: ledger.MessageRun, Person: maya.ID,
		Place: core.Place{Surface: core.Slack, Person: maya.ID, Channel: "DMAYA", Thread: "0"},
		Input: ledger.Input{Text: t.web.fill(t.messages[n]), Ref: strconv.Itoa(n)},
	}
	if t.channel != "" {
		run.Place.Person, run.Place.Channel, run.Input.Named = "", t.channel, true
	}
	if n == 0 {
		run.Input.Attachments = t.files
	}
	return run
}

// settle returns once every run has ended and all that it said is delivered.
func (t *trial) settle(ctx context.Context) error {
	for {
		changed := t.store.Changed()
		backlog, err := queue.Backlog(t.store.Read(ctx))
		if err != nil || len(backlog) == 0 {
			return err
		}
		for _, ticket := range backlog {
			if ticket.State == queue.Delayed { // On this clock it would never wake.
				return fmt.Errorf("work in the %s queue met a fault; the log has the details", ticket.Queue)
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
