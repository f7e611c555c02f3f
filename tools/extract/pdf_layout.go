package extract

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A PDF only places words, so structure is inferred. Distances are in heights of a word.
const (
	columnGap       = 0.9
	maxLineGap      = 0.6
	paragraphGap    = 0.25 // more than between lines
	headingHeight   = 1.15
	maxHeadingWords = 14
	maxRowWords     = 200
)

var listMarker = regexp.MustCompile(`^(\pP|\pS|\(?\w{1,2}[.)]|\d+(\.\d+)+\.?)$`)

// layout is a page's lines and what is usual among them.
type layout struct {
	lines           [][]word
	height, lineGap float64
	writesSpaces    bool
}

// pageMarkdown parts paragraphs with a blank line and columns with a bar, and marks large lines as headings.
func pageMarkdown(lines [][]word) string {
	if len(lines) == 0 {
		return ""
	}
	page := measure(lines)
	var text strings.Builder
	for i, line := range lines {
		if i > 0 && page.startsParagraph(i) {
			text.WriteString("\n")
		}
		if page.isHeading(line) {
			text.WriteString("## ")
		}
		text.WriteString(line[0].text)
		for j := 1; j < len(line); j++ {
			if page.startsColumn(i, j) {
				text.WriteString(" |")
			}
			text.WriteString(" " + line[j].text)
		}
		text.WriteString("\n")
	}
	return text.String() + "\n"
}

func measure(lines [][]word) layout {
	var heights []float64
	gaps, written := []float64{math.Inf(1)}, 0
	for i, line := range lines {
		if i > 0 && lines[i-1][0].bottom > line[0].bottom {
			gaps = append(gaps, lines[i-1][0].bottom-line[0].top)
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
	above, first := l.lines[i-1][0], l.lines[i][0]
	return above.bottom-first.top > l.lineGap+paragraphGap*l.height || above.top < first.bottom ||
		l.isHeading(l.lines[i-1]) != l.isHeading(l.lines[i])
}

func (l layout) isHeading(line []word) bool {
	return len(line) <= maxHeadingWords &&
		!slices.ContainsFunc(line, func(w word) bool { return w.height() <= headingHeight*l.height }) &&
		slices.ContainsFunc(line, func(w word) bool { return strings.ContainsFunc(w.text, unicode.IsLetter) })
}

// startsColumn reports whether word j of line i follows a wide gap, or a narrow one that runs on into a neighbouring
// line with no space written in either.
func (l layout) startsColumn(i, j int) bool {
	before, w := l.lines[i][j-1], l.lines[i][j]
	switch {
	case j == 1 && listMarker.MatchString(before.text):
		return false
	case w.left-before.right > columnGap*w.height():
		return true
	case w.afterWrittenSpace || !l.writesSpaces:
		return false
	}
	return i > 0 && hasGap(l.lines[i-1], before.right, w.left) || i+1 < len(l.lines) && hasGap(l.lines[i+1], before.right, w.left)
}

func hasGap(line []word, left, right float64) bool {
	for j := 1; j < min(len(line), maxRowWords); j++ {
		if !line[j].afterWrittenSpace && max(left, line[j-1].right) < min(right, line[j].left) {
			return true
		}
	}
	return false
}
