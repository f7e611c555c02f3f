package markdown

import (
	"regexp"
	"strings"
)

// maxFenceLine bounds the marker and the language, which are repeated in every piece that a fence spans.
const maxFenceLine = 200

var fenceStart = regexp.MustCompile("^((?:[ \t]|(?:[-*+]|\\d+[.)])[ \t])*)(`{3,}|~{3,})")

// A fence is the line that opens a code block.
type fence struct {
	lead   string // indentation and list markers
	marker string
	info   string
}

func parseFence(line string) (fence, bool) {
	m := fenceStart.FindStringSubmatch(line)
	if m == nil {
		return fence{}, false
	}
	f := fence{lead: m[1], marker: m[2], info: line[len(m[0]):]}
	return f, f.marker[0] == '~' || !strings.Contains(f.info, "`")
}

func closes(line, marker string) bool {
	line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(line, " "), " "), " ")
	return strings.HasPrefix(line, marker) && isBlank(strings.TrimLeft(line, marker[:1]))
}

// read takes the code that follows f from lines and brings it to the margin, since Slack flattens a fence inside
// a list item to plain text. It returns the lines that are left.
func (f fence) read(lines []string) (block, []string) {
	var body []string
	if len(f.info) > maxFenceLine {
		body, f.info = append(body, invisible+f.info), ""
	}
	for len(lines) > 0 {
		line := outdent(lines[0], len(f.lead))
		if lines = lines[1:]; closes(line, f.marker) {
			break
		}
		body = append(body, line)
	}
	outdentItem(lines, len(f.lead))
	return codeBlock(f.marker, f.info, body), lines
}

// outdentItem moves the rest of a list item after its fence, or it would read as indented code.
func outdentItem(lines []string, width int) {
	for i, line := range lines {
		moved := outdent(line, width)
		if fenceStart.MatchString(line) || moved == line && line != "" {
			return
		}
		lines[i] = moved
	}
}

func codeBlock(marker, info string, lines []string) block {
	return block{kind: code, open: marker + info + "\n", body: strings.Join(lines, "\n"), close: "\n" + marker}
}

func outdent(line string, width int) string {
	return line[min(width, len(line)-len(strings.TrimLeft(line, " \t"))):]
}
