package sheet

import (
	"math"
	"slices"

	"chief/words"
)

// This file finds the rows that are not data although no word says so.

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

const (
	maxAmounts = 2 << 20 // bounds the memory for finding sums
	telling    = 9       // A smaller amount is often a sum by chance.
)

// findSums warns of rows that add up the others in some column, whatever they are called: "All", "World", or a word in any language.
func (t *Table) findSums(p pattern) {
	var lines []int
	lastBlock := 0
	columns := make([][]float64, len(p))
	for row := range t.All() {
		if row.gap {
			lastBlock = len(lines)
		}
		if lines = append(lines, row.Line); len(lines)*len(p) > maxAmounts {
			return
		}
		for i, amount := range p.amounts(row).of {
			columns[i] = append(columns[i], amount)
		}
	}
	for _, amounts := range columns {
		at := firstSum(amounts)
		if above := sumOf(amounts[:lastBlock]); at < 0 && 2*lastBlock > len(lines) && math.Abs(above) >= telling && near(above, sumOf(amounts[lastBlock:]), exactly) {
			at = lastBlock // A summary by group, set apart below.
		}
		slices.Reverse(amounts) // Sums may stand above their rows too.
		if fromBelow := firstSum(amounts); at < 0 && fromBelow >= 0 {
			at = len(lines) - 1 - fromBelow
		}
		if at >= 0 {
			t.note("Line %d equals the sum of other rows, and more lines may. I counted them as data; if they are totals, say to leave them out", lines[at])
			return
		}
	}
}

func sumOf(amounts []float64) (sum float64) {
	for _, amount := range amounts {
		sum += amount
	}
	return sum
}

// firstSum returns the index of the first sum, or -1. One sum is often chance, so the last amount must be one too.
// Even steps, such as 10, 20, 30, are no evidence.
func firstSum(amounts []float64) int {
	n := len(amounts)
	if n < 3 || math.Abs(amounts[n-1]) < telling || n == 3 && 2*amounts[1] == amounts[0]+amounts[2] {
		return -1
	}
	var data, group float64
	first, terms := -1, 0
	for i, amount := range amounts {
		isSum := (terms > 1 || first >= 0) && (near(amount, group, exactly) || near(amount, data, exactly))
		switch {
		case i == n-1 && isSum && first >= 0:
			return first
		case i == n-1 && terms > 1 && near(amount, sumOf(amounts[:i]), exactly):
			return i
		case amount == 0:
		case isSum:
			if group = 0; first < 0 {
				first = i
			}
		default:
			data, group, terms = data+amount, group+amount, terms+1
		}
	}
	return -1
}
