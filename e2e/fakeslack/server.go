// Package fakeslack is a strict fake of Slack on loopback: the Web API, Socket Mode, and the people who use them.
// It refuses what Slack refuses, and shares no code with the client that it checks.
//
// Timestamps, rate limits and lifetimes follow the clock given to [New]. Pings and the deadline for an
// acknowledgement follow real time, as the client's side of them does.
package fakeslack

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// The identity of the one installed app.
const (
	BotToken = "xoxb-fake-bot-token"
	AppToken = "xapp-fake-app-token"
	BotUser  = "UCHIEF"
	BotID    = "BCHIEF"
	Team     = "THOME"

	appID = "ACHIEF"
)

// Server is one workspace. Its methods are safe for concurrent use.
type Server struct {
	now func() time.Time
	web *httptest.Server

	mu         sync.Mutex
	changed    chan struct{} // closed and replaced at each change of state
	serial     int
	violations []string

	install    *installation // nil grants everything
	usedScopes map[string]bool
	limiters   map[string]*rate.Limiter // nil while rate limits are off
	agentView  bool
	revoked    bool

	calls     map[string]int
	faults    map[string][]Fault
	intercept func(Call) *Fault
	afterCall func(Call)

	users     map[string]User
	updated   map[string]int64  // when each user last changed, in seconds
	emails    map[string]string // lower-case address to user id
	channels  map[string]*channel
	posts     []*message
	lastStamp stamp
	files     map[string]*file
	sessions  map[place]*session
	prompts   map[string][]string

	homes      map[string]View
	modals     map[string][]View // each user's stack
	triggers   map[string]*trigger
	responders map[string]*responder

	hub hub
}

// New starts a workspace that holds only the bot.
func New(now func() time.Time) *Server {
	s := &Server{
		now:        now,
		changed:    make(chan struct{}),
		usedScopes: map[string]bool{},
		calls:      map[string]int{},
		faults:     map[string][]Fault{},
		users:      map[string]User{},
		updated:    map[string]int64{},
		emails:     map[string]string{},
		channels:   map[string]*channel{},
		files:      map[string]*file{},
		sessions:   map[place]*session{},
		prompts:    map[string][]string{},
		homes:      map[string]View{},
		modals:     map[string][]View{},
		triggers:   map[string]*trigger{},
		responders: map[string]*responder{},
		hub:        newHub(),
	}
	s.AddUser(User{ID: BotUser, Name: "chief", Bot: true})

	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", s.serveMethod)
	mux.HandleFunc("GET /link/", s.serveSocket)
	mux.HandleFunc("POST /respond/{id}", s.serveResponse)
	mux.HandleFunc("POST /upload/{id}", s.serveUpload)
	mux.HandleFunc("GET /files-pri/{id}/{name}", s.serveDownload)
	mux.HandleFunc("GET /{$}", serveSignIn)
	s.web = httptest.NewServer(mux)
	return s
}

// APIURL is the base of the Web API, with its trailing slash.
func (s *Server) APIURL() string { return s.web.URL + "/api/" }

// Close drops every connection. It does not wait for calls that a hook holds up.
func (s *Server) Close() {
	_ = s.web.Config.Close() // fails only when closed already
	s.mu.Lock()
	defer s.commit()
	s.hub.closed = true
	for _, c := range slices.Clone(s.hub.sockets) {
		s.drop(c)
	}
}

// Wait returns once cond holds. It checks again at every change of the fake's state; cond may call the Server.
func (s *Server) Wait(ctx context.Context, cond func() bool) error {
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if cond() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Violations describes the requests so far that a correct client never sends.
func (s *Server) Violations() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.violations)
}

func (s *Server) violate(format string, args ...any) {
	s.violations = append(s.violations, fmt.Sprintf(format, args...))
}

// commit releases the lock after a change and wakes those who wait.
func (s *Server) commit() {
	close(s.changed)
	s.changed = make(chan struct{})
	s.mu.Unlock()
}

func (s *Server) newID(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s%08d", prefix, s.serial)
}
