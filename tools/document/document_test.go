package document

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
)

func render(t *testing.T, title, markdown string, format Format) string {
	t.Helper()
	file, err := Render(title, markdown, format)
	if err != nil {
		t.Fatal(err)
	}
	return string(file.Data)
}

func TestFileNamesAreSafeInAnyScript(t *testing.T) {
	for title, want := range map[string]string{
		"What's next: Q3/Q4?":    "whats-next-q3-q4.md",
		"../../etc/passwd":       "etc-passwd.md",
		"Überblick 四半期 हिन्दी":   "überblick-四半期-हिन्दी.md",
		"a\u202Egpj\r\n.exe":     "a-gpj-exe.md",
		"🎉❤️":                    "document.md",
		"NUL":                    "nul-document.md",
		strings.Repeat("語", 200): strings.Repeat("語", 33) + ".md",
	} {
		if file, err := Render(title, "text", Markdown); err != nil || file.Name != want {
			t.Errorf("%q: got %q, %v; want %q", title, file.Name, err, want)
		}
	}
}

func TestTitleAppearsOnce(t *testing.T) {
	for _, tt := range [][3]string{
		{"Plan", "Text", "# Plan\n\nText\n"},
		{"Q3: the plan", "\uFEFF\r\n## Q3 — The **Plan**\r\nText", "## Q3 — The **Plan**\nText\n"},
		{"Plan", "Plan\n===", "Plan\n===\n"},
		{"Plan", "## Goals", "# Plan\n\n## Goals\n"},
		{"R&D *on*\n<b> C#", "Text", "# R&D \\*on\\* &lt;b> C\\#\n\nText\n"},
	} {
		if got := render(t, tt[0], tt[1], Markdown); got != tt[2] {
			t.Errorf("%q, %q: got %q, want %q", tt[0], tt[1], got, tt[2])
		}
	}
}

func TestRenderSaysWhatToChange(t *testing.T) {
	for want, args := range map[string][3]string{
		"needs a title":             {" ", "text", "md"},
		"use md, html, docx or pdf": {"Plan", "text", "odt"},
		"over 256 kB":               {"Plan", strings.Repeat("a", MaxBytes), "md"},
	} {
		if _, err := Render(args[0], args[1], Format(args[2])); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPageIsSelfContained(t *testing.T) {
	got := render(t, "</title>", "text", HTML)
	for _, want := range []string{"<title>&lt;/title&gt;</title>", "<h1>&lt;/title&gt;</h1>", "default-src 'none'", "@media print"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for markdown, want := range map[string]string{
		"<script>x()</script>":                          "&lt;script&gt;x()&lt;/script&gt;",
		"List<T> <!-- note -->":                         "List&lt;T&gt; &lt;!-- note --&gt;",
		"![chart](https://a.test/c.png)":                `<a href="https://a.test/c.png">chart</a>`,
		"![](https://a.test/c.png)":                     `<a href="https://a.test/c.png">https://a.test/c.png</a>`,
		"[![badge](https://a.test/b)](https://b.test/)": `<a href="https://b.test/">badge</a>`,
		"[go](javascript:x)":                            "go (javascript:x)",
		"[go](//a.test) [top](#top) <file:///x>":        "go (//a.test) top file:///x",
		"dana@a.test":                                   `<a href="mailto:dana@a.test">dana@a.test</a>`,
	} {
		if got := fragment(markdown, nil, nil); got != "<p>"+want+"</p>\n" {
			t.Errorf("%q: got %q, want %q", markdown, got, want)
		}
	}
}

func TestMarkdownFileChangesOnlyWhatAViewerWouldRun(t *testing.T) {
	const ordinary = "1 < 2, <3! `<b>` [a](https://a.test) [top](#top) <https://a.test> <a@a.test> \\<i>\n\n" +
		"[1]: see the note above\n\n```html\n<img src=x> ![a](b)\n```\n\n    <indented>\n\n| a |\n|---|\n| `<b>` |\n"
	for markdown, want := range map[string]string{
		ordinary:                      ordinary,
		"<img src=x>":                 "&lt;img src=x>",
		"a ![b](https://a.test)":      "a [b](https://a.test)",
		"a!![b](https://a.test)":      `a!\![b](https://a.test)`,
		"[a](javascript:x)":           `[a]\(javascript:x)`,
		"[a]\n\n[a]: javascript:x":    "[a]\n\n[a]\\: javascript:x",
		"a|b\n-|-\n`x|<img src=x>`\n": "a|b\n-|-\n`x|&lt;img src=x>`\n",
	} {
		if got := defuse(markdown); got != want {
			t.Errorf("%q: got %q, want %q", markdown, got, want)
		}
	}
}

var (
	anyTag   = regexp.MustCompile(`<[^>]*>?`)
	inertTag = regexp.MustCompile(`^<(/?(p|h\d|ul|ol|li|em|strong|del|pre|code|blockquote|br|hr|div|table|thead|tbody|tr|th|td|a)` +
		`( (class|start|align|title)="[^"]*"| href="(https?://|mailto:|#)[^"]*")*)>$`)
)

func TestNoMarkdownYieldsLiveMarkup(t *testing.T) {
	pieces := []string{
		"<", ">", "<img src=x>", "<script>", "<!--", "<https://a.test", "!", "![a]", "[a]", "[", "]", "(", ")", "](", ":", "\"",
		"(javascript:x)", "(https://a.test)", "\n\n[a]: ", "data:x", "https://a.test", "<ftp:x>", "&#106;", "\\", "`", "``",
		"\n```", "\n", "\n\n", " ", "    ", "\t", "> ", "- ", "|", "\n-|-\n", "*", "# ", "a",
	}
	viewers := []goldmark.Markdown{
		goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe())),
		goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe()), goldmark.WithExtensions(extension.Table, extension.Linkify)),
	}
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		var text strings.Builder
		for range 1 + rng.IntN(16) {
			text.WriteString(pieces[rng.IntN(len(pieces))])
		}
		shown := bytes.NewBufferString(fragment(text.String(), nil, nil))
		for _, viewer := range viewers {
			if err := viewer.Convert([]byte(render(t, "T", text.String(), Markdown)), shown); err != nil {
				t.Fatal(err)
			}
		}
		for _, tag := range anyTag.FindAllString(shown.String(), -1) {
			if !inertTag.MatchString(tag) {
				t.Fatalf("%q yields %s", &text, tag)
			}
		}
	}
}

func TestSparseTableCannotBlowUp(t *testing.T) {
	markdown := strings.Repeat("|a", 500) + "\n" + strings.Repeat("|-", 500) + strings.Repeat("\nb", 500)
	if got := len(fragment(markdown, nil, nil)); got > 10*len(markdown) {
		t.Errorf("%d bytes became %d", len(markdown), got)
	}
}

func TestNestingStopsWithoutLosingText(t *testing.T) {
	for _, marker := range []string{"> ", "- ", "1. > "} {
		got := fragment(strings.Repeat(marker, 500)+"end", nil, nil)
		if tags := strings.Count(got, "</"); tags > 50 || !strings.Contains(got, "end") {
			t.Errorf("%q nests %d deep: %s", marker, tags, got)
		}
	}
}

func TestLinkTargetsMayNestParenthesesOnlySoFar(t *testing.T) {
	for depth, live := range map[int]bool{3: true, 40: false} {
		got := fragment("[a](mailto:"+strings.Repeat("(", depth)+strings.Repeat(")", depth)+")", nil, nil)
		if strings.Contains(got, "<a ") != live {
			t.Errorf("depth %d: %s", depth, got)
		}
	}
}

const memo = "# Plan\n\nThanks &amp; **bye**,\nDana\\_K `a\\_b`\n\n3. [Go](https://go.dev/?a=1&b=2)\n   - [x] ~~old~~\n4. https://a.test\n\n" +
	"> one\n> two\n\n```go\nif a < b {\n}\n```\n\n| Item | Note | Cost |\n|---|---|--:|\n| Tea | | 4 |\n"

func TestPlainTextReadsWellAndKeepsTargets(t *testing.T) {
	want := "Plan\n\nThanks & bye,\nDana_K a\\_b\n\n3. Go (https://go.dev/?a=1&b=2)\n   - ☑ ~~old~~\n4. https://a.test\n\n" +
		"> one\n> two\n\n    if a < b {\n    }\n\nItem | Note | Cost\nTea |  | 4\n"
	if diff := cmp.Diff(want, PlainText(memo)); diff != "" {
		t.Error(diff)
	}
}

func TestMailIsStyledInline(t *testing.T) {
	got := MailHTML(memo + "\n`<p>`")
	for _, want := range []string{"<table style=", "<blockquote style=", "<pre style=", `align="right">4`, ",<br>\nDana", "if a &lt; b {\n}\n</pre>", ">&lt;p&gt;</code>"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
}
