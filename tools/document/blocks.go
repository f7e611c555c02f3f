package document

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

type blockKind int

const (
	paragraphBlock blockKind = iota
	headingBlock
	codeLinesBlock
	ruleBlock
	tableBlock
)

// block is a piece of a paged document. Pages know no nesting, so each block says how deep it lies.
type block struct {
	kind  blockKind
	level int // of a heading, from 1
	spans []span
	table table
	item  *listItem // set on an item's first block
	nesting
}

// nesting is what lies around a block.
type nesting struct {
	depth  int   // lists and quotes
	lists  int   // lists alone
	quotes []int // the depth at which each quote opened
	tight  bool  // the innermost list has no blank lines
}

type listItem struct {
	list   *ast.List
	number int
}

// span is text in one style, or an image and its description.
type span struct {
	text  string
	image *Image
	style
}

type style struct {
	bold, italic, struck, code bool
	link                       string
}

func (t tree) blocks() []block { return t.blocksIn(t.root, nesting{}) }

func (t tree) blocksIn(parent ast.Node, around nesting) []block {
	var blocks []block
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		b := block{nesting: around}
		switch node := node.(type) {
		case *ast.List:
			blocks = append(blocks, t.listBlocks(node, around)...)
			continue
		case *ast.Blockquote:
			inside := nesting{depth: around.depth + 1, lists: around.lists, quotes: append([]int{around.depth}, around.quotes...)}
			blocks = append(blocks, t.blocksIn(node, inside)...)
			continue
		case *ast.Heading:
			b.kind, b.level, b.spans = headingBlock, node.Level, t.spans(node, style{})
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			code := strings.TrimRight(string(node.Lines().Value(t.source)), "\n")
			b.kind, b.spans = codeLinesBlock, []span{{text: strings.ReplaceAll(code, "\t", "    ")}}
		case *ast.ThematicBreak:
			b.kind = ruleBlock
		case *extast.Table:
			b.kind, b.table = tableBlock, t.table(node)
		default:
			if b.spans = t.spans(node, style{}); len(b.spans) == 0 {
				continue // A link definition leaves an empty paragraph.
			}
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func (t tree) listBlocks(list *ast.List, around nesting) []block {
	inside := nesting{depth: around.depth + 1, lists: around.lists + 1, quotes: around.quotes, tight: list.IsTight}
	var blocks []block
	for node, number := list.FirstChild(), list.Start; node != nil; node, number = node.NextSibling(), number+1 {
		item := t.blocksIn(node, inside)
		if len(item) == 0 || item[0].kind != paragraphBlock || item[0].depth != inside.depth {
			item = append([]block{{nesting: inside}}, item...) // The marker needs a paragraph to stand before.
		}
		item[0].item = &listItem{list, number}
		blocks = append(blocks, item...)
	}
	if around.lists == 0 {
		blocks[len(blocks)-1].tight = false // What follows a list keeps its distance.
	}
	return blocks
}

func (t tree) spans(parent ast.Node, outer style) []span {
	var spans []span
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		inner := outer
		switch node := node.(type) {
		case *ast.Image:
			image := t.images[node]
			spans = append(spans, span{text: join(node, "", t.inlineText), image: &image})
			continue
		case *ast.Emphasis:
			inner.bold, inner.italic = outer.bold || node.Level == 2, outer.italic || node.Level == 1
		case *extast.Strikethrough:
			inner.struck = true
		case *ast.CodeSpan:
			inner.code = true
		case *ast.Link:
			inner.link = string(util.URLEscape(node.Destination, true))
		case *ast.AutoLink:
			inner.link = string(util.URLEscape(node.URL(t.source), false))
			if !liveURL.MatchString(inner.link) {
				inner.link = "mailto:" + inner.link
			}
		}
		if node.HasChildren() {
			spans = append(spans, t.spans(node, inner)...)
		} else {
			spans = append(spans, span{text: strings.ReplaceAll(clean(t.inlineText(node)), "\t", " "), style: inner})
		}
	}
	return spans
}

func textOf(spans []span) string {
	var text strings.Builder
	for _, s := range spans {
		text.WriteString(s.text)
	}
	return text.String()
}
