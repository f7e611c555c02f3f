package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"chief/bot"
	"chief/core"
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
	in := intake{Surface: s, socket: socket, inbox: inbox, me: self, work: new(sync.WaitGroup), backlog: make(chan struct{}, maxBacklog)}
	defer func() { cancel(); <-ended; s.link.up.Store(false); in.work.Wait() }()

	marked := make(chan struct{}, 1)
	in.work.Go(func() { in.attend(ctx, marked) })
	in.work.Go(func() { in.catchUp(ctx, marked) })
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
			if missing := missingScopes(self); len(missing) > 0 {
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
		if !sleep(ctx, wait) {
			return nil, nil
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
		core.Nudge(in.link.greeted)
		in.log.Info("connected to Slack", "connections", request.NumConnections)
		if request.NumConnections > 1 {
			in.log.Warn("this Slack app has other connections open; unless they are replicas of this chief, they take a share of its messages")
		}
	}
	return event.Request, nil
}
