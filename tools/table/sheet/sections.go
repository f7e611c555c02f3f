package sheet

import (
	"slices"

	"chief/words"
)

// This file finds the headings of sections, which no word gives away.

// findSections leaves out the headings within a table. Such a row has one cell, but so may a record, and unless the layout
// shows which they are, they count and the person is told.
func (t *Table) findSections(p pattern) {
	var lone []Row
	var previous Row
	rows, onTop, apart := 0, false, false
	for row := range t.All() {
		if row.count() == 1 && p.isProse(row) && len(lone) < maxSuspects {
			lone, onTop = append(lone, Row{Line: row.Line, Cells: []Cell{{Text: row.first()}}}), onTop || rows == 0
			apart = apart || rows > 0 && (row.gap && !previous.gap || t.skip[row.Line-1]) || p[min(row.extent(), len(p))-1].holdsFigures()
		}
		previous, rows = row, rows+1
	}
	switch n := len(lone); {
	case n == 0:
	case lone[n-1].Line < previous.Line && 2*n <= rows && (onTop && n > 1 && (apart || len(p) > 2) || apart && len(p) > 2):
		for _, row := range lone {
			t.skip[row.Line] = true
		}
		t.leaveOut(n, "%s of section headings: %s", words.Count(n, "row"), cite(lone))
	case len(p) > 2 || slices.ContainsFunc(p, (*Column).holdsFigures):
		t.note("I counted %s as data that may be a heading or a remark, having one cell only: %s", words.Count(n, "row"), cite(lone))
	}
}
