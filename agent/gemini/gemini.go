// Package gemini adapts the Gemini Developer API to agent.Model.
package gemini

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"google.golang.org/genai"

	"chief/agent"
)

const (
	defaultBaseURL = "https://generativelanguage.googleapis.com/"
	// apiVersion is not the SDK's default, v1, which lacks model aliases and previews.
	apiVersion = "v1beta"

	// stallTimeout is generous because a model sends nothing while it thinks.
	stallTimeout   = 2 * time.Minute
	overallTimeout = 10 * time.Minute

	idleConnections = 512
)

var (
	keyPattern   = regexp.MustCompile(`^[!-~]+$`)
	modelPattern = regexp.MustCompile(`^(models/)?\w+([.-]\w+)*$`)

	errTimedOut = errors.New("timed out")
)

// Config says which model to use, and where. An empty BaseURL means Google's.
type Config struct {
	APIKey, Model, BaseURL string
}

// Model is a Gemini model. It is safe for concurrent use.
type Model struct {
	models         *genai.Models
	name, key      string
	stall, overall time.Duration
}

// New returns the model that cfg names, without contacting it.
// No environment variable of the SDK's has any effect on it.
func New(ctx context.Context, cfg Config) (*Model, error) {
	cfg.APIKey, cfg.Model = strings.TrimSpace(cfg.APIKey), strings.TrimSpace(cfg.Model)
	cfg.BaseURL = cmp.Or(strings.TrimSpace(cfg.BaseURL), defaultBaseURL)
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	client, err := genai.NewClient(ctx, &genai.ClientConfig{
		APIKey:      cfg.APIKey,
		Backend:     genai.BackendGeminiAPI,
		HTTPClient:  newHTTPClient(),
		HTTPOptions: genai.HTTPOptions{BaseURL: cfg.BaseURL, APIVersion: apiVersion},
	})
	if err != nil {
		// The SDK's errors print its whole configuration.
		return nil, errors.New("set up Gemini: " + redact(err.Error(), cfg.APIKey))
	}
	return &Model{models: client.Models, name: cfg.Model, key: cfg.APIKey, stall: stallTimeout, overall: overallTimeout}, nil
}

// validate quotes no value, since a key may have been pasted into the wrong setting.
func (c Config) validate() error {
	base, err := url.Parse(c.BaseURL)
	switch {
	case !keyPattern.MatchString(c.APIKey):
		return errors.New("GEMINI_API_KEY is empty or holds characters that no key has: copy it from https://aistudio.google.com/apikey")
	case !modelPattern.MatchString(c.Model):
		return errors.New("GEMINI_MODEL is not a model id: use one such as gemini-3.8-flash")
	case err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https"):
		return errors.New("GOOGLE_GEMINI_BASE_URL is not an http or https address: correct it, or unset it to use Google's")
	}
	return nil
}

func newHTTPClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = idleConnections, idleConnections
	// Runs share an HTTP/2 connection, so a dead one must be noticed before each has timed out on it.
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: 30 * time.Second}
	return &http.Client{
		Transport: transport,
		// A redirect would carry the key's header to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Generate implements agent.Model.
func (m *Model) Generate(ctx context.Context, req agent.Request, onText func(delta string)) (agent.Reply, error) {
	contents, err := toContents(req.Messages)
	if err != nil {
		return agent.Reply{}, err
	}
	config := toConfig(req)
	got, err := m.stream(ctx, contents, config, onText)
	if refusesSignatures(err) && len(got.parts) == 0 {
		// They came from another key or model, and would fail every later request too.
		got, err = m.stream(ctx, withoutSignatures(contents), config, onText)
	}
	switch {
	case err == nil:
		return got.reply()
	case ctx.Err() != nil:
		return agent.Reply{Usage: got.usage}, ctx.Err()
	}
	return agent.Reply{Usage: got.usage}, classify(err, m.key)
}

// stream makes one request and returns as much of the response as arrived.
func (m *Model) stream(ctx context.Context, contents []*genai.Content, config *genai.GenerateContentConfig, onText func(string)) (response, error) {
	// Cancellation rather than deadlines: the SDK forwards a deadline, and the service may refuse a short one.
	watched, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() { cancel(nil) })()
	timeOut := func() { cancel(errTimedOut) }
	stall, overall := time.AfterFunc(m.stall, timeOut), time.AfterFunc(m.overall, timeOut)
	defer stall.Stop()
	defer overall.Stop()

	var got response
	for chunk, err := range m.models.GenerateContentStream(watched, m.name, contents, config) {
		if err != nil {
			return got, cmp.Or(context.Cause(watched), err)
		}
		stall.Reset(m.stall)
		if err := got.add(chunk, onText); err != nil {
			return got, err
		}
	}
	return got, nil
}
