package sheet

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// footer holds back rows that read as remarks, until it is clear that no data follows them.
type footer struct {
	rows   []Row
	sparse bool // the table has rows of one cell, so those are data
}

var remarkStart = regexp.MustCompile(`(?i)^([#*] |(source|notes?):|(generated|exported|printed) |\(?\d+ rows)`)

// holds takes a row of one cell that starts as remarks do, or is a phrase set apart from the data.
func (f *footer) holds(row Row, lastDataLine int) bool {
	if f.sparse || row.extent() > 1 {
		return false
	}
	cell := row.Cells[0]
	isRemark := remarkStart.MatchString(cell.Text) || row.Line > lastDataLine+1 && strings.Contains(cell.Text, " ") && !isFigure(cell)
	if f.sparse = !isRemark || lastDataLine == 0 || len(f.rows) == maxTitleRows; !f.sparse {
		f.rows = append(f.rows, Row{row.Line, slices.Clone(row.Cells)})
	}
	return !f.sparse
}

var totalLabel = regexp.MustCompile(`(?i)^((grand )?totals?|sum|summe|gesamt|gesamtsumme|totaal|totale|total général):?$`)

// dropTotal leaves out a last row that is labelled as a total and is one, as it would count twice.
func (t *Table) dropTotal() {
	last := t.last
	if t.Rows < 2 || !slices.ContainsFunc(last.filled(), totalLabel.MatchString) || !slices.ContainsFunc(t.Columns, func(c *Column) bool { return t.sumsTo(c, last) }) {
		return
	}
	t.Rows, t.endLine = t.Rows-1, last.Line
	t.note("I left out the row of totals on line %d", last.Line)
	for _, c := range t.Columns {
		if c.Strays == 1 && c.FirstStray.Line == last.Line {
			c.Strays = 0
		}
	}
}

func (t *Table) sumsTo(c *Column, last Row) bool {
	total, ok := c.float(last.cell(c.index))
	if !ok || c.Type != Integer && c.Type != Number {
		return false
	}
	sum := 0.0
	for row := range t.All() {
		if n, ok := c.float(row.cell(c.index)); ok && row.Line < last.Line {
			sum += n
		}
	}
	return math.Abs(sum-total) <= 0.001*math.Abs(total) // The figures above may be rounded.
}
