package table

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"chief/tools/table/query"
	"chief/tools/table/sheet"
)

// source is one sheet of an input.
type source struct {
	*sheet.Table
	input  int
	label  string // how a person knows it
	suffix string
	tables []string // its names in SQL
	fields []*field
}

// field is a column of a source.
type field struct {
	*sheet.Column
	source   *source
	hidden   bool   // its name came from a cell, or may have
	alias    string // how a model knows it
	sqlName  string
	loadedIn string // the table that holds its values, if the SQL reads them
}

func (w *work) readSources() error {
	for i, in := range w.Inputs {
		tables, err := w.read(in, i)
		if err != nil {
			return w.unreadable(cmp.Or(in.Name, SourceName(i)), err)
		}
		slugs := make([]string, len(tables))
		for j, t := range tables {
			if slugs[j] = slug(t.Name); t.Part > 1 {
				slugs[j] = slug(fmt.Sprint(t.Name, " table", t.Part))
			}
		}
		for j, name := range sheet.Distinct(slugs) {
			s := &source{Table: tables[j], input: i, label: cmp.Or(in.Name, SourceName(i))}
			if j == 0 {
				s.tables = []string{SourceName(i)}
			} else {
				s.suffix = "_" + name
			}
			if s.Name != "" || j > 0 {
				s.tables = append(s.tables, SourceName(i)+"_"+name)
			}
			if slices.ContainsFunc(tables, func(t *sheet.Table) bool { return t.Name != s.Name }) {
				s.label += fmt.Sprintf(", sheet “%s”", s.Name)
			}
			w.nameFields(s, in)
			w.sources = append(w.sources, s)
		}
	}
	return nil
}

func (w *work) read(in Input, index int) (tables []*sheet.Table, err error) {
	if in.Path != "" {
		if in.Data, err = os.ReadFile(in.Path); err != nil {
			return nil, err
		}
	}
	if in.isResult() {
		known := in.Shape.Sheets[0]
		types := make([]sheet.Type, len(known.Columns))
		for i, c := range known.Columns {
			types[i] = sheet.Type(c.Type)
		}
		t, err := sheet.ReadExact(in.Data, types, known.Rows)
		return []*sheet.Table{t}, err
	}
	options := sheet.Options{
		DateOrder: w.DateOrder, Decimal: w.Decimal, Header: w.Header, AllRows: w.AllRows, Expected: slices.Clone(in.Hidden),
		Progress: func(rows int) { w.progress("reading", rows) },
	}
	if !w.shapeOnly {
		options.Use = func(column string) sheet.Use {
			return sheet.Use{Read: w.statement.MayRead(column), Calculated: w.statement.Calculates(column), Dated: w.statement.Dates(column)}
		}
	}
	if len(in.Hidden) > 0 {
		options.Header = "yes"
	}
	if index < len(w.Expect) {
		for _, s := range w.Expect[index].Sheets {
			for _, c := range s.Columns {
				options.Expected = append(options.Expected, c.Name)
			}
		}
	}
	return sheet.Read(in.Data, options)
}

// slug makes "q1_sales" of "Q1 Sales".
func slug(name string) string {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return cmp.Or(strings.Join(parts, "_"), "sheet")
}

// nameFields gives hidden columns their aliases. SQL that already knows a hidden name may use it.
func (w *work) nameFields(s *source, in Input) {
	aliases := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		f := &field{Column: c, source: s, hidden: c.Doubtful || slices.Contains(in.Hidden, c.Name)}
		if in.isResult() && in.Shape.Sheets[0].Columns[i].Name != c.Name {
			f.hidden = true
		}
		if s.fields = append(s.fields, f); !f.hidden {
			aliases[i] = c.Name
		}
	}
	aliases = sheet.Distinct(aliases)
	for i, f := range s.fields {
		f.alias, f.sqlName = aliases[i], aliases[i]
		isAlias := slices.ContainsFunc(aliases, func(alias string) bool { return strings.EqualFold(alias, f.Name) })
		if f.hidden && !isAlias && w.statement.Names(f.Name) && !w.statement.Names(f.alias) {
			f.sqlName = f.Name
		}
	}
}

func shapeOf(sources []*source) Shape {
	var shape Shape
	for _, s := range sources {
		described := Sheet{Name: s.Name, Suffix: s.suffix, Rows: s.Rows, LeftOut: s.LeftOut}
		for _, f := range s.fields {
			described.Columns = append(described.Columns, Column{Name: f.alias, Type: string(f.Type), Hint: f.hint()})
		}
		shape.Sheets = append(shape.Sheets, described)
	}
	return shape
}

func (f *field) hint() string {
	if f.Hint == "" && f.Strays > 0 {
		return "with some text"
	}
	return f.Hint
}

func (f *field) affinity() query.Affinity {
	switch {
	case f.Type == sheet.Integer:
		return query.Integer
	case f.Type == sheet.Number:
		return query.Real
	case f.Type == sheet.Text && !f.CaseMatters:
		return query.Text
	}
	return query.ExactText
}

// admit checks that a column can be trusted, and tells the person what was assumed.
func (w *work) admit(f *field, table string) error {
	if f.Problem != nil {
		return f.unusable(f.Problem)
	}
	f.loadedIn = table
	for _, note := range f.Notes {
		w.note(note)
	}
	return nil
}

// caveats is what the person should hear as soon as the files are attached.
func (w *work) caveats() []string {
	for _, s := range w.sources {
		for _, caveat := range s.Caveats {
			w.note(caveat)
		}
	}
	return w.notes
}
