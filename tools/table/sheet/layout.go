package sheet

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"chief/words"
)

// This file finds where tables lie on a sheet, and the remarks between and below them.

// sides splits a grid at each blank column that has a table on either side. A mere spacer has no labels to its right.
func (g *grid) sides() []*grid {
	rows, _ := sample(g.rows) // An error is met again when the table is read.
	for blank := 2; blank < usualWidth(rows)+g.width; blank++ {
		if slices.ContainsFunc(rows, func(row Row) bool { return !row.cell(blank).blank() }) ||
			!slices.ContainsFunc(rows, func(row Row) bool { return !row.cell(blank + 1).blank() }) {
			continue
		}
		if left, right := g.columns(0, blank), g.columns(blank+1, maxColumns); left.standsAlone() && right.standsAlone() {
			return append([]*grid{left}, right.sides()...)
		}
	}
	return []*grid{g}
}

// standsAlone reports whether a grid has a header, labels down its first column, and figures.
func (g *grid) standsAlone() bool {
	rows, _ := sample(g.rows)
	if len(rows) < 2 {
		return false
	}
	rows = rows[findStart(rows):]
	first := columnOf(rows[1:], 0, rows[0])
	return rows[0].count() > 1 && contrasts(rows[0], rows[1:]) && 4*len(first) >= 3*len(rows[1:]) && (g.left == 0 || !mostly(first, Cell.isNumber))
}

// columns returns the part of a grid from one column up to another.
func (g *grid) columns(from, to int) *grid {
	part := g.where(func(row Row) Row {
		row.Cells = row.Cells[min(from, len(row.Cells)):min(to, len(row.Cells))]
		return row
	})
	part.left, part.width = g.left+from, max(0, min(g.width, to)-from)
	return part
}

// below returns the part of a grid from a line on.
func (g *grid) below(line int) *grid {
	return g.where(func(row Row) Row {
		if row.Line < line {
			return Row{}
		}
		return row
	})
}

func (g *grid) where(cut func(Row) Row) *grid {
	part := *g
	part.rows = func(yield func(Row, error) bool) {
		dropped := false
		for row, err := range g.rows {
			row = cut(row)
			row.gap = row.gap || dropped
			if dropped = err == nil && row.extent() == 0; !dropped && !yield(row, err) {
				return
			}
		}
	}
	return &part
}

// firstTable returns the index of a sample's first table, below any titles and details, and of what follows it.
func firstTable(rows []Row) (start, end int) {
	top := 0
	for i := 1; i < len(rows); i++ {
		header := i + titles(rows[i:])
		if !rows[i].gap || !opensTable(rows[header:]) || slices.ContainsFunc(rows[:i], func(row Row) bool { return repeats(row, rows[header]) }) {
			continue
		}
		if holdsTable(rows[top:i], rows[header]) {
			rows = rows[:i]
		} else {
			top, i = header, header
		}
	}
	return top + findStart(rows[top:]), len(rows)
}

// titles counts the rows of one cell with which some rows begin.
func titles(rows []Row) (n int) {
	for n < len(rows)-1 && rows[n].count() == 1 {
		n++
	}
	return n
}

// opensTable reports whether some rows, which follow a gap, begin with a header.
func opensTable(rows []Row) bool {
	end := 1
	for end < len(rows) && !rows[end].gap {
		end++
	}
	first, below := rows[0], rows[1:end]
	return len(below) > 0 && first.count() > 1 && (soundsLikeHeader(first) || isFamiliar(first.first()) || contrasts(first, below)) && judge(first, below) == isHeader
}

// holdsTable tells a table from titles, and from details such as "Customer, Acme" and "Period, March".
func holdsTable(rows []Row, nextHeader Row) bool {
	rows = rows[findStart(rows):]
	first, below := rows[0], rows[1:]
	isKey := func(c Cell) bool { return isFamiliar(c.Text) }
	switch {
	case len(rows) > maxTitleRows/2:
		return true
	case first.count() < 2 || slices.ContainsFunc(rows, func(row Row) bool { return strings.HasSuffix(row.first(), ":") && summaryLabel(row) == "" }):
		return false
	case soundsLikeHeader(first):
		return len(below) > 1 || contrasts(first, below) || first.count() >= nextHeader.count()
	case first.count() > 2:
		return len(below) > 1 || contrasts(first, below)
	}
	labels, values := columnOf(below, first.extent()-2, first), columnOf(below, first.extent()-1, first)
	return !mostly(labels, isKey) && len(values) > 1 && (all(values, Cell.isNumber) || all(values, isDate))
}

// pattern is what a table's first rows lead one to expect of the others: a draft of each column.
type pattern []*Column

func patternOf(rows []Row, width int, g *grid, options Options) pattern {
	if gap := slices.IndexFunc(rows[min(2, len(rows)):], func(row Row) bool { return row.gap }); gap >= 0 {
		rows = rows[:2+gap]
	}
	drafts := make(pattern, width)
	for i := range drafts {
		var p profile
		for _, row := range rows {
			p.add(row.cell(i), row.Line)
		}
		drafts[i] = &Column{index: i}
		if p.settle(drafts[i], notation{grid: g, Options: options}); p.marks.shown("point", "comma") == "" && g.separator == ';' {
			drafts[i].decimal = ','
		}
	}
	return drafts
}

func (c *Column) holdsFigures() bool { return c.Type.IsNumeric() || c.Type.IsCalendar() }

// isProse spots a row that is a phrase, not a record: it has few cells or too many, and no figure where records have one.
func (p pattern) isProse(row Row) bool {
	n := row.count()
	if n > 1 && row.extent() <= len(p) && 2*n > len(p) || len(p) == 1 {
		return false
	}
	return p.lacksFigures(row) || n == 1 && !slices.ContainsFunc(p, (*Column).holdsFigures)
}

// lacksFigures reports whether records have figures, and a row has none in their place.
func (p pattern) lacksFigures(row Row) bool {
	return slices.ContainsFunc(p, (*Column).holdsFigures) &&
		!slices.ContainsFunc(p, func(c *Column) bool { return c.holdsFigures() && isFigure(row.cell(c.index)) })
}

// isHeading spots a row that has a header's words where records have figures.
func (p pattern) isHeading(row Row) bool {
	return slices.ContainsFunc(p, func(c *Column) bool {
		text := row.cell(c.index).Text
		return text != "" && isLetter(text[0]) && c.holdsFigures() && isFamiliar(text)
	}) && soundsLikeHeader(row)
}

var (
	remarkStart = regexp.MustCompile(`(?i)^([#*] |©|(source|notes?):|(report|generated|exported|printed|copyright|confidential)\b|end of |\(?\d+ (rows|records))`)
	stampStart  = regexp.MustCompile(`(?i)^((generated|exported|printed|created|prepared|run) (by|on|at|date)\b|(row|record) count|(number of|total) (rows|records))`)
	pageNumber  = regexp.MustCompile(`(?i)^(page|seite|página) \d+( ?(of|von|de|sur|/) ?\d+)?$`)
)

// isStamp spots what a program says of its own report, such as "Printed by, Ann".
func (p pattern) isStamp(row Row) bool {
	return len(p) > 1 && row.count() <= 2 && (stampStart.MatchString(row.first()) || row.count() == 1 && pageNumber.MatchString(row.first()))
}

// remarks counts the rows, from the first on, that read as remarks. The first must be set apart, or start as remarks do.
func (p pattern) remarks(rows []Row, previous Row) (n int) {
	apart := rows[0].gap && (!previous.gap || strings.Contains(rows[0].first(), " "))
	isRemark := func(row Row) bool {
		isDetail := row.count() == 2 && strings.HasSuffix(row.first(), ":")
		return p.isProse(row) || p.isStamp(row) || apart && (isDetail || p.lacksFigures(row)) && summaryLabel(row) == ""
	}
	for n < len(rows) && isRemark(rows[n]) {
		n++
	}
	isSentence := rows[0].count() == 1 && strings.Count(rows[0].first(), " ") > 3
	if n > 0 && (apart || isSentence || p.isStamp(rows[0]) || remarkStart.MatchString(rows[0].first()) || summaryLabel(previous) != "") {
		return n
	}
	return 0
}

// isRoutine reports whether a row is surely data, whatever surrounds it.
func (p pattern) isRoutine(row Row) bool {
	return !row.gap && row.extent() <= len(p) && !p.isProse(row) && !p.isStamp(row) && !p.isHeading(row) && !p.mayBeSummary(row)
}

// findEnd finds where the table gives way to remarks or to another table, and leaves out the remarks at its page breaks.
func (t *Table) findEnd(p pattern) {
	previous := Row{}
	var aside []Row
	parts := 1
	for rows := range windows(t.grid.below(t.headerLine+1).rows, maxTitleRows) {
		rows[0].gap = rows[0].gap && previous.Line > 0
		n := p.remarks(rows, previous)
		if again := slices.IndexFunc(rows[:n], func(row Row) bool { return repeats(row, t.header) }); again >= 0 {
			n = again
		}
		if repeats(rows[0], t.header) && (rows[0].gap || t.skip[previous.Line]) {
			parts++
		}
		switch {
		case t.skip[rows[0].Line] || previous.Line == 0:
		case t.givesWay(rows, n, p.isHeading(rows[0])):
			t.endLine, t.hasNext = rows[0].Line, true
		case n == len(rows) && n < maxTitleRows:
			t.endLine = rows[0].Line
			t.leaveOut(n, "%s below the table, starting with %s", words.Count(n, "row"), quote(rows[0]))
		case n == len(rows):
		case repeats(rows[n], t.header) || n > 0 && p.isStamp(rows[0]) && pageNumber.MatchString(rows[0].first()):
			for _, row := range rows[:n] {
				t.skip[row.Line], aside = true, append(aside, row)
			}
		}
		if previous = rows[0]; t.endLine > 0 {
			break
		}
	}
	if parts > 1 {
		t.note("The sheet has %d tables or pages with the same header, which I read as one", parts)
	}
	if aside != nil {
		t.leaveOut(len(aside), "%s between the parts of the table, starting with %s", words.Count(len(aside), "row"), quote(aside[0]))
	}
}

// givesWay reports whether another table's header is among the first rows, set apart and after at most so many remarks.
func (t *Table) givesWay(rows []Row, remarks int, apart bool) bool {
	for i, row := range rows[:min(remarks+1, len(rows))] {
		if apart = apart || row.gap; apart && !repeats(row, t.header) && opensTable(rows[i:]) {
			return true
		}
	}
	return false
}

// windows yields a copy of each row, with as many of those that follow it as make size.
func windows(rows iter.Seq2[Row, error], size int) iter.Seq[[]Row] {
	return func(yield func([]Row) bool) {
		var window []Row
		for row, err := range rows {
			if err != nil { // It is met again in the survey.
				return
			}
			if window = append(window, row.clone()); len(window) == size {
				if !yield(window) {
					return
				}
				window = window[1:]
			}
		}
		for len(window) > 0 && yield(window) {
			window = window[1:]
		}
	}
}
