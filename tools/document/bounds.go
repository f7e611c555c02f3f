package document

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// boundedDepth leaves quote and list markers as text once they nest deeper than any real document's do. The cost of
// parsing grows with the square of the depth.
type boundedDepth struct{ parser.BlockParser }

func (b boundedDepth) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	const maxDepth = 40
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	if depth > maxDepth {
		return nil, parser.NoChildren
	}
	return b.BlockParser.Open(parent, reader, pc)
}

type linkParser interface {
	parser.InlineParser
	parser.CloseBlocker
}

// boundedLinks gives up on a target with too many open parentheses, where "[a]([a]([a](" would otherwise have every
// bracket scan the rest of the line.
type boundedLinks struct{ linkParser }

func (b boundedLinks) Parse(parent ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	const maxOpen = 32
	line, before := reader.PeekLine()
	if target, ok := bytes.CutPrefix(line, []byte("](")); ok {
		for i, open := 0, 1; i < len(target) && open > 0 && target[i] != ' '; i++ {
			switch target[i] {
			case '(':
				open++
			case ')':
				open--
			}
			if open > maxOpen {
				return nil
			}
		}
	}
	node := b.linkParser.Parse(parent, reader, pc)
	if node != nil && line[0] == ']' {
		_, after := reader.Position()
		node.SetAttributeString(tailAttribute, text.NewSegment(before.Start, after.Start))
	}
	return node
}

const tailAttribute = "tail"

// linkTail is where a link or an image has its closing bracket and its target, which goldmark does not record.
func linkTail(node ast.Node) text.Segment {
	tail, _ := node.AttributeString(tailAttribute)
	return tail.(text.Segment)
}

// boundedTables leaves a paragraph as text if it would be a table of mostly absent cells. Short rows are padded to
// the header's width, so a few kilobytes could otherwise ask for millions of them.
type boundedTables struct{}

func (boundedTables) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	const maxCellsPerByte = 4
	source := paragraph.Lines().Value(reader.Source())
	rows, columns := 0, 0
	for line := range bytes.Lines(source) {
		rows, columns = rows+1, max(columns, bytes.Count(line, []byte("|")))
	}
	if rows*columns <= maxCellsPerByte*len(source) {
		extension.NewTableParagraphTransformer().Transform(paragraph, reader, pc)
	}
}
