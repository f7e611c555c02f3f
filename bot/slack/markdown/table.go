package markdown

import (
	"regexp"
	"slices"
	"strings"
)

// Slack's limits for tables.
const (
	maxRows       = 100 // with the header
	maxColumns    = 20
	maxTableBytes = 10_000 // of all tables in a message
)

var (
	delimiterRow = regexp.MustCompile(`^[\s|]*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?\s*$`)
	dashes       = regexp.MustCompile(`-+`)
)

func startsTable(lines []string) bool {
	return len(lines) > 1 && strings.ContainsAny(lines[1], "|:") && delimiterRow.MatchString(lines[1]) &&
		!strings.HasPrefix(strings.TrimSpace(lines[0]), ">")
}

// readTable takes a table from lines and returns it in a form that Slack accepts, with the lines that are left.
func readTable(lines []string) ([]block, []string) {
	end := 2
	for end < len(lines) && strings.Contains(lines[end], "|") && !fenceStart.MatchString(lines[end]) {
		end++
	}
	rows := make([][]string, end)
	width, longest := 0, 0
	for i, line := range lines[:end] {
		if i == 1 {
			line = dashes.ReplaceAllString(line, "---")
		}
		rows[i] = cells(line)
		width, longest = max(width, len(rows[i])), max(longest, len(formatRow(rows[i])))
	}
	// Cells beyond the header's would be dropped.
	rows[0] = append(rows[0], make([]string, width-len(rows[0]))...)
	for i := range width {
		if i == len(rows[1]) {
			rows[1] = append(rows[1], "")
		}
		if rows[1][i] == "" {
			rows[1][i] = "---"
		}
	}
	if header := len(formatRow(rows[0]) + formatRow(rows[1])); header+max(header, longest)+2 > maxTableBytes {
		return []block{codeBlock("```", "", formatRows(rows))}, lines[end:]
	}
	return tableBlocks(rows), lines[end:]
}

// tableBlocks lays out a table that is too wide as several, each led by the first column.
func tableBlocks(rows [][]string) []block {
	var blocks []block
	for from := 1; from == 1 || from < len(rows[0]); from += maxColumns - 1 {
		part := make([][]string, len(rows))
		for i, row := range rows {
			part[i] = slices.Concat(row[:1], row[min(from, len(row)):min(from+maxColumns-1, len(row))])
		}
		lines := formatRows(part)
		blocks = append(blocks, block{kind: table, open: lines[0] + "\n" + lines[1] + "\n", body: strings.Join(lines[2:], "\n")})
	}
	return blocks
}

// cells splits a row at its unescaped pipes. There is always at least one cell.
func cells(line string) []string {
	line = strings.TrimPrefix(strings.TrimSpace(line), "|")
	var row []string
	start := 0
	for i := range len(line) {
		if line[i] == '|' && (i == 0 || line[i-1] != '\\') {
			row, start = append(row, strings.TrimSpace(line[start:i])), i+1
		}
	}
	if start < len(line) || row == nil {
		row = append(row, strings.TrimSpace(line[start:]))
	}
	return row
}

func formatRow(row []string) string { return "| " + strings.Join(row, " | ") + " |" }

func formatRows(rows [][]string) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = formatRow(row)
	}
	return lines
}
