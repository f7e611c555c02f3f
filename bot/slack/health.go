package slack

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
)

// link is the health of the socket. slack-go replaces a silent socket by
// itself, but says nothing until it does, so the bytes are watched here.
type link struct {
	silence time.Duration
	up      atomic.Bool
	// heard is when bytes last came or, before any, when this process began.
	heard atomic.Pointer[time.Time]
	// greeted is signalled by each new socket.
	greeted chan struct{}
	// recorded is set once any outage before this socket is on record.
	recorded atomic.Bool
}

// Ready returns why messages cannot arrive or be answered just now, or nil if they can.
func (s *Surface) Ready() error {
	if refusal := s.refusal.Load(); refusal != nil {
		return *refusal
	}
	if !s.link.up.Load() {
		return errors.New("not connected to Slack")
	}
	if time.Since(*s.link.heard.Load()) > s.link.silence*2/3 {
		return errors.New("the connection to Slack has gone silent")
	}
	return nil
}

func (l *link) dialer() *websocket.Dialer {
	return &websocket.Dialer{
		Proxy:            http.ProxyFromEnvironment,
		HandshakeTimeout: 20 * time.Second,
		WriteBufferSize:  32 << 10, // Slack drops an acknowledgement that takes several frames.
		NetDialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return watchedConn{conn, l}, nil
		},
	}
}

type watchedConn struct {
	net.Conn
	link *link
}

func (c watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.link.heard.Store(new(time.Now()))
	}
	return n, err
}

// CheckToken finds out whether Slack still takes the bot token. The socket has a token of its own, and stays up without.
func (s *Surface) CheckToken(ctx context.Context) error {
	if s.roster.inbox.Load() == nil {
		return nil // Signing in is checking it.
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	switch _, err := s.api.AuthTestContext(ctx); {
	case badToken(code(err)):
		if refusal := badBotToken(err); s.refusal.Swap(&refusal) == nil {
			return refusal // Once is enough for the log.
		}
	case err == nil && s.refusal.Swap(nil) != nil:
		s.log.Info("Slack takes SLACK_BOT_TOKEN again")
		s.catchUpRoster()
	}
	return nil
}
