package cli

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/go-co-op/gocron/v2"
	"golang.org/x/sync/errgroup"

	"chief/agent/gemini"
	"chief/bot"
	"chief/bot/email"
	"chief/bot/email/smtp"
	"chief/bot/slack"
	"chief/config"
	"chief/prompts"
	"chief/storage"
	"chief/tools"
	"chief/tools/page"
	"chief/tools/search"
)

// Environment is what the application takes from the world besides its settings. Only Log is required.
type Environment struct {
	Log *slog.Logger
	Now func() time.Time
	// Roots are the certificate authorities for mail.
	Roots *x509.CertPool
	// SlackSilence is how long a silent socket is kept.
	SlackSilence time.Duration
	// StopGrace is how long work in hand may go on once chief is told to stop.
	StopGrace time.Duration
}

// Container runtimes wait ten seconds before they kill.
const defaultStopGrace = 5 * time.Second

// App is a running chief.
type App struct {
	Store *storage.Store
	Bot   *bot.Bot
	// Addr is where HTTP is served.
	Addr net.Addr

	slack *slack.Surface
	log   *slog.Logger
	grace time.Duration
	clock gocron.Scheduler
	group *errgroup.Group
}

// Start starts chief. It runs until ctx ends or something fails that needs a person; then call Wait.
func Start(ctx context.Context, cfg config.Config, env Environment) (_ *App, err error) {
	if env.Now == nil {
		env.Now = time.Now
	}
	app := &App{log: env.Log, grace: cmp.Or(env.StopGrace, defaultStopGrace)}
	if app.Store, err = storage.Open(ctx, cfg.DataDir, env.Now, env.Log); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, app.Store.Close())
		}
	}()
	if err := app.wire(ctx, cfg, env); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", cfg.HTTPAddr)
	if err != nil {
		return nil, fmt.Errorf("cannot serve HTTP (%w): set CHIEF_HTTP_ADDR to a free address", err)
	}
	app.Addr = listener.Addr()
	if err := app.run(ctx, listener); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	app.log.Info("chief is running", "version", version(), "data", cfg.DataDir, "http", app.Addr)
	for _, missing := range cfg.Missing() {
		app.log.Info(missing)
	}
	return app, nil
}

// wire builds the bot from whatever is configured.
func (a *App) wire(ctx context.Context, cfg config.Config, env Environment) error {
	words, err := prompts.Load(cfg.PromptsDir)
	if err != nil {
		return err
	}
	box := &tools.Box{Store: a.Store, Prompts: words, Pages: page.NewReader(cfg.FetchAllow), Mail: cfg.SMTP.On()}
	options := bot.Options{
		Store: a.Store, Prompts: words, Tools: box, Sources: map[string]bot.Source{}, Senders: map[string]bot.Sender{},
		AllowedUsers: cfg.AllowedUsers, Zone: cfg.Zone, DailyTokens: cfg.DailyTokens, TaskDailyTokens: cfg.TaskDailyTokens, Log: env.Log,
	}
	if s := cfg.Search; s.On() {
		box.Search, err = search.New(search.Config{
			Providers: s.Providers, DuckDuckGoURL: s.DuckDuckGoURL, TavilyURL: s.TavilyURL, TavilyKey: s.TavilyKey.Reveal(),
			BraveURL: s.BraveURL, BraveKey: s.BraveKey.Reveal(), SearXNGURL: s.SearXNGURL, Now: env.Now,
		})
		if err != nil {
			return err
		}
	}
	if g := cfg.Gemini; g.On() {
		if options.Model, err = gemini.New(ctx, gemini.Config{APIKey: g.APIKey.Reveal(), Model: g.Model, BaseURL: g.BaseURL}); err != nil {
			return err
		}
	}
	if cfg.SMTP.On() {
		options.Senders[storage.Mail] = email.Sender{Client: smtp.New(cfg.SMTP, env.Roots)}
	}
	if cfg.Slack.On() {
		a.slack = slack.New(cfg.Slack, cmp.Or(env.SlackSilence, slack.DefaultSilence), env.Now, env.Log)
		options.Sources[storage.Slack], options.Senders[storage.Slack], box.Directory = a.slack, a.slack, a.slack
	}
	a.Bot, err = bot.New(options)
	return err
}

// run starts the workers first and the intake last.
func (a *App) run(ctx context.Context, listener net.Listener) (err error) {
	a.group, ctx = errgroup.WithContext(ctx)
	if a.clock, err = a.newClock(ctx); err != nil {
		return err
	}
	if err := a.Store.Start(ctx, a.Bot.Workers()); err != nil {
		return errors.Join(err, a.clock.Shutdown())
	}
	a.clock.Start()

	server := &http.Server{Handler: a.health(), ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // Its error would only repeat Serve's.
	a.group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	if a.slack != nil {
		a.group.Go(func() error { return a.slack.Listen(ctx, a.Bot) })
	}
	return nil
}

// Wait returns once chief has stopped. Work in hand gets a few seconds to
// finish, and what does not is resumed by the next start.
func (a *App) Wait() error {
	err := a.group.Wait()
	a.log.Info("stopping")
	err = errors.Join(err, a.clock.Shutdown(), a.Store.Stop(a.grace))
	if a.slack != nil {
		a.slack.Close()
	}
	return errors.Join(err, a.Store.Close())
}
