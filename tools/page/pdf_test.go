//go:build !race

// Under the race detector the PDF engine takes most of a minute to compile.

package page

import (
	"slices"
	"strings"
	"testing"

	"chief/tools/document"
)

func TestAPDFIsReadWhateverTheServerCallsIt(t *testing.T) {
	file, err := document.Render("Prices", "Pro costs €20, see https://a.test/pro", document.PDF)
	if err != nil {
		t.Fatal(err)
	}
	for _, contentType := range []string{"application/pdf", "binary/octet-stream", ""} {
		page, err := readBody(t, contentType, string(file.Data))
		if err != nil || page.Title != "Prices" || !strings.Contains(page.Text, "Pro costs €20") || !slices.Equal(page.Links, []string{"https://a.test/pro"}) {
			t.Errorf("%q: got %+v, %v", contentType, page, err)
		}
	}
}

func TestADamagedPDFIsNamed(t *testing.T) {
	_, err := readBody(t, "application/pdf", "%PDF-1.4")
	wantError(t, err, "damaged")
}
