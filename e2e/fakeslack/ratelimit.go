package fakeslack

import (
	"time"

	"golang.org/x/time/rate"
)

// Calls a minute. A whole minute's worth may come as a burst.
const (
	tier2    = 20
	tier3    = 50
	tier4    = 100
	generous = 600
)

// postBurst is how many posts a channel takes at once, before one a second.
const postBurst = 3

// RateLimits switches Slack's rate limits on, with full allowances, or off. They start off.
func (s *Server) RateLimits(on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limiters = nil
	if on {
		s.limiters = map[string]*rate.Limiter{}
	}
}

func (s *Server) throttle(c Call, perMinute int) error {
	if s.limiters == nil {
		return nil
	}
	if c.Method == "chat.postMessage" {
		if err := s.spend(c.Method+" "+c.Param("channel"), time.Second, postBurst); err != nil {
			return err
		}
	}
	return s.spend(c.Method, time.Minute/time.Duration(perMinute), perMinute)
}

func (s *Server) spend(key string, every time.Duration, burst int) error {
	if s.limiters[key] == nil {
		s.limiters[key] = rate.NewLimiter(rate.Every(every), burst)
	}
	limiter, now := s.limiters[key], s.now()
	if limiter.AllowN(now, 1) {
		return nil
	}
	return &refusal{code: "ratelimited", retryAfter: time.Duration((1 - limiter.TokensAt(now)) * float64(every))}
}
