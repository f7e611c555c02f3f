package search

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Tavily's own statuses for a plan and a pay-as-you-go limit.
const (
	statusPlanLimit     = 432
	statusSpendingLimit = 433
)

type tavily struct{ base, key string }

func newTavily(cfg Config) (provider, error) {
	base, err := baseURL("TAVILY_URL", cfg.TavilyURL, "https://api.tavily.com")
	return tavily{base: base, key: strings.TrimSpace(cfg.TavilyKey)}, err
}

func (tavily) name() string { return "Tavily" }

func (t tavily) search(ctx context.Context, req request) ([]Result, error) {
	topic := "general"
	if req.kind == News {
		topic = "news"
	}
	body, err := json.Marshal(struct {
		Query      string `json:"query"`
		Topic      string `json:"topic"`
		MaxResults int    `json:"max_results"`
	}{req.query, topic, maxResults})
	if err != nil {
		return nil, fmt.Errorf("could not be asked: %w", err)
	}
	header := http.Header{"Content-Type": {"application/json"}}
	if t.key == "" {
		header.Set("X-Tavily-Access-Mode", "keyless")
	} else {
		header.Set("Authorization", "Bearer "+t.key)
	}
	r, err := send(ctx, t.base+"/search", header, body)
	if err != nil {
		return nil, err
	}
	if err := t.refusal(r.status); err != nil {
		return nil, err
	}
	return readTavily(r)
}

func (t tavily) refusal(status int) error {
	refusals := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests, statusPlanLimit, statusSpendingLimit}
	switch {
	case !slices.Contains(refusals, status):
		return nil
	case t.key == "":
		return errors.New("allows no more searches without a key, so try again later or set TAVILY_API_KEY")
	case status == http.StatusUnauthorized:
		return errors.New("refused its key, so check TAVILY_API_KEY")
	}
	return errors.New("allows no more searches on this plan, so try again later or raise the plan's limit")
}

func readTavily(r reply) ([]Result, error) {
	var body struct{ Results []hit }
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	return resultsOf(body.Results)
}
