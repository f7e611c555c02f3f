// Package openai adapts any OpenAI-compatible endpoint to agent.Model, through chat completions
// or, where the model needs it, the Responses API.
//
// It speaks the protocol itself: the part that it needs is small, and compatible servers differ
// from OpenAI's in ways that it has to see.
package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"chief/agent"
	"chief/agent/internal/remote"
)

const (
	chatRoute      = "/chat/completions"
	responsesRoute = "/responses"

	// stallTimeout is generous because a local model sends nothing while it loads and reads.
	stallTimeout   = 5 * time.Minute
	overallTimeout = 15 * time.Minute
)

// Config says which model to use, and where. It must be valid, as the settings are. Some servers need no APIKey.
type Config struct {
	BaseURL, Model, APIKey string
}

// Model is a model behind a compatible endpoint. It is safe for concurrent use.
type Model struct {
	client         *http.Client
	base           *url.URL
	name, key      string
	stall, overall time.Duration
	// known is how the server was spoken to when it last answered.
	known atomic.Pointer[quirks]
}

// New returns the model that cfg names, without contacting it or reading any OPENAI_ variable.
// The address is a bare host, a base, or the whole address of either API.
func New(cfg Config) *Model {
	m := &Model{client: remote.NewClient(), name: cfg.Model, key: cfg.APIKey, stall: stallTimeout, overall: overallTimeout}
	m.base, _ = url.Parse(cfg.BaseURL)
	var q quirks
	path := strings.TrimSuffix(cmp.Or(strings.TrimRight(m.base.Path, "/"), "/v1"), chatRoute)
	m.base.Path, q.responses = strings.CutSuffix(path, responsesRoute)
	m.known.Store(&q)
	return m
}

// Generate implements agent.Model. A request that is refused for its form is made again in another.
func (m *Model) Generate(ctx context.Context, req agent.Request, onText func(delta string)) (agent.Reply, error) {
	ctx, req.Messages = remote.WithStandIns(ctx, req.Messages)
	known, start := *m.known.Load(), turnStart(req.Messages)
	for q := known; ; {
		if err := m.checkFiles(req.Messages[start:], q); err != nil {
			return agent.Reply{}, err
		}
		body, got := m.toRequest(req, q), newResponse(onText, q)
		got.content.suspect = thinkingFamily.MatchString(m.name)
		err := m.stream(ctx, body, q, got)
		refused, _ := errors.AsType[*refusal](err)
		switch {
		case err == nil:
			reply, err := got.reply(m.name, body)
			reply.Asked = m.name
			q.allReasoning = q.allReasoning && !q.noMemos // Then it was not what the server wanted.
			q.untagged, q.amends = got.content.untagged, amends{}
			q.proven = q.proven || reply.Message.Text() != "" && !reply.Truncated
			if q != known {
				m.known.Store(&q)
			}
			return reply, err
		case ctx.Err() != nil:
			return agent.Reply{Usage: got.spent(body), Asked: m.name}, ctx.Err()
		case refused == nil || got.begun || !q.adapt(refused, known, hasFiles(req.Messages[:start])):
			return agent.Reply{Usage: got.spent(body), Asked: m.name}, classify(err, m.key, hasFiles(req.Messages))
		}
	}
}

// stream makes one request and gathers as much of the response as arrives.
func (m *Model) stream(ctx context.Context, body request, q quirks, got *response) error {
	route, payload, add := chatRoute, any(body), got.addChunk
	if q.responses {
		route, payload, add = responsesRoute, toResponses(body, q), got.addEvent
	}
	watch := remote.NewWatch(ctx, m.stall, m.overall)
	defer watch.Stop()
	resp, err := m.post(watch.Context, route, payload)
	if err != nil {
		return cmp.Or(context.Cause(watch.Context), err)
	}
	defer resp.Body.Close()
	switch kind := resp.Header.Get("Content-Type"); {
	case resp.StatusCode == http.StatusOK && strings.HasPrefix(kind, "text/event-stream"):
		err = got.readEvents(resp.Body, watch.Progress, add)
	case resp.StatusCode == http.StatusOK && strings.HasPrefix(kind, "application/json"):
		err = got.readWhole(resp.Body)
	default:
		return readRefusal(resp)
	}
	if err != nil {
		return cmp.Or(context.Cause(watch.Context), err)
	}
	return nil
}

func (m *Model) post(ctx context.Context, route string, payload any) (*http.Response, error) {
	encoded, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, m.base.JoinPath(route).String(), bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if m.key != "" {
		req.Header.Set("Authorization", "Bearer "+m.key)
	}
	return m.client.Do(req)
}
