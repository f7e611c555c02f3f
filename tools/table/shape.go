package table

import (
	"fmt"
	"slices"
	"strings"

	"chief/tools/table/sheet"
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
	LeftOut int      `json:"left_out,omitempty"` // rows that are not data, such as totals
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
		if len(s.Sheets) > 1 && sheet.Name != "" {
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

// checkExpected names what has changed since a job was saved, if its SQL would notice.
func (w *work) checkExpected() error {
	if len(w.Inputs) < len(w.Expect) {
		return plain(fmt.Sprintf("This transform needs %s.", words.Count(len(w.Expect), "table")))
	}
	for i, shape := range w.Expect {
		for _, expected := range shape.Sheets {
			table := SourceName(i) + expected.Suffix
			if !w.statement.Mentions(table) {
				continue
			}
			at := slices.IndexFunc(w.sources, func(s *source) bool { return slices.Contains(s.tables, table) })
			if at < 0 {
				return plain(fmt.Sprintf("The sheet “%s” is missing from %s.", expected.Name, w.Inputs[i].Name))
			}
			if err := w.compare(expected, w.sources[at]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *work) compare(expected Sheet, s *source) error {
	var missing []string
	for _, was := range expected.Columns {
		if !w.statement.Names(was.Name) && !w.statement.SelectsAll() {
			continue
		}
		at := slices.IndexFunc(s.fields, func(f *field) bool {
			return strings.EqualFold(f.alias, was.Name) || strings.EqualFold(f.Name, was.Name)
		})
		if at < 0 {
			missing = append(missing, "“"+was.Name+"”")
		} else if f := s.fields[at]; w.harmedBy(was, f.Type) {
			return f.unusable(&sheet.Error{Reason: fmt.Sprintf("was of type %s and is now of type %s", was.Type, f.Type)})
		} else if before := sheet.Type(was.Type); kindOf(before) != kindOf(f.Type) && before != sheet.Empty && f.Type != sheet.Empty {
			w.note(fmt.Sprintf("“%s” was of type %s when this transform was saved, and is now of type %s. Check the result.", f.Name, before, f.Type))
		}
	}
	if s.LeftOut > expected.LeftOut {
		w.note(fmt.Sprintf("This transform now leaves out %s of %s, and left out %d when it was saved.", words.Count(s.LeftOut, "row"), s.label, expected.LeftOut))
	}
	if missing == nil {
		return nil
	}
	e := plain(fmt.Sprintf("The table has changed: there is no column %s.", strings.Join(missing, " or ")))
	e.MissingColumn = true
	e.add(s)
	return e
}

// harmedBy reports whether SQL written for a column would go wrong on its new type. Whole numbers
// that are not calculated with are ids, which may as well be text.
func (w *work) harmedBy(was Column, now sheet.Type) bool {
	switch before := sheet.Type(was.Type); {
	case now == sheet.Empty || !w.statement.Names(was.Name):
		return false
	case before.IsNumeric():
		return !now.IsNumeric() && (before == sheet.Number || w.statement.Calculates(was.Name))
	default:
		return before.IsCalendar() && !now.IsCalendar()
	}
}

// kindOf is the same for types that SQL treats alike.
func kindOf(t sheet.Type) sheet.Type {
	switch {
	case t.IsNumeric():
		return sheet.Number
	case t.IsCalendar():
		return sheet.Date
	}
	return t
}
