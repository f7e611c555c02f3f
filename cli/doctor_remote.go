package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"chief/agent"
	"chief/bot/email"
	"chief/bot/slack"
	"chief/config"
	"chief/tools/search"
	"chief/words"
)

func examineSlack(ctx context.Context, cfg config.Config) []finding {
	if !cfg.Slack.On() {
		return []finding{{off, "Slack", "set SLACK_BOT_TOKEN and SLACK_APP_TOKEN"}}
	}
	who, err := slack.CheckBotToken(ctx, cfg.Slack)
	return []finding{found("Slack bot token", who, err), found("Slack app token", "can open a socket", slack.CheckAppToken(ctx, cfg.Slack))}
}

// examineModel asks each model by itself, so that the fallback cannot hide a fault of the first.
func examineModel(ctx context.Context, cfg config.Config) []finding {
	switch {
	case !cfg.ModelOn():
		return []finding{{off, "model", "set GEMINI_API_KEY"}}
	case cfg.Provider == config.ProviderOpenAI:
		return []finding{found("model", cfg.OpenAI.Model+" answers", ping(ctx, cfg))}
	}
	fallback := cfg.Gemini.FallbackModel
	cfg.Gemini.FallbackModel = ""
	first := found("model", cfg.Gemini.Model+" answers", ping(ctx, cfg))
	if fallback == "" || first.verdict == broken {
		return []finding{first}
	}
	cfg.Gemini.Model = fallback
	second := found("fallback model", fallback+" answers", ping(ctx, cfg))
	if second.verdict == broken {
		second.verdict, second.detail = ailing, strings.ReplaceAll(second.detail, "GEMINI_MODEL", "GEMINI_FALLBACK_MODEL")
	}
	return []finding{first, second}
}

func ping(ctx context.Context, cfg config.Config) error {
	model, err := newModel(ctx, cfg)
	if err != nil {
		return err
	}
	_, err = model.Generate(ctx, agent.Request{Messages: []agent.Message{agent.Text(agent.User, "ping")}}, func(string) {})
	return err
}

func examineMail(ctx context.Context, cfg config.Config) []finding {
	if !cfg.SMTP.On() {
		return []finding{{off, "SMTP", "set SMTP_HOST and SMTP_FROM"}}
	}
	servers := email.NewServers(cfg, nil, unheard)
	sending := found("SMTP", cfg.SMTP.Host+" lets chief in", servers.SMTP.Check(ctx))
	if servers.IMAP == nil {
		return []finding{sending, {off, "IMAP", "set IMAP_HOST, IMAP_USERNAME and IMAP_PASSWORD"}}
	}
	return []finding{sending, found("IMAP", cfg.IMAP.Host+" opens the mailbox", servers.IMAP.Check(ctx))}
}

// examineSearch counts a provider as broken only if no other would stand in for it.
func examineSearch(ctx context.Context, cfg config.Config) (findings []finding) {
	if !cfg.Search.On() {
		return []finding{{off, "search", "set CHIEF_SEARCH to duckduckgo,tavily"}}
	}
	for _, name := range cfg.Search.Providers {
		findings = append(findings, found("search: "+name, "answers", trySearch(ctx, cfg.Search, name)))
	}
	if slices.ContainsFunc(findings, func(f finding) bool { return f.verdict == healthy }) {
		for i, f := range findings {
			if f.verdict == broken {
				findings[i].verdict = ailing
			}
		}
	}
	return findings
}

func trySearch(ctx context.Context, settings config.Search, provider string) error {
	settings.Providers = []string{provider}
	engine, err := newSearch(settings, time.Now)
	if err != nil {
		return err
	}
	if _, err = engine.Search(ctx, "weather", search.Web); errors.Is(err, search.ErrUnavailable) {
		_, reason, _ := strings.Cut(err.Error(), ": ") // What comes before is meant for the model.
		return errors.New(reason + "; if that lasts, take it out of CHIEF_SEARCH")
	}
	return err
}

func examineConnectedTools(ctx context.Context, cfg config.Config) (findings []finding) {
	servers, err := loadConnectedTools(cfg, unheard)
	if err != nil {
		return []finding{found("MCP", "", err)}
	} else if servers == nil {
		return []finding{{off, "MCP", "set CHIEF_MCP_CONFIG to a file that lists servers"}}
	}
	servers.Start(context.WithoutCancel(ctx))
	defer servers.Close()
	for _, status := range servers.Status(ctx) {
		f := found("MCP: "+status.Name, words.Count(status.Tools, "tool"), status.Err)
		if f.verdict == broken {
			f.detail += "; check its entry in " + cfg.MCPConfig
		}
		findings = append(findings, f)
		for _, warning := range status.Warnings {
			findings = append(findings, finding{ailing, f.part, warning})
		}
	}
	return findings
}
