// Package fakeoauth is what the fakes of Google and Microsoft have in common: people who consent, the tokens that they
// are given, and routes that demand those tokens. A person is a mail address, and exists by being named.
package fakeoauth

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// The one application that a Server knows.
const (
	ClientID     = "chief-client"
	ClientSecret = "chief-client-secret-8Qw3"
)

// A Dialect is how one provider differs from the next.
type Dialect struct {
	AuthorizePath, TokenPath string
	// Offline says whether a request for consent earns a refresh token.
	Offline func(r *http.Request) bool
	// Echo spells the granted scopes as the provider's answer does.
	Echo func(scopes []string) []string
	// Rotates is whether each refresh yields a new refresh token. The old one then stops working, which is the
	// strictest that any provider is.
	Rotates bool
	// AddressClaim names the person's address in an ID token.
	AddressClaim string
	// Refuse writes the API's error for status 401, 403, 404, 429 or 503.
	Refuse func(w http.ResponseWriter, status int)
}

// Server is a provider on loopback. Its methods are safe for concurrent use.
type Server struct {
	*httptest.Server
	// Mux takes routes that need no token.
	Mux     *http.ServeMux
	dialect Dialect

	mu            sync.Mutex
	codes         map[string]consent
	access        map[string]*grant
	refresh       map[string]*grant
	inherited     *grant
	secrets       []string
	calls         []string
	faults        []int
	tokenFaults   []int
	refreshes     int
	terse         bool
	beforeRefresh func()
}

// New starts a Server. Close it after use.
func New(d Dialect) *Server {
	s := &Server{
		Mux: http.NewServeMux(), dialect: d,
		codes: map[string]consent{}, access: map[string]*grant{}, refresh: map[string]*grant{},
	}
	s.Mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { d.Refuse(w, http.StatusNotFound) })
	s.Mux.HandleFunc("GET "+d.AuthorizePath, s.authorize)
	s.Mux.HandleFunc("POST "+d.TokenPath, s.token)
	s.Server = httptest.NewServer(s.Mux)
	return s
}

// A Handler answers an authorised request by a person. Handlers run concurrently, and guard their own state.
type Handler func(w http.ResponseWriter, r *http.Request, person string)

// Handle adds a route that needs a live token with any one of scopes.
func (s *Server) Handle(pattern string, scopes []string, handle Handler) {
	s.Mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		person, status := s.admit(r, scopes)
		if status == http.StatusOK {
			handle(w, r, person)
			return
		}
		if status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "1")
		}
		s.dialect.Refuse(w, status)
	})
}

func (s *Server) admit(r *http.Request, scopes []string) (person string, status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, r.Method+" "+r.URL.RequestURI())
	token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	g := s.access[token]
	switch {
	case !bearer || g == nil || g.revoked:
		return "", http.StatusUnauthorized
	case !slices.ContainsFunc(scopes, func(scope string) bool { return slices.Contains(g.scopes, scope) }):
		return "", http.StatusForbidden
	}
	return g.person, next(&s.faults)
}

func next(faults *[]int) int {
	if len(*faults) == 0 {
		return http.StatusOK
	}
	status := (*faults)[0]
	*faults = (*faults)[1:]
	return status
}

// Fail answers the next authorised requests with these statuses, one each. 429 throttles, and 200 lets one through.
func (s *Server) Fail(statuses ...int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = statuses
}

// Calls lists the requests to routes that need a token, as "METHOD /path?query".
func (s *Server) Calls() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// ClientFor returns a client that is signed in as person, and that brings requests for any host to this server.
func (s *Server) ClientFor(person string, scopes ...string) *http.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := s.secret("access")
	s.access[token] = &grant{person: person, scopes: scopes}
	return &http.Client{Transport: signedIn{s, token}}
}

type signedIn struct {
	server *Server
	token  string
}

func (c signedIn) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host, r.Host = "http", c.server.Listener.Addr().String(), ""
	r.Header.Set("Authorization", "Bearer "+c.token)
	return c.server.Client().Transport.RoundTrip(r)
}

// JSON writes an answer.
func JSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client has gone.
}
