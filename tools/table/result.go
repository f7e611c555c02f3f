package table

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"chief/tools/table/query"
	"chief/tools/table/sheet"
)

// column is a column of the result.
type column struct {
	sqlName string // as the query has it
	label   string // as the person sees it
	hidden  bool   // the label came from a cell
	origin  *field // the column that it copies, if any
	typ     sheet.Type
}

// resultColumns gives the person real names where the SQL had aliases.
func (w *work) resultColumns(outputs []query.Output) []*column {
	columns := make([]*column, len(outputs))
	for i, out := range outputs {
		c := &column{sqlName: out.Name, label: out.Name, typ: sheet.Empty}
		if out.Origin > 0 {
			c.origin = w.fields[out.Origin-1]
		}
		if f := c.origin; f != nil && f.hidden && strings.HasPrefix(out.Name, f.sqlName) {
			c.label, c.hidden = f.Name, true
		} else {
			c.label = aliasPattern.ReplaceAllStringFunc(out.Name, w.realName)
			c.hidden = c.label != out.Name
		}
		columns[i] = c
	}
	return columns
}

var aliasPattern = regexp.MustCompile(`"?\bcolumn_\d+\b"?`)

// realName resolves an alias within a name such as sum(column_2), unless several columns have it.
func (w *work) realName(alias string) string {
	var names []string
	for _, f := range w.fields {
		if f.loadedIn != "" && f.alias == strings.Trim(alias, `"`) && !slices.Contains(names, f.Name) {
			names = append(names, f.Name)
		}
	}
	if len(names) != 1 || names[0] == strings.Trim(alias, `"`) {
		return alias
	}
	return names[0]
}

// writer makes a file of a result's rows.
type writer interface {
	add(row []any) error
	finish() (File, error)
}

// produce streams the rows into a file, and keeps only as many as a preview or a chart needs.
func (w *work) produce(columns []*column, rows iter.Seq2[[]any, error]) (result Result, err error) {
	selected := columns
	if w.Pivot != nil {
		if columns, rows, err = w.Pivot.apply(columns, rows); err != nil {
			return Result{}, err
		}
	}
	header := labelDistinctly(columns)
	var out writer = newCSVWriter(header)
	if w.Format == "xlsx" {
		out = &workbookWriter{columns: columns, keepTags: w.KeepTags, fields: w.fields}
	}
	var first [][]any
	count := 0
	for row, err := range rows {
		if err != nil {
			return Result{}, err
		}
		for i, value := range row {
			columns[i].observe(value)
		}
		if count++; count <= maxLinePoints {
			first = append(first, row)
		}
		if err := out.add(row); err != nil {
			return Result{}, err
		}
		w.progress("writing", count)
	}
	if err := w.heed(w.guarded.Findings()); err != nil {
		return Result{}, err
	}
	if w.Pivot == nil {
		w.heedOrder(columns, first)
	} else {
		w.heedOrder(selected, nil)
	}
	result.Shape, result.Hidden = describe(columns, count)
	result.Preview, result.Markdown = preview(columns, header, first), markdown(columns, first, count)
	if result.File, err = out.finish(); err != nil {
		return Result{}, err
	}
	if w.Chart != nil && count > 0 {
		if result.Chart, err = w.draw(columns, first, count); err != nil {
			return Result{}, err
		}
	}
	err = w.noteMisses(foundNothing(first))
	result.Notes = w.notes
	return result, err
}

func labelDistinctly(columns []*column) []string {
	labels := make([]string, len(columns))
	for i, c := range columns {
		labels[i] = c.label
	}
	labels = sheet.Distinct(labels)
	for i, c := range columns {
		c.label = labels[i]
	}
	return labels
}

// observe widens the column's type to fit a value. Text among numbers leaves them numbers.
func (c *column) observe(value any) {
	switch value := value.(type) {
	case int64:
		if c.typ != sheet.Number {
			c.typ = sheet.Integer
		}
	case float64:
		c.typ = sheet.Number
	case string:
		if value == "" || c.typ.IsNumeric() || c.typ == sheet.Text {
			return
		}
		if _, ok := parseDate(value); !ok {
			c.typ = sheet.Text
		} else if len(value) > len(time.DateOnly) {
			c.typ = sheet.DateTime
		} else if c.typ == sheet.Empty {
			c.typ = sheet.Date
		}
	}
}

func parseDate(text string) (time.Time, bool) {
	t, err := time.Parse(time.DateTime[:max(len(time.DateOnly), min(len(text), len(time.DateTime)))], text)
	return t, err == nil && (len(text) == len(time.DateOnly) || len(text) >= len(time.DateTime))
}

// describe gives the shape that the result will have as a source.
func describe(columns []*column, rows int) (shape Shape, hidden []string) {
	names := make([]string, len(columns))
	for i, c := range columns {
		if c.hidden {
			hidden = append(hidden, c.label)
		} else {
			names[i] = c.label
		}
	}
	described := Sheet{Rows: rows}
	for i, name := range sheet.Distinct(names) {
		typ := columns[i].typ
		if f := columns[i].origin; typ == sheet.Empty && f != nil {
			typ = f.Type
		}
		described.Columns = append(described.Columns, Column{Name: name, Type: string(typ)})
	}
	return Shape{Sheets: []Sheet{described}, Exact: true}, hidden
}

// findColumn looks for a column by the name that the query gave it.
func findColumn(columns []*column, name, purpose string) (int, error) {
	var names []string
	for i, c := range columns {
		if strings.EqualFold(c.sqlName, name) || strings.EqualFold(c.sqlName, strings.Trim(name, `" `)) {
			return i, nil
		}
		if !c.hidden {
			names = append(names, query.Quote(c.sqlName))
		}
	}
	return 0, plain(fmt.Sprintf("The %s names %q, which is not among the query's columns: %s.", purpose, name, strings.Join(names, ", ")))
}

// show writes a value as text.
func show(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case float64:
		return sheet.FormatNumber(value)
	}
	return fmt.Sprint(value)
}
