//go:build !race

package extract

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"codeberg.org/go-pdf/fpdf"

	"chief/memory"
)

// rawPage is a page in PDF's own words.
type rawPage struct{ content, extra string }

// rawPDF has the objects 3 and 4 for a form: a field's parent, and how it looks.
func rawPDF(pages ...rawPage) []byte {
	const font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
	stream := func(keys, content string) string {
		return fmt.Sprintf("<<%s/Length %d>>stream\n%s\nendstream", keys, len(content), content)
	}
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>", "", "<</FT/Tx/T(shared)/V(Spain)>>",
		stream("/Subtype/Form/BBox[0 0 100 14]/Resources<<"+font+">>", at(2, 3, "Spain")),
	}
	var kids []string
	for _, page := range pages {
		kids = append(kids, fmt.Sprintf("%d 0 R", len(objects)+1))
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<<%s>>/Contents %d 0 R%s>>", font, len(objects)+2, page.extra),
			stream("", page.content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), strings.Join(kids, " "))
	file := bytes.NewBufferString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return append(file.Bytes(), "trailer\n<</Root 1 0 R>>\n%%EOF"...)
}

func at(x, y int, text string) string {
	return fmt.Sprintf("BT /F 10 Tf %d %d Td (%s) Tj ET\n", x, y, text)
}

// grid draws rows of cells that are parted by ";". All but the first stand shift to the right of their heading.
func grid(shift int, rows ...string) (content string) {
	for y, cells := range rows {
		for x, cell := range strings.Split(cells, ";") {
			if cell != "" {
				content += at(50+110*x+shift*min(x, y, 1), 500-14*y, cell)
			}
		}
	}
	return content
}

func picture(size int) string {
	return fmt.Sprintf("q %d 0 0 %[1]d 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n", size)
}

func field(x, y int, keys string) string {
	width := map[bool]int{true: 10, false: 100}[strings.Contains(keys, "/AS")]
	return fmt.Sprintf("<</Type/Annot/Subtype/Widget/Rect[%d %d %d %d]%s>>", x, y-3, x+width, y+11, keys)
}

func form(content string, fields ...string) []rawPage {
	return []rawPage{{content, "/Annots[" + strings.Join(fields, "") + "]"}}
}

var (
	statement     = []string{"Date;Text;Out;In", "01.03.2027;Rent;500.00;", ";Refund;;20.00"}
	statementText = "| Date | Text | Out | In |\n| 01.03.2027 | Rent | 500.00 | |\n| | Refund | | 20.00 |"
)

var pdfMeanings = map[string]struct {
	pages []rawPage
	want  string
}{
	"empty cells":                     {[]rawPage{{content: grid(0, statement...)}}, statementText},
	"values aside from their heading": {[]rawPage{{content: grid(55, statement...)}}, statementText},
	"a page on its side":              {[]rawPage{{"0 1 -1 0 600 0 cm " + grid(0, statement...), "/Rotate 90"}}, statementText},
	"a table that goes on": {
		[]rawPage{{content: grid(0, statement...)}, {content: grid(0, "2 March;Sale;;7")}}, statementText + "\n\n| 2 March | Sale | | 7 |",
	},
	"a cell that fills its column": {
		[]rawPage{{content: grid(0, "Land;City;Out;In", "Liechtenstein-Oberland;Vaduz;;7")}}, "| Land | City | Out | In |\n| Liechtenstein-Oberland | Vaduz | | 7 |",
	},
	"a cell that wraps": {
		[]rawPage{{content: grid(0, "Date;Text;Out;In", "Monday;Rent of", ";the barn") + at(380, 486, "9")}},
		"| Date | Text | Out | In |\n| Monday | Rent of | | 9 |\n| | the barn | | |",
	},
	"a cell that wraps upwards": {
		[]rawPage{{content: grid(0, "Date;Text;Out;In") + at(50, 472, "Monday") + grid(0, "", ";Rent of", ";the barn;9")}},
		"| Date | Text | Out | In |\n\n| | Rent of | | |\n| Monday | the barn | 9 | |",
	},
	"words in columns": {[]rawPage{{content: grid(0, "Sales;Dana", "Telecommunications;Lee")}}, "Sales | Dana\nTelecommunications | Lee"},
	"raised digits": {
		[]rawPage{{content: "BT /F 10 Tf 50 500 Td (1,250 or 10) Tj /F 7 Tf 3 Ts (12) Tj /F 10 Tf 0 Ts (, say) Tj ET"}}, "1,250 or 10^12, say",
	},
	"hyphens": {
		[]rawPage{{content: grid(0, "an effi-", "cient x", "sales-", "team@example.com x", "example.com/a-", "b x", "state-of-", "the-art x", "Anne-", "Marie")}},
		"an efficient x\nsales-team@example.com x\nexample.com/a-b x\nstate-of-the-art x\nAnne-Marie",
	},
	"scans among text": {
		[]rawPage{{content: at(50, 500, "Cover") + picture(50)}, {content: picture(600)}, {content: picture(600) + at(9, 9, "Copy")}, {}, {content: picture(90)}},
		"[Each of pages 2 to 3, 5 is a scan or picture, whose words were not read.]\n\nCover\n\nCopy",
	},
	"a text field":     {form(at(50, 500, "Sum:"), field(76, 500, "/FT/Tx/V(412.80)/TU(Total)")), "Sum: [Total: 412.80]"},
	"a field below":    {form(at(50, 500, "Why?")+at(50, 470, "Where?"), field(50, 485, "/FT/Tx/V(Work)")), "Why?\nWork\n\nWhere?"},
	"a parent's value": {form(at(50, 500, "Land:"), field(76, 500, "/Parent 3 0 R/AP<</N 4 0 R>>")), "Land: Spain"},
	"a coded choice":   {form(at(50, 500, "Land:"), field(76, 500, "/FT/Ch/V(2)/AP<</N 4 0 R>>")), "Land: Spain"},
	"empty and hidden": {form(at(50, 500, "Land:"), field(48, 500, "/FT/Tx"), field(200, 500, "/FT/Tx/V(x)/F 2")), "Land:"},
	"tick boxes": {
		form(at(64, 500, "Yes")+at(100, 500, "No"), field(50, 500, "/FT/Btn/AS/Off"), field(86, 500, "/AS/Chosen")), "☐ Yes ☒ No",
	},
	"typed text and a comment": {
		form(at(50, 500, "Name:"), "<</Subtype/FreeText/Rect[82 497 120 511]/Contents(Sam)>>", "<</Subtype/Text/Rect[50 482 60 496]/Contents(Who?)>>"),
		"Name: Sam\n[Comment: Who?]",
	},
}

func TestAPDFKeepsItsMeaning(t *testing.T) {
	for name, c := range pdfMeanings {
		if got, err := textOf(t.Context(), "a.pdf", rawPDF(c.pages...)); got != c.want || err != nil {
			t.Errorf("%s: got %v\n%s\nwant\n%s", name, err, got, c.want)
		}
	}
}

func TestEveryAmountStaysInItsColumn(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 30 {
		rows := []string{"Name;A;B;C;D"}
		for range 1 + rng.IntN(8) {
			cells := []string{"Item", "", "", "", ""}
			for range 1 + rng.IntN(3) {
				cells[1+rng.IntN(4)] = fmt.Sprintf("%d.50", rng.IntN(2000))
			}
			rows = append(rows, strings.Join(cells, ";"))
		}
		text := must(textOf(t.Context(), "a.pdf", rawPDF(rawPage{content: grid(rng.IntN(50), rows...)})))
		var got []string
		for line := range strings.SplitSeq(strings.NewReplacer(" ", "", "|", ";").Replace(text), "\n") {
			got = append(got, strings.TrimSuffix(strings.TrimPrefix(line, ";"), ";"))
		}
		if !slices.Equal(got, rows) {
			t.Fatalf("%q became\n%s", rows, text)
		}
	}
}

func TestJustifiedProseHasNoColumns(t *testing.T) {
	const prose = "The committee acknowledges that responsibilities for international telecommunications infrastructure remain with " +
		"the regional administrations. In 2026 it paid 1,250 euros to a consultancy, notwithstanding recommendations to the contrary."
	for width := 110.0; width < 500; width += 30 {
		file := pdfOf(func(p *fpdf.Fpdf) { p.MultiCell(width, 12, prose, "", "J", false) })
		if got, err := textOf(t.Context(), "a.pdf", file); oneLine(got) != prose {
			t.Errorf("%v wide: got %q, %v", width, got, err)
		}
	}
}

func TestWhatAPDFHidesIsNamed(t *testing.T) {
	const (
		catalog  = "/Type/Catalog"
		unmapped = "/Subtype/Type0/Encoding/Identity-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/X>>]"
	)
	plain := string(rawPDF(rawPage{content: at(50, 500, "Please wait")}))
	for want, file := range map[string]string{
		"XFA form":                           strings.Replace(plain, catalog, catalog+"/NeedsRendering true/AcroForm<</Fields[]/XFA 4 0 R>>", 1),
		"1 embedded file":                    strings.Replace(plain, catalog, catalog+"/Names<</EmbeddedFiles<</Names[(a)<</F(a.xml)/EF<</F 4 0 R>>>>]>>>>", 1),
		"Page 1 is set in a font that hides": strings.ReplaceAll(plain, "/Subtype/Type1/BaseFont/Helvetica", unmapped),
	} {
		got, err := Read(t.Context(), "a.pdf", []byte(file))
		if err != nil || len(got.Remarks) != 1 || !strings.Contains(got.Remarks[0], want) || !strings.Contains(got.Text, want) {
			t.Errorf("%s: got %q, %v", want, got, err)
		}
	}
}

func TestRightToLeftTextIsReadForwards(t *testing.T) {
	drawn := pdfOf(func(p *fpdf.Fpdf) {
		p.AddUTF8FontFromBytes("sans", "", dejavusans.TTF)
		p.SetFont("sans", "", 10)
		p.Text(50, 50, ".2027 \ufee2\ufefc\ufeb4\ufedf\ufe8d") // joined letters, from left to right
	})
	for want, data := range map[string][]byte{
		"السلام 2027.": drawn,
		"السلام عليكم، المبلغ 1,250.50 دولار (نقدا) إلى Acme Ltd اليوم. שלום עולם 2027 טוב The word مرحبا بكم means welcome. " +
			"| البند | مدين | دائن | | إيجار المكتب | 500 | | | استرداد | | 20 |": must(os.ReadFile("testdata/right-to-left.pdf")), // printed by Chromium
	} {
		got, err := Read(t.Context(), "a.pdf", data)
		if err != nil || !strings.HasSuffix(oneLine(got.Text), want) || len(got.Remarks) != 1 {
			t.Errorf("got %q, %v\nwant %q", got, err, want)
		}
	}
}

func TestOnlyAPDFThatNeedsMuchMemoryWaitsForIt(t *testing.T) {
	must(pdfEngine.acquire())
	defer pdfEngine.release()
	budget := memory.New(1<<30, nil)
	ctx := memory.With(t.Context(), budget)
	_, large, _ := memory.Take(ctx, memory.Parsing, memory.All)
	if got, err := textOf(ctx, "small.pdf", rawPDF(rawPage{content: at(9, 9, "small")})); got != "small" || err != nil {
		t.Fatalf("got %q, %v", got, err)
	}
	swelling := pdfOf(func(p *fpdf.Fpdf) {
		p.RawWriteStr("%" + strings.Repeat("x", usualPDFMemory))
		p.Text(50, 50, "large")
	})
	read := make(chan string, 1)
	go func() { read <- fmt.Sprint(textOf(ctx, "swelling.pdf", swelling)) }()
	for _, waiting := budget.Load(); waiting == 0; _, waiting = budget.Load() {
		select {
		case got := <-read:
			t.Fatalf("it did not wait, and gave %q", got)
		case <-time.After(time.Millisecond):
		}
	}
	large.Release()
	if got := <-read; got != "large<nil>" {
		t.Errorf("got %q", got)
	}
}

func TestSampleDocuments(t *testing.T) {
	dir := os.Getenv("CHIEF_SAMPLES_DIR")
	if dir == "" {
		t.Skip("CHIEF_SAMPLES_DIR is not set")
	}
	for name, want := range map[string]string{
		"tick-boxes.docx": "☐ Yes ☑ No", "page-header.docx": "DRAFT, replaced by version 3", "fraction.docx": " 1/12",
		"statement-blank-cells.pdf": "Rent | 500.00 | | 1,500.00 | | 04 Mar | Refund | | 500.00 |", "filled-form.pdf": "412.80",
		"partly-scanned.pdf": "Page 2 is a scan", "line-end-hyphen.pdf": "sales-team@example.com",
	} {
		if got, err := textOf(t.Context(), name, must(os.ReadFile(filepath.Join(dir, "office", name)))); !strings.Contains(oneLine(got), want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func FuzzPDF(f *testing.F) {
	for _, c := range pdfMeanings {
		f.Add(c.pages[0].content, c.pages[0].extra)
	}
	pool := must(pdfEngine.acquire())
	defer pdfEngine.release()
	f.Fuzz(func(t *testing.T, content, extra string) {
		engine, stop, err := newInstance(t.Context(), pool, &instanceMemory{limit: usualPDFMemory})
		defer must(stop, err)()
		got, err := pdfContent(engine, rawPDF(rawPage{content, extra})) // Read would hide a panic.
		if err != nil && !errors.Is(err, errPDFDamaged) && !errors.Is(err, errScanned) || !utf8.ValidString(got.Text) {
			t.Errorf("got %q, %v", got.Text, err)
		}
	})
}
