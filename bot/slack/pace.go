package slack

import (
	"cmp"
	"context"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"
	"golang.org/x/time/rate"

	"chief/bot"
	"chief/storage"
	"chief/storage/queue"
)

// Slack allows a channel one post a second, and short bursts. The last slot of
// a burst is kept for answers, so that they never queue behind scheduled posts.
var (
	answerRate = storage.Rate{Every: time.Second, Burst: 3}
	outboxRate = storage.Rate{Every: time.Second, Burst: 2}
)

// What the whole workspace may spend on previews. Slack allows 20 streams, 100
// appends and 50 statuses a minute, and whatever is begun must also be ended.
var (
	streamRate = storage.Rate{Every: time.Minute / 13, Burst: 5}
	appendRate = storage.Rate{Every: time.Minute / 85, Burst: 10}
	statusRate = storage.Rate{Every: time.Minute / 15, Burst: 8}
)

func (s *Surface) may(ctx context.Context, what string, rate storage.Rate) bool {
	return s.allowances.Take(ctx, "slack:"+what, rate) == 0
}

const channelBusy = "Slack lets me post only once a second in this channel."

// takeTurn returns a fault if the channel has had its share of posts for now, or others are waiting for it.
func (s *Surface) takeTurn(ctx context.Context, p *parcel) error {
	limit, rate := "slack:posts:"+cmp.Or(p.Place.Person, p.Place.Channel), outboxRate
	if p.Queue == queue.Answers {
		rate = answerRate
	}
	if p.Place.Room() != "" {
		if err := p.GiveWay(limit, channelBusy); err != nil {
			return err
		}
	}
	if wait := s.allowances.Take(ctx, limit, rate); wait > 0 {
		return &bot.Fault{Kind: bot.Paced, Limit: limit, Wait: wait, Reason: channelBusy}
	}
	return nil
}

// methodLimit is Slack's rate limit on one method.
type methodLimit struct {
	method string
	wait   time.Duration
}

func (m methodLimit) Error() string { return m.method + ": " + m.Unwrap().Error() }
func (m methodLimit) Unwrap() error { return &slack.RateLimitedError{RetryAfter: m.wait} }

// gate is the HTTP client for all calls. Slack limits each method for the whole
// workspace, so after one Retry-After nobody calls that method until it has passed.
type gate struct {
	client     *http.Client
	apiURL     string
	allowances storage.Allowances
	// redial slows a socket that is dropped as soon as it opens, which slack-go would redial at once.
	redial *rate.Limiter
}

func newGate(apiURL string, allowances storage.Allowances) *gate {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost, transport.MaxIdleConns = 256, 256
	transport.ResponseHeaderTimeout = 20 * time.Second
	return &gate{
		client: &http.Client{Transport: transport, Timeout: 2 * time.Minute},
		apiURL: apiURL, allowances: allowances, redial: rate.NewLimiter(1, 5),
	}
}

func (g *gate) Do(req *http.Request) (*http.Response, error) {
	method := path.Base(req.URL.Path)
	if method == "apps.connections.open" {
		if err := g.redial.Wait(req.Context()); err != nil {
			return nil, err
		}
		return g.client.Do(req) // slack-go waits out its own Retry-After.
	}
	if !strings.HasPrefix(req.URL.String(), g.apiURL) { // Files, and answers to commands, have no method.
		return g.client.Do(req)
	}
	if wait := g.allowances.Barred(req.Context(), "slack:"+method); wait > 0 {
		return nil, methodLimit{method, wait}
	}
	resp, err := g.client.Do(req)
	if err != nil || resp.StatusCode != http.StatusTooManyRequests {
		return resp, err
	}
	defer resp.Body.Close()
	seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
	wait := time.Duration(max(seconds, 1)) * time.Second
	g.allowances.Bar(req.Context(), "slack:"+method, wait)
	return nil, methodLimit{method, wait}
}

func (g *gate) post(ctx context.Context, address string, header http.Header, body string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = header
	return g.Do(req)
}
