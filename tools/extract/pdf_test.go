//go:build !race

// Under the race detector the PDF engine takes most of a minute to compile.

package extract

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"codeberg.org/go-pdf/fpdf"
	"github.com/google/go-cmp/cmp"

	"chief/tools/document"
)

func pdfOf(draw func(*fpdf.Fpdf)) []byte {
	pdf := fpdf.New("P", "pt", "A4", "")
	pdf.SetFont("Helvetica", "", 10)
	pdf.AddPage()
	draw(pdf)
	var file bytes.Buffer
	must(0, pdf.Output(&file))
	return file.Bytes()
}

// The files in testdata are source.html as each program saves it.
func TestOtherProgramsFilesKeepWordsLigaturesAndColumns(t *testing.T) {
	for _, name := range []string{"source.html", "chromium.pdf", "libreoffice.pdf", "libreoffice.docx"} {
		got, err := textOf(t.Context(), name, must(os.ReadFile("testdata/"+name)))
		for _, want := range []string{
			"# Office travel policy",
			"The official workflow is efficient: affluent staff fill in a form first. Zoë and Łukasz approve every trip to Kraków, Αθήνα and Москва",
			"City | Hotel | Meals", "New York | 10 | 20", "Paris | 1 180 | 55", "and then more. Right column",
		} {
			if err != nil || !strings.Contains(oneLine(got), want) {
				t.Errorf("%s: no %q in %q, %v", name, want, got, err)
			}
		}
	}
}

func TestOurOwnDocumentsReadBack(t *testing.T) {
	const markdown = "# Plan\n\nSee [Go](https://go.dev/) & ~~not~~ <this>, người Việt.\n\n## Steps\n\n3. One\n   - inner\n4. Two\n\n| Item | Cost |\n|---|---|\n| Green tea | 4 |"
	for format, want := range map[document.Format]string{
		document.DOCX: markdown,
		document.PDF:  "## Plan\n\nSee Go & not <this>, người Việt.\n\n## Steps\n\n3. One\n◦ inner\n4. Two\n\nItem | Cost\n\nGreen tea | 4\n\n1",
	} {
		file := must(document.Render("Plan", markdown, format))
		got, err := textOf(t.Context(), file.Name, file.Data)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Error(format, diff, err)
		}
	}
}

func TestAStoppedPDFFreesItsPlace(t *testing.T) {
	slow := pdfOf(func(p *fpdf.Fpdf) { p.RawWriteStr(strings.Repeat("BT 9 9 Td (slow) Tj ET\n", 30_000)) })
	must(pdfEngine.acquire())
	defer pdfEngine.release()
	for range maxPDFsAtOnce + 1 {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		_, err := textOf(ctx, "slow.pdf", slow)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	}
	if got, err := textOf(t.Context(), "a.pdf", pdfOf(func(p *fpdf.Fpdf) { p.Text(50, 50, "next") })); got != "next" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestADamagedFileGivesTextOrAKnownReason(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"libreoffice.pdf", "libreoffice.docx"} {
		for range 10 {
			data := must(os.ReadFile("testdata/" + name))
			for range 1 + rng.IntN(20) {
				data[rng.IntN(len(data))] = byte(rng.Uint32())
			}
			got, err := textOf(t.Context(), name, data[:len(data)-rng.IntN(2)*rng.IntN(len(data))])
			known := errors.Is(err, errPDFDamaged) || errors.Is(err, errScanned) || errors.Is(err, errOfficeDamaged)
			if known == (got != "") || !utf8.ValidString(got) {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
}

func TestAPDFsRefusalNamesItsCause(t *testing.T) {
	for name, tc := range map[string]struct {
		data []byte
		want error
	}{
		"fake.pdf":   {[]byte("<html>"), errPDFDamaged},
		"scan.pdf":   {pdfOf(func(p *fpdf.Fpdf) { p.Rect(9, 9, 99, 99, "F") }), errScanned},
		"locked.pdf": {pdfOf(func(p *fpdf.Fpdf) { p.SetProtection(0, "user", "owner") }), errEncrypted},
	} {
		if _, err := textOf(t.Context(), name, tc.data); !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, want %v", name, err, tc.want)
		}
	}
}
