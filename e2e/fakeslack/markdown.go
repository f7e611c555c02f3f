package fakeslack

import (
	"fmt"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

var markdownParser = goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()

// readMarkdown expands a markdown block as Slack does: a block for each heading, table and rule, and one for each
// run between them.
func (r *reading) readMarkdown(markdown string) error {
	r.readMarkup(markdown, true)
	r.markdownChars += length(markdown)
	source := []byte(markdown)
	inRun := false
	for n := markdownParser.Parse(text.NewReader(source)).FirstChild(); n != nil; n = n.NextSibling() {
		table, isTable := n.(*tables.Table)
		alone := isTable || n.Kind() == ast.KindHeading || n.Kind() == ast.KindThematicBreak
		if alone || !inRun {
			r.expanded++
		}
		inRun = !alone
		if isTable {
			if err := r.measureTable(table, source); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reading) measureTable(table *tables.Table, source []byte) error {
	if rows, columns := table.ChildCount(), len(table.Alignments); rows > maxTableRows || columns > maxTableColumns {
		return fmt.Errorf("a table of %d rows and %d columns is too big", rows, columns)
	}
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			r.tableChars += length(string(cell.Lines().Value(source)))
		}
	}
	return nil
}
