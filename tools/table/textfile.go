package table

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"chief/tools/table/sheet"
)

// This file finds the tables in a text file. There, unlike in a message, commas and runs of spaces make tables too.

// IsTabular reports whether text is one table from top to bottom: separated values, or JSON records.
func IsTabular(text string) bool {
	if sheet.IsRecords(text) {
		return true
	}
	var top []string
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); line != "" {
			if top = append(top, line); len(top) == topLines {
				break
			}
		}
	}
	if len(top) < 2 {
		return false
	}
	separator := separatorOf(top, "\t;,|")
	if separator == "" || separator == "|" && strings.HasPrefix(top[0], "|") {
		return false
	}
	inQuotes := false
	for line := range strings.Lines(text) {
		if !inQuotes && !strings.Contains(line, separator) && strings.TrimSpace(line) != "" {
			return false
		}
		inQuotes = endsInQuotes(line, separator, inQuotes)
	}
	return true
}

// FindInFile is FindInText for a text file.
func FindInFile(text string) (rest string, tables [][][]string) {
	return find(text, pipeTable, tabTable, separatedTable, alignedTable)
}

// topLines is enough for the first three rows, if their cells have line breaks.
const topLines = 20

// separatorOf returns the separator that makes the start of a table of some lines, if one does.
func separatorOf(lines []string, separators string) string {
	for separator := range strings.SplitSeq(separators, "") {
		if !strings.Contains(lines[0], separator) {
			continue
		}
		// Prose has a space after its commas, and so must show more: a column of figures.
		if rows := splitLines(lines, separator); startsTable(rows[:min(len(rows), 3)], len(rows) > 2 && !strings.Contains(quoted.ReplaceAllString(lines[0], ""), separator+" ")) {
			return separator
		}
	}
	return ""
}

func splitLines(lines []string, separator string) [][]string {
	reader := csv.NewReader(strings.NewReader(strings.Join(lines, "\n")))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord, reader.TrimLeadingSpace = rune(separator[0]), true, -1, separator != "\t"
	rows, _ := reader.ReadAll() // With these settings nothing is an error.
	return rows
}

// endsInQuotes reports whether a cell goes on in the next line.
func endsInQuotes(line, separator string, inQuotes bool) bool {
	if strings.Count(line, `"`)%2 == 0 {
		return inQuotes
	}
	return !inQuotes && strings.Contains(separator+line, separator+`"`)
}

var (
	quoted     = regexp.MustCompile(`"[^"]*"`)
	figure     = regexp.MustCompile(`^\W{0,3}\d[\d.,:/' -]*\W{0,3}$|^\S+@\S+$`)
	notHeading = regexp.MustCompile(`[{}=]|^\d\S* \d\d:\d\d:\d\d$|^[^(]*\)|\([^)]*$`)
)

// startsTable tells the first rows of a table from prose, code and logs: they are equally wide, the
// first has no code or time in it, and unless the layout is proof enough, some column has figures.
func startsTable(rows [][]string, proven bool) bool {
	if len(rows) < 2 || len(rows[0]) < 2 || slices.ContainsFunc(rows[0], notHeading.MatchString) || !isNotListItem(rows[0]) ||
		slices.ContainsFunc(rows, func(row []string) bool { return len(row) < len(rows[0]) || strings.Join(row[len(rows[0]):], "") != "" }) {
		return false
	}
	for i := range rows[0] {
		proven = proven || !slices.ContainsFunc(rows[1:], func(row []string) bool { return !figure.MatchString(strings.TrimSpace(row[i])) })
	}
	return proven && (len(rows[0]) > 2 || strings.TrimSpace(rows[0][1]) != "")
}

// paragraph counts the lines before the first blank one, up to a limit.
func paragraph(lines []string, limit int) (n int) {
	for n < min(len(lines), limit) && strings.TrimSpace(lines[n]) != "" {
		n++
	}
	return n
}

// separatedTable reads rows with commas, semicolons or pipes from the first lines, and says how many it took.
func separatedTable(lines []string) (rows [][]string, n int) {
	separator := separatorOf(lines[:max(1, paragraph(lines, topLines))], ";,|")
	if separator == "" {
		return nil, 0
	}
	for inQuotes := false; n < len(lines); n++ {
		goesOn := strings.TrimSpace(lines[n]) == "" && n+1 < len(lines) && strings.Count(lines[n+1], separator) == strings.Count(lines[0], separator) &&
			!strings.Contains(lines[n+1], separator+" ")
		if !inQuotes && !goesOn && !strings.Contains(lines[n], separator) {
			break
		}
		inQuotes = endsInQuotes(lines[n], separator, inQuotes)
	}
	return splitLines(lines[:n], separator), n
}

var (
	alignedCell = regexp.MustCompile(`\S+( \S+)*`)
	ruleLine    = regexp.MustCompile(`^[-=+ \r]+$`)
)

// alignedTable reads columns that are lined up with spaces, and says how many lines it took.
func alignedTable(lines []string) (rows [][]string, n int) {
	if !strings.Contains(strings.TrimSpace(lines[0]), "  ") {
		return nil, 0
	}
	headings := alignedCell.FindAllStringIndex(lines[0], -1)
	for ; n < len(lines) && strings.TrimSpace(lines[n]) != ""; n++ {
		if !ruleLine.MatchString(lines[n]) {
			rows = append(rows, underHeadings(lines[n], headings))
		}
		if len(rows) == 3 && !startsTable(rows, ruleLine.MatchString(lines[1]) && strings.Contains(lines[1], "- ")) {
			return nil, 0
		}
	}
	if len(rows) < 3 {
		return nil, 0
	}
	return rows, n
}

// underHeadings splits a line at runs of spaces. If it has blanks, each cell goes under the first heading that ends beyond its start.
func underHeadings(line string, headings [][]int) []string {
	cells := alignedCell.FindAllStringIndex(line, -1)
	row := make([]string, len(headings))
	for i, cell := range cells {
		if len(cells) != len(headings) {
			for i = 0; i < len(headings)-1 && headings[i][1] <= cell[0]; {
				i++
			}
		}
		row[i] = strings.TrimSpace(row[i] + " " + line[cell[0]:cell[1]])
	}
	return row
}
