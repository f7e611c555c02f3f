package markdown

import "strings"

type kind int

const (
	prose kind = iota
	code
	table
)

// A block is a stretch of Markdown that is best kept in one message.
type block struct {
	kind   kind
	spaced bool   // a blank line comes before it
	open   string // a fence's first line or a table's header, repeated after a cut
	body   string
	close  string // a fence's last line, repeated before a cut
}

func (b block) String() string { return strings.TrimSuffix(b.open+b.body+b.close, "\n") }

var unixLines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func parse(text string) []block {
	var blocks []block
	spaced := false
	for lines := strings.Split(unixLines.Replace(text), "\n"); len(lines) > 0; {
		if isBlank(lines[0]) {
			spaced, lines = true, lines[1:]
			continue
		}
		var next []block
		next, lines = read(lines)
		for _, b := range next {
			b.spaced = spaced || b.kind == table
			spaced = b.kind == table // or the next line would join it as a row
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// read takes the construct that starts at lines[0], and returns its blocks and the lines that are left.
func read(lines []string) ([]block, []string) {
	f, fenced := parseFence(lines[0])
	switch {
	case fenced && len(f.marker) > maxFenceLine:
		return []block{{body: invisible + lines[0]}}, lines[1:]
	case fenced:
		b, rest := f.read(lines[1:])
		if isBlank(f.lead) {
			return []block{b}, rest
		}
		return []block{{body: f.lead}, b}, rest
	case startsTable(lines):
		return readTable(lines)
	case standalone.MatchString(lines[0]):
		return []block{{body: lines[0]}}, lines[1:]
	}
	end := 1
	for end < len(lines) && !endsParagraph(lines[end:]) {
		end++
	}
	return []block{{body: strings.Join(lines[:end], "\n")}}, lines[end:]
}

func endsParagraph(lines []string) bool {
	return isBlank(lines[0]) || fenceStart.MatchString(lines[0]) || standalone.MatchString(lines[0]) || startsTable(lines)
}

func isBlank(line string) bool { return strings.Trim(line, " \t") == "" }
