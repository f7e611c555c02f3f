package table

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
)

// FromRows makes a CSV file of a table that was pasted as cells.
func FromRows(rows [][]string) []byte {
	var file bytes.Buffer
	file.WriteString("sep=,\n")             // Spares the reader a guess, and says that the commas are not the person's.
	_ = csv.NewWriter(&file).WriteAll(rows) // A buffer takes every write.
	return file.Bytes()
}

// FindInText takes tab-separated and Markdown tables out of a message, with any code fence that
// holds nothing else.
func FindInText(text string) (rest string, tables [][][]string) {
	return find(text, pipeTable, tabTable)
}

// find tries each reader at each line. A reader says how many lines it took.
func find(text string, readers ...func(lines []string) (rows [][]string, n int)) (rest string, tables [][][]string) {
	lines := strings.Split(fenceOnOwnLine(text), "\n")
	var kept []string
	for len(lines) > 0 {
		var rows [][]string
		n := 0
		for i := 0; i < len(readers) && n == 0; i++ {
			rows, n = readers[i](lines)
		}
		if n == 0 {
			kept, lines = append(kept, lines[0]), lines[1:]
			continue
		}
		tables, lines = append(tables, rows), lines[n:]
		if last := len(kept) - 1; last >= 0 && len(lines) > 0 && isFence(kept[last]) && isFence(lines[0]) {
			kept, lines = kept[:last], lines[1:]
		}
	}
	if tables == nil {
		return text, nil
	}
	return strings.TrimSpace(strings.Join(kept, "\n")), tables
}

var (
	fence      = regexp.MustCompile("(?s)```(.*?)```")
	pipeRule   = regexp.MustCompile(`^\s*\|?\s*:?-+:?\s*([|+]\s*:?-+:?\s*)*\|?\s*$`)
	pipeCell   = regexp.MustCompile(`((?:\\.|<[^<>\s|]+\|[^<>|]*>|[^|])*)\|`)
	codeInLine = regexp.MustCompile(`(?m)[{};]\s*$|\t(//|/\*|:?= )`)
)

// fenceOnOwnLine undoes Slack's habit of setting a fence against the first and last line of a table.
func fenceOnOwnLine(text string) string {
	return fence.ReplaceAllStringFunc(text, func(block string) string {
		inner := strings.Trim(block, "`")
		if first, _, _ := strings.Cut(inner, "\n"); !strings.ContainsAny(first, "\t|") {
			if last := inner[strings.LastIndex(inner, "\n")+1:]; !strings.ContainsAny(last, "\t|") {
				return block
			}
		}
		return "\n```\n" + strings.Trim(inner, "\r\n") + "\n```\n"
	})
}

func isFence(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "```") }

// pipeTable reads a Markdown table from the first lines, and says how many it took. Without a
// rule under its header, each line must begin and end with a pipe.
func pipeTable(lines []string) (rows [][]string, n int) {
	ruled := len(lines) > 1 && strings.Contains(lines[1], "-") && strings.ContainsAny(lines[1], "|+") && pipeRule.MatchString(lines[1])
	for ; n < len(lines); n++ {
		line := strings.TrimSpace(lines[n])
		if ruled && n == 1 {
			continue
		}
		boxed := strings.HasPrefix(line, "|") && strings.HasSuffix(line, "|") && strings.Count(line, "|") > 2
		if !boxed && (!ruled || !strings.Contains(line, "|")) {
			break
		}
		var row []string
		for _, cell := range pipeCell.FindAllStringSubmatch(strings.TrimPrefix(strings.TrimSuffix(line, "|"), "|")+"|", -1) {
			row = append(row, strings.ReplaceAll(strings.TrimSpace(cell[1]), `\|`, "|"))
		}
		rows = append(rows, row)
	}
	if len(rows) < 2 {
		return nil, 0
	}
	return rows, n
}

// tabTable reads tab-separated rows from the first lines, and says how many it took. Tabs that
// only indent, or that line up code or a list, make no table.
func tabTable(lines []string) (rows [][]string, n int) {
	if !hasInnerTab(lines[0]) && (len(lines) < 2 || !strings.HasPrefix(lines[0], "\t") || !hasInnerTab(lines[1])) {
		return nil, 0
	}
	inQuotes := false // A cell with a line break in it is pasted in quotes.
	for i, line := range lines {
		if strings.TrimSpace(line) == "" && i+1 < len(lines) && strings.Count(lines[i+1], "\t") == strings.Count(lines[0], "\t") {
			continue // A blank row, as the table goes on below it.
		}
		if !inQuotes && !strings.Contains(line, "\t") {
			break
		}
		inQuotes = endsInQuotes(line, "\t", inQuotes)
		if !inQuotes || strings.Contains(line, "\t") {
			n = i + 1
		}
	}
	block := strings.Join(lines[:n], "\n")
	rows = splitLines(lines[:n], "\t")
	if len(rows) < 2 || 2*len(codeInLine.FindAllString(block, -1)) >= len(rows) || !slices.ContainsFunc(rows, isNotListItem) {
		return nil, 0
	}
	return rows, n
}

func hasInnerTab(line string) bool { return strings.Contains(strings.TrimSpace(line), "\t") }

var listMarker = regexp.MustCompile(`^([-*•◦]|\w{1,2}[.)])?$`)

func isNotListItem(row []string) bool {
	return len(row) != 2 || !listMarker.MatchString(strings.TrimSpace(row[0]))
}
