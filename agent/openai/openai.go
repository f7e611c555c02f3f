// Package openai adapts any OpenAI-compatible chat-completions endpoint to agent.Model.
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
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"chief/agent"
	"chief/agent/internal/remote"
)

const (
	defaultBaseURL = "https://api.openai.com/v1"

	// stallTimeout is generous because a local model sends nothing while it loads and reads.
	stallTimeout   = 5 * time.Minute
	overallTimeout = 15 * time.Minute
)

var keyPattern = regexp.MustCompile(`^[!-~]*$`)

// Config says which model to use, and where. An empty BaseURL means OpenAI's.
// Other servers may need no APIKey.
type Config struct {
	BaseURL, Model, APIKey string
}

// Model is a model behind a chat-completions endpoint. It is safe for concurrent use.
type Model struct {
	client              *http.Client
	endpoint, name, key string
	stall, overall      time.Duration
	// Some servers refuse these optional fields. Each is sent until that happens.
	noStore, noStreamOptions atomic.Bool
	// invalid is what is wrong with the Config, if anything is.
	invalid error
}

// New returns the model that cfg names, without contacting it or reading any OPENAI_ variable.
// If cfg fails Validate, so does every request.
func New(cfg Config) *Model {
	return &Model{
		client:   remote.NewClient(),
		endpoint: cfg.endpoint(),
		name:     strings.TrimSpace(cfg.Model),
		key:      strings.TrimSpace(cfg.APIKey),
		stall:    stallTimeout,
		overall:  overallTimeout,
		invalid:  cfg.Validate(),
	}
}

// Validate names a setting that cannot be right. It quotes no value, since a key may have been
// pasted into the wrong setting.
func (c Config) Validate() error {
	key := strings.TrimSpace(c.APIKey)
	switch {
	case c.endpoint() == "":
		return fail(agent.Lasting, "OPENAI_BASE_URL is not an http or https address; use one such as http://localhost:11434/v1.")
	case strings.TrimSpace(c.Model) == "":
		return fail(agent.Lasting, "OPENAI_MODEL is empty; set it to a model that the server offers.")
	case !keyPattern.MatchString(key):
		return fail(agent.Lasting, "OPENAI_API_KEY holds characters that no key has; copy it again.")
	case key == "" && strings.TrimSpace(c.BaseURL) == "":
		return fail(agent.Lasting, "Set OPENAI_API_KEY to use OpenAI, or OPENAI_BASE_URL to use another server.")
	}
	return nil
}

// endpoint takes a bare host, a base or the whole address. It returns "" for anything else.
func (c Config) endpoint() string {
	const route = "/chat/completions"
	base, err := url.Parse(cmp.Or(strings.TrimSpace(c.BaseURL), defaultBaseURL))
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return ""
	}
	base.Path = strings.TrimSuffix(cmp.Or(strings.TrimRight(base.Path, "/"), "/v1"), route) + route
	return base.String()
}

// Generate implements agent.Model.
func (m *Model) Generate(ctx context.Context, req agent.Request, onText func(delta string)) (agent.Reply, error) {
	if m.invalid != nil {
		return agent.Reply{}, m.invalid
	}
	ctx, req.Messages = remote.WithStandIns(ctx, req.Messages)
	if err := checkFiles(req.Messages); err != nil {
		return agent.Reply{}, err
	}
	for {
		body := m.toRequest(req)
		got, err := m.stream(ctx, body, onText)
		switch {
		case err == nil:
			return got.reply(m.name, body)
		case ctx.Err() != nil:
			return agent.Reply{Usage: got.usage}, ctx.Err()
		case got.begun || !m.adapt(err, body, &req):
			return agent.Reply{Usage: got.usage}, classify(err, m.key, hasFiles(req.Messages))
		}
	}
}

// adapt gives up whatever the server refused, if the request can do without it.
func (m *Model) adapt(err error, sent request, req *agent.Request) bool {
	refused, ok := errors.AsType[*refusal](err)
	switch {
	case !ok:
		return false
	case sent.Store != nil && refused.objectsTo(aboutStore):
		m.noStore.Store(true)
	case sent.StreamOptions != nil && refused.objectsTo(aboutStreamOptions):
		m.noStreamOptions.Store(true)
	case refused.objectsTo(aboutFiles) && hasFiles(req.Messages[:turnStart(req.Messages)]):
		// A file that an earlier model read must not end the conversation.
		req.Messages = withoutEarlierFiles(req.Messages)
	default:
		return false
	}
	return true
}

// stream makes one request and returns as much of the response as arrived.
func (m *Model) stream(ctx context.Context, body request, onText func(string)) (*response, error) {
	got := &response{onText: onText}
	watch := remote.NewWatch(ctx, m.stall, m.overall)
	defer watch.Stop()
	resp, err := m.post(watch.Context, body)
	if err != nil {
		return got, cmp.Or(context.Cause(watch.Context), err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK || !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		return got, readRefusal(resp)
	}
	if err := got.read(resp.Body, watch.Progress); err != nil {
		return got, cmp.Or(context.Cause(watch.Context), err)
	}
	return got, nil
}

func (m *Model) post(ctx context.Context, body request) (*http.Response, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, m.endpoint, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if m.key != "" {
		req.Header.Set("Authorization", "Bearer "+m.key)
	}
	return m.client.Do(req)
}
