package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

func (r *reader) slack() Slack {
	s := Slack{
		BotToken: r.key("SLACK_BOT_TOKEN"),
		AppToken: r.key("SLACK_APP_TOKEN"),
		APIURL:   cmp.Or(r.url("SLACK_API_URL"), "https://slack.com/api") + "/",
	}
	bot, app := s.BotToken.Reveal(), s.AppToken.Reveal()
	switch {
	case bot == "" && app == "":
	case strings.HasPrefix(bot, "xapp-") && strings.HasPrefix(app, "xoxb-"):
		r.fail("SLACK_BOT_TOKEN", "and SLACK_APP_TOKEN are swapped: the bot token starts with xoxb-, the app token with xapp-")
	default:
		r.checkSlackToken("SLACK_BOT_TOKEN", bot, "xoxb-", "the Bot User OAuth Token under OAuth & Permissions")
		r.checkSlackToken("SLACK_APP_TOKEN", app, "xapp-", "an app-level token with connections:write under Basic Information")
	}
	return s
}

func (r *reader) checkSlackToken(name, token, prefix, source string) {
	var problem string
	switch {
	case strings.HasPrefix(token, prefix):
		return
	case token == "":
		problem = "is missing, and Slack needs both tokens"
	case strings.HasPrefix(token, "xoxp-"):
		problem = "is a user token"
	default:
		problem = "is not the right kind of token"
	}
	r.fail(name, problem+": copy "+source+" in the Slack app's settings; it starts with "+prefix)
}

var modelName = regexp.MustCompile(`^\w+([.-]\w+)*$`)

func (r *reader) gemini() Gemini {
	g := Gemini{
		APIKey:        r.key("GEMINI_API_KEY"),
		Model:         r.geminiModel("GEMINI_MODEL", "gemini-3.8-flash"),
		FallbackModel: r.geminiModel("GEMINI_FALLBACK_MODEL", "gemini-3.5-flash-lite"),
		BaseURL:       r.url("GOOGLE_GEMINI_BASE_URL"),
	}
	if strings.EqualFold(g.FallbackModel, "none") || g.FallbackModel == g.Model {
		g.FallbackModel = ""
	}
	return g
}

func (r *reader) geminiModel(name, usual string) string {
	id := strings.TrimPrefix(cmp.Or(r.text(name), usual), "models/")
	if !modelName.MatchString(id) {
		r.fail(name, "must be a model's id, such as "+usual)
	}
	return id
}

func (r *reader) openAI() OpenAI {
	const hosted = "https://api.openai.com/v1"
	o := OpenAI{
		BaseURL: cmp.Or(r.url("OPENAI_BASE_URL"), hosted),
		Model:   r.text("OPENAI_MODEL"),
		APIKey:  r.key("OPENAI_API_KEY"),
	}
	if o.Model == "" {
		r.fail("OPENAI_MODEL", "is missing: with CHIEF_PROVIDER=openai, set it to the id of a model that can call tools")
	}
	if o.BaseURL == hosted && o.APIKey == "" {
		r.fail("OPENAI_API_KEY", "is missing: set it, or set OPENAI_BASE_URL to a server that takes no key")
	}
	return o
}

func (r *reader) search() Search {
	s := Search{
		DuckDuckGoURL: r.url("DUCKDUCKGO_URL"),
		TavilyURL:     r.url("TAVILY_URL"),
		BraveURL:      r.url("BRAVE_URL"),
		SearXNGURL:    r.url("SEARXNG_URL"),
		TavilyKey:     r.key("TAVILY_API_KEY"),
		BraveKey:      r.key("BRAVE_API_KEY"),
	}
	usable := []string{"duckduckgo", "tavily"}
	if s.BraveKey != "" {
		usable = append(usable, "brave")
	}
	if s.SearXNGURL != "" {
		usable = append(usable, "searxng")
	}
	s.Providers = r.providers(usable)
	return s
}

// providers returns the chosen search providers, or every usable one if none was chosen.
func (r *reader) providers(usable []string) []string {
	names := r.list("CHIEF_SEARCH")
	if len(names) == 0 {
		return usable
	}
	var chosen []string
	for _, name := range names {
		switch name = strings.ToLower(name); {
		case name == "none" && len(names) == 1, slices.Contains(chosen, name):
		case slices.Contains(usable, name):
			chosen = append(chosen, name)
		case name == "brave":
			r.fail("CHIEF_SEARCH", "lists brave, which needs a key: set BRAVE_API_KEY")
		case name == "searxng":
			r.fail("CHIEF_SEARCH", "lists searxng, which needs an address: set SEARXNG_URL")
		default:
			r.fail("CHIEF_SEARCH", "must list some of duckduckgo, tavily, brave and searxng, or be none")
			return nil
		}
	}
	return chosen
}
