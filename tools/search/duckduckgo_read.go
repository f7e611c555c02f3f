package search

import (
	"bytes"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/PuerkitoBio/goquery"
)

var (
	errBlocked   = errors.New("has blocked this machine's searches for now")
	tokenPattern = regexp.MustCompile(`vqd=["']?(\d+-[\w-]+)`)
)

// challenge matches elements and not words, because a page echoes its query.
const challenge = `form#challenge-form, form[action*="anomaly.js"], [class*="anomaly-modal"]`

var blockStatuses = []int{http.StatusAccepted, http.StatusForbidden, http.StatusTeapot, http.StatusTooManyRequests}

// duckDuckGoPage parses a reply that is neither a block nor a failure.
func duckDuckGoPage(r reply) (*goquery.Document, error) {
	doc, err := goquery.NewDocumentFromReader(bytes.NewReader(r.body))
	if err != nil {
		return nil, errUnrecognised
	}
	if slices.Contains(blockStatuses, r.status) || doc.Find(challenge).Length() > 0 {
		return nil, errBlocked
	}
	return doc, r.failure()
}

func readDuckDuckGoWeb(r reply) ([]Result, error) {
	doc, err := duckDuckGoPage(r)
	if err != nil {
		return nil, err
	}
	var hits []Result
	for _, item := range doc.Find(".result").Not(".result--ad, .result--no-result").EachIter() {
		link := item.Find("a.result__a").First()
		if target := linkTarget(link.AttrOr("href", "")); target != "" {
			hits = append(hits, Result{
				Title:     link.Text(),
				URL:       target,
				Snippet:   item.Find(".result__snippet").Text(),
				Published: item.Find(".result__url ~ span").Text(),
			})
		}
	}
	if len(hits) == 0 && doc.Find(".no-results").Length() == 0 {
		return nil, errUnrecognised
	}
	return tidy(hits)
}

// linkTarget unwraps DuckDuckGo's click counter. It returns "" for an advert.
func linkTarget(href string) string {
	u, err := url.Parse(href)
	switch {
	case err != nil:
		return ""
	case u.Host != "duckduckgo.com" && u.Host != "":
		return href
	case u.Path == "/l/":
		return linkTarget(u.Query().Get("uddg"))
	case u.Path == "/y.js":
		return ""
	}
	return href
}

func readDuckDuckGoToken(r reply) (string, error) {
	if _, err := duckDuckGoPage(r); err != nil {
		return "", err
	}
	match := tokenPattern.FindSubmatch(r.body)
	if match == nil {
		return "", errUnrecognised
	}
	return string(match[1]), nil
}

func readDuckDuckGoNews(r reply) ([]Result, error) {
	var body struct {
		Results []struct {
			Title   string `json:"title"`
			URL     string `json:"url"`
			Excerpt string `json:"excerpt"`
			Date    int64  `json:"date"`
		} `json:"results"`
	}
	if err := r.decode(&body); err != nil || body.Results == nil {
		return nil, newsFailure(r)
	}
	var hits []Result
	for _, hit := range body.Results {
		result := Result{Title: unhighlight(hit.Title), URL: linkTarget(hit.URL), Snippet: unhighlight(hit.Excerpt)}
		if hit.Date > 0 {
			result.Published = time.Unix(hit.Date, 0).UTC().Format(time.DateOnly)
		}
		hits = append(hits, result)
	}
	return tidy(hits)
}

// newsFailure says why a reply holds no list of news.
func newsFailure(r reply) error {
	if bytes.Contains(r.body, []byte("DDG.deep.anomalyDetectionBlock(")) {
		return errBlocked
	}
	if _, err := duckDuckGoPage(r); err != nil {
		return err
	}
	return errUnrecognised
}
