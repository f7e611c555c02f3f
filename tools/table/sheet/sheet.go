// Package sheet reads delimited text, workbooks, HTML tables and JSON records, as people save them, into typed tables.
package sheet

import (
	"bytes"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
)

const (
	maxColumns = 1000
	maxTables  = 20      // on one sheet
	sampleRows = 200     // enough to find a file's separator and header
	largeText  = 1 << 20 // From this size on, a file is skimmed if it can be.
)

// Options settle what a file leaves open.
type Options struct {
	DateOrder string                  // "dmy" or "mdy"
	Decimal   string                  // "point" or "comma"
	Header    string                  // "yes", "no" or "unseen"
	Expected  []string                // column names from an earlier file, by which its header is known
	AllRows   bool                    // keeps every row below the header
	Use       func(column string) Use // nil if all columns are read, for no known purpose
	Progress  func(rows int)
}

// Use is what a query does with a column.
type Use struct{ Read, Calculated, Dated bool }

func (o Options) use(column string) Use {
	if o.Use == nil {
		return Use{Read: true}
	}
	return o.Use(column)
}

// Error says why a file or a column cannot be read.
type Error struct {
	Reason string // holds no cell
	Detail string // may hold cells
	Ask    string // "date_order" or "decimal", if an option would settle it
}

func (e *Error) Error() string { return e.Reason }

func refuse(format string, args ...any) *Error { return &Error{Reason: fmt.Sprintf(format, args...)} }

// Cell is a cell as the file has it. Text is trimmed.
type Cell struct {
	Text   string
	kind   kind
	sums   bool  // its formula sums cells of its own column
	places uint8 // the decimals that its format fills with zeros
	format int32 // an index into the grid's formats
}

// kind is what a workbook knows of a cell.
type kind uint8

const (
	typed       kind = iota // by a person, in any notation
	exactNumber             // in Go's notation
	elapsed                 // a length of time, as 26:45:00
	uncalculated
)

// Row is a row that is not blank, with the line or row number at which a person would find it.
type Row struct {
	Line   int
	Cells  []Cell
	gap    bool // a blank row is above it
	hidden bool
}

func (r Row) clone() Row {
	r.Cells = slices.Clone(r.Cells[:min(len(r.Cells), max(r.extent(), maxColumns))])
	return r
}

func (r Row) cell(i int) Cell {
	if i < len(r.Cells) {
		return r.Cells[i]
	}
	return Cell{}
}

// extent counts the cells up to the last that is filled.
func (r Row) extent() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1].blank() {
		n--
	}
	return n
}

// count counts the cells that are filled.
func (r Row) count() int { return count(r.Cells, func(c Cell) bool { return !c.blank() }) }

// first returns the first text.
func (r Row) first() string {
	for _, cell := range r.Cells {
		if cell.Text != "" {
			return cell.Text
		}
	}
	return ""
}

func (r Row) filled() (texts []string) {
	for _, cell := range r.Cells {
		if !cell.blank() {
			texts = append(texts, cell.Text)
		}
	}
	return texts
}

func (c Cell) blank() bool { return c.Text == "" && c.kind != uncalculated }

// shown is the text with the zeros that a format adds, which tell version 3.10 from 3.1.
func (c Cell) shown() string {
	if c.places == 0 || c.kind != exactNumber {
		return c.Text
	}
	whole, fraction, _ := strings.Cut(c.Text, ".")
	return whole + "." + fraction + strings.Repeat("0", max(int(c.places)-len(fraction), 0))
}

// grid is one sheet's cells, before a table is found in them.
type grid struct {
	name      string
	rows      iter.Seq2[Row, error] // repeatable; a row's cells are valid until the next
	separator byte                  // 0 in a workbook
	declared  bool                  // the file named its separator
	width     int                   // of a workbook's widest row
	left      int                   // how many of the sheet's columns lie to its left
	large     bool
	keyed     bool   // its first row is the keys of JSON records
	byColumn  bool   // the JSON had a key for each column, which may as well name a row
	remark    string // what the person should hear of it at once
	tags
}

// Read finds the tables in each sheet. Cover sheets come last.
func Read(data []byte, options Options) ([]*Table, error) {
	grids, err := readGrids(data, 0)
	if err != nil {
		return nil, err
	}
	var tables []*Table
	for _, g := range grids {
		found, err := findTables(g, options)
		if err != nil {
			return nil, err
		}
		tables = append(tables, found...)
	}
	if tables == nil {
		return nil, refuse("it is empty")
	}
	if i := slices.IndexFunc(tables, func(t *Table) bool { return !t.isCover() }); i > 0 {
		tables = append(tables[i:], tables[:i]...)
	}
	return tables, nil
}

// isCover spots a sheet of a few lines of text, such as those that tell where an export came from.
func (t *Table) isCover() bool {
	return t.Rows == 0 || t.Rows < 5 && len(t.Columns) == 1 && t.Columns[0].Type == Text && t.Columns[0].Doubtful
}

// ReadExact reads a file that has one header row, commas if it is text, and columns of known types.
func ReadExact(data []byte, types []Type, rows int) (*Table, error) {
	grids, err := readGrids(data, ',')
	if err != nil {
		return nil, err
	}
	t := &Table{Rows: rows, grid: grids[0], exact: true}
	for row, err := range t.grid.rows {
		if err != nil {
			return nil, err
		}
		if t.headerLine == 0 && row.extent() == len(types) {
			t.headerLine = row.Line
			for i, typ := range types {
				t.Columns = append(t.Columns, &Column{Name: row.Cells[i].Text, Type: typ, index: i, decimal: '.'})
			}
		}
	}
	if t.headerLine != 1 {
		return nil, refuse("it is not the file of that result")
	}
	return t, nil
}

// readGrids goes by what a file holds, as names are often wrong.
func readGrids(data []byte, separator byte) ([]*grid, error) {
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, refuse("it is an old Excel file, or has a password; save it as XLSX or CSV, with no password")
	}
	content, encoding, err := decode(data)
	if err != nil {
		return nil, err
	}
	var grids []*grid
	start := strings.ToLower(strings.TrimSpace(content[:min(len(content), 1000)]))
	switch lists := findLists(content); {
	case separator != 0:
		grids = []*grid{delimited(content, separator)}
	case lists != nil:
		grids, err = readLists(lists)
	case htmlStart.MatchString(start):
		grids, err = readHTML(content)
	case objectStart.MatchString(start):
		err = errBadJSON
	case otherStart.MatchString(start):
		err = errFormat
	default:
		grids = []*grid{delimited(content, 0)}
	}
	for _, g := range grids {
		g.remark = strings.TrimSpace(g.remark + " " + encoding.Remark())
	}
	return grids, err
}

var (
	errFormat   = refuse("it is not CSV, TSV or XLSX; save it as one of those")
	htmlStart   = regexp.MustCompile(`^(<\?xml[^>]*>\s*)?<(!--|(!doctype html|html|head|body|meta|style|table|div|h\d|p)\b)`)
	otherStart  = regexp.MustCompile(`^(<\?xml|<!doctype|%pdf-|mime-version:)`)
	objectStart = regexp.MustCompile(`^\{\s*"`)
)
