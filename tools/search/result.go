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
