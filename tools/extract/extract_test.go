package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func textOf(ctx context.Context, name string, data []byte) (string, error) {
	content, err := Read(ctx, name, data)
	return content.Text, err
}

func zipOf(parts map[string]string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, text := range parts {
		header := zip.FileHeader{Name: name}
		if len(text) > 1<<10 { // Packing small parts would take most of the fuzzer's time.
			header.Method = zip.Deflate
		}
		fmt.Fprint(must(archive.CreateHeader(&header)), text)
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

func TestDOCXReadsAsWordShowsIt(t *testing.T) {
	got, err := textOf(t.Context(), "a.docx", docxOf(`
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
		if got, err := textOf(t.Context(), "NOTES.TXT", []byte(data)); got != "é\n€" || err != nil {
			t.Errorf("%q: got %q, %v", data, got, err)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for name, tc := range map[string]struct {
		data []byte
		want error
	}{
		"deck.key":   {[]byte("x"), ErrUnknownKind},
		"blank.md":   {[]byte(" \n"), ErrNoText},
		"binary.txt": {[]byte("a\x00b\x00"), errNotText},
		"long.txt":   {make([]byte, MaxTextBytes+1), errTooMuchText},
		"large.pdf":  {make([]byte, MaxBytes+1), errTooLarge},
		"old.docx":   {[]byte(compoundFile + "…"), errOfficeLocked},
		"other.docx": {zipOf(map[string]string{"a": "b"}), errOfficeDamaged},
		"cut.docx":   {docxOf("<p>"), errOfficeDamaged},
		"deep.docx":  {docxOf(strings.Repeat("<p>", 20_000) + strings.Repeat("</p>", 20_000)), errOfficeDamaged},
		"bomb.docx":  {docxOf(strings.Repeat(" ", maxUnpackedBytes)), errUnpacksHuge},
		"swarm.docx": {docxOf(strings.Repeat("<p/>", maxXMLItems)), errUnpacksHuge},
	} {
		if _, err := textOf(t.Context(), name, tc.data); !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, want %v", name, err, tc.want)
		}
	}
}
