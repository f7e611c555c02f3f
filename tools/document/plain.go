package document

import (
	"bufio"
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	goldhtml "github.com/yuin/goldmark/renderer/html"
)

// PlainText renders Markdown as the text part of a mail: no markup, each link's target after its words, and each
// image named.
func PlainText(markdown string, images ...Image) string {
	doc := parse(clean(markdown), images...)
	return join(doc.root, "\n\n", doc.blockText) + "\n"
}

func (t tree) blockText(node ast.Node) string {
	switch node := node.(type) {
	case *ast.List:
		return t.listText(node)
	case *ast.Blockquote:
		return indent(join(node, "\n\n", t.blockText), "> ", "> ")
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return indent(strings.TrimRight(string(node.Lines().Value(t.source)), "\n"), "    ", "    ")
	case *ast.ThematicBreak:
		return "----"
	case *extast.Table:
		return join(node, "\n", func(row ast.Node) string {
			var cells []string
			for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
				cells = append(cells, t.inlineText(cell))
			}
			return strings.Join(cells, " | ")
		})
	}
	return t.inlineText(node)
}

func (t tree) listText(list *ast.List) string {
	gap, number := "\n\n", list.Start
	if list.IsTight {
		gap = "\n"
	}
	return join(list, gap, func(item ast.Node) string {
		marker := "- "
		if list.IsOrdered() {
			marker = strconv.Itoa(number) + ". "
			number++
		}
		return indent(join(item, gap, t.blockText), marker, strings.Repeat(" ", len(marker)))
	})
}

func (t tree) inlineText(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Text:
		text := unescape(node.Value(t.source), node.IsRaw())
		if node.SoftLineBreak() || node.HardLineBreak() {
			return text + "\n"
		}
		return text
	case *ast.String:
		return unescape(node.Value, node.IsRaw())
	case *ast.Image:
		return "[Picture: " + join(node, "", t.inlineText) + "]"
	case *ast.AutoLink:
		return string(node.Label(t.source))
	case *ast.Link:
		label, target := join(node, "", t.inlineText), unescape(node.Destination, false)
		if label == strings.TrimPrefix(target, "mailto:") {
			return label
		}
		return label + " (" + target + ")"
	case *extast.Strikethrough: // Without its marks, a withdrawn statement would read as a standing one.
		return "~~" + join(node, "", t.inlineText) + "~~"
	}
	return join(node, "", t.inlineText)
}

// unescape resolves backslashes and entities exactly as the HTML part does. Raw text, such as code, has none.
func unescape(text []byte, raw bool) string {
	if raw {
		return string(text)
	}
	var escaped strings.Builder
	w := bufio.NewWriterSize(&escaped, len(text)+1)
	goldhtml.DefaultWriter.Write(w, text)
	_ = w.Flush()
	return html.UnescapeString(escaped.String())
}

// join renders parent's children, with a separator between those that have any text.
func join(parent ast.Node, separator string, render func(ast.Node) string) string {
	var parts []string
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		if text := render(child); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, separator)
}

func indent(text, first, rest string) string {
	return first + strings.ReplaceAll(text, "\n", "\n"+rest)
}

// maxLegible bounds the memory that Legible takes, since it has no share of the budget.
const maxLegible = 40_000

var chartMarkup = regexp.MustCompile(`!\[Chart\]\(chart:\w+\)`)

// Legible returns Markdown for a person to approve: without its markup and, if that differs, as it was written.
// Markup can hide words, in a link's title say. Where any would not be seen, it stays as it is.
func Legible(markdown string) (shown, source string) {
	if len(markdown) > maxLegible {
		return markdown, ""
	}
	worded := chartMarkup.ReplaceAllString(markdown, "(The chart is attached.)")
	shown = strings.TrimSuffix(PlainText(worded), "\n")
	if shown == strings.TrimSpace(markdown) || wording(shown) != wording(worded) {
		return markdown, ""
	}
	return shown, markdown
}

// wording is a text without its spaces and ASCII punctuation.
func wording(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsSpace(c) || c <= unicode.MaxASCII && !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			return -1
		}
		return c
	}, text)
}
