package search

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
)

type searxng struct{ base string }

func newSearXNG(cfg Config) (provider, error) {
	if strings.TrimSpace(cfg.SearXNGURL) == "" {
		return nil, errors.New("CHIEF_SEARCH names searxng, which needs your server's address: set SEARXNG_URL, or take searxng off the list")
	}
	base, err := baseURL("SEARXNG_URL", cfg.SearXNGURL, "")
	// People copy the address from a page of results.
	return searxng{base: strings.TrimSuffix(base, "/search")}, err
}

func (searxng) name() string { return "SearXNG" }

func (s searxng) search(ctx context.Context, req request) ([]Result, error) {
	params := url.Values{"q": {defuseBangs(req.query)}, "format": {"json"}, "categories": {"general"}}
	if req.kind == News {
		params.Set("categories", "news")
	}
	r, err := send(ctx, s.base+"/search?"+params.Encode(), http.Header{"Accept": {"application/json"}}, nil)
	if err != nil {
		return nil, err
	}
	if r.status == http.StatusForbidden {
		return nil, errors.New("refused the request, so add json to search.formats in its settings.yml")
	}
	var body struct {
		Results      []hit
		Unresponsive []json.RawMessage `json:"unresponsive_engines"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if len(body.Results) == 0 && len(body.Unresponsive) > 0 {
		return nil, errors.New("got no answer from the engines that it asks")
	}
	return resultsOf(body.Results)
}
