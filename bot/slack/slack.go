// Package slack is the Slack surface. It turns Socket Mode events into runs,
// and deliveries into messages.
package slack

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"chief/config"
)

// Surface is chief's link to one workspace.
type Surface struct {
	api  *slack.Client
	http *gate
	now  func() time.Time
	log  *slog.Logger

	pace    pacer
	working indicators
	link    link
	names   memo[string]
	dms     memo[string]
	rooms   memo[*slack.Channel]

	mu   sync.Mutex
	self *slack.AuthTestResponse
}

// DefaultSilence is how long the socket may go without a ping from Slack before it is replaced.
const DefaultSilence = 30 * time.Second

// New returns a Surface. It calls nothing until it is used.
func New(cfg config.Slack, silence time.Duration, now func() time.Time, log *slog.Logger) *Surface {
	s := &Surface{http: newGate(now), now: now, log: log}
	s.link.silence = silence
	s.api = slack.New(cfg.BotToken.Reveal(),
		slack.OptionAppLevelToken(cfg.AppToken.Reveal()), slack.OptionAPIURL(cfg.APIURL), slack.OptionHTTPClient(s.http))
	return s
}

// identity returns who the bot token belongs to.
func (s *Surface) identity(ctx context.Context) (*slack.AuthTestResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.self == nil {
		self, err := s.api.AuthTestContext(ctx)
		if err != nil {
			return nil, err
		}
		s.self = self
	}
	return s.self, nil
}

// Close waits for what the surface still does in the background.
func (s *Surface) Close() {
	s.working.pending.Wait()
	s.http.client.CloseIdleConnections()
}
