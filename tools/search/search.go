// Package search finds web pages and news through a list of providers, tried in order.
//
// An empty list of results always means that a provider looked and found
// nothing. A block, a failure or a reply that cannot be read is an error.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	maxQueryLength  = 400 // characters; the lowest limit among the providers
	providerTimeout = 15 * time.Second
)

// ErrUnavailable is wrapped by the error of a search that no provider answered.
var ErrUnavailable = errors.New("search is unavailable")

// Kind says what to search.
type Kind string

// The kinds of search.
const (
	Web  Kind = "web"
	News Kind = "news"
)

// Config chooses the providers. An empty URL means the real service; any other
// replaces the scheme and host of all that provider's requests.
type Config struct {
	Providers     []string // in order; DuckDuckGo and Tavily if empty
	DuckDuckGoURL string
	TavilyURL     string
	TavilyKey     string // optional: Tavily allows light use without one
	BraveURL      string
	BraveKey      string
	SearXNGURL    string
	Now           func() time.Time // time.Now if nil
}

type request struct {
	query string
	kind  Kind
	// lastResort is set when no other provider is left, so this one may not answer errPass.
	lastResort bool
}

// errPass is the answer of a provider that would rather another took the search.
var errPass = errors.New("passed")

// A provider's errors continue a sentence that starts with its name.
type provider interface {
	name() string
	search(ctx context.Context, req request) ([]Result, error)
}

// Engine searches. It is safe for concurrent use.
type Engine struct {
	providers []provider
}

// New returns an engine, or an error that names the setting to fix.
func New(cfg Config) (*Engine, error) {
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	engine := &Engine{}
	seen := map[string]bool{"": true}
	for _, name := range cfg.Providers {
		name = strings.ToLower(strings.TrimSpace(name))
		if seen[name] {
			continue
		}
		seen[name] = true
		p, err := newProvider(name, cfg)
		if err != nil {
			return nil, err
		}
		engine.providers = append(engine.providers, p)
	}
	if len(engine.providers) == 0 {
		cfg.Providers = []string{"duckduckgo", "tavily"}
		return New(cfg)
	}
	return engine, nil
}

func newProvider(name string, cfg Config) (provider, error) {
	switch name {
	case "duckduckgo":
		return newDuckDuckGo(cfg)
	case "tavily":
		return newTavily(cfg)
	case "brave":
		return newBrave(cfg)
	case "searxng":
		return newSearXNG(cfg)
	}
	return nil, fmt.Errorf("CHIEF_SEARCH names the unknown provider %q: list any of duckduckgo, tavily, brave and searxng, separated by commas", name)
}

// Search returns the results of the first provider that answers, ten at most.
// An empty kind means Web.
func (e *Engine) Search(ctx context.Context, query string, kind Kind) ([]Result, error) {
	req := request{query: oneLine(query), kind: cmp.Or(kind, Web)}
	if err := req.validate(); err != nil {
		return nil, err
	}
	var reasons []string
	for queue := e.providers; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		// One that passes goes to the back of the queue, where it must try after all.
		req.lastResort = len(queue) == 1
		results, err := ask(ctx, p, req)
		switch {
		case err == nil:
			return results, nil
		case ctx.Err() != nil:
			return nil, fmt.Errorf("the search was stopped: %w", ctx.Err())
		case errors.Is(err, errPass):
			queue = append(slices.Clone(queue), p)
		default:
			reasons = append(reasons, p.name()+" "+err.Error())
		}
	}
	return nil, fmt.Errorf("%w, which does not mean that there are no results: %s", ErrUnavailable, strings.Join(reasons, "; "))
}

func ask(ctx context.Context, p provider, req request) ([]Result, error) {
	ctx, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	return p.search(ctx, req)
}

func (r request) validate() error {
	switch length := utf8.RuneCountInString(r.query); {
	case length == 0:
		return errors.New("the query is empty: give a few words to search for")
	case length > maxQueryLength:
		return fmt.Errorf("the query has %d characters and the limit is %d: use a few keywords", length, maxQueryLength)
	case r.kind != Web && r.kind != News:
		return fmt.Errorf("there is no kind of search called %q: use web or news", r.kind)
	}
	return nil
}

// defuseBangs rewrites the words that DuckDuckGo and SearXNG take as orders to
// redirect elsewhere: !w, w! and \word.
func defuseBangs(query string) string {
	words := strings.Fields(query)
	for i, word := range words {
		switch bare := strings.TrimRight(strings.TrimLeft(word, `!\`), "!"); {
		case bare == word:
		case strings.ContainsFunc(bare, unicode.IsLetter):
			words[i] = bare
		default: // an operator such as != is nothing without its mark
			words[i] = `"` + word + `"`
		}
	}
	return strings.Join(words, " ")
}
