package sheet

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chief/words"
)

var (
	preamble    = regexp.MustCompile(`^(\s*(//|` + "```" + `).*\n)*`)
	listStart   = regexp.MustCompile(`^\[\s*[\[{]`)
	recordLines = regexp.MustCompile(`^\{.*\}\s*\n\s*\{`)
	// textOrNaN finds what Python writes bare, where JSON would need quotation marks, and passes over what has them.
	textOrNaN  = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"|(NaN|-?Infinity)`)
	errBadJSON = refuse("it is not valid JSON, or not a list of records")
)

// list is JSON records, and the key that they stand under.
type list struct {
	key      string
	records  func() string // An object is rewritten only when it is read.
	size     int
	pairs    bool // it is an object of plain values
	byColumn bool
}

// IsRecords reports whether JSON text is lists of records, or in good part, as {"data": […]} is. They may also come one to a line.
func IsRecords(text string) bool { return findLists(text) != nil }

// findLists returns the lists, the largest first.
func findLists(text string) []list {
	text = strings.Trim(text[len(preamble.FindString(text)):], "` \t\r\n")
	if strings.IndexAny(text, "{[") == 0 && (strings.Contains(text, "NaN") || strings.Contains(text, "Infinity")) {
		text = textOrNaN.ReplaceAllString(text, `"$1$2"`)
	}
	lists := listsIn("", text, 3)
	if 3*sizeOf(lists) <= len(text) {
		return nil
	}
	slices.SortFunc(lists, func(a, b list) int { return cmp.Or(b.size-a.size, cmp.Compare(a.key, b.key)) })
	return lists
}

func listsIn(key, text string, depth int) (lists []list) {
	whole := list{key: key, records: func() string { return text }, size: len(text)}
	if listStart.MatchString(text) || recordLines.MatchString(text) {
		return []list{whole}
	} else if depth == 0 || !strings.HasPrefix(text, "{") || !json.Valid([]byte(text)) {
		return nil
	}
	object := membersOf(text, maxCells)
	if object.areColumns() {
		whole.records, whole.byColumn = object.transposed, true
		return []list{whole}
	}
	for _, m := range object {
		lists = append(lists, listsIn(m.key, m.value, depth-1)...)
	}
	inner := slices.DeleteFunc(slices.Clone(lists), func(l list) bool { return l.pairs }) // Those may be records.
	if (3*sizeOf(inner) <= 2*len(text) || len(lists) > maxTables) && object.areRows(key != "") {
		whole.records, whole.pairs = object.listed, object.every(member.isPlain)
		return []list{whole}
	}
	return lists
}

func sizeOf(lists []list) (size int) {
	for _, l := range lists {
		size += l.size
	}
	return size
}

// readLists makes a sheet of each list. They are numbered, as a key may be a cell: {"Ann": […], "Bob": […]}.
func readLists(lists []list) (grids []*grid, err error) {
	if len(lists) > maxTables {
		return nil, errTooMany
	}
	book := &workbook{}
	for i, l := range lists {
		g, err := readRecords(l.records(), book)
		if err != nil {
			return nil, err
		}
		g.byColumn = l.byColumn
		if grids = append(grids, g); len(lists) > 1 {
			g.name, g.remark = fmt.Sprint("List ", i+1), fmt.Sprintf("The file has %d lists, and list %d is “%s”.", len(lists), i+1, words.Line(l.key, 60))
		}
	}
	return grids, nil
}

// recordSheet collects records as rows, below a header of their keys.
type recordSheet struct {
	worksheet
	columns map[string]int
}

// readRecords gives a column to each key. What is nested stays JSON, for json_extract.
func readRecords(list string, book *workbook) (*grid, error) {
	s := recordSheet{worksheet{book: book, rows: []Row{{Line: 1}}, line: 1}, map[string]int{}}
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
	return g, err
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
