package cli

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"chief/accounts"
	"chief/bot"
	"chief/bot/slack"
	"chief/config"
	"chief/memory"
	"chief/storage/queue"
	"chief/storage/upkeep"
	"chief/tools/knowledge"
	"chief/tools/mcp"
)

// Environment is what the application takes from the world besides its settings. Only Log is required.
type Environment struct {
	Log *slog.Logger
	Now func() time.Time
	// Out is where the owner's sign-in link is printed.
	Out io.Writer
	// Roots are the certificate authorities for mail.
	Roots *x509.CertPool
	// SlackSilence is how long a silent socket is kept.
	SlackSilence time.Duration
	// StopGrace is how long work in hand may go on once chief is told to stop.
	StopGrace time.Duration
	// LimitHeap is told how far the heap may grow, if chief has the process to itself.
	LimitHeap func(bytes int64)
	// Features are added to chief's own, and Prompts describe their tools.
	Features []bot.Feature
	Prompts  []fs.FS
}

// Container runtimes wait ten seconds before they kill.
const defaultStopGrace = 5 * time.Second

// App is a running chief.
type App struct {
	// Store is the database, with the tables of all features.
	Store    upkeep.Database
	Bot      *bot.Bot
	Accounts *accounts.Keeper
	// Slack, Knowledge and Connected are nil unless they are configured.
	Slack     *slack.Surface
	Knowledge *knowledge.Index
	Connected *mcp.Servers
	// Memory is the budget that all large work shares.
	Memory *memory.Budget
	// Addr is where HTTP is served.
	Addr net.Addr

	// What the parts have added: HTTP routes, work that lasts until chief stops,
	// periodic work, conditions for being ready, and what to close at the end.
	routes   *http.ServeMux
	services []func(context.Context) error
	chores   []chore
	checks   []func() error
	closers  []func() error

	queue *queue.Queue
	log   *slog.Logger
	grace time.Duration
	group *errgroup.Group
}

// Start starts chief. It runs until ctx ends or something fails that needs a person; then call Wait.
func Start(ctx context.Context, cfg config.Config, env Environment) (_ *App, err error) {
	if env.Now == nil {
		env.Now = time.Now
	}
	app := &App{log: env.Log, grace: cmp.Or(env.StopGrace, defaultStopGrace), routes: http.NewServeMux()}
	app.Memory = memory.New(cfg.Memory, env.LimitHeap)
	ctx = memory.With(ctx, app.Memory)
	if app.queue, err = openStore(ctx, cfg, env.Now, env.Log); err != nil {
		return nil, err
	}
	app.Store = upkeep.Database{Store: app.queue.Store, Tables: Tables(env.Features...)}
	app.closers = append(app.closers, app.Store.Close)
	listener, err := net.Listen("tcp", cfg.HTTPAddr)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot serve HTTP (%w): set CHIEF_HTTP_ADDR to a free address", err), app.close())
	}
	app.Addr = listener.Addr()
	if err = app.wire(ctx, cfg, env); err == nil {
		err = app.run(ctx, listener)
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close(), app.close())
	}
	app.log.Info("chief is running", "version", version(), "data", cfg.DataDir, "http", app.Addr)
	for _, missing := range cfg.Missing() {
		app.log.Info(missing)
	}
	return app, nil
}

// run starts the workers first and the intake last.
func (a *App) run(ctx context.Context, listener net.Listener) error {
	a.group, ctx = errgroup.WithContext(ctx)
	if err := a.queue.Start(ctx, a.workers()); err != nil {
		return err
	}
	if err := a.startClock(ctx); err != nil {
		return errors.Join(err, a.queue.Stop(0))
	}

	a.addProbes()
	server := &http.Server{Handler: a.routes, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	server.BaseContext = func(net.Listener) context.Context { return memory.With(context.Background(), a.Memory) }
	context.AfterFunc(ctx, func() { _ = server.Close() }) // Its error would only repeat Serve's.
	a.group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	for _, service := range a.services {
		a.group.Go(func() error { return service(ctx) })
	}
	return nil
}

// workers are the bot's, within the budget.
func (a *App) workers() queue.Workers {
	w := a.Bot.Workers()
	return queue.Workers{
		Run:     func(ctx context.Context, id int64) error { return w.Run(memory.With(ctx, a.Memory), id) },
		Deliver: func(ctx context.Context, id int64) error { return w.Deliver(memory.With(ctx, a.Memory), id) },
	}
}

// Wait returns once chief has stopped. Work in hand gets a few seconds to
// finish, and what does not is resumed by the next start.
func (a *App) Wait() error {
	err := a.group.Wait()
	a.log.Info("stopping")
	return errors.Join(err, a.queue.Stop(a.grace), a.close())
}

func (a *App) close() (err error) {
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
