package document

import (
	"cmp"
	"slices"
	"strings"

	extast "github.com/yuin/goldmark/extension/ast"
)

const (
	maxColumns       = 24
	tableFontSize    = 9.5
	minTableFontSize = 6.0
	cellPadding      = 0.55 // of the font size, on each side
	// A word longer than this many times the font size, such as an address, may be broken to make room for others.
	maxWordWidth = 13.0
)

// table is a grid of cells whose first row is the header.
type table struct {
	rows       [][][]span
	alignments []extast.Alignment
}

func (t tree) table(node *extast.Table) table {
	grid := table{alignments: node.Alignments}
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var cells [][]span
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, t.spans(cell, style{bold: row.Kind() == extast.KindTableHeader}))
		}
		grid.rows = append(grid.rows, cells)
	}
	return grid
}

// ruler measures text at a font size of 1.
type ruler func(text string, s style) float64

// tableFit is how a table fills a width.
type tableFit struct {
	fontSize float64
	widths   []float64
}

// fit gives each column room for its longest word, in a smaller font if need be. The rest is shared out evenly,
// so that short columns stay on one line and long ones wrap.
func (t table) fit(width float64, measure ruler) tableFit {
	widths, most := t.needs(measure)
	size := max(minTableFontSize, min(tableFontSize, width/sum(widths)))
	order := make([]int, len(widths))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(most[a]-widths[a], most[b]-widths[b]) })
	for served, i := range order {
		spare := max(0, width/size-sum(widths))
		widths[i] = min(most[i], widths[i]+spare/float64(len(order)-served))
	}
	scale := width / sum(widths)
	for i := range widths {
		widths[i] *= scale
	}
	return tableFit{size, widths}
}

// needs returns each column's width with every line break that is possible, and with none.
func (t table) needs(measure ruler) (least, most []float64) {
	const padding, maxLineWidth = 2*cellPadding + 0.1, 60.0
	least, most = make([]float64, len(t.alignments)), make([]float64, len(t.alignments))
	for _, row := range t.rows {
		for i, cell := range row {
			word, line := cellNeeds(cell, measure)
			least[i] = max(least[i], min(word, maxWordWidth)+padding)
			most[i] = max(most[i], least[i], min(line, maxLineWidth)+padding)
		}
	}
	return least, most
}

func cellNeeds(cell []span, measure ruler) (longestWord, line float64) {
	word := 0.0
	for _, s := range cell {
		if s.image != nil {
			longestWord = maxWordWidth
			continue
		}
		line += measure(s.text, s.style)
		for i, part := range strings.Split(s.text, " ") {
			if i > 0 {
				word = 0
			}
			word += measure(part, s.style)
			longestWord = max(longestWord, word)
		}
	}
	return max(1, longestWord), line
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}
