package search

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"
)

const (
	// coolDown is how long DuckDuckGo is left alone after a block; asking again prolongs one.
	coolDown = 15 * time.Minute
	// patience is how long a search waits for its turn while another provider could take it.
	patience = 2 * time.Second
	// cacheLife covers a retry or a crowd, and is too short to hide news from a recurring task.
	cacheLife = time.Minute
	// A news token is tied to the user agent, so it never varies.
	browserAgent = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
)

// duckDuckGo reads pages that are meant for browsers. DuckDuckGo blocks eager
// clients, so searches take turns and repeats are answered from memory.
type duckDuckGo struct {
	webBase, newsBase string
	now               func() time.Time
	patience          time.Duration
	turn              chan struct{} // full while a search is under way
	blockedUntil      time.Time     // guarded by turn
	cache             sync.Map      // of answers, by request
}

func newDuckDuckGo(cfg Config) (provider, error) {
	webBase, err := baseURL("DUCKDUCKGO_URL", cfg.DuckDuckGoURL, "https://html.duckduckgo.com")
	if err != nil {
		return nil, err
	}
	newsBase, err := baseURL("DUCKDUCKGO_URL", cfg.DuckDuckGoURL, "https://duckduckgo.com")
	return &duckDuckGo{webBase: webBase, newsBase: newsBase, now: cfg.Now, patience: patience, turn: make(chan struct{}, 1)}, err
}

func (*duckDuckGo) name() string { return "DuckDuckGo" }

func (d *duckDuckGo) search(ctx context.Context, req request) ([]Result, error) {
	if results, ok := d.recall(req); ok {
		return results, nil
	}
	if err := d.awaitTurn(ctx, req); err != nil {
		return nil, err
	}
	defer func() { <-d.turn }()

	// The search before this one may have asked the same, or met a block.
	if results, ok := d.recall(req); ok {
		return results, nil
	}
	if !req.lastResort && d.now().Before(d.blockedUntil) {
		return nil, errPass
	}

	fetch := d.web
	if req.kind == News {
		fetch = d.news
	}
	results, err := fetch(ctx, defuseBangs(req.query))
	switch {
	case err == nil:
		d.blockedUntil = time.Time{}
		d.remember(req, results)
	case errors.Is(err, errBlocked):
		d.blockedUntil = d.now().Add(coolDown)
	}
	return results, err
}

func (d *duckDuckGo) awaitTurn(ctx context.Context, req request) error {
	var giveUp <-chan time.Time
	if !req.lastResort {
		giveUp = time.After(d.patience)
	}
	select {
	case d.turn <- struct{}{}:
		return nil
	case <-giveUp:
		return errPass
	case <-ctx.Done():
		return errors.New("is busy with other searches, so try again shortly")
	}
}

func (d *duckDuckGo) web(ctx context.Context, query string) ([]Result, error) {
	header := browserHeader(d.webBase)
	header.Set("Content-Type", "application/x-www-form-urlencoded")
	form := url.Values{"q": {query}, "b": {""}, "kl": {"wt-wt"}}
	r, err := send(ctx, d.webBase+"/html/", header, []byte(form.Encode()))
	if err != nil {
		return nil, err
	}
	return readDuckDuckGoWeb(r)
}

func (d *duckDuckGo) news(ctx context.Context, query string) ([]Result, error) {
	r, err := send(ctx, d.newsBase+"/?"+url.Values{"q": {query}}.Encode(), browserHeader(d.newsBase), nil)
	if err != nil {
		return nil, err
	}
	token, err := readDuckDuckGoToken(r)
	if err != nil {
		return nil, err
	}
	params := url.Values{"q": {query}, "vqd": {token}, "l": {"wt-wt"}, "o": {"json"}, "noamp": {"1"}, "p": {"-1"}}
	r, err = send(ctx, d.newsBase+"/news.js?"+params.Encode(), browserHeader(d.newsBase), nil)
	if err != nil {
		return nil, err
	}
	return readDuckDuckGoNews(r)
}

func browserHeader(base string) http.Header {
	return http.Header{
		"User-Agent":      {browserAgent},
		"Accept":          {"text/html,application/json;q=0.9,*/*;q=0.8"},
		"Accept-Language": {"en-US,en;q=0.9"},
		"Referer":         {base + "/"},
		"Sec-Fetch-Dest":  {"document"},
		"Sec-Fetch-Mode":  {"navigate"},
		"Sec-Fetch-Site":  {"same-origin"},
		"Sec-Fetch-User":  {"?1"},
	}
}

// answer is what a search found, for as long as it may be given again.
type answer struct {
	results []Result
	expires time.Time
}

func (d *duckDuckGo) recall(req request) ([]Result, bool) {
	stored, _ := d.cache.Load(request{query: req.query, kind: req.kind})
	a, _ := stored.(answer)
	return slices.Clone(a.results), d.now().Before(a.expires)
}

// remember also forgets what has expired, so the cache holds no more than a minute of searches that took turns.
func (d *duckDuckGo) remember(req request, results []Result) {
	for key, stored := range d.cache.Range {
		if !d.now().Before(stored.(answer).expires) {
			d.cache.Delete(key)
		}
	}
	d.cache.Store(request{query: req.query, kind: req.kind}, answer{slices.Clone(results), d.now().Add(cacheLife)})
}
