package search

import (
	"cmp"
	"net/url"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/html"

	"chief/words"
)

const (
	maxResults       = 10
	maxTitleLength   = 200
	maxSnippetLength = 500
	maxURLLength     = 2000
)

// Result is one hit, in plain text of bounded length.
type Result struct {
	Title     string `json:"title"`
	URL       string `json:"url"`
	Snippet   string `json:"snippet,omitempty"`
	Published string `json:"published,omitempty"` // 2006-01-02, if the provider gave a date
}

// hit is a result as Brave, SearXNG or Tavily sends it. Each has names of its own for the excerpt and the date.
type hit struct {
	Title, URL           string
	Content, Description string
	PageAge              string `json:"page_age"`
	SearXNGDate          string `json:"publishedDate"`
	TavilyDate           string `json:"published_date"`
}

// resultsOf takes a missing list for a change of format, as an empty one is not nil.
func resultsOf(hits []hit) ([]Result, error) {
	if hits == nil {
		return nil, errUnrecognised
	}
	var results []Result
	for _, h := range hits {
		results = append(results, Result{h.Title, h.URL, cmp.Or(h.Content, h.Description), cmp.Or(h.PageAge, h.SearXNGDate, h.TavilyDate)})
	}
	return tidy(results)
}

// tidy bounds a provider's hits and drops repeats and those without a web
// address. If that leaves none, the provider's format has probably changed.
func tidy(hits []Result) ([]Result, error) {
	results := []Result{}
	seen := map[string]bool{}
	for _, hit := range hits {
		if len(results) == maxResults {
			break
		}
		u, err := url.Parse(hit.URL)
		if err != nil || !isWeb(u) || len(hit.URL) > maxURLLength || seen[hit.URL] {
			continue
		}
		seen[hit.URL] = true
		results = append(results, Result{
			Title:     words.Cut(cmp.Or(oneLine(hit.Title), u.Host), maxTitleLength),
			URL:       hit.URL,
			Snippet:   words.Cut(oneLine(hit.Snippet), maxSnippetLength),
			Published: day(hit.Published),
		})
	}
	if len(results) == 0 && len(hits) > 0 {
		return nil, errUnrecognised
	}
	return results, nil
}

func isWeb(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

func oneLine(s string) string {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(s, isGap), " ")
}

var highlights = strings.NewReplacer("<b>", "", "</b>", "", "<strong>", "", "</strong>", "")

// unhighlight turns a highlighted excerpt into text. Other angle brackets are
// the page's own words, as in Vec<T>.
func unhighlight(excerpt string) string {
	return html.UnescapeString(highlights.Replace(excerpt))
}

// day returns the date of an ISO or RFC 1123 timestamp, or "".
func day(stamp string) string {
	stamp = strings.TrimSpace(stamp)
	if t, err := time.Parse(time.RFC1123, stamp); err == nil {
		return t.Format(time.DateOnly)
	}
	if t, err := time.Parse(time.DateOnly, stamp[:min(len(stamp), len(time.DateOnly))]); err == nil {
		return t.Format(time.DateOnly)
	}
	return ""
}
