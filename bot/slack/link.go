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
	heard   atomic.Pointer[time.Time]
}

// Ready returns why events cannot arrive just now, or nil if they can.
func (s *Surface) Ready() error {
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
