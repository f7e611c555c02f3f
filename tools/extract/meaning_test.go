package extract

import (
	"archive/zip"
	"encoding/xml"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

const relationSpace = ` xmlns:r="r"`

func relationsOf(kindsAndTargets ...string) string {
	var all strings.Builder
	for pair := range slices.Chunk(kindsAndTargets, 2) {
		fmt.Fprintf(&all, `<Relationship Id=%q Type="x/%s" Target=%[1]q/>`, pair[1], pair[0])
	}
	return "<Relationships>" + all.String() + "</Relationships>"
}

func textRun(text string) string { return "<r><t>" + text + "</t></r>" }

func wordFile(body string) []byte {
	return zipOf(map[string]string{
		"_rels/.rels": relationsOf("officeDocument", "main.xml"),
		"_rels/main.xml.rels": relationsOf("header", "draft", "header", "cover", "footer", "number", "footer", "secret",
			"comments", "comments", "numbering", "numbering", "diagramData", "diagram"),
		"main.xml": "<document" + relationSpace + "><body>" + body + "</body></document>",
		"draft":    `<hdr><p><r><pic/><textpath string="DRAFT"/></r>` + textRun("Version 2") + `</p></hdr>`,
		"cover":    "<hdr><p>" + textRun("Cover") + "</p></hdr>",
		"number":   "<ftr><p>" + textRun("12") + "</p></ftr>",
		"secret":   "<ftr><p>" + textRun("Confidential") + "</p></ftr>",
		"diagram":  `<dataModel><pt><t><p>` + textRun("Plan") + `</p></t></pt><pt><t><p>` + textRun("Build") + `</p></t></pt><relIds dm="diagram"/></dataModel>`,
		"comments": `<comments>` + strings.Repeat(`<comment id="4" author="Sam"><p>`+textRun("Too low")+`</p></comment>`, strings.Count(body, "commentReference")) + `</comments>`,
		"numbering": `<numbering><abstractNum abstractNumId="0"><lvl ilvl="0"><numFmt val="bullet"/><lvlText val="&#xF0FE;"/>` +
			`<rPr><rFonts ascii="Wingdings"/></rPr></lvl></abstractNum><num numId="1"><abstractNumId val="0"/></num></numbering>`,
	})
}

func fraction(above, below string) string {
	return "<f><num>" + above + "</num><den>" + below + "</den></f>"
}

var paragraphMeanings = map[string]struct{ paragraph, want, remark string }{
	"boxes as symbols":  {paragraph: `<r><sym font="Wingdings" char="F06F"/><t>a</t><sym font="Wingdings 2" char="0052"/><t>b</t></r>`, want: "☐a☑b"},
	"a box as a letter": {paragraph: `<r><rPr><rFonts ascii="Wingdings"/></rPr><t>ý </t></r>` + textRun("ý"), want: "☒ ý"},
	"a box as a bullet": {paragraph: `<pPr><numPr><numId val="1"/></numPr></pPr>` + textRun("Done"), want: "- ☑ Done"},
	"boxes of a form": {
		paragraph: `<r><checkBox><default val="1"/></checkBox><checkBox><default val="1"/><checked val="0"/></checkBox><checkBox><checked/></checkBox></r>`,
		want:      "☒☐☒",
	},
	"a font for symbols alone": {
		paragraph: `<r><rPr><sym typeface="Wingdings"/></rPr><t>&#xF0FC; ok</t></r><endParaRPr><sym typeface="Wingdings"/></endParaRPr>`, want: "✓ ok",
	},
	"a choice":          {paragraph: `<r><ddList><result val="1"/><listEntry val="Red"/><listEntry val="Blue"/></ddList></r>`, want: "Blue"},
	"signs":             {paragraph: `<r><sym font="Symbol" char="F0A3"/><t>5 </t><sym font="Symbol" char="F06D"/><t>g</t></r>`, want: "≤5 μg"},
	"an unknown symbol": {paragraph: `<r><sym font="Wingdings 3" char="F070"/></r>`, want: "[symbol, not read]", remark: "1 symbol"},
	"a mixed number":    {paragraph: textRun("1") + fraction(textRun("1"), textRun("12")), want: "1 1/12"},
	"a sum above":       {paragraph: fraction(textRun("a+b"), textRun("2")+textRun("c")), want: "(a+b)/(2c)"},
	"a power": {
		paragraph: "<sSup><e><d><e>" + textRun("1+r") + "</e></d></e><sup>" + textRun("12") + "</sup></sSup>", want: "(1+r)^12",
	},
	"a lowered digit": {paragraph: textRun("101") + `<r><rPr><vertAlign val="subscript"/></rPr><t>2</t></r>`, want: "101_2"},
	"a table in a box": {
		paragraph: "<txbxContent><tbl><tr><tc>" + textRun("1") + "</tc><tc/><tc>" + textRun("200") + "</tc></tr></tbl></txbxContent>", want: "[1 ] [ ] [200 ];",
	},
	"a root":    {paragraph: "<rad><deg/><e>" + textRun("2") + "</e></rad>" + textRun("3"), want: "√(2)3"},
	"a comment": {paragraph: textRun("500") + `<r><commentReference id="4"/></r>`, want: "500[^c4]\n\n[^c4]: Comment by Sam: Too low"},
	"SmartArt":  {paragraph: `<r><relIds r:dm="diagram"/></r>`, want: "Plan\nBuild"},
	"what is no text": {
		paragraph: `<r><pic/><pic/><graphicData uri="x/chart"/><object><imagedata/></object></r>`,
		want:      "[picture, not read][picture, not read][chart, not read][embedded file, not read]", remark: "1 chart and 1 embedded file and 2 pictures",
	},
}

func TestAWordParagraphKeepsItsMeaning(t *testing.T) {
	for name, c := range paragraphMeanings {
		got, err := Read(t.Context(), "a.docx", wordFile("<p>"+c.paragraph+"</p>"))
		remarks := strings.Join(got.Remarks, " ")
		if err != nil || got.Text != c.want || !strings.Contains(remarks, c.remark) || (remarks == "") != (c.remark == "") {
			t.Errorf("%s: got %q, %q, %v", name, got.Text, remarks, err)
		}
	}
}

func TestHeadersAndFootersThatShowAreReadOnce(t *testing.T) {
	const draft = `<headerReference type="default" r:id="draft"/>`
	got, err := Read(t.Context(), "a.docx", wordFile(`<p><pPr><sectPr>`+draft+`<footerReference r:id="secret"/></sectPr></pPr>`+textRun("Text")+
		`</p><sectPr>`+draft+`<headerReference type="first" r:id="cover"/><headerReference type="even" r:id="cover"/><footerReference r:id="number"/></sectPr>`))
	if diff := cmp.Diff(Content{Text: "Page header: DRAFT Version 2\n\nText\n\nPage footer: Confidential"}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func shapeOf(role, paragraphs string) string {
	return `<sp><nvSpPr><nvPr><ph type="` + role + `"/></nvPr></nvSpPr><txBody>` + paragraphs + `</txBody></sp>`
}

func deckFile(lastSlide string) []byte {
	cell := func(text string) string { return "<tc><txBody><p>" + textRun(text) + "</p></txBody></tc>" }
	return zipOf(map[string]string{
		"_rels/.rels":         relationsOf("officeDocument", "ppt/deck"),
		"ppt/_rels/deck.rels": relationsOf("slide", "a", "slide", "b"),
		"ppt/deck":            `<presentation` + relationSpace + `><sldIdLst><sldId id="a" r:id="b"/><sldId id="b" r:id="a"/></sldIdLst></presentation>`,
		"ppt/_rels/b.rels":    relationsOf("notesSlide", "../notes", "hyperlink", "https://example.com/", "comments", "said"),
		"notes":               "<notes>" + shapeOf("sldNum", "<p>"+textRun("1")+"</p>") + shapeOf("body", "<p>"+textRun("Smile")+"</p>") + "</notes>",
		"ppt/said":            "<cmLst><cm><text>Really?</text></cm></cmLst>",
		"ppt/a":               `<sld show="0">` + lastSlide + `</sld>`,
		"ppt/b": `<sld` + relationSpace + `><grpSp>` + shapeOf("body", "<p>"+textRun("10")+`<r><rPr baseline="30000"/><t>6</t></r></p>`+
			`<p><pPr lvl="1"/><r><rPr strike="sngStrike"><hlinkClick r:id="https://example.com/"/></rPr><t>old</t></r></p>`) + `</grpSp>` +
			shapeOf("title", "<p>"+textRun("Plan")+"</p>") + shapeOf("sldNum", "<p>"+textRun("1")+"</p>") +
			"<graphicFrame><tbl><tr>" + cell("Out") + cell("In") + "</tr><tr>" + cell("") + cell("7") + "</tr></tbl></graphicFrame></sld>",
	})
}

func TestADeckIsReadInItsOrderWithTablesAndNotes(t *testing.T) {
	got, err := Read(t.Context(), "a.PPTX", deckFile("<pic/>"))
	want := Content{
		Text: "## Slide 1: Plan\n\n10^6\n   [~~old~~](https://example.com/)\n\n| Out | In |\n|---|---|\n|  | 7 |\n\nNotes: Smile\n\nComment: Really?\n\n" +
			"## Slide 2 (hidden)\n\n[picture, not read]",
		Remarks: []string{"It holds 1 picture, which could not be read."},
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestAPageOrFeedIsReadInTheEncodingThatItNames(t *testing.T) {
	const sales = "\x89\x63\x8b\xc6"
	late := "<!--<meta charset=koi8-r>" + strings.Repeat(" ", 3000) + "-->"
	for _, c := range []struct{ contentType, body string }{
		{"text/html", late + "<meta charset='Shift_JIS'>" + sales},
		{"text/html", late + `<META http-equiv=Content-Type content="text/html; charset=x-sjis">` + sales},
		{"text/html", late + "<meta charset=iso-2022-jp>\x1b$B1D6H\x1b(B"},
		{"text/html; charset=sjis", "<meta charset=koi8-r>" + sales},
		{"text/html", "<meta charset=Shift_JIS>営業"},
		{"application/xhtml+xml", `<?xml version="1.0" encoding="Shift_JIS"?><p>` + sales},
		{"application/rss+xml", `<?xml version='1.0' encoding='EUC-JP'?><rss>` + "\xb1\xc4\xb6\xc8"},
	} {
		if got, err := Download(t.Context(), &url.URL{}, c.contentType, []byte(c.body), 0); err != nil || !strings.HasSuffix(got.Text, "営業") {
			t.Errorf("%s %.60q: got %q, %v", c.contentType, strings.TrimPrefix(c.body, late), got.Text, err)
		}
	}
}

func TestAFileThatIsNotUTF8GetsARemark(t *testing.T) {
	for _, name := range []string{"a.txt", "a.html"} {
		got := must(Read(t.Context(), name, []byte("K\xf6ln")))
		if got.Text != "Köln" || len(got.Remarks) != 1 || !strings.Contains(got.Remarks[0], "windows-1252") {
			t.Errorf("%s: got %+v", name, got)
		}
		if got := must(Read(t.Context(), name, []byte("Köln"))); got.Remarks != nil {
			t.Errorf("%s in UTF-8: got %+v", name, got)
		}
	}
}

// FuzzMarkup changes the XML and not the archive, whose checksums would refuse nearly every change.
func FuzzMarkup(f *testing.F) {
	for _, c := range paragraphMeanings {
		f.Add("<p>" + c.paragraph + "</p>")
	}
	f.Add(shapeOf("title", "<p>"+textRun("a")+"</p>") + `<graphicFrame><tbl><tr><tc/></tr></tbl></graphicFrame><meta charset=gbk>`)
	f.Fuzz(func(t *testing.T, markup string) {
		for name, data := range map[string][]byte{"a.docx": wordFile(markup), "a.pptx": deckFile(markup), "a.html": []byte(markup)} {
			got, err := Read(t.Context(), name, data)
			if (err == nil) == (got.Text == "") || !utf8.ValidString(got.Text) {
				t.Errorf("%s: got %q, %v", name, got.Text, err)
			}
		}
		// Read answers a panic with a refusal, so the writer is tried without it too.
		if part := new(element); xml.Unmarshal([]byte("<a>"+markup+"</a>"), part) == nil {
			w := officeWriter{archive: archive{files: &zip.Reader{}}, unread: omissions{}}
			w.blocks(part)
			w.shape(part)
		}
	})
}

func TestASavedMailIsReadAndItsFilesAreNamed(t *testing.T) {
	got, err := Read(t.Context(), "a.eml", []byte("From: lee@example.org\nSubject: =?iso-8859-1?Q?M=E4rz?=\nContent-Type: multipart/mixed; boundary=b\n\n"+
		"--b\nContent-Type: text/html\n\nPrices<table><tr><th>Item<th>Cost<tr><td>Tea<td>4</table>\n--b\nContent-Type: image/png; name=a.png\n\nx\n--b--\n"))
	const remark = "It holds 1 attachment, which could not be read."
	want := Content{
		Text:    "[" + remark + "]\n\nFrom: lee@example.org\nSubject: März\n\nPrices\n[table: table-1.csv]\n\n## table-1.csv\n\nItem,Cost\nTea,4\n",
		Remarks: []string{remark},
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}
