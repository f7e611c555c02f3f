package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// This file knows the headers that take more than one row.

var unitText = regexp.MustCompile(`^([(\[].{1,12}[)\]]|\p{Sc}|%|[A-Z]{3}|[kmc]?[gml]|s|h|min|pcs|°[CF])$`)

// holdsUnits spots a row with nothing but units, each above figures.
func holdsUnits(row Row, below []Row) bool {
	for i, cell := range row.Cells {
		if strings.Trim(cell.Text, "-") != "" && !isMissing(cell.Text) && (!unitText.MatchString(cell.Text) || isFigure(cell) || !all(columnOf(below, i, row), isFigure)) {
			return false
		}
	}
	return slices.ContainsFunc(row.filled(), func(text string) bool { return unitText.MatchString(text) || strings.Trim(text, "-") == "" })
}

// continuesHeader tells a second row of headings from a record with words for its figures, such as
// "Ann, absent, excused". Both have text above figures, but a record has a label of its own.
func continuesHeader(header, row Row, below []Row) bool {
	if len(below) > 2 && !slices.ContainsFunc(below[0].Cells, isFigure) { // It may be a third.
		below = below[1:]
	}
	if row.gap || repeats(row, header) || slices.ContainsFunc(row.Cells, isFigure) {
		return false
	}
	label, othersHaveLabels := row.cell(0), len(columnOf(below, 0, row)) == len(below)
	if !contrasts(row, below) { // Above words, as in a survey, it must name columns that the header does not, or name them again.
		return restates(header, row, below) || label.blank() && othersHaveLabels && row.count() > 1 && fillsGaps(row, header)
	}
	if label.blank() {
		return row.count() > 1 && (fillsGaps(row, header) || othersHaveLabels && isVaried(row))
	}
	noLabel := row.count() == header.count() && row.count() > 2 && mostly(columnOf(below, 0, row), isFigure) && !isMissing(label.Text)
	return label.Text == header.cell(0).Text || soundsLikeHeader(row) && row.count() > 1 || noLabel && isVaried(row)
}

var question = regexp.MustCompile(`[\pL)] ?[?？](\s|$)|^\{"ImportId"`)

// restates spots a row in which half the cells, and at least two, spell their heading anew or are a survey's question above its answers.
func restates(header, row Row, below []Row) bool {
	asks := func(c Cell) bool { return question.MatchString(c.Text) }
	letters := func(c Cell) string { return strings.Join(wordsOf(c.Text), "") }
	n := 0
	for i, cell := range row.Cells {
		heading := header.cell(i)
		echoes := func(c Cell) bool { return letters(c) == letters(heading) }
		column := columnOf(below, i, header)
		if echoes(cell) && (cell.Text != heading.Text || hasHeaderWord(cell)) && !slices.ContainsFunc(column, echoes) ||
			asks(cell) && 4*count(column, asks) < len(column) {
			n++
		}
	}
	return n > 1 && 2*n >= row.count()
}

// standsOut spots a row that may be headings in any wording: it has a phrase above figures, or most of its cells are
// unlike all below them. A record could be so too.
func standsOut(header, row Row, below []Row) bool {
	if row.count() < 2 || repeats(row, header) || slices.ContainsFunc(row.Cells, isFigure) {
		return false
	}
	unlike := 0
	for i, cell := range row.Cells {
		column, length := columnOf(below, i, header), len(wordsOf(cell.Text))
		namesColumn := func(c Cell) bool {
			return slices.ContainsFunc(wordsOf(c.Text), func(word string) bool {
				return headerWords[word] || slices.Contains(wordsOf(header.cell(i).Text), word)
			})
		}
		switch {
		case length == 0 || isMissing(cell.Text) || len(column) < 2:
		case mostly(column, isFigure) && (length > 1 || namesColumn(cell)):
			return true
		case judgeCell(cell, column) == isHeader, namesColumn(cell) && !slices.ContainsFunc(column, namesColumn),
			length > 2 && all(column, func(c Cell) bool { return len(wordsOf(c.Text)) < length }):
			unlike++
		}
	}
	return 3*unlike > 2*row.count()
}

// isVaried reports whether no cell of a row repeats another, as "pending, pending" does.
func isVaried(row Row) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(row.filled())))) == row.count()
}

// fillsGaps reports whether a row has a cell where another has none.
func fillsGaps(row, other Row) bool {
	for i, cell := range row.Cells {
		if !cell.blank() && other.cell(i).blank() {
			return true
		}
	}
	return false
}

// headsGroups spots a row that the header below it needs, for the names that it lacks or to tell its repeats apart.
func headsGroups(row, header Row) bool {
	return !header.gap && row.count() > 1 && hasOnlyHeadings(row) && fillsGaps(header, row) &&
		(fillsGaps(row, header) || !isVaried(header))
}

// mergeHeaders names each column by its group and its own heading. A group reaches to the next one.
func mergeHeaders(groups, headings Row, width int) []string {
	names, group := make([]string, width), ""
	for i := range names {
		own := headings.cell(i).Text
		if own == "" || own == groups.cell(i).Text {
			group, names[i] = "", groups.cell(i).Text
			continue
		}
		group = cmp.Or(groups.cell(i).Text, group)
		names[i] = strings.TrimSpace(group + " " + own)
	}
	return names
}

// hasOnlyHeadings reports whether a row has no figures but years.
func hasOnlyHeadings(row Row) bool { return count(row.Cells, isFigure) == count(row.Cells, isYear) }
