package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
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

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func zipOf(parts map[string]string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, text := range parts {
		fmt.Fprint(must(archive.Create(name)), text)
	}
	must(0, archive.Close())
	return file.Bytes()
}

func docxOf(body string) []byte {
	return zipOf(map[string]string{
		"_rels/.rels": `<Relationships><Relationship Type="x/officeDocument" Target="/word/main.xml"/></Relationships>`,
		"word/_rels/main.xml.rels": `<Relationships><Relationship Type="x/styles" Target="s.xml"/>` +
			`<Relationship Type="x/numbering" Target="n.xml"/><Relationship Type="x/footnotes" Target="f.xml"/></Relationships>`,
		"word/main.xml": "<document><body>" + body + "</body></document>",
		"word/s.xml": `<styles><style styleId="berschrift2"><name val="heading 2"/></style>` +
			`<style styleId="Loop"><basedOn val="Loop"/><pPr><numPr><numId val="1"/></numPr></pPr></style></styles>`,
		"word/n.xml": `<numbering><abstractNum abstractNumId="0">` +
			`<lvl ilvl="0"><start val="4"/><numFmt val="decimal"/><lvlText val="%1."/></lvl>` +
			`<lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl>` +
			`</abstractNum><num numId="1"><abstractNumId val="0"/></num></numbering>`,
		"word/f.xml": `<footnotes><footnote id="2"><p><r><t>Net.</t></r></p></footnote></footnotes>`,
	})
}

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
		got, err := Text(t.Context(), name, must(os.ReadFile("testdata/"+name)))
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
		got, err := Text(t.Context(), file.Name, file.Data)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Error(format, diff, err)
		}
	}
}

func TestDOCXReadsAsWordShowsIt(t *testing.T) {
	got, err := Text(t.Context(), "a.docx", docxOf(`
		<sdt><sdtContent><p><pPr><pStyle val="berschrift2"/></pPr><r><t>Fe</t></r><r><t>es</t></r></p></sdtContent></sdt>
		<p><pPr><pStyle val="Loop"/></pPr><del><r><t>10</t></r></del><ins><r><t>20</t></r></ins><r><rPr><vanish/></rPr><t>x</t></r>
			<r><instrText>PAGE</instrText><footnoteReference id="2"/></r></p>
		<p><pPr><numPr><ilvl val="1"/><numId val="1"/></numPr></pPr><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r></p>
		<p><r><AlternateContent><Choice><txbxContent><p><r><t>Box</t></r></p></txbxContent></Choice><Fallback><t>Box</t></Fallback></AlternateContent></r></p>
		<tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr><p><r><t>a|b</t></r></p><p><r><t>c</t></r></p></tc></tr></tbl>`))
	want := "## Fees\n\n4. 20[^f2]\n   4(a) 10^6\n\nBox\n\n| a\\|b c | |\n|---|---|\n\n[^f2]: Net."
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestTextIsTheSameHoweverItWasSaved(t *testing.T) {
	for _, data := range []string{"é\n€", "\ufeffé\r\n€", "\x1b[1;32mé\x1b[0m\n€", "\xe9\r\x80", "\xff\xfe\xe9\x00\n\x00\xac\x20", "\xfe\xff\x00\xe9\x00\n\x20\xac"} {
		if got, err := Text(t.Context(), "NOTES.TXT", []byte(data)); got != "é\n€" || err != nil {
			t.Errorf("%q: got %q, %v", data, got, err)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for name, tc := range map[string]struct {
		data []byte
		want error
	}{
		"deck.pptx":  {[]byte("x"), ErrUnknownKind},
		"blank.md":   {[]byte(" \n"), ErrNoText},
		"binary.txt": {[]byte("a\x00b\x00"), errNotText},
		"long.txt":   {make([]byte, MaxTextBytes+1), errTooMuchText},
		"large.pdf":  {make([]byte, MaxBytes+1), errTooLarge},
		"fake.pdf":   {[]byte("<html>"), errPDFDamaged},
		"scan.pdf":   {pdfOf(func(p *fpdf.Fpdf) { p.Rect(9, 9, 99, 99, "F") }), errScanned},
		"locked.pdf": {pdfOf(func(p *fpdf.Fpdf) { p.SetProtection(0, "user", "owner") }), errEncrypted},
		"old.docx":   {[]byte(compoundFile + "…"), errDOCXLocked},
		"other.docx": {zipOf(map[string]string{"a": "b"}), errDOCXDamaged},
		"cut.docx":   {docxOf("<p>"), errDOCXDamaged},
		"deep.docx":  {docxOf(strings.Repeat("<p>", 20_000) + strings.Repeat("</p>", 20_000)), errDOCXDamaged},
		"bomb.docx":  {docxOf(strings.Repeat(" ", maxUnpackedBytes)), errUnpacksHuge},
		"swarm.docx": {docxOf(strings.Repeat("<p/>", maxXMLItems)), errUnpacksHuge},
	} {
		if _, err := Text(t.Context(), name, tc.data); !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, want %v", name, err, tc.want)
		}
	}
}

func TestAStoppedPDFFreesItsPlace(t *testing.T) {
	slow := pdfOf(func(p *fpdf.Fpdf) { p.RawWriteStr(strings.Repeat("BT 9 9 Td (slow) Tj ET\n", 30_000)) })
	must(pdfEngine.acquire())
	defer pdfEngine.release()
	for range maxPDFsAtOnce + 1 {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		_, err := Text(ctx, "slow.pdf", slow)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	}
	if got, err := Text(t.Context(), "a.pdf", pdfOf(func(p *fpdf.Fpdf) { p.Text(50, 50, "next") })); got != "next" || err != nil {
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
			got, err := Text(t.Context(), name, data[:len(data)-rng.IntN(2)*rng.IntN(len(data))])
			known := errors.Is(err, errPDFDamaged) || errors.Is(err, errScanned) || errors.Is(err, errDOCXDamaged)
			if known == (got != "") || !utf8.ValidString(got) {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
}
