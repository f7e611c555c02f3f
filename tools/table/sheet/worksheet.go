package sheet

import (
	"cmp"
	"encoding/xml"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"chief/words"
)

// worksheet collects a sheet's cells from a stream of XML.
type worksheet struct {
	book   *workbook
	shows  []showing
	rows   []Row
	widths map[int]float64

	depth        int
	line, column int
	cell         cellXML
	inValue      bool
	inPhonetic   bool
	inFormula    bool
	hidden       bool // the row
}

type cellXML struct {
	typ        string
	format     int
	value      string
	hasValue   bool
	isInline   bool
	hasFormula bool
	formula    string
}

func (s *worksheet) take(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		s.depth++
		return s.start(token)
	case xml.CharData:
		if s.inValue {
			s.cell.value += string(token)
		} else if s.inFormula {
			s.cell.formula += string(token)
		}
	case xml.EndElement:
		s.depth--
		s.inValue, s.inFormula = false, false
		s.inPhonetic = s.inPhonetic && token.Name.Local != "rPh"
		if token.Name.Local == "c" {
			return s.endCell()
		}
	}
	return nil
}

func (s *worksheet) start(e xml.StartElement) (err error) {
	switch e.Name.Local {
	case "row":
		s.line, s.column = cmp.Or(intAttr(e, "r"), s.line+1), 0
		s.hidden, _ = strconv.ParseBool(attr(e, "hidden"))
	case "c":
		s.cell = cellXML{typ: attr(e, "t"), format: intAttr(e, "s")}
		s.column++
		if ref := attr(e, "r"); ref != "" {
			s.column, s.line, err = excelize.CellNameToCoordinates(ref)
		}
	case "is": // Some programs write the same value before it, too.
		s.cell.value, s.cell.isInline = "", true
	case "v", "t":
		s.inValue, s.cell.hasValue = !s.inPhonetic && (!s.cell.isInline || e.Name.Local == "t"), true
	case "rPh":
		s.inPhonetic = true
	case "f":
		s.cell.hasFormula, s.inFormula = true, true
	case "col":
		width, _ := strconv.ParseFloat(attr(e, "width"), 64)
		for column := intAttr(e, "min"); column <= min(intAttr(e, "max"), maxColumns); column++ {
			s.widths[column-1] = width
		}
	case "mergeCell":
		return s.takeMerge(attr(e, "ref"))
	}
	return err
}

func (s *worksheet) endCell() error {
	cell := Cell{Text: s.cell.value, sums: s.sumsOwnColumn()}
	if s.cell.format < len(s.shows) {
		cell.format = int32(s.cell.format)
	}
	switch typ := s.cell.typ; {
	case cell.Text == "":
		if s.cell.hasFormula && (typ != "str" || !s.cell.hasValue) { // A formula may give empty text.
			cell.kind = uncalculated
		}
	case typ == "s":
		i, err := strconv.Atoi(cell.Text)
		if err != nil || i < 0 || i >= len(s.book.strings) {
			return errDamaged
		}
		cell.Text = s.book.strings[i]
	case typ == "b":
		cell.Text = strings.ToUpper(strconv.FormatBool(cell.Text == "1"))
	case typ == "" || typ == "n":
		cell.Text, cell.kind = s.shows[cell.format].read(cell.Text, s.book.date1904)
		cell.places = s.shows[cell.format].places
	default:
		cell.Text = cellText(cell.Text)
	}
	return s.put(cell)
}

var (
	sumFormula = regexp.MustCompile(`^\+?(SUM\(|SUBTOTAL\((10)?[19],)[^()]*\)$|^\+?[A-Z]+\d+(\+[A-Z]+\d+)+$`)
	reference  = regexp.MustCompile(`([A-Z]+)\$?\d+`)
)

// sumsOwnColumn spots a formula such as SUM(B2:B9) or B4+B9 in column B.
func (s *worksheet) sumsOwnColumn() bool {
	if !s.cell.hasFormula || !sumFormula.MatchString(s.cell.formula) {
		return false
	}
	own, _ := excelize.ColumnNumberToName(s.column)
	references := reference.FindAllStringSubmatch(s.cell.formula, -1)
	return len(references) > 1 && !strings.Contains(s.cell.formula, "!") && !slices.ContainsFunc(references, func(found []string) bool { return found[1] != own })
}

// put places a cell at the current line and column.
func (s *worksheet) put(cell Cell) error {
	if cell.blank() {
		return nil
	}
	if last := len(s.rows) - 1; last < 0 || s.rows[last].Line < s.line {
		s.rows = append(s.rows, Row{Line: s.line, Cells: make([]Cell, 0, s.lastWidth()), gap: last >= 0 && s.rows[last].Line < s.line-1, hidden: s.hidden})
	}
	row := &s.rows[len(s.rows)-1]
	if row.Line != s.line || s.line < 1 || s.column < 1 {
		return errDamaged
	}
	return s.set(row, s.column, cell)
}

func (s *worksheet) lastWidth() int {
	if len(s.rows) == 0 {
		return 0
	}
	return len(s.rows[len(s.rows)-1].Cells)
}

func (s *worksheet) set(row *Row, column int, cell Cell) error {
	if column > maxColumns {
		return errTooWide
	}
	for len(row.Cells) < column {
		row.Cells = append(row.Cells, Cell{})
		s.book.cells++
	}
	if s.book.cells > maxCells {
		return refuse("the workbook has more than %s cells; save the sheet that you need as CSV", words.Number(maxCells))
	}
	row.Cells[column-1] = cell
	return nil
}

// merge is a cell that reaches down several rows.
type merge struct{ column, top, bottom int }

func (s *worksheet) takeMerge(ref string) error {
	from, to, _ := strings.Cut(ref, ":")
	column, top, fromErr := excelize.CellNameToCoordinates(from)
	_, bottom, toErr := excelize.CellNameToCoordinates(cmp.Or(to, from))
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	return s.fillDown(merge{column, top, bottom})
}

// fillDown gives each row the label that a merged cell shows beside it. An amount is not repeated,
// as it would count once for each row.
func (s *worksheet) fillDown(m merge) (err error) {
	i, found := slices.BinarySearchFunc(s.rows, m.top, func(row Row, line int) int { return row.Line - line })
	if !found {
		return nil
	}
	label := s.rows[i].cell(m.column - 1)
	if m.column > 1 && label.isNumber() && !isCode(label.Text) {
		return nil
	}
	for j := i + 1; j < len(s.rows) && s.rows[j].Line <= m.bottom && err == nil; j++ {
		err = s.set(&s.rows[j], m.column, label)
	}
	return err
}

func (s *worksheet) grid(name string) *grid {
	g := &grid{name: name, tags: tags{formats: s.book.formats, widths: s.widths}}
	rows := s.rows
	for _, row := range rows {
		g.width = max(g.width, row.extent())
	}
	g.rows = func(yield func(Row, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
	return g
}

func attr(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// intAttr is 0 for an attribute that is missing, negative or no number.
func intAttr(e xml.StartElement, name string) int {
	n, _ := strconv.ParseUint(cmp.Or(attr(e, name), "0"), 10, 31)
	return int(n)
}
