package search

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

const braveMaxWords = 50

type brave struct{ base, key string }

func newBrave(cfg Config) (provider, error) {
	key := strings.TrimSpace(cfg.BraveKey)
	if key == "" {
		return nil, errors.New("CHIEF_SEARCH names brave, which needs a key: set BRAVE_API_KEY, or take brave off the list")
	}
	base, err := baseURL("BRAVE_URL", cfg.BraveURL, "https://api.search.brave.com")
	return brave{base: base, key: key}, err
}

func (brave) name() string { return "Brave" }

func (b brave) search(ctx context.Context, req request) ([]Result, error) {
	if len(strings.Fields(req.query)) > braveMaxWords {
		return nil, fmt.Errorf("takes %d words at most, so shorten the query", braveMaxWords)
	}
	params := url.Values{"q": {req.query}, "count": {strconv.Itoa(maxResults)}}
	header := http.Header{"Accept": {"application/json"}, "X-Subscription-Token": {b.key}}
	r, err := send(ctx, b.base+"/res/v1/"+string(req.kind)+"/search?"+params.Encode(), header, nil)
	if err != nil {
		return nil, err
	}
	if r.status == http.StatusUnauthorized || r.status == http.StatusUnprocessableEntity {
		return nil, errors.New("refused the request, so check BRAVE_API_KEY")
	}
	var body struct {
		Results []hit // news
		Web     struct{ Results []hit }
		Type    string
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	hits := body.Results
	if body.Web.Results != nil || body.Type == "search" { // A web search that finds nothing has no list at all, only its type.
		hits = append([]hit{}, body.Web.Results...)
	}
	for i, h := range hits {
		hits[i].Title, hits[i].Description = unhighlight(h.Title), unhighlight(h.Description)
	}
	return resultsOf(hits)
}
