package search

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func recorded(t *testing.T, name string) reply {
	t.Helper()
	dir := os.Getenv("CHIEF_SAMPLES_DIR")
	if dir == "" {
		t.Skip("CHIEF_SAMPLES_DIR is not set")
	}
	body, err := os.ReadFile(filepath.Join(dir, "search", name))
	if err != nil {
		t.Fatal(err)
	}
	return reply{status: http.StatusOK, body: body}
}

func TestRecordedRepliesAreRead(t *testing.T) {
	for _, tc := range []struct {
		file           string
		read           func(reply) ([]Result, error)
		count          int
		url, published string // of the first result
	}{
		{"ddg-html-results.html", readDuckDuckGoWeb, 10, "https://rust-lang.org/", ""},
		{"ddg-html-results-with-ad.html", readDuckDuckGoWeb, 10, "https://www.rtings.com/keyboard/reviews/best/mechanical", "2026-03-02"},
		{"ddg-news-payload.json", readDuckDuckGoNews, 4, "https://www.metizsoft.com/blog/real-time-application-development", "2022-05-02"},
		{"tavily-search.json", readTavily, 5, "https://medium.com/ai-agent-insider/pydantic-ai-agent-framework-02b138e8db71", ""},
	} {
		t.Run(tc.file, func(t *testing.T) {
			results, err := tc.read(recorded(t, tc.file))
			if err != nil || len(results) != tc.count {
				t.Fatalf("got %d results, %v; want %d", len(results), err, tc.count)
			}
			if results[0].URL != tc.url || results[0].Published != tc.published {
				t.Errorf("first result = %+v", results[0])
			}
			for _, r := range results {
				if r.Snippet == "" || strings.Contains(r.URL, "duckduckgo.com") || strings.Contains(r.Snippet, "<b>") || strings.Contains(r.Title+r.Snippet, "&#") {
					t.Errorf("untidy result %+v", r)
				}
			}
		})
	}
}

func TestRecordedChallengeIsABlockEvenWithStatus200(t *testing.T) {
	r := recorded(t, "ddg-html-blocked.html")
	_, webErr := readDuckDuckGoWeb(r)
	_, tokenErr := readDuckDuckGoToken(r)
	_, newsErr := readDuckDuckGoNews(r)
	for _, err := range []error{webErr, tokenErr, newsErr} {
		if !errors.Is(err, errBlocked) {
			t.Errorf("error = %v", err)
		}
	}
}
