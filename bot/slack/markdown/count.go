package markdown

import (
	"regexp"
	"strings"
)

// standalone matches a line that may become a block of its own, however deep in quotes and lists: a heading,
// a rule, a heading's underline or a table's delimiter row.
var standalone = regexp.MustCompile(
	`^(?:[ \t>]|(?:[-*+]|\d+[.)])[ \t])*(?:#{1,6}(?:\s|$)|(?:=+|[|:\s]*-[-|:\s]*|(?:[*_]\s*){3,})\s*$)`)

// Blocks returns an upper bound for the number of blocks that Slack expands a piece to: one for each heading,
// table and rule, and one for each run of other text between them.
func Blocks(piece string) int {
	return tally{}.plus(unixLines.Replace(piece)).blocks
}

// A tally counts blocks as lines arrive.
type tally struct {
	blocks int
	inRun  bool
	fence  string // the marker of the open fence
	// After an indented fence only a full parser knows what is code, so from there on every line counts.
	unsure bool
}

func (t tally) plus(text string) tally {
	for line := range strings.SplitSeq(text, "\n") {
		t.add(line)
	}
	return t
}

func (t *tally) add(line string) {
	switch {
	case t.fence != "":
		if closes(line, t.fence) {
			t.fence = ""
		}
	case isBlank(line):
	case standalone.MatchString(line):
		t.blocks++
		t.inRun = false
	default:
		if !t.inRun {
			t.blocks++
			t.inRun = true
		}
		if f, ok := parseFence(line); ok {
			if t.unsure = t.unsure || f.lead != ""; !t.unsure {
				t.fence = f.marker
			}
		}
	}
}
