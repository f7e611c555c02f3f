// Package table runs SQL over spreadsheets for a model that may not see them.
//
// Two things may be shown to a model: a Shape, and an Error's ForModel. All else may hold cells.
// Files are read and SQL is run in a child process, so a program that uses this package calls
// ServeIfChild before anything else.
package table

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"chief/memory"
)

// Input is one file, given as Data or by Path.
type Input struct {
	Name string
	Data []byte
	Path string
	// Hidden lists the column names that came from cells. SQL and shapes know them as column_N.
	Hidden []string
	// Shape is the file's shape, if known. With it, an earlier result is read with no guessing.
	Shape *Shape
}

func (in Input) isResult() bool {
	return in.Shape != nil && in.Shape.Exact && len(in.Shape.Sheets) == 1
}

// Job is a transform. Its JSON form leaves out the files, so it can be saved and run on others.
type Job struct {
	SQL      string `json:"sql"`
	Pivot    *Pivot `json:"pivot,omitempty"`
	Chart    *Chart `json:"chart,omitempty"`
	Format   string `json:"format,omitempty"` // "csv" or "xlsx"; by default xlsx with KeepTags, else csv
	KeepTags bool   `json:"keep_tags,omitempty"`
	ReadOptions
	// Expect holds the inputs' shapes when the job was written. A column that the SQL uses, and
	// that has since gone or changed type, is named in the error.
	Expect []Shape `json:"expect,omitempty"`

	Inputs   []Input        `json:"-"` // the tables source, source2 and so on
	Progress func(Progress) `json:"-"` // called from the goroutine that called Run
}

// ReadOptions are a person's answers to what a file leaves open. What a file itself shows about
// its dates and numbers comes first.
type ReadOptions struct {
	DateOrder string `json:"date_order,omitempty"` // "dmy" or "mdy"
	Decimal   string `json:"decimal,omitempty"`    // "point" or "comma"
	// Header is "yes" or "no": whether the first row names the columns. "unseen" is a
	// yes that only a model vouches for, so names that might be data stay hidden from it.
	Header string `json:"header,omitempty"`
	// AllRows keeps the rows that would be left out as totals, remarks or a second table.
	AllRows bool `json:"all_rows,omitempty"`
}

// Pivot spreads a query's rows out: each value of one column becomes a column of its own, and the
// columns not named here identify a row.
type Pivot struct {
	Columns string `json:"columns"` // the query's column whose values become columns
	Values  string `json:"values"`  // the query's column that fills them
}

// Chart asks for a picture of the result, after any pivot.
type Chart struct {
	Kind  string   `json:"kind,omitempty"` // "bar" (the default), "line" or "pie"
	X     string   `json:"x,omitempty"`    // by default the columns that are not in Y
	Y     []string `json:"y,omitempty"`    // by default the columns of numbers after the first
	Title string   `json:"title,omitempty"`
}

// Progress says how far a job has come.
type Progress struct {
	Stage string // "reading", "loading", "querying" or "writing"
	Rows  int    // rows done in this stage
}

// Result is what a job made. Only its Shape is for a model.
type Result struct {
	Shape    Shape
	Hidden   []string // the names in File that came from cells
	File     File
	Chart    []byte     // a PNG, if the job asked for one
	Preview  [][]string // the header and the first rows
	Markdown string     // a table of bounded size, which says when it is cut
	Notes    []string

	share *memory.Share
}

// File is a CSV file or a workbook.
type File struct {
	Name, MIME string
	Data       []byte
}

// Error is a fault in a job or its files. Any other error from this package is the machine's.
type Error struct {
	ForModel      string // never holds a cell
	ForPerson     string
	MissingColumn bool
	Ask           string // the JSON name of the ReadOptions field that the person must settle, if any
}

// Error returns the text that is safe to log and to show a model.
func (e *Error) Error() string { return e.ForModel }

// plain is an error whose text holds no cell.
func plain(text string) *Error { return &Error{ForModel: text, ForPerson: text} }

// Describe reads a file for its shape. The caveats are for the person alone.
func Describe(ctx context.Context, in Input) (shape Shape, caveats []string, err error) {
	result, err := withinBudget(ctx, request{Job: Job{Inputs: []Input{in}}, ShapeOnly: true})
	return result.Shape, result.Notes, err
}

// Run carries out a job. Under a memory budget, its result holds a share until it is released.
func Run(ctx context.Context, job Job) (Result, error) {
	return withinBudget(ctx, request{Job: job})
}

var (
	tableExtensions = []string{
		".csv", ".tsv", ".tab", ".psv", ".xlsx", ".xlsm", ".xltx", ".xltm",
		".xls", ".xlsb", ".xlt", ".ods", ".ots", ".fods", ".numbers", ".parquet",
	}
	tableMIMEParts = []string{"csv", "comma-separated", "tab-separated", "spreadsheet", "excel", "numbers", "parquet"}
)

// IsTable reports whether a file holds cells, and so must be kept from a model. That includes
// formats that Describe and Run refuse.
func IsTable(name, mime string) bool {
	mime = strings.ToLower(mime)
	return slices.Contains(tableExtensions, strings.ToLower(filepath.Ext(strings.TrimSpace(name)))) ||
		slices.ContainsFunc(tableMIMEParts, func(part string) bool { return strings.Contains(mime, part) })
}
