package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// verdict is what a row is taken for.
type verdict int

const (
	isData verdict = iota
	mayBeHeader
	isHeader
)

// maxTitleRows is how far down a header is looked for.
const maxTitleRows = 30

// findStart returns the index of the table's first row, below any titles.
func findStart(rows []Row) int {
	width := usualWidth(rows)
	if width == 1 { // Only a gap sets a title apart from a single column.
		for i := 1; i < min(len(rows)-1, 5); i++ {
			if rows[i].Line > rows[i-1].Line+1 && judge(rows[i], rows[i+1:]) == isHeader {
				return i
			}
		}
		return 0
	}
	start, fullest := -1, 0
	for i, row := range rows[:min(len(rows), maxTitleRows)] {
		filled := row.count()
		followsDetails := start >= 0 && i < 10 && filled >= width && outranks(row, rows[start]) && !contrasts(rows[start], rows[start+1:i+1])
		if filled <= fullest && !followsDetails || filled == 1 && row.extent() < width && !isShortData(row, rows[i+1:]) {
			continue
		}
		if start < 0 || judge(row, rows[i+1:]) == isHeader && (contrasts(row, rows[i+1:]) || rows[start].extent() < width) {
			start = i
		}
		fullest = max(fullest, filled)
	}
	return max(start, 0)
}

// outranks reports whether a row is more of a header than an earlier one, which may hold details such as "Customer, Acme".
func outranks(row, earlier Row) bool {
	isPlain := func(r Row) bool {
		return 3*count(r.Cells, func(c Cell) bool { return isFamiliar(c.Text) }) > 2*r.count()
	}
	return isPlain(row) && !isPlain(earlier) || earlier.count() == 2 && soundsLikeHeader(row) && !soundsLikeHeader(earlier)
}

// isShortData tells a first row with one cell from a title: its cell is like those below it, in a
// table with no header.
func isShortData(row Row, below []Row) bool {
	return len(below) > 1 && below[0].Line == row.Line+1 && judge(below[0], below[1:]) == isData && judge(row, below) == isData
}

// mayBeTitle spots a row that is narrower than the table, and not just for want of a last name.
func mayBeTitle(row Row, below []Row, g *grid) bool {
	width := usualWidth(below)
	return row.extent() < width &&
		(below[0].Line > row.Line+1 || 2*row.count() <= width || g.separator != 0 && len(row.Cells) < width)
}

// usualWidth is the most common extent of the rows that have several cells.
func usualWidth(rows []Row) int {
	counts := map[int]int{}
	width := 1
	for _, row := range rows {
		if n := row.extent(); n > 1 {
			counts[n]++
			if 10*counts[n] >= len(rows) && (counts[n] > counts[width] || counts[n] == counts[width] && n > width) {
				width = n
			}
		}
	}
	return width
}

// judge weighs each cell of a row against the column below it.
func judge(row Row, below []Row) verdict {
	var votes [isHeader + 1]int
	familiar := 0
	for i, cell := range row.Cells {
		if cell.Text == "" {
			continue
		}
		vote := judgeCell(cell, columnOf(below, i, row))
		if vote == mayBeHeader && (isFamiliar(cell.Text) || isYear(cell) && runsInYears(row)) {
			familiar++
		}
		votes[vote]++
	}
	switch data, header := votes[isData], votes[isHeader]; {
	case data > 0 && data > header+familiar:
		return isData
	case data == 0 && (header > 0 || 2*familiar >= votes[mayBeHeader]):
		return isHeader
	}
	return mayBeHeader
}

// contrasts reports whether some cell of the row is a name above figures.
func contrasts(row Row, below []Row) bool {
	for i, cell := range row.Cells {
		if cell.Text != "" && !isFigure(cell) && mostly(columnOf(below, i, row), isFigure) {
			return true
		}
	}
	return false
}

// columnOf lists a column's values, without the repeats of the header that page breaks leave.
func columnOf(rows []Row, i int, header Row) (cells []Cell) {
	for _, row := range rows {
		if cell := row.cell(i); cell.Text != "" && !isMissing(cell.Text) && !repeats(row, header) {
			cells = append(cells, cell)
		}
	}
	return cells
}

func repeats(row, header Row) bool {
	for i := range max(len(row.Cells), len(header.Cells)) {
		if row.cell(i).Text != header.cell(i).Text {
			return false
		}
	}
	return true
}

var (
	yearText  = regexp.MustCompile(`^(19|20)\d\d$`)
	address   = regexp.MustCompile(`^\S+@\S+\.\S+$|://|^\+?\d[\d ()./:-]{4,}\d$`)
	digitRun  = regexp.MustCompile(`\d+`)
	snakeCase = regexp.MustCompile(`^[a-z]+(_[a-z]+)+$`)
)

func judgeCell(cell Cell, column []Cell) verdict {
	pattern := digitRun.ReplaceAllString(cell.Text, "0")
	hasDigit := func(c Cell) bool { return digitRun.MatchString(c.Text) }
	switch {
	case isMissing(cell.Text):
		return mayBeHeader
	case (isYear(cell) || isDate(cell)) && mostly(column, Cell.isNumber) && !slices.ContainsFunc(column, isYear):
		if isYear(cell) { // It could as well be an amount.
			return mayBeHeader
		}
		return isHeader
	case isFigure(cell) || address.MatchString(cell.Text):
		return isData
	case mostly(column, isFigure) || mostly(column, func(c Cell) bool { return address.MatchString(c.Text) }):
		return isHeader
	case slices.ContainsFunc(column, func(c Cell) bool { return strings.EqualFold(digitRun.ReplaceAllString(c.Text, "0"), pattern) }):
		if isFamiliar(cell.Text) && !hasDigit(cell) {
			return mayBeHeader
		}
		return isData
	case !hasDigit(cell) && len(column) > 1 && all(column, hasDigit),
		snakeCase.MatchString(cell.Text) && all(column, func(c Cell) bool { return c.Text != strings.ToLower(c.Text) }):
		return isHeader
	}
	return mayBeHeader
}

func isYear(c Cell) bool { return yearText.MatchString(c.Text) }

func isDate(c Cell) bool {
	_, ok := readDate(c.Text)
	return ok
}

func isFigure(c Cell) bool { return c.isNumber() || isDate(c) }

func mostly(cells []Cell, is func(Cell) bool) bool { return 3*count(cells, is) > 2*len(cells) }

func all(cells []Cell, is func(Cell) bool) bool {
	return len(cells) > 0 && count(cells, is) == len(cells)
}

func count[T any](items []T, is func(T) bool) (n int) {
	for _, item := range items {
		if is(item) {
			n++
		}
	}
	return n
}

var headerWords = setOf(`account action address age amount answer assignee author category city client code color colour comment comments
	company contact cost count country currency customer date department dept description details email employee first formula group id
	item key kind label language last level link location mail manager message month name names note notes number order organization
	owner person phone postcode price priority product project qty quantity question reason region rep revenue role sales score segment
	sku source stage state status street subject summary supplier surname tag tags task team text time title total type unit url user
	username value vendor year zip nom prénom ville pays nombre ciudad país vorname nachname ort stadt land kunde
	balance credit debit due end hours invoice line period rate salary start units datum betrag`)

// isFamiliar reports whether text is made of the words that headers are made of.
func isFamiliar(text string) bool {
	parts := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ' ' || r == '_' })
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return !headerWords[part] })
}

// soundsLikeHeader reports whether most of a row's cells have a word that headers are made of, or are a month or a year.
func soundsLikeHeader(row Row) bool {
	return 2*count(row.Cells, func(c Cell) bool {
		parts := wordsOf(c.Text)
		return len(parts) == 1 && row.count() > 2 && (months[parts[0]] > 0 || isYear(c)) || hasHeaderWord(c)
	}) > row.count()
}

func hasHeaderWord(c Cell) bool {
	return slices.ContainsFunc(wordsOf(c.Text), func(word string) bool { return headerWords[word] })
}

// isPlainlyHeader asks for more than a header's words, which "Sales, Manager" has too: one of them must be unlike the cells below it.
func isPlainlyHeader(row Row, below []Row) bool {
	hasCapital := func(c Cell) bool { return c.Text != strings.ToLower(c.Text) }
	for i, cell := range row.Cells {
		column := columnOf(below, i, row)
		if hasHeaderWord(cell) && (judgeCell(cell, column) == isHeader || !hasCapital(cell) && all(column, hasCapital)) {
			return soundsLikeHeader(row)
		}
	}
	return false
}

var (
	hump     = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	fullName = regexp.MustCompile(`^\p{Lu}\p{Ll}+( \p{Lu}[\pL'.-]+){1,2}$`)
)

// wordsOf splits a name such as "orderDate" or "Fix Version/s" into words in lower case.
func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(hump.ReplaceAllString(name, "$1 $2")), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// namesOneOfThem spots a person's name above a column of people's names.
func namesOneOfThem(row Row, below []Row) bool {
	isName := func(c Cell) bool { return fullName.MatchString(c.Text) && !soundsLikeHeader(Row{Cells: []Cell{c}}) }
	for i, cell := range row.Cells {
		if isName(cell) && all(columnOf(below, i, row), isName) {
			return true
		}
	}
	return false
}

// runsInYears reports whether a row has several years in sequence, as the header of a cross table has.
func runsInYears(row Row) bool {
	years := slices.DeleteFunc(row.filled(), func(text string) bool { return !yearText.MatchString(text) })
	return len(years) > 1 && slices.IsSorted(years) && len(slices.Compact(slices.Clone(years))) == len(years)
}

// Distinct tidies names, and numbers the missing and the repeated: amount, amount_2, column_3.
func Distinct(names []string) []string {
	tidy, wanted := make([]string, len(names)), map[string]bool{}
	for i, name := range names {
		tidy[i] = trim(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " "))
		wanted[strings.ToLower(tidy[i])] = true
	}
	taken := map[string]bool{}
	for i, own := range tidy {
		base := own
		if base == "" {
			base = fmt.Sprint("column_", i+1)
		}
		name := base
		for n := 2; taken[strings.ToLower(name)] || name != own && wanted[strings.ToLower(name)]; n++ {
			name = fmt.Sprint(base, "_", n)
		}
		tidy[i], taken[strings.ToLower(name)] = name, true
	}
	return tidy
}
