package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"chief/agent"
	"chief/agent/gemini"
	"chief/agent/openai"
	"chief/bot"
	"chief/bot/slack"
	"chief/config"
	"chief/core"
	"chief/features"
	"chief/prompts"
	"chief/tools"
	"chief/tools/knowledge"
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
	// ready is what can be done only once there is a bot.
	ready []func(context.Context) error
}

func (a *App) wire(ctx context.Context, cfg config.Config, env Environment) error {
	words, err := prompts.Load(cfg.PromptsDir, env.Prompts...)
	if err != nil {
		return err
	}
	w := &wiring{App: a, cfg: cfg, env: env, box: &tools.Box{Store: a.Store.Store, Prompts: words}}
	w.engines.Web.Pages = page.NewReader(cfg.FetchAllow)
	w.options = bot.Options{
		Store: a.Store.Store, Prompts: words, Tools: w.box, Sources: map[string]bot.Source{}, Senders: map[string]bot.Sender{},
		AllowedUsers: cfg.AllowedUsers, Zone: cfg.Zone, DailyTokens: cfg.DailyTokens, TaskDailyTokens: cfg.TaskDailyTokens, Log: env.Log,
	}
	if w.options.Model, err = newModel(ctx, cfg); err != nil {
		return err
	}
	if w.engines.Web.Search, err = newSearch(cfg.Search, env.Now); err != nil {
		return err
	}
	for _, add := range []func() error{w.addKnowledge, w.addConnectedTools, w.addSlack, w.addMail, w.addWeb, w.addOperations} {
		if err := add(); err != nil {
			return err
		}
	}
	w.options.Features = append(Features(w.engines), env.Features...)
	a.Bot, err = bot.New(w.options)
	for _, finish := range w.ready {
		if err == nil {
			err = finish(ctx)
		}
	}
	return err
}

// newModel returns nil if no model is configured.
func newModel(ctx context.Context, cfg config.Config) (agent.Model, error) {
	if o := cfg.OpenAI; cfg.Provider == config.ProviderOpenAI {
		endpoint := openai.Config{BaseURL: o.BaseURL, Model: o.Model, APIKey: o.APIKey.Reveal()}
		return openai.New(endpoint), endpoint.Validate()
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

func (w *wiring) addSlack() error {
	if !w.cfg.Slack.On() {
		return nil
	}
	surface := slack.New(w.cfg.Slack, cmp.Or(w.env.SlackSilence, slack.DefaultSilence), w.Store.Allowances(), w.env.Now, w.log)
	w.options.Sources[core.Slack], w.options.Senders[core.Slack], w.box.Directory = surface, surface, surface
	w.services = append(w.services, func(ctx context.Context) error { return surface.Listen(ctx, w.Bot) })
	w.checks = append(w.checks, surface.Ready)
	w.closers = append(w.closers, surface.Close)
	return nil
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
