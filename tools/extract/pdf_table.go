package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A PDF has no empty cells, only gaps. Which column an amount is in shows from what stands above and below it.

const (
	maxRowGap    = 3  // in heights of a word
	maxCellLines = 12 // how far back a row is looked for, past the lines of a cell that wraps
)

// row is a line's cells from left to right. Each is one word, however many it holds.
type row []word

// overlaps reports whether two cells share some of their width.
func overlaps(a, b word) bool { return max(a.left, b.left) < min(a.right, b.right) }

func (r row) countOverlapping(cell word) (n int) {
	for _, other := range r {
		if overlaps(cell, other) {
			n++
		}
	}
	return n
}

// rejoin gives a row back the cells that come after one that wraps, which PDFium takes for a line of their own.
// What was moved leaves an empty row. Two lone cells may be two columns of prose, and stay apart.
func rejoin(rows []row) {
	for i, r := range rows {
		for above := i - 1; above >= max(i-maxCellLines, 0); above-- {
			if before := rows[above]; len(before) > 0 && len(before)+len(r) > 2 && before[0].isLevelWith(r[0]) && last(before).right < r[0].left {
				rows[above], rows[i] = append(before, r...), nil
				if between := rows[i-1]; above < i-1 && len(between) > 0 && between[0].bottom > r[0].bottom { // The cell wraps upwards.
					rows[above], rows[i] = nil, rows[above]
				}
				break
			}
		}
	}
}

// tableLength returns how many of the first rows make a table. It ends at a wide gap, or at prose across its columns.
func tableLength(rows []row) int {
	widest, above := rows[0], rows[0][0]
	if len(widest) < 2 {
		return 1
	}
	for i, r := range rows {
		if len(r) == 0 {
			continue
		}
		apart := above.bottom-r[0].top > maxRowGap*above.height() || r[0].bottom > rows[0][0].top+above.height()
		if apart || len(r) > maxColumns || len(r) == 1 && widest.countOverlapping(r[0]) > 1 {
			return max(i, 1)
		}
		if above = r[0]; len(r) > len(widest) {
			widest = r
		}
	}
	return len(rows)
}

// columnsOf returns the width that each column takes. The fullest rows decide, and a cell across several is ignored.
func columnsOf(table []row) (columns row) {
	table = slices.Clone(table)
	slices.SortStableFunc(table, func(a, b row) int { return len(b) - len(a) })
	for _, r := range table {
		for _, cell := range r {
			switch n := columns.countOverlapping(cell); {
			case len(r) == 1:
			case n == 0 && len(columns) < maxColumns:
				columns = append(columns, cell)
			case n == 1:
				column := &columns[columns.indexOf(cell)]
				column.left, column.right = min(column.left, cell.left), max(column.right, cell.right)
			}
		}
	}
	slices.SortFunc(columns, func(a, b word) int { return cmp.Compare(a.left, b.left) })
	return joinHeadings(columns, table)
}

func (r row) indexOf(cell word) int {
	return slices.IndexFunc(r, func(column word) bool { return overlaps(cell, column) })
}

var headingText = regexp.MustCompile(`^\pL\D*$`)

// joinHeadings makes one column of a heading that is set to one side and the values that are set to the other.
func joinHeadings(columns row, table []row) row {
	header := table[0]
	isLoneHeading := func(column word) bool {
		i := header.indexOf(column)
		return i >= 0 && headingText.MatchString(header[i].text) &&
			!slices.ContainsFunc(table[1:], func(r row) bool { return len(r) > 1 && r.indexOf(column) >= 0 })
	}
	for i := 0; i+1 < len(columns); i++ {
		a, b := columns[i], columns[i+1]
		if isLoneHeading(a) && header.indexOf(b) < 0 || isLoneHeading(b) && header.indexOf(a) < 0 {
			columns[i].right = b.right
			columns = slices.Delete(columns, i+1, i+2)
		}
	}
	return columns
}

// fits reports whether every cell of a table stands in just one of the columns.
func (r row) fits(table []row) bool {
	return !slices.ContainsFunc(table, func(cells row) bool {
		return len(cells) > 1 && slices.ContainsFunc(cells, func(cell word) bool { return r.countOverlapping(cell) != 1 })
	})
}

// spread returns a row's texts, with an empty one for each column that it leaves out.
func (r row) spread(columns row) []string {
	var texts []string
	for _, cell := range r {
		texts = append(append(texts, make([]string, max(columns.indexOf(cell)-len(texts), 0))...), cell.text)
	}
	if len(texts) == 1 { // a label between rows, or the rest of a first cell
		return texts
	}
	return append(texts, make([]string, max(len(columns)-len(texts), 0))...)
}

// tableLines writes each row with bars between its cells, and around them too if the table has empty ones.
func tableLines(table []row, columns row) []string {
	var spread [][]string
	gaps, balance := false, 0
	for _, r := range table {
		var texts []string
		if len(r) > 0 {
			texts = r.spread(columns)
		}
		spread, gaps, balance = append(spread, texts), gaps || len(texts) > len(r), balance+direction(texts...)
	}
	var lines []string
	for _, texts := range spread {
		if balance > 0 {
			slices.Reverse(texts)
		}
		line := strings.Join(texts, " | ")
		if gaps && len(texts) > 1 {
			line = oneLine("| " + line + " |")
		}
		lines = append(lines, line)
	}
	return lines
}
