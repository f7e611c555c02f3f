package search

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"chief/e2e/fakeweb"
)

var allProviders = []string{"duckduckgo", "tavily", "brave", "searxng"}

func configFor(url string, providers ...string) Config {
	return Config{Providers: providers, DuckDuckGoURL: url, TavilyURL: url, BraveURL: url, BraveKey: fakeweb.BraveKey, SearXNGURL: url}
}

func newWeb(t *testing.T) *fakeweb.Server {
	t.Helper()
	web := fakeweb.New()
	web.SetResults(fakeweb.Result{Title: "Go", URL: "https://go.example/"})
	t.Cleanup(func() {
		web.Close()
		if violations := web.Violations(); len(violations) > 0 {
			t.Errorf("violations: %q", violations)
		}
	})
	return web
}

func newEngine(t *testing.T, cfg Config) *Engine {
	t.Helper()
	engine, err := New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func mustSearch(t *testing.T, engine *Engine, query string, kind Kind) []Result {
	t.Helper()
	results, err := engine.Search(t.Context(), query, kind)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("error = %v, want one with %q", err, word)
		}
	}
}

func wantAsked(t *testing.T, web *fakeweb.Server, want string) {
	t.Helper()
	var got []string
	for _, query := range web.Queries() {
		got = append(got, query.Provider)
	}
	if strings.Join(got, " ") != want {
		t.Errorf("asked %v, want %s", got, want)
	}
}

func forEachProvider(t *testing.T, test func(t *testing.T, provider string, kind Kind)) {
	t.Helper()
	for _, provider := range allProviders {
		for _, kind := range []Kind{Web, News} {
			t.Run(provider+"/"+string(kind), func(t *testing.T) { test(t, provider, kind) })
		}
	}
}

func TestEveryProviderGivesTheSamePlainResults(t *testing.T) {
	forEachProvider(t, func(t *testing.T, provider string, kind Kind) {
		web := newWeb(t)
		want := []Result{
			{Title: "Vec<T> & friends", URL: "https://a.example/x%20y?a=1+2&b=%26", Snippet: "Café's <T> is fast"},
			{Title: "Second", URL: "https://b.example/", Snippet: "anomaly-modal challenge-form"},
		}
		var hits []fakeweb.Result
		for i, result := range want {
			hits = append(hits, fakeweb.Result{Title: result.Title, URL: result.URL, Snippet: result.Snippet})
			if kind == News {
				want[i].Published = "2026-03-02"
			}
		}
		web.SetResults(append(hits, hits[0], fakeweb.Result{Title: "Script", URL: "javascript:void(0)"})...)
		got := mustSearch(t, newEngine(t, configFor(web.URL, provider)), " R&D\n100% ü ", kind)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		if diff := cmp.Diff([]fakeweb.Query{{Provider: provider, Kind: string(kind), Text: "R&D 100% ü"}}, web.Queries()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestNothingFoundIsAnAnswerAndABlockIsNot(t *testing.T) {
	forEachProvider(t, func(t *testing.T, provider string, kind Kind) {
		web := newWeb(t)
		web.SetResults()
		engine := newEngine(t, configFor(web.URL, provider))
		if got := mustSearch(t, engine, "nothing", kind); len(got) != 0 {
			t.Errorf("found %v", got)
		}
		web.Block(provider, true)
		if _, err := engine.Search(t.Context(), "blocked", kind); !errors.Is(err, ErrUnavailable) {
			t.Errorf("error = %v", err)
		}
	})
}

func TestAStrangeReplyIsNeverNoResults(t *testing.T) {
	replies := []reply{
		{200, nil},
		{200, []byte("{}")},
		{200, []byte("null")},
		{200, []byte("<h1>Sign in to the Wi-Fi</h1>")},
		{200, []byte(`{"results":[{"link":"renamed"}]}`)},
		{200, []byte(`{"results":[]}` + strings.Repeat(" ", maxReplyBytes))},
		{500, []byte(`{"results":[]}`)},
		{303, nil},
	}
	for i, r := range replies {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if req.URL.Path == "/moved" {
				t.Error("followed a redirect")
			}
			w.Header().Set("Location", "/moved")
			w.WriteHeader(r.status)
			fmt.Fprint(w, string(r.body))
		}))
		t.Cleanup(server.Close)
		for _, kind := range []Kind{Web, News} {
			_, err := newEngine(t, configFor(server.URL, allProviders...)).Search(t.Context(), fmt.Sprint("reply ", i), kind)
			wantError(t, err, "search is unavailable", "DuckDuckGo", "Tavily", "Brave", "SearXNG")
		}
	}
}

func TestErrorsNameTheKeyWithoutShowingIt(t *testing.T) {
	web := newWeb(t)
	cfg := configFor(web.URL, "tavily", "brave", "searxng")
	cfg.TavilyKey, cfg.BraveKey = "secret-1", "secret-2"
	cfg.SearXNGURL = strings.Replace(web.URL, "http://", "https://me:secret-3@", 1)
	_, err := newEngine(t, cfg).Search(t.Context(), "go", Web)
	wantError(t, err, "TAVILY_API_KEY", "BRAVE_API_KEY", "SearXNG could not be reached")
	if strings.Contains(fmt.Sprint(err), "secret") {
		t.Errorf("a key is in %q", err)
	}
	cfg.TavilyKey = fakeweb.TavilyKey + "\n"
	mustSearch(t, newEngine(t, cfg), "go", Web)
	wantAsked(t, web, "tavily")
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, cfg := range map[string]Config{
		`unknown provider "bing"`: {Providers: []string{"tavily", "bing"}},
		"set BRAVE_API_KEY":       {Providers: []string{" Brave "}},
		"set SEARXNG_URL":         {Providers: []string{"searxng"}},
		"TAVILY_URL is not":       {TavilyURL: "localhost:80"},
	} {
		_, err := New(cfg)
		wantError(t, err, want)
	}
}

func TestBadSearchesReachNoProvider(t *testing.T) {
	web := newWeb(t)
	engine := newEngine(t, configFor(web.URL))
	for want, req := range map[string]request{
		"empty":        {query: " \n"},
		"limit is 400": {query: strings.Repeat("é", 401)},
		"web or news":  {query: "go", kind: "images"},
	} {
		_, err := engine.Search(t.Context(), req.query, req.kind)
		wantError(t, err, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := engine.Search(ctx, "go", Web); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
	wantAsked(t, web, "")
}

func TestBangsAreDefused(t *testing.T) {
	web := newWeb(t)
	mustSearch(t, newEngine(t, configFor(web.URL)), `\go !w a != b g! !!x`, Web)
	if got, want := web.Queries()[0].Text, `go w a "!=" b g x`; got != want {
		t.Errorf("sent %s, want %s", got, want)
	}
}

func TestDuckDuckGoRestsAfterABlockUnlessNothingElseAnswers(t *testing.T) {
	web := newWeb(t)
	now := time.Now()
	cfg := configFor(web.URL)
	cfg.Now = func() time.Time { return now }
	engine := newEngine(t, cfg)

	web.Block("duckduckgo", true)
	mustSearch(t, engine, "one", Web)
	mustSearch(t, engine, "two", News)
	wantAsked(t, web, "duckduckgo tavily tavily")

	now = now.Add(coolDown)
	mustSearch(t, engine, "three", News)
	wantAsked(t, web, "duckduckgo tavily tavily duckduckgo tavily")

	web.Block("duckduckgo", false)
	web.Block("tavily", true)
	mustSearch(t, engine, "four", Web)
	mustSearch(t, engine, "five", Web)
	wantAsked(t, web, "duckduckgo tavily tavily duckduckgo tavily tavily duckduckgo duckduckgo")
}

func TestACrowdAsksOnceAndTheAnswerExpires(t *testing.T) {
	web := newWeb(t)
	now := time.Now()
	cfg := configFor(web.URL, "duckduckgo")
	cfg.Now = func() time.Time { return now }
	engine := newEngine(t, cfg)
	var crowd sync.WaitGroup
	for range 20 {
		crowd.Go(func() {
			results, err := engine.Search(t.Context(), "go", Web)
			if err != nil || len(results) != 1 || results[0].Title != "Go" {
				t.Errorf("got %v, %v", results, err)
				return
			}
			results[0].Title = "changed by a caller"
		})
	}
	crowd.Wait()
	wantAsked(t, web, "duckduckgo")
	now = now.Add(cacheLife)
	mustSearch(t, engine, "go", Web)
	wantAsked(t, web, "duckduckgo duckduckgo")
}

func TestASearchThatWaitsTooLongGoesToTheNextProvider(t *testing.T) {
	web := newWeb(t)
	engine := newEngine(t, configFor(web.URL))
	busy := engine.providers[0].(*duckDuckGo)
	busy.patience = 0
	busy.turn <- struct{}{}
	mustSearch(t, engine, "go", Web)
	wantAsked(t, web, "tavily")
}

func TestAnyQueryIsAcceptedAndAnyResultBounded(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"!", `\`, " ", "\n", "\x00", "é", "語", "&", "<b>", `"`, "%", "word"}
	random := func(n int) string {
		var b strings.Builder
		for range n {
			b.WriteString(pieces[rng.IntN(len(pieces))])
		}
		return b.String()
	}
	web := newWeb(t)
	for i := range 40 {
		var hits []fakeweb.Result
		for n := range 15 {
			hits = append(hits, fakeweb.Result{Title: random(300), URL: fmt.Sprint("https://a.example/", n), Snippet: random(600)})
		}
		web.SetResults(hits...)
		results := mustSearch(t, newEngine(t, configFor(web.URL, allProviders[i%4])), random(30)+"x", Web)
		if len(results) != maxResults {
			t.Fatalf("got %d results", len(results))
		}
		for _, r := range results {
			if utf8.RuneCountInString(r.Title) > maxTitleLength || utf8.RuneCountInString(r.Snippet) > maxSnippetLength || strings.ContainsAny(r.Title+r.Snippet, "\n\x00") {
				t.Fatalf("untidy result %q", r)
			}
		}
	}
}
