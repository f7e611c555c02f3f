package e2e

import (
	"crypto/rand"
	"strings"
	"testing"
)

// incompressible returns at least n characters that PostgreSQL cannot squeeze into an index.
func incompressible(n int) string {
	var text strings.Builder
	for text.Len() < n {
		text.WriteString(rand.Text())
	}
	return text.String()
}

func TestALongLinkInAThreadIsAnsweredAndOnlyThatLinkIsOpened(t *testing.T) {
	w := newWorld(t)
	link := w.web.AddPage("/report", "Report", "<p>Sales rose.</p>") + "?s=" + incompressible(2750)
	root := w.write(ben, general.ID, "", "see <"+link+">")
	w.script(call("read_page", `{"url": %q}`, link+"x"), call("read_page", `{"url": %q}`, link))
	w.write(ana, general.ID, root.TS, atChief+"what does it say?")
	lacks(t, w.only(w.news()).Text, "could not")
	has(t, w.lastResult().Output, "Sales rose.")
	equal(t, "pages fetched", len(w.web.Fetched()), 1)
}
