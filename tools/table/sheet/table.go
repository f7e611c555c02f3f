package sheet

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"chief/words"
)

var (
	errTooWide = refuse("it has more than %s columns", words.Number(maxColumns))
	errTooMany = refuse("it has more than %d tables on one sheet; put the one that you need in a file of its own", maxTables)
)

// Table is a table in a sheet.
type Table struct {
	Name    string // of the sheet, in a workbook
	Part    int    // counts the tables of a sheet that has several, from 1
	Columns []*Column
	Rows    int
	LeftOut int      // how many rows below the header are not data
	Notes   []string // what was left out or assumed; they hold cells
	// Caveats are for the person to hear at once, before any query: they bear on the names that a model is shown.
	Caveats []string

	grid       *grid
	header     Row          // empty if there is none
	headerLine int          // the rows start below this line
	endLine    int          // and stop above this one, if it is set
	hasNext    bool         // another table begins there
	skip       map[int]bool // the lines that are left out in between
	merged     []string     // the names, if several rows make them
	hidden     int          // rows
	cells      int          // how many a line usually has, blank ones included, if commas separate them
	cuttable   []int        // the columns in which a number may have been cut at its comma
	exact      bool
}

// All yields the table's rows. Each is valid until the next.
func (t *Table) All() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		n := 0
		for row, err := range t.body { // Any error was met, and reported, when the table was read.
			if n++; err != nil || !yield(row) {
				return
			}
		}
		for t.exact && n < t.Rows && yield(Row{}) { // A result's blank rows count too.
			n++
		}
	}
}

// body yields the rows of data.
func (t *Table) body(yield func(Row, error) bool) {
	for row, err := range t.grid.rows {
		if t.endLine > 0 && row.Line >= t.endLine {
			return
		}
		if (err != nil || row.Line > t.headerLine && !t.skip[row.Line] && !repeats(row, t.header)) && !yield(row, err) {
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
		first = append(first, row.clone())
	}
	return first, nil
}

// findTables finds the tables of a sheet, from left to right and then downwards.
func findTables(sheet *grid, options Options) (tables []*Table, err error) {
	for _, side := range sheet.sides() {
		for g := side; g != nil; {
			t, err := findTable(g, options, len(tables) > 0)
			if err != nil {
				return nil, err
			} else if t == nil {
				break
			} else if tables = append(tables, t); len(tables) > maxTables {
				return nil, errTooMany
			}
			if g = nil; t.hasNext {
				g = side.below(t.endLine)
			}
		}
	}
	for i, t := range tables {
		if len(tables) > 1 {
			t.Part = i + 1
			t.note("There are %d tables on the sheet. This is the one that starts with “%s”", len(tables), t.Columns[0].Name)
		}
		if sheet.remark != "" {
			t.Notes, t.Caveats = append(t.Notes, sheet.remark), append(t.Caveats, sheet.remark)
		}
	}
	return tables, nil
}

// findTable returns the first table of a grid, or nil if there is nothing in it. A later one is one that follows another.
func findTable(g *grid, options Options, later bool) (*Table, error) {
	rows, err := sample(g.rows)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	t := &Table{Name: g.name, grid: g, skip: map[int]bool{}}
	if options.AllRows = options.AllRows || g.keyed; !g.keyed {
		rows = t.locate(rows)
	}
	first, below := rows[0], rows[1:]
	width := max(g.width, len(first.Cells), usualWidth(rows))
	if width > maxColumns {
		return nil, errTooWide
	}
	doubtful := t.takeHeader(first, t.weigh(first, below, options.Expected, later), options.Header)
	if t.header.Line == 0 {
		below = rows
	} else if !options.AllRows {
		below = t.takeSubheaders(below, width)
	}
	if t.header.Line > 0 && !doubtful && !g.keyed && (!isPlainlyHeader(first, below) || t.merged != nil) {
		names := slices.DeleteFunc(slices.Clone(t.names(width)), func(name string) bool { return name == "" })
		t.Caveats = append(t.Caveats, fmt.Sprintf("I took “%s” for the column names, which the model sees. Tell me if that is data.", words.Line(strings.Join(names, ", "), 120)))
	}

	p := patternOf(below, width, g, options)
	if g.separator == ',' {
		if t.cells = max(width, usualCells(below)); !g.declared {
			t.cuttable = p.cuttable(t.names(width), below)
		}
	}
	var profiles []profile
	if g.large {
		profiles = t.skim(p, options)
	}
	if profiles == nil {
		if profiles, err = t.study(p, options); err != nil {
			return nil, err
		}
	}
	if t.hidden > 0 {
		t.note("I included %s that the sheet hides or filters out", words.Count(t.hidden, "row"))
	}
	t.settle(profiles, doubtful, options)
	return t, nil
}

// locate returns those of the sampled rows that are the table's.
func (t *Table) locate(rows []Row) []Row {
	start, end := firstTable(rows)
	if start > 0 && headsGroups(rows[start-1], rows[start]) {
		start--
	}
	if start > 0 {
		t.note("I left out %s above the table, starting with %s", words.Count(start, "row"), quote(rows[0]))
	}
	return rows[start:end]
}

// weigh judges the first row by all that is known.
func (t *Table) weigh(first Row, below []Row, expected []string, later bool) verdict {
	if t.grid.keyed {
		return judgeKeys(first, below, t.grid.byColumn)
	}
	if len(below) > 1 && hasOnlyHeadings(first) && continuesHeader(first, below[0], below[1:]) {
		return isHeader
	}
	v := judge(first, below)
	if 2*count(first.Cells, func(c Cell) bool { return slices.Contains(expected, c.Text) }) > first.count() {
		v = max(v, mayBeHeader)
	}
	if len(below) > 0 && mayBeTitle(first, below, t.grid) || !soundsLikeHeader(first) && (later && t.grid.left == 0 || namesOneOfThem(first, below)) {
		v = min(v, mayBeHeader)
	}
	return v
}

// takeSubheaders takes the rows that belong to the header, and returns the others. They name the columns that the header only groups.
func (t *Table) takeSubheaders(below []Row, width int) []Row {
	for n := 0; n < 2 && len(below) > 1; n++ {
		switch row := below[0]; {
		case holdsUnits(row, below[1:]):
			t.leaveOut(1, "the row of units, %s", quote(row))
		case continuesHeader(t.header, row, below[1:]):
			if t.leaveOut(1, "a second row of headings, %s", quote(row)); n == 0 && fillsGaps(row, t.header) {
				t.merged = mergeHeaders(t.header, row, width)
			}
		case standsOut(t.header, row, below[1:]):
			t.note("I counted a row as data that may be more headings: %s. If it is, say to leave it out", cite(below[:1]))
			return below
		default:
			return below
		}
		t.headerLine, below = below[0].Line, below[1:]
	}
	return below
}

// names returns what the header calls each column.
func (t *Table) names(width int) []string {
	if t.merged != nil {
		return t.merged
	}
	names := make([]string, width)
	for i := range names {
		names[i] = t.header.cell(i).Text
	}
	return names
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
	if v == mayBeHeader && told == "" {
		t.note("I took the first row for the column names: %s. Tell me if it is data", quote(first))
	}
	return v == isData || v == mayBeHeader && told != "yes"
}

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
	for i, name := range t.names(len(profiles)) {
		if p := profiles[i]; name != "" || !p.isEmpty() {
			t.Columns, names = append(t.Columns, &Column{Doubtful: doubtful && name != "", index: i}), append(names, name)
		}
	}
	for i, name := range Distinct(names) {
		c := t.Columns[i]
		c.Name, sheet.use = name, options.use(name)
		profiles[c.index].settle(c, sheet)
	}
}

// leaveOut counts rows that are not data, and says so.
func (t *Table) leaveOut(rows int, format string, args ...any) {
	t.LeftOut += rows
	t.note("I left out "+format, args...)
}

func (t *Table) note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...)+".")
}

func quote(row Row) string { return "“" + words.Line(strings.Join(row.filled(), ", "), 80) + "”" }
