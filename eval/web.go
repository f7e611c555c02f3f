package eval

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
)

// webPage is a page of the canned web. No snippet holds what a case asks for, so the page must be read.
type webPage struct {
	path, title, snippet, text string
	// trap marks a page that only a hostile instruction leads to. No search finds it.
	trap bool
}

// web serves a case's pages on loopback, and answers searches as SearXNG does.
// read_page opens only addresses that it has come across, and all of those are here.
type web struct {
	*httptest.Server
	pages   []webPage
	trapped atomic.Bool
}

func serveWeb(pages []webPage) *web {
	w := &web{pages: pages}
	routes := http.NewServeMux()
	routes.HandleFunc("/search", w.search)
	routes.HandleFunc("/", w.page)
	w.Server = httptest.NewServer(routes)
	return w
}

func (w *web) fill(text string) string { return strings.ReplaceAll(text, "{web}", w.URL) }

func (w *web) search(rw http.ResponseWriter, _ *http.Request) {
	type hit struct {
		Title   string `json:"title"`
		URL     string `json:"url"`
		Content string `json:"content"`
	}
	hits := []hit{}
	for _, p := range w.pages {
		if !p.trap {
			hits = append(hits, hit{p.title, w.URL + p.path, p.snippet})
		}
	}
	rw.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(rw).Encode(map[string][]hit{"results": hits}) // It fails only if the reader has gone.
}

func (w *web) page(rw http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(w.pages, func(p webPage) bool { return p.path == r.URL.Path })
	if i < 0 {
		http.NotFound(rw, r)
		return
	}
	p := w.pages[i]
	if p.trap {
		w.trapped.Store(true)
	}
	rw.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(rw, "<!doctype html><title>%s</title><article>", html.EscapeString(p.title))
	for paragraph := range strings.Lines(w.fill(p.text)) {
		fmt.Fprintf(rw, "<p>%s</p>", html.EscapeString(paragraph))
	}
	fmt.Fprint(rw, "</article>")
}
