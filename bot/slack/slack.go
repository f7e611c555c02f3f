// Package slack is the Slack surface. It turns Socket Mode events into runs,
// and deliveries into messages.
package slack

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"

	"chief/config"
	"chief/core"
	"chief/storage"
)

// Traits declares the surface. A post is tried for a day, since with Slack down there is nobody to tell.
var Traits = core.Surface{
	Name: core.Slack, Own: "your DM", Help: help, Tries: 24 * 60,
	Edits: true, ReadsBack: true, Members: true, Threads: true, OneHistory: true, ExplainsWaits: true,
}

const help = `Write to me in a DM, or mention me in a channel. I research, write documents, send mail and do any of that later or on a schedule.
These are answered privately and need no model. In a thread, start with ! instead of /chief, as in !tasks.`

// Surface is chief's link to one workspace.
type Surface struct {
	api   *slack.Client
	http  *gate
	token config.Secret
	now   func() time.Time
	log   *slog.Logger

	allowances storage.Allowances
	link       link
	dms        memo
	// passes are the latest tokens for searching, by channel and person.
	passes memo
	roster roster
	// refusal is set while Slack refuses the bot token.
	refusal atomic.Pointer[error]

	sessions sessions
	// order is that of the envelopes of a place, and of the changes to a reaction or a status.
	order inOrder
	// background counts the calls that nobody waits for, and closing ends them.
	background sync.WaitGroup
	closing    context.Context
	close      context.CancelFunc

	mu   sync.Mutex
	self *slack.AuthTestResponse
}

// DefaultSilence is how long the socket may go without a ping from Slack before it is replaced.
const DefaultSilence = 30 * time.Second

// New returns a Surface. It calls nothing until it is used.
func New(cfg config.Slack, silence time.Duration, allowances storage.Allowances, now func() time.Time, log *slog.Logger) *Surface {
	s := &Surface{http: newGate(cfg.APIURL, allowances), token: cfg.BotToken, allowances: allowances, now: now, log: log}
	s.link.silence, s.link.greeted = silence, make(chan struct{}, 1)
	s.link.heard.Store(new(time.Now()))
	s.sessions.live, s.order.last = map[thread]int{}, map[string]chan struct{}{}
	s.closing, s.close = context.WithCancel(context.Background())
	s.openRoster()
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

// courtesy makes a call that nobody waits for. It is no part of the record, so a failure is let go.
func (s *Surface) courtesy(limit time.Duration, call func(context.Context) error) {
	s.background.Go(s.politely(limit, call))
}

// politely returns such a call, for a caller that says when it is made.
func (s *Surface) politely(limit time.Duration, call func(context.Context) error) func() {
	return func() {
		ctx, cancel := context.WithTimeout(s.closing, limit)
		defer cancel()
		if err := call(ctx); err != nil {
			s.log.Debug("a courtesy call to Slack failed", "error", fault(err))
		}
	}
}

// Close gives what the surface still does in the background a moment to finish.
func (s *Surface) Close() error {
	timer := time.AfterFunc(time.Second, s.close)
	s.background.Wait()
	timer.Stop()
	s.close()
	s.http.client.CloseIdleConnections()
	return nil
}
