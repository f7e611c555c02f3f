package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"chief/bot"
)

// Listen receives events until ctx ends. It returns early only for a fault that needs a person.
func (s *Surface) Listen(ctx context.Context, inbox *bot.Bot) error {
	if err := noteFirstStart(ctx, inbox.Store); err != nil && ctx.Err() == nil {
		return err
	}
	self, err := s.signIn(ctx)
	if err != nil || ctx.Err() != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	s.keepRoster(ctx, inbox)
	socket := socketmode.New(s.api, socketmode.OptionPingInterval(s.link.silence), socketmode.OptionDialer(s.link.dialer()))
	ended := make(chan struct{})
	var socketErr error
	go func() {
		defer close(ended)
		socketErr = socket.RunContext(ctx)
	}()
	var following sync.WaitGroup
	storing := newInOrder()
	defer func() { cancel(); <-ended; s.link.up.Store(false); following.Wait(); storing.all.Wait() }()

	in := intake{Surface: s, socket: socket, inbox: inbox, bot: self.UserID, storing: storing}
	marked := make(chan struct{}, 1)
	following.Go(func() { in.attend(ctx, marked) })
	following.Go(func() { in.catchUp(ctx, marked) })
	for {
		select {
		case <-ended:
			if ctx.Err() != nil {
				return nil
			}
			return badAppToken(socketErr)
		case event := <-socket.Events:
			if request, err := in.handle(ctx, event); err != nil {
				return err
			} else if request != nil && request.EnvelopeID != "" {
				in.receive(ctx, request)
			}
		}
	}
}

// signIn waits for Slack to be reachable, and checks the bot token.
func (s *Surface) signIn(ctx context.Context) (*slack.AuthTestResponse, error) {
	for wait := time.Second; ; wait = min(2*wait, time.Minute) {
		self, err := s.identity(ctx)
		status, _ := errors.AsType[slack.StatusCodeError](err)
		switch {
		case err == nil:
			if missing := missingScopes(self.Header.Get("X-OAuth-Scopes")); len(missing) > 0 {
				s.log.Warn("the Slack app lacks scopes: update it from `chief manifest` and reinstall it", "missing", missing)
			}
			return self, nil
		case badToken(code(err)):
			return nil, badBotToken(err)
		case status.Code == http.StatusNotFound:
			return nil, errNotSlack
		case ctx.Err() == nil:
			s.log.Warn("cannot reach Slack; trying again", "error", fault(err))
		}
		select {
		case <-ctx.Done():
			return nil, nil
		case <-time.After(wait):
		}
	}
}

var errNotSlack = errors.New("SLACK_API_URL does not lead to Slack's API: correct it, or unset it")

func badBotToken(cause error) error {
	return fmt.Errorf("SLACK_BOT_TOKEN was refused (%s): copy the Bot User OAuth Token from the app's OAuth & Permissions page", code(cause))
}

func badAppToken(cause error) error {
	return fmt.Errorf("SLACK_APP_TOKEN was refused (%w): under the app's Basic Information, make an app-level token with the scope connections:write", cause)
}

// handle follows the state of the socket, and returns the event's request, if it has one.
// It must be quick: while it runs, pings go unanswered.
func (in intake) handle(ctx context.Context, event socketmode.Event) (*socketmode.Request, error) {
	switch data := event.Data.(type) {
	case *slack.ConnectingEvent:
		in.link.up.Store(false)
	case *slack.ConnectionErrorEvent:
		if name := code(data.ErrorObj); badToken(name) || name == "missing_scope" {
			return nil, badAppToken(data.ErrorObj) // slack-go would try for ever.
		} else if ctx.Err() == nil {
			in.log.Warn("cannot connect to Slack; trying again", "error", fault(data.ErrorObj))
		}
	case *socketmode.ErrorBadMessage:
		// slack-go could not decode all of it. The little that chief reads may still be fine.
		if request := new(socketmode.Request); json.Unmarshal(data.Message, request) == nil {
			return request, nil
		}
	}
	if request := event.Request; request != nil && request.Type == socketmode.RequestTypeHello {
		in.roster.begun.Store(true)
		in.catchUpRoster()
		in.link.recorded.Store(false)
		in.link.up.Store(true)
		nudge(in.link.greeted)
		in.log.Info("connected to Slack", "connections", request.NumConnections)
		if request.NumConnections > 1 {
			in.log.Warn("this Slack app has other connections open; unless they are replicas of this chief, they take a share of its messages")
		}
	}
	return event.Request, nil
}

// link is the health of the socket. slack-go replaces a silent socket by
// itself, but says nothing until it does, so the bytes are watched here.
type link struct {
	silence time.Duration
	up      atomic.Bool
	heard   atomic.Pointer[time.Time]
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
