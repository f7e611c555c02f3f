package sheet

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"chief/words"
)

var errTooWide = refuse("it has more than %s columns", words.Number(maxColumns))

// Table is the table in one sheet.
type Table struct {
	Name    string // of the sheet, in a workbook
	Columns []*Column
	Rows    int
	Notes   []string // what was left out or assumed; they hold cells

	grid       *grid
	header     Row // empty if there is none
	headerLine int // the rows start below this line
	endLine    int // and stop above this one, if it is set
	last       Row
	exact      bool
}

// All yields the table's rows. Each is valid until the next.
func (t *Table) All() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		n := 0
		for row, err := range t.body { // Any error was met, and reported, when the table was read.
			if n++; err != nil || t.endLine > 0 && row.Line >= t.endLine || !yield(row) {
				return
			}
		}
		for t.exact && n < t.Rows && yield(Row{}) { // A result's blank rows count too.
			n++
		}
	}
}

// body yields what lies below the header.
func (t *Table) body(yield func(Row, error) bool) {
	for row, err := range t.grid.rows {
		if (err != nil || row.Line > t.headerLine && !repeats(row, t.header)) && !yield(row, err) {
			return
		}
	}
}

// sample copies the first rows.
func sample(rows iter.Seq2[Row, error]) (first []Row, err error) {
	for row, err := range rows {
		if err != nil || len(first) == sampleRows {
			return first, err
		}
		first = append(first, Row{row.Line, slices.Clone(row.Cells[:min(len(row.Cells), max(row.extent(), maxColumns))])})
	}
	return first, nil
}

// findTable returns nil for a sheet with nothing in it.
func findTable(g *grid, options Options) (*Table, error) {
	rows, err := sample(g.rows)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	t := &Table{Name: g.name, grid: g}
	start := findStart(rows)
	if start > 0 {
		t.note("I left out %s above the table, starting with %s", words.Count(start, "row"), quote(rows[0]))
	}
	first, below := rows[start], rows[start+1:]
	width := max(g.width, len(first.Cells), usualWidth(rows[start:]))
	if width > maxColumns {
		return nil, errTooWide
	}
	v := judge(first, below)
	if 2*count(first.Cells, func(c Cell) bool { return slices.Contains(options.Expected, c.Text) }) > len(first.filled()) {
		v = max(v, mayBeHeader)
	}
	if len(below) > 0 && mayBeTitle(first, below, g) {
		v = min(v, mayBeHeader)
	}
	doubtful := t.takeHeader(first, v, options.Header)
	if t.header.Line > 0 && len(below) > 1 && holdsUnits(below[0], below[1:]) {
		t.headerLine = below[0].Line
		t.note("I left out the row of units, %s", quote(below[0]))
	}

	profiles, err := t.survey(width, options.Progress)
	if err != nil {
		return nil, err
	}
	t.settle(profiles, doubtful, options)
	t.dropTotal()
	return t, nil
}

// takeHeader decides whether the first row names the columns, and reports whether it might be data all the same.
func (t *Table) takeHeader(first Row, v verdict, told string) (doubtful bool) {
	if told == "no" || v == isData && told == "" {
		t.headerLine = first.Line - 1
		if told == "" {
			t.note("The first row looks like data, so the columns are numbered")
		}
		return false
	}
	t.header, t.headerLine = first, first.Line
	if told == "unseen" {
		return v == isData || v == mayBeHeader
	}
	if v == mayBeHeader && told == "" {
		t.note("I took the first row for the column names: %s. Tell me if it is data", quote(first))
	}
	return v == isData || v == mayBeHeader && told == ""
}

// survey profiles every row but the remarks at the foot.
func (t *Table) survey(width int, progress func(rows int)) ([]profile, error) {
	profiles := make([]profile, width)
	add := func(row Row) {
		for i, cell := range row.Cells[:min(len(row.Cells), width)] {
			profiles[i].add(cell, row.Line)
		}
		t.last = Row{row.Line, append(t.last.Cells[:0], row.Cells...)}
		if t.Rows++; t.Rows%ProgressRows == 0 && progress != nil {
			progress(t.Rows)
		}
	}
	foot := footer{sparse: width == 1}
	for row, err := range t.body {
		if err != nil {
			return nil, err
		}
		if row.extent() > width {
			return nil, refuse("line %d has %d cells, and the table has %s; a cell that holds the separator needs quotation marks",
				row.Line, row.extent(), words.Count(width, "column"))
		}
		if foot.holds(row, t.last.Line) {
			continue
		}
		for _, held := range foot.rows {
			add(held)
		}
		foot.rows = nil
		add(row)
	}
	if foot.rows != nil {
		t.endLine = foot.rows[0].Line
		t.note("I left out %s below the table, starting with %s", words.Count(len(foot.rows), "row"), quote(foot.rows[0]))
	}
	return profiles, nil
}

// ProgressRows is how many rows pass between reports of progress.
const ProgressRows = 50_000

// settle names and types the columns, without those that have neither a name nor a value.
func (t *Table) settle(profiles []profile, doubtful bool, options Options) {
	sheet := notation{grid: t.grid, Options: options}
	for _, p := range profiles {
		if p.numbers > p.texts && !p.hasCode {
			sheet.marks = sheet.marks.merge(p.marks)
		}
		if p.dates > p.texts {
			sheet.order = sheet.order.merge(p.order)
		}
	}
	var names []string
	for i, p := range profiles {
		c := &Column{Name: t.header.cell(i).Text, index: i}
		c.Doubtful = doubtful && c.Name != ""
		if p.settle(c, sheet); c.Name != "" || c.Type != Empty || c.Problem != nil {
			t.Columns, names = append(t.Columns, c), append(names, c.Name)
		}
	}
	for i, name := range Distinct(names) {
		t.Columns[i].Name = name
	}
}

func (t *Table) note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...)+".")
}

func quote(row Row) string { return "“" + words.Line(strings.Join(row.filled(), ", "), 80) + "”" }
