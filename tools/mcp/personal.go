package mcp

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"chief/core"
)

var errNoRegistration = errors.New(`it lets no client register itself, and so needs "clientId" in the file of CHIEF_MCP_CONFIG`)

// Remote is a server that may ask for each person's own sign-in.
type Remote struct {
	// Word is its Name as one word in lower case.
	Name, Word string
	// ClientID and ClientSecret are from the file. They may be empty.
	ClientID, ClientSecret string

	server *server
}

// Remotes returns the servers that have an address, and no credentials to share.
func (s *Servers) Remotes() (remotes []*Remote) {
	for _, server := range s.servers {
		if server.mayAsk() {
			remotes = append(remotes, &Remote{server.Name, strings.ToLower(strings.TrimSuffix(server.prefix, "__")), server.ClientID, server.ClientSecret, server})
		}
	}
	return remotes
}

// Admits reports whether the file lets user use it.
func (r *Remote) Admits(user string) bool { return r.server.admits(user) }

// Personal reports whether it has asked for a sign-in. It then has no tools but in the Servers that As returns.
func (r *Remote) Personal() bool { return r.server.authority.Load() != nil }

// Owns reports whether a tool's name is one of this server's.
func (r *Remote) Owns(tool string) bool { return strings.HasPrefix(tool, r.server.prefix) }

// Reads reports whether the file says that a tool only reads.
func (r *Remote) Reads(tool string) bool {
	return slices.ContainsFunc(r.server.ReadOnly, func(name string) bool { return toolName(r.server.prefix, name) == tool })
}

// Authority returns where people sign in. If that is not known yet, it has one more attempt made to find out.
func (r *Remote) Authority(ctx context.Context) (*Authority, error) {
	if !r.Personal() {
		if _, err := r.server.ready(ctx); !r.Personal() {
			return nil, cmp.Or(err, errors.New("it needs no sign-in"))
		}
	}
	return r.server.authority.Load(), r.server.unusable()
}

// unusable says why nobody could sign in to a server that asks for it.
func (s *server) unusable() error {
	if s.ClientID == "" && s.authority.Load().RegistrationEndpoint == "" {
		return errNoRegistration
	}
	return nil
}

// Login is one person's sign-in at a server.
type Login struct {
	Remote *Remote
	// Account tells it from the person's earlier ones.
	Account string
	// Transport signs requests. The Request of its response is the signed one, and it fails with tokens.Unsent if it has no token.
	Transport http.RoundTripper
}

// Try lists a server's tools in a session of its own.
func (r *Remote) Try(ctx context.Context, signed http.RoundTripper) error {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	session := r.server.sessionOf("", signed)
	running.Go(func() { session.run(ctx) })
	if now := session.after(ctx, session.first); now.link == nil {
		return now.err
	}
	return nil
}

// session is a server as one person reaches it.
type session struct {
	*server
	first *state
	idle  *time.Timer
}

func (s *server) sessionOf(user string, signed http.RoundTripper) *session {
	c, token := s.config, new(atomic.Value)
	c.Users, c.signed = []string{user}, noting{signed, token}
	c.secrets, c.private = hidingToken{c.secrets, token}, hidingToken{c.private, token}
	own := newServer(c, s.log)
	own.log, own.limits = s.log.With("person", user), s.limits
	// Nothing is sent in a person's name unless they use it: the session is idle long before these.
	own.limits.minBackoff, own.limits.maxBackoff, own.limits.refreshEvery = time.Hour, time.Hour, time.Hour
	own.begin()
	return &session{server: own, first: own.current()}
}

type sessionKey struct{ user, account string }

// As returns the servers as user has them, with their own session at each that they have a Login for. It opens those
// that are not open, and waits for them until ctx ends. The result is for use at once, and is neither started nor closed.
func (s *Servers) As(ctx context.Context, user string, logins ...Login) *Servers {
	theirs := &Servers{servers: slices.Clone(s.servers)}
	var opening sync.WaitGroup
	for _, login := range logins {
		if !login.Remote.Admits(user) {
			continue
		}
		own := s.open(user, login)
		theirs.servers[slices.Index(s.servers, login.Remote.server)] = own.server
		if now := own.current(); now.link == nil {
			if now != own.first {
				core.Nudge(own.wake)
			}
			opening.Go(func() { own.after(ctx, now) })
		}
	}
	opening.Wait()
	return theirs
}

// open returns a person's session, which lasts until it has been idle for a while.
func (s *Servers) open(user string, login Login) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := sessionKey{user, login.Account}
	if own := s.sessions[key]; own != nil && own.idle.Stop() {
		own.idle.Reset(own.limits.idle)
		return own
	}
	ctx, end := context.WithCancel(s.life)
	own := login.Remote.server.sessionOf(user, login.Transport)
	own.idle, s.sessions[key] = time.AfterFunc(own.limits.idle, end), own
	s.running.Go(func() {
		own.run(ctx)
		s.mu.Lock()
		defer s.mu.Unlock()
		if own.idle.Stop(); s.sessions[key] == own {
			delete(s.sessions, key)
		}
	})
	return own
}

// noting keeps the token that was last sent, and hidingToken takes that out of whatever the server says.
type (
	noting struct {
		signed http.RoundTripper
		token  *atomic.Value
	}
	hidingToken struct {
		replacer
		token *atomic.Value
	}
)

func (n noting) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := n.signed.RoundTrip(req)
	if err == nil {
		n.token.Store(strings.TrimPrefix(resp.Request.Header.Get("Authorization"), "Bearer "))
	}
	return resp, err
}

func (h hidingToken) Replace(text string) string {
	token, _ := h.token.Load().(string)
	return h.replacer.Replace(hiding([]string{token}).Replace(text))
}
