package extract

import (
	"math"
	"regexp"
	"strings"
)

// Which gaps in a line part columns. Distances are in heights of a word.
const (
	columnGap   = 0.9
	usualSpace  = 0.25
	evenSpace   = 0.1 // by which the spaces in a line of prose may differ
	maxIndent   = 4   // from a list's marker to its text
	sameEdge    = 0.02
	maxRowWords = 200
)

var listMarker = regexp.MustCompile(`^(\pP|\pS|\(?\w{1,2}[.)]|\d\d?(\.\d\d?)+\.?)$`)

// startsColumn reports whether word j of line i follows a wide gap, or a narrow one without a written space that runs
// on into a neighbouring line.
func (l layout) startsColumn(i, j int, justified bool) bool {
	before, w := l.lines[i][j-1], l.lines[i][j]
	gap := gapBefore(l.lines[i], j)
	switch {
	case j == 1 && listMarker.MatchString(before.text) && gap.width() < maxIndent*w.height() && direction(w.text) != 0:
		return false
	case isWide(gap) && !justified:
		return true
	case w.afterWrittenSpace:
		return false
	}
	return l.gapNear(i, func(other word) bool {
		return isWide(other) && endAlike(gap, other) || l.writesSpaces && !other.afterWrittenSpace && overlaps(gap, other)
	})
}

// gapBefore returns the space before word j, as a word.
func gapBefore(line []word, j int) word {
	gap := line[j]
	gap.left, gap.right = line[j-1].right, line[j].left
	return gap
}

func isWide(gap word) bool { return gap.width() > columnGap*gap.height() }

func startAlike(a, b word) bool { return math.Abs(a.left-b.left) < sameEdge*a.height() }

func endAlike(a, b word) bool { return math.Abs(a.right-b.right) < sameEdge*a.height() }

// gapNear reports whether the line above or below line i has such a gap.
func (l layout) gapNear(i int, such func(gap word) bool) bool {
	for _, near := range []int{i - 1, i + 1} {
		for j := 1; near >= 0 && near < len(l.lines) && j < min(len(l.lines[near]), maxRowWords); j++ {
			if such(gapBefore(l.lines[near], j)) {
				return true
			}
		}
	}
	return false
}

// isJustified reports whether line i is prose whose spaces were stretched to fill it. All that they gained together is
// too little for the next line's first word, and, unlike a table's, the last of them lines up with no other.
func (l layout) isJustified(i int) bool {
	line := l.lines[i]
	if len(line) < 2 || i+1 == len(l.lines) || !isProse(line) || !isProse(l.lines[i+1]) {
		return false
	}
	var gap word
	gained := 0.0
	for j := 1; j < len(line); j++ {
		gap = gapBefore(line, j)
		gained += gap.width() - usualSpace*gap.height()
	}
	return gained < l.lines[i+1][0].width()+gap.height() &&
		!l.gapNear(i, func(other word) bool {
			return (isWide(other) || !other.afterWrittenSpace) && (startAlike(gap, other) || endAlike(gap, other))
		})
}

// isProse reports whether a line is at least half words, and evenly spaced but for the ends of clauses.
func isProse(line []word) bool {
	lettered, space := 0, word{}
	for j, w := range line {
		if direction(w.text) != 0 {
			lettered++
		}
		if j == 0 || strings.TrimRight(line[j-1].text, ".,:;!?") != line[j-1].text {
			continue
		}
		gap := gapBefore(line, j)
		if gap.isLevelWith(space) && math.Abs(gap.width()-space.width()) > evenSpace*gap.height() {
			return false
		}
		space = gap
	}
	return 2*lettered >= len(line) && lettered >= min(len(line), 2)
}
