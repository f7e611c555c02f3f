package extract

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// A PDF only places words, so structure is inferred. Distances are in heights of a word.
const (
	maxLineGap      = 0.6
	paragraphGap    = 0.25 // more than between lines
	headingHeight   = 1.15
	maxHeadingWords = 14
)

// layout is a page's lines and what is usual among them.
type layout struct {
	lines           [][]word
	height, lineGap float64
	writesSpaces    bool
}

// pdfWriter writes pages as Markdown.
type pdfWriter struct {
	text strings.Builder
	// carried are the columns of the last page's longest table, which may go on without its header.
	carried row
}

// page parts paragraphs with a blank line and columns with a bar, and marks large lines as headings.
func (w *pdfWriter) page(lines [][]word) {
	if len(lines) == 0 {
		return
	}
	page := measure(lines)
	for i, text := range w.lineTexts(page.rows()) {
		if text == "" {
			continue
		}
		if i > 0 && page.startsParagraph(i) {
			w.text.WriteString("\n")
		}
		if page.isHeading(lines[i]) {
			w.text.WriteString("## ")
		}
		w.text.WriteString(text + "\n")
	}
	w.text.WriteString("\n")
}

func (w *pdfWriter) lineTexts(rows []row) (texts []string) {
	rejoin(rows)
	carried, longest := w.carried, 1
	w.carried = nil
	for len(rows) > 0 {
		if len(rows[0]) == 0 {
			texts, rows = append(texts, ""), rows[1:]
			continue
		}
		table := rows[:tableLength(rows)]
		columns := columnsOf(table)
		if len(columns) > 2 && len(carried) > len(columns) && carried.fits(table) {
			columns = carried
		}
		if len(columns) > 2 && len(table) > 1 { // Only the first table can be the last page's.
			carried = nil
		}
		if len(table) > longest {
			w.carried, longest = columns, len(table)
		}
		texts, rows = append(texts, tableLines(table, columns)...), rows[len(table):]
	}
	return texts
}

// rows returns each line as its cells.
func (l layout) rows() []row {
	rows := make([]row, len(l.lines))
	for i, line := range l.lines {
		cell, texts, justified := line[0], []string{}, l.isJustified(i)
		for j, w := range line {
			cell.left, cell.right, texts = min(cell.left, w.left), max(cell.right, w.right), append(texts, w.text)
			if j+1 == len(line) || l.startsColumn(i, j+1, justified) {
				cell.text = inReadingOrder(texts)
				rows[i] = append(rows[i], cell)
				cell, texts = line[min(j+1, len(line)-1)], nil
			}
		}
	}
	return rows
}

func measure(lines [][]word) layout {
	var heights []float64
	gaps, written := []float64{math.Inf(1)}, 0
	for i, line := range lines {
		if i > 0 && last(lines[i-1]).bottom > line[0].bottom {
			gaps = append(gaps, last(lines[i-1]).bottom-line[0].top)
		}
		for _, w := range line {
			heights = append(heights, w.height())
			if w.afterWrittenSpace {
				written++
			}
		}
	}
	slices.Sort(heights)
	slices.Sort(gaps)
	height := heights[len(heights)/2]
	return layout{lines, height, max(0, min(gaps[len(gaps)/5], maxLineGap*height)), written > len(heights)/10}
}

func (l layout) startsParagraph(i int) bool {
	above, first := last(l.lines[i-1]), l.lines[i][0]
	return above.bottom-first.top > l.lineGap+paragraphGap*l.height || above.top < first.bottom ||
		l.isHeading(l.lines[i-1]) != l.isHeading(l.lines[i])
}

func (l layout) isHeading(line []word) bool {
	return len(line) <= maxHeadingWords &&
		!slices.ContainsFunc(line, func(w word) bool { return w.height() <= headingHeight*l.height }) &&
		slices.ContainsFunc(line, func(w word) bool { return strings.ContainsFunc(w.text, unicode.IsLetter) })
}
