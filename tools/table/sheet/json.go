package sheet

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
)

var (
	preamble    = regexp.MustCompile(`^(\s*(//|` + "```" + `).*\n)*`)
	listStart   = regexp.MustCompile(`^\[\s*[\[{]`)
	recordLines = regexp.MustCompile(`^\{.*\}\s*\n\s*\{`)
	errBadJSON  = refuse("it is not valid JSON, or not a list of records")
)

// Records returns the list of records that JSON text is, or mostly is, as in {"data": […]}. They may also come one to a line.
func Records(text string) (list string, ok bool) {
	return recordsWithin(strings.Trim(text[len(preamble.FindString(text)):], "` \t\r\n"), 3)
}

func recordsWithin(text string, depth int) (list string, ok bool) {
	if listStart.MatchString(text) || recordLines.MatchString(text) {
		return text, true
	}
	var members map[string]json.RawMessage
	if depth == 0 || !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &members) != nil {
		return "", false
	}
	rest, largest := 0, json.RawMessage{}
	for _, value := range members {
		if rest += len(value); len(value) > len(largest) {
			largest = value
		}
	}
	if 2*len(largest) <= rest {
		return "", false
	}
	return recordsWithin(string(largest), depth-1)
}

// recordSheet collects records as rows, below a header of their keys.
type recordSheet struct {
	worksheet
	columns map[string]int
}

// readRecords gives a column to each key. What is nested stays JSON, for json_extract.
func readRecords(list string) ([]*grid, error) {
	s := recordSheet{worksheet{book: &workbook{}, rows: []Row{{Line: 1}}, line: 1}, map[string]int{}}
	in := json.NewDecoder(strings.NewReader(list))
	var err error
	if list[0] == '[' {
		_, err = in.Token()
	}
	for err == nil && in.More() {
		err = s.takeRecord(in)
	}
	if _, end := in.Token(); err == nil && (list[0] == '[') == errors.Is(end, io.EOF) {
		err = errBadJSON
	}
	if _, explained := errors.AsType[*Error](err); err != nil && !explained {
		err = errBadJSON
	}
	if len(s.columns) == 0 {
		s.rows = s.rows[1:]
	}
	g := s.grid("")
	g.keyed = len(s.columns) > 0
	return []*grid{g}, err
}

func (s *recordSheet) takeRecord(in *json.Decoder) error {
	opening, err := in.Token()
	if _, isRecord := opening.(json.Delim); err != nil || !isRecord {
		return errBadJSON
	}
	for s.line, s.column = s.line+1, 1; in.More(); s.column++ {
		if opening == json.Delim('{') {
			token, err := in.Token()
			key, _ := token.(string)
			if err == nil && s.columns[key] == 0 {
				s.columns[key] = len(s.columns) + 1
				err = s.set(&s.rows[0], len(s.columns), Cell{Text: cellText(key)})
			}
			if s.column = s.columns[key]; err != nil {
				return err
			}
		}
		var value json.RawMessage
		if err := errors.Join(in.Decode(&value), s.put(jsonCell(value))); err != nil {
			return err
		}
	}
	_, err = in.Token()
	return err
}

func jsonCell(value json.RawMessage) Cell {
	var text string
	if json.Unmarshal(value, &text) == nil { // null too
		return Cell{Text: cellText(text)}
	}
	cell := Cell{Text: string(value)}
	if _, err := strconv.ParseFloat(cell.Text, 64); err == nil {
		cell.Text, cell.kind = showing{}.read(cell.Text, false)
	}
	return cell
}
