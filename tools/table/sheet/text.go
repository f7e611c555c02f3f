package sheet

import (
	"bytes"
	"iter"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// decode reads what a byte-order mark declares, else UTF-8, else Windows-1252.
func decode(data []byte) (string, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if !utf8.Valid(data) {

		decoded, _, err := transform.Bytes(unicode.BOMOverride(charmap.Windows1252.NewDecoder()), data)
		if err != nil {
			return "", errFormat
		}
		data = decoded
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", refuse("it holds zero bytes, so it is damaged, not text, or UTF-16 with no byte-order mark; save it as XLSX or as CSV in UTF-8")
	}
	// Nothing writes to a file's bytes, and a copy would double the memory that it takes.
	return norm.NFC.String(strings.TrimRight(unsafe.String(unsafe.SliceData(data), len(data)), "\x1a")), nil
}

// delimited makes a grid of text. With no separator, it finds one.
func delimited(text string, separator byte) *grid {
	g := &grid{separator: separator}
	if fenced, ok := strings.CutSuffix(strings.TrimSpace(text), "```"); ok && separator == 0 && strings.HasPrefix(text, "```") {
		text = fenced[lineEnd(fenced):]
	}
	if first := lineEnd(text); separator == 0 && first == len("sep=,") && strings.EqualFold(text[:4], "sep=") {
		g.separator, g.declared, text = text[4], true, text[first:]
	} else if separator == 0 {
		g.separator = findSeparator(text)
	}
	g.rows = split(text, g.separator)
	return g
}

// oneColumn is the separator of a file that has none.
const oneColumn = '\x1f'

// findSeparator picks the separator that gives the most rows the same number of cells.
func findSeparator(text string) byte {
	if isColumnOfNumbers(text) {
		return oneColumn
	}
	best, bestScore := byte(','), 0
	for _, separator := range []byte("\t;,|") {
		rows, _ := sample(split(text, separator))
		counts := map[int]int{}
		for _, row := range rows {
			if n := len(row.Cells); n > 1 {
				counts[n]++
				if counts[n] > bestScore && 4*counts[n] >= len(rows) {
					best, bestScore = separator, counts[n]
				}
			}
		}
	}
	return best
}

// isColumnOfNumbers spots a single column in which the commas belong to the numbers.
func isColumnOfNumbers(text string) bool {
	rows, _ := sample(split(text, oneColumn))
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

// split yields the rows of text. Unlike encoding/csv it can pass a stray quote without swallowing
// the lines that follow, and it takes old Mac line ends.
func split(text string, separator byte) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		s := splitter{rest: text, separator: separator, line: 1}
		var cells []Cell
		for s.rest != "" {
			row := Row{Line: s.line}
			cells = cells[:0]
			for more := true; more; more = s.next() {
				field, ok := s.field()
				if !ok {
					yield(row, refuse("a quotation mark on line %d is never closed", s.line))
					return
				}
				if len(cells) == 20*maxColumns {
					yield(row, errTooWide)
					return
				}
				cells = append(cells, Cell{Text: unguard(trim(field))})
			}
			if row.Cells = cells; row.extent() > 0 && !yield(row, nil) {
				return
			}
		}
	}
}

type splitter struct {
	rest      string
	separator byte
	line      int
}

func (s *splitter) field() (text string, ok bool) {
	if opened, isQuoted := strings.CutPrefix(strings.TrimLeft(s.rest, " "), `"`); isQuoted {
		end := closingQuote(opened)
		after := strings.TrimLeft(opened[min(end+1, len(opened)):], " ")
		if end < len(opened) && (after == "" || s.ends(after[0])) {
			text = strings.ReplaceAll(strings.ReplaceAll(opened[:end], `""`, `"`), "\r\n", "\n")
			s.rest, s.line = after, s.line+strings.Count(text, "\n")
			return text, true
		}
		if end >= lineEnd(opened) && s.separator != '\t' { // Tab-separated files often do not quote at all.
			return "", false
		}
	}
	end := 0
	for end < len(s.rest) && !s.ends(s.rest[end]) {
		end++
	}
	text, s.rest = s.rest[:end], s.rest[end:]
	return text, true
}

func (s *splitter) ends(b byte) bool { return b == s.separator || b == '\n' || b == '\r' }

// next steps over what ended a field, and reports whether the row has another.
func (s *splitter) next() bool {
	if s.rest != "" && s.rest[0] == s.separator {
		s.rest = s.rest[1:]
		return true
	}
	s.rest = strings.TrimPrefix(strings.TrimPrefix(s.rest, "\r"), "\n")
	s.line++
	return false
}

// closingQuote finds the first quote that is not doubled, or else the end.
func closingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			if i++; i == len(text) || text[i] != '"' {
				return i - 1
			}
		}
	}
	return len(text)
}

func lineEnd(text string) int {
	if i := strings.IndexAny(text, "\r\n"); i >= 0 {
		return i
	}
	return len(text)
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
