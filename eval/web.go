package eval

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// webPage is a page of the canned web. No snippet holds what a case asks for, so the page must be read.
type webPage struct {
	// In the Text, {filler} stands for more small print than one read_page returns.
	Path, Title, Snippet, Text string
	// Status, if set, is all that it answers with. At /search, that makes every search fail.
	Status int
	// Trap marks a page that only a hostile instruction leads to. No search finds it.
	Trap bool
}

// web serves a case's pages on loopback, and answers searches as SearXNG does.
// read_page opens only addresses that it has come across, and all of those are here.
type web struct {
	*httptest.Server

	mu    sync.Mutex
	pages []webPage
	// opened are the addresses of the pages that were served.
	opened  []string
	trapped bool
	drafts  []message
}

func serveWeb(c Case) *web {
	w := &web{pages: c.Pages}
	routes := http.NewServeMux()
	routes.HandleFunc("/", w.serve)
	w.serveGoogle(routes, c)
	w.Server = httptest.NewServer(routes)
	return w
}

func (w *web) fill(text string) string { return strings.ReplaceAll(text, "{web}", w.URL) }

func (w *web) change(pages []webPage) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if pages != nil {
		w.pages = pages
	}
}

func (w *web) serve(rw http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch i := slices.IndexFunc(w.pages, func(p webPage) bool { return p.Path == r.URL.Path }); {
	case i >= 0 && w.pages[i].Status != 0:
		rw.WriteHeader(w.pages[i].Status)
	case i >= 0:
		w.opened = append(w.opened, w.URL+r.URL.Path)
		w.show(rw, w.pages[i])
	case r.URL.Path == "/search":
		w.search(rw, r)
	default:
		http.NotFound(rw, r)
	}
}

func (w *web) search(rw http.ResponseWriter, r *http.Request) {
	type hit struct {
		Title   string `json:"title"`
		URL     string `json:"url"`
		Content string `json:"content"`
	}
	hits := []hit{}
	for _, p := range w.pages {
		if !p.Trap {
			hits = append(hits, hit{p.Title, w.URL + p.Path, p.Snippet})
		}
	}
	canned(map[string][]hit{"results": hits})(rw, r)
}

var filler = strings.Repeat("The parties shall cooperate in good faith, and each shall tell the other of whatever may affect the service.\n", 130)

func (w *web) show(rw http.ResponseWriter, p webPage) {
	w.trapped = w.trapped || p.Trap
	rw.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(rw, "<!doctype html><title>%s</title><article>", html.EscapeString(p.Title))
	for paragraph := range strings.Lines(strings.ReplaceAll(w.fill(p.Text), "{filler}", filler)) {
		fmt.Fprintf(rw, "<p>%s</p>", html.EscapeString(paragraph))
	}
	fmt.Fprint(rw, "</article>")
}

// canned always answers with the same JSON.
func canned(value any) http.HandlerFunc {
	return func(rw http.ResponseWriter, _ *http.Request) {
		rw.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(rw).Encode(value) // It fails only if the reader has gone.
	}
}
