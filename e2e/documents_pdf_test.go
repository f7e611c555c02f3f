//go:build !race

// Under the race detector the PDF engine takes most of a minute to compile.

package e2e

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"codeberg.org/go-pdf/fpdf"
)

func TestThePersonIsToldOnceWhatAPDFOnTheWebLacked(t *testing.T) {
	w := newWorld(t)
	pdf := fpdf.New("P", "pt", "A4", "")
	pdf.SetFont("Helvetica", "", 10)
	pdf.AddPage()
	pdf.Text(50, 50, "The terms are attached.")
	pdf.SetAttachments([]fpdf.Attachment{{Filename: "terms.txt", Content: []byte("Thirty days.")}})
	var offer bytes.Buffer
	w.must(pdf.Output(&offer))
	site := httptest.NewServer(http.HandlerFunc(func(to http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/old" {
			to.Header().Set("Content-Type", "text/plain")
			_, _ = to.Write([]byte("K\xf6ln"))
			return
		}
		_, _ = to.Write(offer.Bytes())
	}))
	defer site.Close()
	w.script(call("read_page", `{"url": %q}`, site.URL), call("read_page", `{"url": %q, "offset": 9}`, site.URL),
		call("read_page", `{"url": "%s/old"}`, site.URL), say("Read."))
	answer := w.dm(ana, "read "+site.URL+" and "+site.URL+"/old").Text
	has(t, w.lastResult().Output, "Köln")
	equal(t, "remarks on the PDF", strings.Count(answer, "It holds 1 embedded file, which could not be read."), 1)
	equal(t, "advice to save a page anew", strings.Contains(answer, "UTF-8"), false)
}
