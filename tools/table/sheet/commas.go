package sheet

import (
	"regexp"
	"strings"
)

// This file finds the numbers, such as 1,200, that lack their quotation marks in a file with commas between its cells.

// cellsIn counts a row's cells. Blank ones at its end count only if a number that was cut at its comma may have pushed them there.
func (t *Table) cellsIn(row Row) int {
	if t.cells > 0 && len(row.Cells) > t.cells && (row.joinsToNumber('.') || row.joinsToNumber(',')) {
		return len(row.Cells)
	}
	return row.extent()
}

// joinsToNumber reports whether two neighbours, with the comma between them, are one number with this decimal mark.
func (r Row) joinsToNumber(decimal byte) bool {
	for i := 1; i < len(r.Cells); i++ {
		if n, ok := readNumeral(r.Cells[i-1].Text + "," + r.Cells[i].Text); ok && strings.Contains(n.digits, ",") {
			if _, ok := n.plain(decimal); ok {
				return true
			}
		}
	}
	return false
}

// usualCells is the most common length of the rows that have nothing like 1,200. Some programs end every line with a comma.
func usualCells(rows []Row) (usual int) {
	counts := map[int]int{}
	for _, row := range rows {
		if n := len(row.Cells); !row.joinsToNumber('.') {
			if counts[n]++; counts[n] > counts[usual] || counts[n] == counts[usual] && n < usual {
				usual = n
			}
		}
	}
	return usual
}

var (
	proseName   = regexp.MustCompile(`\b(notes?|comments?|remarks?|description|memo|reason|bemerkung|kommentar|notiz|commentaire|notas?)$`)
	afterAComma = regexp.MustCompile(`^\d\d\d?(\D|$)`)
)

// cuttable lists the columns of amounts whose neighbour is for words, or is left off where it is blank. A row that leaves
// off its last cell has the right length if a number in it is cut in two.
func (p pattern) cuttable(names []string, rows []Row) (columns []int) {
	for i := range len(p) - 1 {
		numbers := count(rows, func(row Row) bool { return row.cell(i + 1).isNumber() })
		blanks := count(rows, func(row Row) bool {
			return i+1 < len(row.Cells) && (row.Cells[i+1].blank() || isMissing(row.Cells[i+1].Text))
		})
		next := headingOf(names[i+1])
		forWords := proseName.MatchString(strings.Join(wordsOf(names[i+1]), " ")) || !next.amount && !next.label && 2*numbers+blanks <= len(rows)
		if p[i].Type.IsNumeric() && !headingOf(names[i]).label && forWords {
			columns = append(columns, i)
		}
	}
	return columns
}

// noteCut tells of the first row in which a number may have been cut in two.
func (t *Table) noteCut(row Row) {
	for _, i := range t.cuttable {
		left, right := row.cell(i), row.cell(i+1)
		if right.Text == "" || !isDigit(right.Text[0]) || !afterAComma.MatchString(right.Text) {
			continue
		}
		if pair := (Row{Cells: []Cell{left, right}}); pair.joinsToNumber('.') || pair.joinsToNumber(',') {
			t.cuttable = nil
			t.note("I read two cells where %s, and more lines may. If that is one number, the result is wrong: put quotation marks around it",
				Example{row.Line, left.Text + "," + right.Text})
			return
		}
	}
}
