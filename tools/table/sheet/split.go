package sheet

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// split yields the rows of text. Unlike encoding/csv it can pass a stray quote without swallowing
// the lines that follow, and it takes old Mac line ends.
func (d dialect) split(text string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) { (&splitter{dialect: d, rest: text, line: 1}).rows(yield) }
}

type splitter struct {
	dialect
	rest        string
	line        int
	strayQuotes int
}

func (s *splitter) rows(yield func(Row, error) bool) {
	var cells []Cell
	for gap := false; s.rest != ""; {
		row := Row{Line: s.line, gap: gap}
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
			if field != "" && (isSpecial[field[0]] || isSpecial[field[len(field)-1]]) {
				field = unguard(trim(field))
			}
			cells = append(cells, Cell{Text: field})
		}
		row.Cells = cells
		if gap = row.extent() == 0; !gap && !yield(row, nil) {
			return
		}
	}
}

// isSpecial marks the bytes at either end of a cell that trim or unguard may act on.
var isSpecial = func() (special [256]bool) {
	for b := range special {
		special[b] = b <= ' ' || b >= utf8.RuneSelf || b == '\'' || b == '='
	}
	return special
}()

func (s *splitter) field() (text string, ok bool) {
	if s.rest == "" || s.rest[0] != '"' && s.rest[0] != ' ' {
		return s.unquoted(), true
	}
	opened, isQuoted := strings.CutPrefix(strings.TrimLeft(s.rest, " "), `"`)
	if !isQuoted {
		return s.unquoted(), true
	}
	end, plain := s.closingQuote(opened)
	after := strings.TrimLeft(opened[min(end+1, len(opened)):], " ")
	if end < len(opened) && (after == "" || s.ends(after[0])) {
		if text, s.rest = opened[:end], after; !plain {
			text = s.unescape(text)
			s.line += strings.Count(text, "\n")
		}
		return text, true
	}
	if end >= lineEnd(opened) && s.separator != '\t' { // Tab-separated files often do not quote at all.
		return "", false
	}
	return s.unquoted(), true
}

func (s *splitter) unquoted() string {
	rest, end := s.rest, 0
	for separator := s.separator; end < len(rest) && rest[end] != separator; end++ {
		b := rest[end]
		if b > '"' {
			continue
		}
		if b == '\n' || b == '\r' {
			break
		}
		if b == '"' && s.isStray(end) {
			s.strayQuotes++
		}
	}
	s.rest = rest[end:]
	return rest[:end]
}

// isStray spots a quotation mark that would open or close a cell in another dialect. That of 5" pipe would not.
func (s *splitter) isStray(at int) bool {
	return at == 0 || strings.IndexByte(",;|\t", s.rest[at-1]) >= 0 || (at+1 == len(s.rest) || s.ends(s.rest[at+1])) && !isDigit(s.rest[at-1])
}

var (
	doubledQuotes = strings.NewReplacer(`""`, `"`, "\r\n", "\n")
	escapedQuotes = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `""`, `"`, "\r\n", "\n")
)

func (d dialect) unescape(text string) string {
	if d.backslash {
		return escapedQuotes.Replace(text)
	}
	return doubledQuotes.Replace(text)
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

// closingQuote finds the first quote that is not escaped, or else the end. What lies before it is plain if it has no escape or line break.
func (d dialect) closingQuote(text string) (end int, plain bool) {
	plain = true
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '"' && (i+1 == len(text) || text[i+1] != '"'):
			return i, plain
		case b == '"', b == '\\' && d.backslash:
			i, plain = i+1, false
		case b == '\n':
			plain = false
		}
	}
	return len(text), plain
}

func lineEnd(text string) int {
	if i := strings.IndexAny(text, "\r\n"); i >= 0 {
		return i
	}
	return len(text)
}
