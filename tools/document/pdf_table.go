package document

import (
	"slices"

	extast "github.com/yuin/goldmark/extension/ast"
)

const rowPadding = 3.5

// pdfRow is the lines of each cell of a row.
type pdfRow [][]line

func (r pdfRow) height() (height float64) {
	for _, cell := range r {
		height = max(height, heightOf(cell))
	}
	return height + 2*rowPadding
}

// cut returns as much of the row as fits a height, and the rest, which is nil if there is none.
func (r pdfRow) cut(height float64) (fitting, rest pdfRow) {
	fitting, rest = make(pdfRow, len(r)), make(pdfRow, len(r))
	for i, cell := range r {
		fitting[i], rest[i] = cutLines(cell, height-2*rowPadding)
	}
	if !slices.ContainsFunc(rest, func(cell []line) bool { return len(cell) > 0 }) {
		return fitting, nil
	}
	return fitting, rest
}

// table repeats the header on each page, and splits a row only if it is very tall.
func (p *pdf) table(b block) {
	fit := b.table.fit(p.paper.textWidth()-indentAt(b.depth), p.typeface.measure)
	rows := make([]pdfRow, len(b.table.rows))
	for i, cells := range b.table.rows {
		for column, cell := range cells {
			set := setting{width: max(1, fit.widths[column]-2*cellPadding*fit.fontSize), size: fit.fontSize}
			rows[i] = append(rows[i], p.wrap(cell, set))
		}
	}
	tall := (p.paper.height - 2*margin) / 5
	opening := func(row pdfRow) float64 {
		start, _ := row.cut(tall)
		return start.height()
	}
	p.need(opening(rows[0]) + opening(rows[min(1, len(rows)-1)]))
	for i, row := range rows {
		for row != nil {
			if opening(row) > p.room() {
				p.newPage()
				if i > 0 && rows[0].height() <= tall {
					p.row(b, fit, rows[0], true)
				}
			}
			var here pdfRow
			here, row = row.cut(p.room())
			p.row(b, fit, here, i == 0)
		}
	}
}

func (p *pdf) row(b block, fit tableFit, row pdfRow, header bool) {
	x, height, padding := margin+indentAt(b.depth), row.height(), cellPadding*fit.fontSize
	p.out.SetDrawColor(ruleColor.r, ruleColor.g, ruleColor.b)
	for i, cell := range row {
		width := fit.widths[i]
		if header {
			p.fill(x, p.y, width, height, tint)
		}
		p.out.Rect(x, p.y, width, height, "D")
		p.drawLines(cell, x+padding, p.y+rowPadding, func(l line) float64 {
			switch spare := width - 2*padding - l.width; b.table.alignments[i] {
			case extast.AlignRight:
				return spare
			case extast.AlignCenter:
				return spare / 2
			}
			return 0
		})
		x += width
	}
	p.y += height
}
