package table

import (
	"fmt"
	"strings"

	"chief/words"
)

// Shape is all that a model may know of a file.
type Shape struct {
	Sheets []Sheet `json:"sheets"`
	// Exact marks the shape of a result, whose types are known and not inferred.
	Exact bool `json:"exact,omitempty"`
}

// Sheet is the shape of one table.
type Sheet struct {
	Name    string   `json:"name,omitempty"`   // empty outside workbooks
	Suffix  string   `json:"suffix,omitempty"` // follows "source" in the name of its table
	Columns []Column `json:"columns"`
	Rows    int      `json:"rows"`
}

// Column is a column as SQL knows it.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`           // text, integer, number, date, datetime or empty
	Hint string `json:"hint,omitempty"` // one of a few fixed remarks, such as that % became a fraction
}

// Rows counts the rows of all sheets.
func (s Shape) Rows() int {
	rows := 0
	for _, sheet := range s.Sheets {
		rows += sheet.Rows
	}
	return rows
}

// Text describes the file to a model, as a job's first input.
func (s Shape) Text() string { return s.TextAs(SourceName(0)) }

// TextAs describes the file to a model as the given table, a line to a sheet.
func (s Shape) TextAs(source string) string {
	lines := make([]string, len(s.Sheets))
	for i, sheet := range s.Sheets {
		about := words.Count(sheet.Rows, "row")
		if len(s.Sheets) > 1 {
			about = fmt.Sprintf("sheet %q, %s", sheet.Name, about)
		}
		columns := make([]string, len(sheet.Columns))
		for j, column := range sheet.Columns {
			columns[j] = column.text()
		}
		lines[i] = fmt.Sprintf("%s%s (%s): %s", source, sheet.Suffix, about, strings.Join(columns, ", "))
	}
	return strings.Join(lines, "\n")
}

func (c Column) text() string {
	text := `"` + strings.ReplaceAll(c.Name, `"`, `""`) + `" ` + c.Type
	if c.Hint != "" {
		text += " (" + c.Hint + ")"
	}
	return text
}

// SourceName is the table that a job's input at this index becomes.
func SourceName(index int) string {
	if index == 0 {
		return "source"
	}
	return fmt.Sprint("source", index+1)
}
