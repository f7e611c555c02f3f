package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"path/filepath"
	"time"

	"chief/agent"
	"chief/agent/gemini"
	"chief/agent/openai"
	"chief/bot"
	"chief/bot/email"
	"chief/bot/slack"
	"chief/bot/web"
	"chief/config"
	"chief/core"
	"chief/features"
	"chief/features/connected"
	"chief/prompts"
	"chief/tools"
	"chief/tools/knowledge"
	"chief/tools/mcp"
	"chief/tools/page"
	"chief/tools/search"
)

// wiring is the application while it is being put together. Each part adds itself if it is configured.
type wiring struct {
	*App
	cfg     config.Config
	env     Environment
	options bot.Options
	box     *tools.Box
	engines features.Engines
	web     *web.Server
}

func (a *App) wire(ctx context.Context, cfg config.Config, env Environment) error {
	words, err := prompts.Load(cfg.PromptsDir, env.Prompts...)
	if err != nil {
		return err
	}
	w := &wiring{App: a, cfg: cfg, env: env, box: &tools.Box{Store: a.Store.Store, Prompts: words}}
	w.engines.Web.Pages, w.engines.TaskTokens = page.NewReader(cfg.FetchAllow), min(cfg.TaskDailyTokens, cfg.DailyTokens)
	w.options = bot.Options{
		Store: a.Store.Store, Prompts: words, Tools: w.box, Sources: map[string]bot.Source{}, Senders: map[string]bot.Sender{},
		AllowedUsers: cfg.AllowedUsers, Zone: cfg.Zone, DailyTokens: cfg.DailyTokens, TaskDailyTokens: cfg.TaskDailyTokens, Log: env.Log,
		Cost: cfg.Cost, Admins: admins{a, cfg.Cost.Admins},
	}
	if w.options.Model, err = newModel(ctx, cfg); err != nil {
		return err
	}
	if w.engines.Web.Search, err = newSearch(cfg.Search, env.Now); err != nil {
		return err
	}
	for _, add := range []func() error{w.addAccounts, w.addKnowledge, w.addConnectedTools, w.addSlack, w.addMail, w.addWeb, w.addOperations} {
		if err := add(); err != nil {
			return err
		}
	}
	w.options.Features = append(Features(w.engines), w.env.Features...)
	if a.Bot, err = bot.New(w.options); err != nil {
		return err
	}
	return w.web.UpdateOwner(ctx)
}

// newModel returns nil if no model is configured.
func newModel(ctx context.Context, cfg config.Config) (agent.Model, error) {
	if o := cfg.OpenAI; cfg.Provider == config.ProviderOpenAI {
		return openai.New(openai.Config{BaseURL: o.BaseURL, Model: o.Model, APIKey: o.APIKey.Reveal()}), nil
	}
	g := cfg.Gemini
	if !g.On() {
		return nil, nil
	}
	return gemini.New(ctx, gemini.Config{APIKey: g.APIKey.Reveal(), Model: g.Model, FallbackModel: g.FallbackModel, BaseURL: g.BaseURL})
}

// newSearch returns nil if no provider is configured.
func newSearch(s config.Search, now func() time.Time) (*search.Engine, error) {
	if !s.On() {
		return nil, nil
	}
	return search.New(search.Config{
		Providers: s.Providers, DuckDuckGoURL: s.DuckDuckGoURL, TavilyURL: s.TavilyURL, TavilyKey: s.TavilyKey.Reveal(),
		BraveURL: s.BraveURL, BraveKey: s.BraveKey.Reveal(), SearXNGURL: s.SearXNGURL, Now: now,
	})
}

func (w *wiring) addKnowledge() error {
	if w.cfg.KnowledgeDir == "" {
		return nil
	}
	index, err := knowledge.Open(w.cfg.KnowledgeDir, filepath.Join(w.cfg.DataDir, "knowledge.db"), w.log)
	if err != nil {
		return fmt.Errorf("CHIEF_KNOWLEDGE_DIR: %w", err)
	}
	w.engines.Library.Knowledge, w.Knowledge = index, index
	w.chores = append(w.chores, chore{"index the knowledge folder", 15 * time.Second, index.Sync})
	w.closers = append(w.closers, index.Close)
	return nil
}

func (w *wiring) addConnectedTools() (err error) {
	if w.Connected, err = loadConnectedTools(w.cfg, w.log); err != nil || w.Connected == nil {
		return err
	}
	w.Accounts.Serve(w.Connected)
	w.engines.Connected = connected.Servers{Servers: w.Connected, Accounts: w.Accounts, Store: w.Store.Store}
	w.options.Senders[connected.Surface.Name] = w.engines.Connected
	w.Connected.Start(context.Background()) // They outlast the workers, so that a call under way can finish.
	w.closers = append(w.closers, func() error { w.Connected.Close(); return nil })
	return nil
}

// loadConnectedTools returns nil if none are configured.
func loadConnectedTools(cfg config.Config, log *slog.Logger) (*mcp.Servers, error) {
	if cfg.MCPConfig == "" {
		return nil, nil
	}
	variables, err := config.Variables()
	if err != nil {
		return nil, err
	}
	servers, err := mcp.Load(cfg.MCPConfig, func(name string) string { return variables[name] }, log)
	if err == nil {
		servers.Allow = cfg.FetchAllow
	}
	return servers, err
}

func (w *wiring) addSlack() error {
	if !w.cfg.Slack.On() {
		return nil
	}
	surface := slack.New(w.cfg.Slack, cmp.Or(w.env.SlackSilence, slack.DefaultSilence), w.Store.Allowances(), w.env.Now, w.log)
	w.options.Sources[core.Slack], w.options.Senders[core.Slack], w.box.Directory = surface, surface, surface
	w.services = append(w.services, func(ctx context.Context) error { return surface.Listen(ctx, w.Bot) })
	w.Slack, w.engines.Backlog = surface, surface.Behind
	w.chores = append(w.chores, chore{"renew the Slack roster", slack.CheckEvery, surface.RenewRoster}, chore{"check the Slack token", slack.CheckEvery, surface.CheckToken})
	w.checks = append(w.checks, surface.Ready)
	w.closers = append(w.closers, surface.Close)
	return nil
}

func (w *wiring) addMail() error {
	if w.box.Mail = w.cfg.SMTP.On(); !w.box.Mail {
		return nil
	}
	surface := email.New(w.cfg, w.env.Roots, w.Store.Store, w.log)
	// Also without IMAP: mail that was taken in earlier may still be approved.
	w.options.Sources[core.Mail], w.options.Senders[core.Mail] = surface, surface
	if !w.cfg.IMAP.On() {
		return nil
	}
	people := email.People{Owner: core.Person{ID: web.OwnerID, Surface: core.Web, Email: w.cfg.OwnerEmail}}
	if workspace, ok := w.options.Sources[core.Slack].(*slack.Surface); ok {
		people.Slack = workspace
	}
	w.services = append(w.services, func(ctx context.Context) error {
		w.Store.Alone(ctx, "mailbox", func(ctx context.Context) { surface.Watch(ctx, w.Bot, people) })
		return nil
	})
	w.checks = append(w.checks, surface.Ready)
	return nil
}

// addWeb comes after addSlack, whose answers to /chief web it fills in.
func (w *wiring) addWeb() error {
	addr, err := netip.ParseAddrPort(w.Addr.String())
	if err != nil {
		return err
	}
	w.web = web.New(web.Options{Config: w.cfg, Store: w.Store.Store, Bot: func() *bot.Bot { return w.Bot }, Addr: addr, Log: w.log})
	w.options.Sources[core.Web], w.options.Senders[core.Web] = w.web, w.web
	if slack, ok := w.options.Senders[core.Slack]; ok {
		w.options.Senders[core.Slack] = w.web.WithLinks(slack)
	}
	w.routes.Handle("/", w.web.Handler())
	withdraw, err := advertise(w.cfg.DataDir, w.web.Local())
	if err != nil {
		return err
	}
	w.closers = append(w.closers, withdraw)
	return w.welcome()
}

// welcome prints the owner's sign-in link, which must stay out of the log.
func (w *wiring) welcome() error {
	if w.env.Out == nil {
		return nil
	}
	link, err := w.web.Link(context.Background(), web.OwnerID)
	if err == nil {
		fmt.Fprintf(w.env.Out, "\nOpen chief in your browser:\n\n    %s\n\nThe link works once, within %.0f minutes. `chief token --link` prints another.\n\n",
			link, web.SignInLinkLife.Minutes())
	}
	return err
}

func (w *wiring) addOperations() error {
	w.routes.HandleFunc("GET /metrics", w.serveMetrics)
	db, retention := w.Store, time.Duration(w.cfg.RetentionDays)*24*time.Hour
	w.chores = append(w.chores,
		chore{"count finished work", 5 * time.Minute, db.Tally}, // So that no scrape finds much left to count.
		chore{"prune", time.Hour, func(ctx context.Context) error { return db.Prune(ctx, retention) }},
	)
	return nil
}
