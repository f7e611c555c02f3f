package mcp

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"chief/core"
)

const maxParallelCalls = 8

var (
	errStopped    = errors.New("chief is not connected to it")
	errConnecting = errors.New("it is still starting")
	errTooSlow    = errors.New("it took too long")
	errHungUp     = errors.New("it closed the connection")
)

// limits are a server's times.
type limits struct {
	connect, call, ping       time.Duration
	minBackoff, maxBackoff    time.Duration
	refreshEvery, refreshRest time.Duration
	idle                      time.Duration
}

var defaultLimits = limits{
	connect: time.Minute, // A command such as npx may have to download the server first.
	call:    2 * time.Minute, ping: 15 * time.Second,
	minBackoff: time.Second, maxBackoff: 5 * time.Minute,
	refreshEvery: 5 * time.Minute, refreshRest: time.Second,
	idle: 5 * time.Minute, // It outlasts connecting and a call.
}

// server keeps one configured server connected. After begin, only run changes its state.
type server struct {
	config
	log    *slog.Logger
	limits limits
	state  atomic.Pointer[state]
	// authority is set once the server has asked for a sign-in. What its metadata names on other hosts is reached through elsewhere.
	authority atomic.Pointer[Authority]
	elsewhere http.RoundTripper

	calls   chan struct{} // holds one token for each call under way
	wake    chan struct{} // ends the wait before the next attempt to connect
	recheck chan struct{} // asks for the tools to be listed again
}

// state is what is known of a server at one moment. Either link or err is set.
type state struct {
	link     *link
	err      error
	catalog  catalog
	replaced chan struct{}
}

func newServer(config config, log *slog.Logger) *server {
	s := &server{
		config: config, log: log.With("server", config.Name), limits: defaultLimits,
		calls: make(chan struct{}, maxParallelCalls), wake: make(chan struct{}, 1), recheck: make(chan struct{}, 1),
	}
	s.state.Store(&state{err: errStopped, replaced: make(chan struct{})})
	return s
}

func (s *server) current() *state { return s.state.Load() }

func (s *server) publish(next state) {
	next.replaced = make(chan struct{})
	close(s.state.Swap(&next).replaced)
}

func (s *server) down(err error) { s.publish(state{err: err, catalog: s.current().catalog}) }

func (s *server) begin() { s.down(errConnecting) }

// after returns the state that follows old, or old if ctx ends first.
func (s *server) after(ctx context.Context, old *state) *state {
	select {
	case <-old.replaced:
	case <-ctx.Done():
	}
	return s.current()
}

func (s *server) run(ctx context.Context) {
	defer s.down(errStopped)
	backoff, logged := s.limits.minBackoff, ""
	for {
		began := time.Now()
		err := s.attend(ctx)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > s.limits.maxBackoff {
			backoff, logged = s.limits.minBackoff, ""
		}
		reason := s.describe(err)
		if errors.Is(err, errPersonal) {
			backoff = s.limits.maxBackoff
			s.publish(state{err: err}) // Without the tools that it may have listed to nobody in particular.
		} else {
			if reason != logged {
				s.log.Warn("connected server is down", "reason", reason)
			}
			s.down(errors.New(reason))
		}
		logged = reason
		select {
		case <-time.After(backoff):
			backoff = min(2*backoff, s.limits.maxBackoff)
		case <-s.wake:
		case <-ctx.Done():
			return
		}
	}
}

// serve connects and keeps the catalog current. It returns why the connection ended.
func (s *server) serve(ctx context.Context) error {
	link := newLink(ctx)
	slow := time.AfterFunc(s.limits.connect, func() { link.drop(errTooSlow) })
	err := link.open(s.config, func() { core.Nudge(s.recheck) })
	slow.Stop()
	if err == nil {
		err = s.refresh(link)
	}
	if err == nil {
		s.log.Info("connected server is up", "tools", len(s.current().catalog.tools), "warnings", s.current().catalog.warnings)
		err = s.follow(link)
	}
	return link.close(err)
}

// follow lists the tools whenever they may have changed, which also shows that the server is alive.
func (s *server) follow(link *link) error {
	for {
		select {
		case <-s.recheck:
		case <-time.After(s.limits.refreshEvery):
		case <-link.ctx.Done():
			return nil
		}
		// A server may be silent because it is working on a call, which must not be cut off.
		if err := s.refresh(link); err != nil && len(s.calls) == 0 {
			return err
		}
		select {
		case <-time.After(s.limits.refreshRest):
		case <-link.ctx.Done():
		}
	}
}

func (s *server) refresh(link *link) error {
	ctx, cancel := context.WithTimeout(link.ctx, s.limits.connect)
	defer cancel()
	catalog, err := s.list(ctx, link.session)
	if err == nil {
		s.publish(state{link: link, catalog: catalog})
	}
	return err
}

// ready returns a link that has just answered. If there is none, it has one more attempt made.
func (s *server) ready(ctx context.Context) (*link, error) {
	now := s.current()
	if now.link != nil {
		err := now.link.ping(ctx, s.limits.ping)
		if err == nil {
			return now.link, nil
		}
		if now.link.ctx.Err() == nil && (ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) || len(s.calls) > 1) {
			core.Nudge(s.recheck)
			return nil, err
		}
		now.link.drop(err)
		for dead := now.link; now.link == dead; now = s.after(ctx, now) {
			if ctx.Err() != nil {
				return nil, err
			}
		}
	}
	if now.link == nil && !errors.Is(now.err, errStopped) {
		core.Nudge(s.wake)
		now = s.after(ctx, now)
	}
	return now.link, now.err
}
