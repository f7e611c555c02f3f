// Package fakeweb is the web on one loopback server: DuckDuckGo, Tavily, Brave,
// SearXNG and ordinary pages. The providers refuse what the real ones refuse.
package fakeweb

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// The providers' names, for Block and in a Query.
const (
	DuckDuckGo = "duckduckgo"
	Tavily     = "tavily"
	Brave      = "brave"
	SearXNG    = "searxng"
)

// The only keys that the providers accept. Tavily also works without one.
const (
	TavilyKey = "tvly-fake-key"
	BraveKey  = "brave-fake-key"
)

// published is the date of every news result.
var published = time.Date(2026, time.March, 2, 9, 30, 0, 0, time.UTC)

// Result is a search hit, in plain text.
type Result struct{ Title, URL, Snippet string }

// Query is a well-formed search that reached a provider, blocked or not. Kind is "web" or "news".
type Query struct{ Provider, Kind, Text string }

// Server is safe for concurrent use.
type Server struct {
	URL string // serves as every provider's address

	server *httptest.Server

	mu         sync.Mutex
	pages      map[string]string
	results    []Result
	blocked    map[string]bool
	queries    []Query
	fetched    []string
	violations []string
}

// New starts a server with no pages and no results.
func New() *Server {
	s := &Server{pages: map[string]string{}, blocked: map[string]bool{}}
	s.server = httptest.NewServer(http.HandlerFunc(s.route))
	s.URL = s.server.URL
	return s
}

// Close stops the server.
func (s *Server) Close() { s.server.Close() }

// AddPage publishes or replaces a page and returns its address. The providers'
// own paths (/html/, /news.js, /search, /res/v1/…) cannot hold one.
func (s *Server) AddPage(path, title, bodyHTML string) (url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[rooted(path)] = document(title, bodyHTML)
	return s.URL + rooted(path)
}

// RemovePage makes a page answer 404.
func (s *Server) RemovePage(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.pages, rooted(path))
}

// SetResults sets what every provider finds for every query.
func (s *Server) SetResults(results ...Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.results = slices.Clone(results)
}

// Block makes a provider turn searches away, each in its own manner.
func (s *Server) Block(provider string, on bool) {
	if !slices.Contains([]string{DuckDuckGo, Tavily, Brave, SearXNG}, provider) {
		panic("fakeweb: unknown provider " + provider)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blocked[provider] = on
}

// Queries returns the searches so far, in order.
func (s *Server) Queries() []Query {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.queries)
}

// Fetched returns the request URIs of the pages asked for, whether or not they exist.
func (s *Server) Fetched() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.fetched)
}

// Violations describes the requests that a correct client would not have made.
// A wrong key is refused, but is not the client's fault.
func (s *Server) Violations() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.violations)
}

// route holds the lock for every handler.
func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch path := r.URL.Path; {
	case path == "/html/":
		s.duckDuckGoWeb(w, r)
	case path == "/" && r.URL.Query().Has("q"):
		s.duckDuckGoToken(w, r)
	case path == "/news.js":
		s.duckDuckGoNews(w, r)
	case path == "/search" && r.Method == http.MethodPost:
		s.tavily(w, r)
	case path == "/search":
		s.searxng(w, r)
	case path == "/res/v1/web/search":
		s.brave(w, r, "web")
	case path == "/res/v1/news/search":
		s.brave(w, r, "news")
	default:
		s.page(w, r)
	}
}

func (s *Server) page(w http.ResponseWriter, r *http.Request) {
	s.fetched = append(s.fetched, r.RequestURI)
	if r.Method != http.MethodGet {
		s.refuse(w, http.StatusMethodNotAllowed, "page", r.Method+" "+r.RequestURI)
		return
	}
	page, ok := s.pages[r.RequestURI]
	if !ok {
		page, ok = s.pages[r.URL.Path]
	}
	if !ok {
		http.NotFound(w, r)
		return
	}
	writeHTML(w, http.StatusOK, page)
}

func (s *Server) refuse(w http.ResponseWriter, status int, who, why string) {
	s.violations = append(s.violations, who+": "+why)
	http.Error(w, why, status)
}

// admit records a search and reports whether its provider is willing.
func (s *Server) admit(provider, kind, text string) bool {
	s.queries = append(s.queries, Query{provider, kind, text})
	return !s.blocked[provider]
}

func rooted(path string) string { return "/" + strings.TrimPrefix(path, "/") }

func document(title, bodyHTML string) string {
	return fmt.Sprintf("<!doctype html>\n<html><head><title>%s</title></head><body>%s</body></html>", html.EscapeString(title), bodyHTML)
}

func writeHTML(w http.ResponseWriter, status int, page string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprint(w, page)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}

// object is a JSON object in a reply.
type object = map[string]any

// list renders the first results, up to a provider's page size.
func (s *Server) list(limit int, render func(Result) object) []object {
	items := []object{}
	for _, result := range s.results[:min(limit, len(s.results))] {
		items = append(items, render(result))
	}
	return items
}
