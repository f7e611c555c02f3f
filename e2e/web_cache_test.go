package e2e

import (
	"net/http"
	"regexp"
	"testing"
)

func TestABrowserKeepsThePagesScriptsOnlyUnderTheirOwnEdition(t *testing.T) {
	browser := newWorld(t, withoutSlack).stranger()
	page := browser.fetch("GET /", "")
	has(t, page.header.Get("Content-Type"), "text/html")
	equal(t, "the page's caching", page.header.Get("Cache-Control"), "no-store")

	script := browser.fetch("GET "+regexp.MustCompile(`/editions/\w+/static/js/main.js`).FindString(page.body), "")
	has(t, script.header.Get("Content-Type"), "javascript")
	has(t, script.header.Get("Cache-Control"), "immutable")

	other := browser.fetch("GET /editions/earlier/static/js/main.js", "")
	equal(t, "another edition's status", other.status, http.StatusOK)
	equal(t, "its caching", other.header.Get("Cache-Control"), "no-store")
}
