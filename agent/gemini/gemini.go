// Package gemini adapts the Gemini Developer API to agent.Model.
package gemini

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/genai"

	"chief/agent"
	"chief/agent/internal/remote"
)

const (
	defaultBaseURL = "https://generativelanguage.googleapis.com/"
	// apiVersion is not the SDK's default, v1, which lacks model aliases and previews.
	apiVersion = "v1beta"

	// stallTimeout is generous because a model sends nothing while it thinks.
	stallTimeout   = 2 * time.Minute
	overallTimeout = 10 * time.Minute
)

// Config says which model to use, and where. It must be valid, as the settings are. An empty BaseURL means Google's.
type Config struct {
	APIKey, Model, BaseURL string
	// FallbackModel, if set, answers when Model is overloaded or out of quota.
	FallbackModel string
}

// Model is a Gemini model. It is safe for concurrent use.
type Model struct {
	models         *genai.Models
	key            string
	stall, overall time.Duration
	route          agent.Model
}

// named is one of the models that a Model asks.
type named struct {
	*Model
	name string
}

// New returns the model that cfg names, without contacting it.
// No environment variable of the SDK's has any effect on it.
func New(ctx context.Context, cfg Config) (*Model, error) {
	client, err := genai.NewClient(ctx, &genai.ClientConfig{
		APIKey:      cfg.APIKey,
		Backend:     genai.BackendGeminiAPI,
		HTTPClient:  remote.NewClient(),
		HTTPOptions: genai.HTTPOptions{BaseURL: cmp.Or(cfg.BaseURL, defaultBaseURL), APIVersion: apiVersion},
	})
	if err != nil {
		// The SDK's errors print its whole configuration.
		return nil, errors.New("set up Gemini: " + remote.Brief(err.Error(), cfg.APIKey))
	}
	m := &Model{models: client.Models, key: cfg.APIKey, stall: stallTimeout, overall: overallTimeout}
	m.route = named{m, cfg.Model}
	if cfg.FallbackModel != "" {
		m.route = agent.Fallback(m.route, named{m, cfg.FallbackModel})
	}
	return m, nil
}

// Generate implements agent.Model.
func (m *Model) Generate(ctx context.Context, req agent.Request, onText func(delta string)) (agent.Reply, error) {
	ctx, req.Messages = remote.WithStandIns(ctx, req.Messages)
	return m.route.Generate(ctx, req, onText)
}

func (m named) Generate(ctx context.Context, req agent.Request, onText func(delta string)) (agent.Reply, error) {
	contents, err := toContents(req.Messages, m.name)
	if err != nil {
		return agent.Reply{}, err
	}
	config := toConfig(req)
	got, err := m.stream(ctx, contents, config, onText)
	if refusesSignatures(err) && len(got.parts) == 0 {
		// They came from another key or an unknown model, and would fail every later request too.
		got, err = m.stream(ctx, withoutSignatures(contents), config, onText)
	}
	reply := agent.Reply{Usage: got.usage}
	switch {
	case err == nil:
		reply, err = got.reply(m.name)
	case ctx.Err() != nil:
		err = ctx.Err()
	default:
		err = classify(err, m.key)
	}
	reply.Asked = m.name
	return reply, err
}

// stream makes one request and returns as much of the response as arrived.
func (m named) stream(ctx context.Context, contents []*genai.Content, config *genai.GenerateContentConfig, onText func(string)) (response, error) {
	watch := remote.NewWatch(ctx, m.stall, m.overall)
	defer watch.Stop()

	var got response
	for chunk, err := range m.models.GenerateContentStream(watch.Context, m.name, contents, config) {
		if err != nil {
			return got, cmp.Or(context.Cause(watch.Context), err)
		}
		watch.Progress()
		if err := got.add(chunk, onText); err != nil {
			return got, err
		}
	}
	return got, nil
}
