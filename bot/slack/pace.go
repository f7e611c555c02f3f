package slack

import (
	"maps"
	"net/http"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/slack-go/slack"
	"golang.org/x/time/rate"
)

// Slack allows a channel one post a second, and short bursts. The last slot of
// a burst is kept for answers, so that they never queue behind scheduled posts.
const (
	postInterval = time.Second
	answerBurst  = 3
	outboxBurst  = 2
)

// pacer spaces out the posts to each channel.
type pacer struct {
	mu sync.Mutex
	// clear is when each channel will have earned back its whole burst.
	clear  map[string]time.Time
	pruned time.Time
}

// take claims a slot in the channel, or returns how long until there is one.
func (p *pacer) take(channel string, burst int, now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.clear == nil {
		p.clear = map[string]time.Time{}
	}
	if now.Sub(p.pruned) > time.Minute {
		maps.DeleteFunc(p.clear, func(_ string, t time.Time) bool { return t.Before(now) })
		p.pruned = now
	}
	owed := max(0, p.clear[channel].Sub(now))
	if wait := owed - time.Duration(burst-1)*postInterval; wait > 0 {
		return wait
	}
	p.clear[channel] = now.Add(owed + postInterval)
	return 0
}

// gate is the HTTP client for all calls. Slack limits each method for the whole
// workspace, so after one Retry-After nobody calls that method until it has passed.
type gate struct {
	client *http.Client
	now    func() time.Time
	// redial slows a socket that is dropped as soon as it opens, which slack-go would redial at once.
	redial *rate.Limiter

	mu     sync.Mutex
	closed map[string]time.Time
}

func newGate(now func() time.Time) *gate {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost, transport.MaxIdleConns = 256, 256
	transport.ResponseHeaderTimeout = 20 * time.Second
	return &gate{
		client: &http.Client{Transport: transport, Timeout: 2 * time.Minute},
		now:    now, redial: rate.NewLimiter(1, 5), closed: map[string]time.Time{},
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
	g.mu.Lock()
	wait := g.closed[method].Sub(g.now())
	g.mu.Unlock()
	if wait > 0 {
		return nil, &slack.RateLimitedError{RetryAfter: wait}
	}
	resp, err := g.client.Do(req)
	if err != nil || resp.StatusCode != http.StatusTooManyRequests {
		return resp, err
	}
	defer resp.Body.Close()
	seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
	wait = time.Duration(max(seconds, 1)) * time.Second
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed[method] = g.now().Add(wait)
	return nil, &slack.RateLimitedError{RetryAfter: wait}
}
