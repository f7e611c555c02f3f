package document

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"encoding/xml"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func chart() Image {
	var file bytes.Buffer
	must(0, png.Encode(&file, image.NewNRGBA(image.Rect(0, 0, 900, 30))))
	return Image{ID: "c1", Name: "Sales", PNG: file.Bytes()}
}

// docxFiles unpacks a document, and fails if a part is not well formed.
func docxFiles(t *testing.T, markdown string) map[string]string {
	t.Helper()
	data := must(Render("A & B", markdown, DOCX, chart())).Data
	files := map[string]string{}
	for _, file := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		content := must(io.ReadAll(must(file.Open())))
		if err := xml.Unmarshal(content, new(struct{})); err != nil && !strings.HasSuffix(file.Name, ".png") {
			t.Fatalf("%q: %s: %v", markdown, file.Name, err)
		}
		files[file.Name] = string(content)
	}
	return files
}

var (
	pdfStream = regexp.MustCompile(`(?s)/Contents \d+ 0 R>>.*?stream\n(.*?)\nendstream`)
	pdfText   = regexp.MustCompile(`(?s)BT (\S+) (\S+) Td \(((?:\\.|[^\\)])*)\) Tj`)
)

// pdfPages returns the text that is drawn on each page, and fails if any starts off the paper.
func pdfPages(t *testing.T, markdown string) []string {
	t.Helper()
	var pages []string
	for _, stream := range pdfStream.FindAllSubmatch(must(Render("T", markdown, PDF, chart())).Data, -1) {
		var units []uint16
		content := must(io.ReadAll(must(zlib.NewReader(bytes.NewReader(stream[1])))))
		for _, shown := range pdfText.FindAllStringSubmatch(string(content), -1) {
			if strings.HasPrefix(shown[1], "-") || strings.HasPrefix(shown[2], "-") {
				t.Fatalf("%q: text at %s, %s", markdown, shown[1], shown[2])
			}
			raw := strings.NewReplacer(`\\`, `\`, `\(`, "(", `\)`, ")", `\r`, "\r").Replace(shown[3])
			for i := 0; i < len(raw); i += 2 {
				units = append(units, uint16(raw[i])<<8|uint16(raw[i+1]))
			}
		}
		pages = append(pages, string(utf16.Decode(units)))
	}
	return pages
}

func TestSuppliedImagesAreEmbeddedAndNoOthers(t *testing.T) {
	const markdown = "![](chart:c1) ![b](chart:c2) ![c](https://a.test/c.png) `![d](chart:c1)`"
	c := chart()
	rendered := func(format Format) string { return string(must(Render("T", markdown, format, c)).Data) }
	docx := docxFiles(t, markdown)
	for _, tc := range [][3]string{
		{rendered(Markdown), "data:image", "![Sales](" + c.dataURI() + ") [b]\\(chart:c2) [c](https://a.test/c.png) `![d](chart:c1)`"},
		{rendered(HTML), "<img", `<img src="` + c.dataURI() + `" alt="Sales">`},
		{MailHTML(markdown, c), "<img", `src="cid:c1" alt="Sales">`},
		{PlainText(markdown, c), "[Picture", "[Picture: Sales] b (chart:c2)"},
		{docx["word/document.xml"], "<w:drawing>", `descr="Sales"`},
		{rendered(PDF), "/SMask", "/Width 900"},
	} {
		if got, once, want := tc[0], tc[1], tc[2]; strings.Count(got, once) != 1 || !strings.Contains(got, want) {
			t.Errorf("want one %q and %q in %.2000q", once, want, got)
		}
	}
	if docx["word/media/image0.png"] != string(c.PNG) {
		t.Error("the DOCX lacks the picture")
	}
}

func TestDOCXHasRealStructure(t *testing.T) {
	files := docxFiles(t, memo+"\n東京")
	for part, wants := range map[string][]string{
		"word/document.xml":            {`"Heading1"`, `<w:ilvl w:val="1"/><w:numId w:val="2"/>`, `"Quote"`, `"Code"`, "<w:tblHeader/>", `<w:jc w:val="right"/>`, "東京"},
		"word/numbering.xml":           {`<w:start w:val="3"/>`, `"bullet"`},
		"word/_rels/document.xml.rels": {`Target="https://go.dev/?a=1&amp;b=2"`},
		"word/footer.xml":              {"PAGE"},
	} {
		for _, want := range wants {
			if !strings.Contains(files[part], want) {
				t.Errorf("no %s in %s", want, part)
			}
		}
	}
}

func TestADOCXColumnHoldsItsHeaderInAWideFont(t *testing.T) {
	const nameInDejaVuSansBold = 3.23 // at a font size of 1
	body := docxFiles(t, "|Name|Note|\n|-|-|\n|a|"+strings.Repeat("word ", 50)+"|")["word/document.xml"]
	got := must(strconv.Atoi(regexp.MustCompile(`gridCol w:w="(\d+)"`).FindStringSubmatch(body)[1]))
	if want := twips((nameInDejaVuSansBold + 2*cellPadding) * tableFontSize); got < want {
		t.Errorf("the column has %d twips, and needs %d", got, want)
	}
}

func TestPDFPrintsWhatItsFontHasAndNoBoxes(t *testing.T) {
	for markdown, want := range map[string]string{
		"Łódź **Αθήνα** *Київ* `người` → ✓ ₹₽€": "Łódź Αθήνα Київ người → ✓ ₹₽€",
		"e\u0301 Ａ𝐁 a\u200Bb":                   "é AB ab",
		"🎉 Done ✅\uFE0F 👩\u200D💻 risk 🔴":        "Done ✓ risk (red)",
		"🚀": "(rocket)",
	} {
		if got := pdfPages(t, markdown)[0]; got != "T"+want+"1" {
			t.Errorf("%q: got %q, want %q", markdown, got, want)
		}
	}
}

func TestPDFNamesAScriptThatItCannotShow(t *testing.T) {
	for markdown, want := range map[string]string{
		"東京": "Chinese or Japanese", "|a|\n|-|\n|서울|": "Korean", "`مرحبا`": "Arabic", "# שלום": "Hebrew", "- हिन्दी": "Devanagari", "「": "U+300C",
	} {
		if _, err := Render("T", markdown, PDF); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "DOCX") {
			t.Errorf("%q: got %v, want %q", markdown, err, want)
		}
	}
}

func TestALongTableRepeatsItsHeaderOnNumberedPages(t *testing.T) {
	pages := pdfPages(t, "|Name|Note|\n|-|-|\n"+strings.Repeat("|a|b|\n", 60)+"|tall|"+strings.Repeat("word ", 2000)+"|")
	for i, page := range pages {
		if !strings.Contains(page, "NameNote") || !strings.HasSuffix(page, fmt.Sprint(i+1)) {
			t.Errorf("page %d: %q", i+1, page)
		}
	}
	if all := strings.Join(pages, ""); len(pages) < 3 || strings.Count(all, "ab") != 60 || strings.Count(all, "word") != 2000 {
		t.Errorf("%d pages: %q", len(pages), all)
	}
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	large := chart()
	large.PNG = append(large.PNG, make([]byte, maxImageBytes/2)...)
	for want, tc := range map[string]struct {
		markdown string
		image    Image
	}{
		"25 columns": {strings.Repeat("|a", 25) + "\n" + strings.Repeat("|-", 25), chart()},
		"over 15 MB": {"![](chart:c1) ![](chart:c1)", large},
		"not a PNG":  {"![](chart:c1)", Image{ID: "c1"}},
	} {
		for _, format := range []Format{DOCX, PDF} {
			if _, err := Render("T", tc.markdown, format, tc.image); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", format, err, want)
			}
		}
	}
}

func TestNoMarkdownBreaksAPagedDocumentOrLosesText(t *testing.T) {
	pieces := []string{
		"\n\n", "\n", "\n- ", "\n   1. ", "\n> ", "\n### ", "\n#\n", "\n```\n", "\n\n---\n", "\n\n|a|b|\n|-|-:|\n", "**", "`", " ", "<&\"", "&#1;", "🚀",
		"![](chart:c1)", "[a](https://a.test/\"é)", "\n" + strings.Repeat("> - ", 15), strings.Repeat("Ж", 300), strings.Repeat("Ж ", 900),
	}
	rng := rand.New(rand.NewPCG(5, 6))
	for range 8 {
		var text strings.Builder
		for range 30 {
			text.WriteString(pieces[rng.IntN(len(pieces))])
		}
		want := strings.Count(PlainText(text.String()), "Ж")
		docx, pdf := docxFiles(t, text.String())["word/document.xml"], strings.Join(pdfPages(t, text.String()), "")
		if strings.Count(docx, "Ж") != want || strings.Count(pdf, "Ж") != want {
			t.Fatalf("%q: %d letters became %d and %d", &text, want, strings.Count(docx, "Ж"), strings.Count(pdf, "Ж"))
		}
	}
}
