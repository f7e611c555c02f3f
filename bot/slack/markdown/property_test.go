package markdown_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"chief/bot/slack/markdown"
)

func TestAnyTextArrivesWholeAndWithinLimits(t *testing.T) {
	for seed := range uint64(20) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		source := g.document()
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			pieces := markdown.Split(source)
			for _, piece := range pieces {
				checkPiece(t, piece)
			}
			// Syntax may be added at a cut, and headers repeated, but each numbered word must be there.
			joined := strings.Join(pieces, "")
			arrived := map[string]bool{}
			for _, word := range numbered.FindAllString(seams.Replace(joined), -1) {
				arrived[word] = true
			}
			for _, word := range numbered.FindAllString(source, -1) {
				if !arrived[word] {
					t.Fatalf("%s was lost", word)
				}
			}
			if got, want := strings.Count(joined, "界"), strings.Count(source, "界"); got < want {
				t.Errorf("%d of %d runes arrived", got, want)
			}
		})
	}
}

func TestProseArrivesOnceAndInOrder(t *testing.T) {
	squeeze := strings.NewReplacer(" ", "", "\n", "", "\u200b", "")
	for seed := range uint64(5) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 2))}
		source := g.repeat(g.size(40), "\n", func() string { return "a " + g.line() })
		if squeeze.Replace(strings.Join(markdown.Split(source), "")) != squeeze.Replace(source) {
			t.Errorf("seed %d: the text changed", seed)
		}
	}
}

func TestBlocksIsAnUpperBound(t *testing.T) {
	g := generator{Rand: rand.New(rand.NewPCG(3, 3))}
	for range 3000 {
		source := g.repeat(1+g.IntN(10), "\n", g.oddLine)
		if bound, parsed := markdown.Blocks(source), expand(parse(source)); bound < parsed {
			t.Fatalf("Blocks(%q) = %d, but it has %d", source, bound, parsed)
		}
	}
}

var (
	numbered = regexp.MustCompile(`w\d+;`)
	seams    = strings.NewReplacer("\u200b", "")
	ping     = regexp.MustCompile(`<!here|<@U|(^|\s)@channel\b`)
)

func checkPiece(t *testing.T, piece string) {
	t.Helper()
	if strings.TrimSpace(piece) == "" || len(piece) > 11_000 || !utf8.ValidString(piece) || ping.MatchString(piece) {
		t.Fatalf("bad piece of %d bytes: %.200q", len(piece), piece)
	}
	doc := parse(piece)
	if bound, parsed := markdown.Blocks(piece), expand(doc); bound > 40 || bound < parsed {
		t.Fatalf("Blocks = %d for a piece of %d blocks", bound, parsed)
	}
	for n := doc.FirstChild(); n != nil; n = n.NextSibling() {
		if table, ok := n.(*tables.Table); ok && (table.ChildCount() > 100 || len(table.Alignments) > 20) {
			t.Fatalf("table of %d rows and %d columns", table.ChildCount(), len(table.Alignments))
		}
	}
	if parse(piece+"\n\n# end").LastChild().Kind() != ast.KindHeading {
		t.Fatalf("a fence is left open: %.200q", piece)
	}
}

var parser = goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()

func parse(source string) ast.Node { return parser.Parse(text.NewReader([]byte(source))) }

// expand counts blocks by Slack's rule, on a full parser's reading.
func expand(doc ast.Node) int {
	count, inRun := 0, false
	for n := doc.FirstChild(); n != nil; n = n.NextSibling() {
		alone := n.Kind() == ast.KindHeading || n.Kind() == ast.KindThematicBreak || n.Kind() == tables.KindTable
		if alone || !inRun {
			count++
		}
		inRun = !alone
	}
	return count
}

type generator struct {
	*rand.Rand
	words int
}

func (g *generator) pick(options ...string) string { return options[g.IntN(len(options))] }

// size is mostly small, and now and then up to limit.
func (g *generator) size(limit int) int {
	if g.IntN(4) == 0 {
		return 1 + g.IntN(limit)
	}
	return 1 + g.IntN(4)
}

func (g *generator) repeat(n int, separator string, part func() string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = part()
	}
	return strings.Join(parts, separator)
}

func (g *generator) word() string {
	if g.IntN(8) == 0 {
		return g.pick("<!here>", "<@U1>", "@channel", "é👩‍💻", "**b**", "`c`", "```", "#", "---", `\|`)
	}
	g.words++
	return fmt.Sprintf("w%d;", g.words)
}

func (g *generator) line() string {
	switch g.IntN(150) {
	case 0:
		return strings.Repeat(g.pick("界", "`", "~", "-", " ", "x@channel"), 1+g.IntN(12_000))
	case 1:
		return g.repeat(3000, " ", g.word)
	}
	return g.repeat(g.size(30), " ", g.word)
}

func (g *generator) oddLine() string {
	return g.pick("", "", "", " ", "    ", "\t", "> ", "- ", "1. ") +
		g.pick("", "a", "# h", "---", "***", "===", "-", "```", "````", "~~~", "```go", "a|b", "-|-", "|:-:|", "|")
}

func (g *generator) table() string {
	columns := g.size(45)
	row := func() string { return "|" + g.repeat(columns+g.IntN(2), "|", g.word) + "|" }
	rows := g.repeat(g.size(250), "\n", func() string {
		if g.IntN(4) == 0 {
			return "| - |"
		}
		return row()
	})
	return row() + "\n" + strings.Repeat("|-", columns) + "|\n" + rows + g.pick("", "\n|"+g.line())
}

func (g *generator) block() string {
	switch g.IntN(6) {
	case 0:
		return g.repeat(g.size(60), "\n", func() string { return "## " + g.line() })
	case 1:
		indent, marker := g.pick("", "   "), g.pick("```", "~~~~")
		body := g.repeat(g.size(300), "\n", func() string { return indent + g.line() })
		return "- item\n" + indent + marker + "go\n" + body + "\n" + indent + marker
	case 2:
		return g.table()
	case 3:
		return g.repeat(g.size(60), "\n", g.oddLine)
	}
	return g.repeat(g.size(200), "\n", func() string { return g.pick("", "- ", "> ") + g.line() })
}

func (g *generator) document() string {
	return g.repeat(1+g.IntN(10), g.pick("\n", "\n\n", "\r\n\r\n"), g.block)
}
