package extract

import (
	"strconv"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxColumns = 60
	// maxSpanned bounds the cells that a page's colspan and rowspan may cover.
	maxSpanned = 20_000
)

// simplifyTables rewrites each table that Markdown cannot draw as a block per
// row. The converter would run its cells together, making 10 and 20 into 1020.
func simplifyTables(body *goquery.Selection) {
	spanned := 0
	for _, table := range body.Find("table").EachIter() {
		sections := table.ChildrenFiltered("thead, tbody, tfoot")
		rows := sections.ChildrenFiltered("tr")
		if extra, ok := measureGrid(table, rows); ok && spanned+extra <= maxSpanned {
			spanned += extra
			continue
		}
		rename(table.Get(0), atom.Div)
		for _, row := range rows.EachIter() {
			rename(row.Get(0), atom.Div)
			for i, cell := range row.Children().Nodes {
				rename(cell, atom.Span)
				if i > 0 {
					cell.Parent.InsertBefore(textNode(" | "), cell)
				}
			}
		}
	}
}

// measureGrid reports whether Markdown can draw a table, and how many cells its spans add.
func measureGrid(table, rows *goquery.Selection) (spanned int, ok bool) {
	if table.AttrOr("role", "") == "presentation" || table.Find("table, ul, ol, blockquote, pre, hr, h1, h2, h3, h4, h5, h6").Length() > 0 {
		return 0, false
	}
	for _, row := range rows.EachIter() {
		columns := 0
		for _, cell := range row.Children().EachIter() {
			width := span(cell, "colspan")
			columns += width
			spanned += width*span(cell, "rowspan") - 1
		}
		if columns > maxColumns {
			return 0, false
		}
	}
	return spanned, true
}

func span(cell *goquery.Selection, attribute string) int {
	n, _ := strconv.Atoi(cell.AttrOr(attribute, "")) // 0 if absent or malformed
	return min(max(n, 1), maxSpanned+2)
}

func rename(node *html.Node, tag atom.Atom) { node.Data, node.DataAtom = tag.String(), tag }
