package sheet

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"chief/tools/text"
)

func decode(data []byte) (string, text.Encoding, error) {
	content, encoding := text.Decode(data, "")
	if strings.IndexByte(content, 0) >= 0 {
		return "", "", refuse("it holds zero bytes, so it is damaged, not text, or UTF-16 with no byte-order mark; save it as XLSX or as CSV in UTF-8")
	}
	return norm.NFC.String(strings.TrimRight(content, "\x1a")), encoding, nil
}

// delimited makes a grid of text. With no separator, it finds one.
func delimited(text string, separator byte) *grid {
	g := &grid{separator: separator, large: len(text) >= largeText}
	if fenced, ok := strings.CutSuffix(strings.TrimSpace(text), "```"); ok && separator == 0 && strings.HasPrefix(text, "```") {
		text = fenced[lineEnd(fenced):]
	}
	if first := lineEnd(text); separator == 0 && first == len("sep=,") && strings.EqualFold(text[:4], "sep=") {
		g.separator, g.declared, text = text[4], true, text[first:]
	} else if separator == 0 {
		g.separator = findSeparator(text)
	}
	d := dialect{separator: g.separator}
	if escaping := (dialect{g.separator, true}); separator == 0 && strings.Contains(text, `\"`) && escaping.faults(text, len(text)) < d.faults(text, len(text)) {
		d = escaping
	}
	g.rows = d.split(text)
	return g
}

// oneColumn is the separator of a file that has none.
const oneColumn = '\x1f'

// dialect is how a file separates and quotes its cells.
type dialect struct {
	separator byte
	backslash bool // a quotation mark within a cell is \", not ""
}

// faults counts the quotation marks in the first rows that the dialect cannot explain.
func (d dialect) faults(text string, rows int) int {
	s := splitter{dialect: d, rest: text, line: 1}
	for _, err := range s.rows {
		if err != nil {
			return s.strayQuotes + 1
		} else if rows--; rows == 0 {
			break
		}
	}
	return s.strayQuotes
}

// findSeparator picks, of the separators that leave the fewest quotation marks unexplained, the one
// that gives the largest share of rows the same number of cells.
func findSeparator(text string) byte {
	if isColumnOfNumbers(text) {
		return oneColumn
	}
	best, bestShare, fewest := byte(','), 0.0, 0
	for _, separator := range []byte("\t;,|") {
		d := dialect{separator: separator}
		rows, _ := sample(d.split(text))
		counts, most := map[int]int{}, 0
		for _, row := range rows {
			if n := len(row.Cells); n > 1 {
				counts[n]++
				most = max(most, counts[n])
			}
		}
		share, faults := float64(most)/float64(max(len(rows), 1)), min(d.faults(text, sampleRows), dialect{separator, true}.faults(text, sampleRows))
		if share >= 0.25 && (bestShare == 0 || faults < fewest || faults == fewest && share > bestShare) {
			best, bestShare, fewest = separator, share, faults
		}
	}
	return best
}

// isColumnOfNumbers spots a single column in which the commas belong to the numbers.
func isColumnOfNumbers(text string) bool {
	rows, _ := sample(dialect{separator: oneColumn}.split(text))
	if len(rows) < 2 || strings.ContainsAny(rows[0].Cells[0].Text, "\t;,|") {
		return false
	}
	for _, row := range rows[1:] {
		if cell := row.Cells[0]; !cell.isNumber() && !isMissing(cell.Text) {
			return false
		}
	}
	return true
}

// trim drops the spaces around a cell, and the invisible marks that come with pasting.
func trim(text string) string {
	text = strings.TrimSpace(text)
	if text != "" && text[0]|text[len(text)-1] >= utf8.RuneSelf {
		return strings.TrimSpace(strings.Trim(text, "\ufeff\u200b\u200e\u200f"))
	}
	return text
}

// Guard keeps a spreadsheet program from running text in a CSV file as a formula.
func Guard(text string) string {
	if looksLikeFormula(strings.TrimLeft(text, "' \t\r\n")) {
		return "'" + text
	}
	return text
}

// unguard undoes Guard, and the ="007" with which exports protect leading zeros.
func unguard(text string) string {
	switch {
	case text == "":
	case text[0] == '\'' && Guard(text) != text:
		return text[1:]
	case text[0] == '=' && len(text) > 3 && text[1] == '"' && text[len(text)-1] == '"' && isDigits(text[2:len(text)-1]):
		return text[2 : len(text)-1]
	}
	return text
}

func looksLikeFormula(text string) bool {
	if len(text) < 2 || strings.IndexByte("=+-@", text[0]) < 0 {
		return false
	}
	return text[0] != '-' || strings.Trim(text[1:], "0123456789.,%") != "" // A negative number is none.
}
