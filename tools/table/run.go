package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chief/tools/table/query"
	"chief/tools/table/sheet"
)

// work is one job, as the child carries it out.
type work struct {
	Job
	shapeOnly bool
	statement query.Statement
	guarded   query.Guarded
	db        *query.DB
	sources   []*source
	fields    []*field // of all sources, in the order in which the database numbers them
	notes     []string
}

// answer does what the child was started for.
func answer(req request) (Result, error) {
	w := &work{Job: req.Job, shapeOnly: req.ShapeOnly, statement: query.Parse(req.Job.SQL)}
	if err := w.checkOptions(); err != nil {
		return Result{}, err
	}
	if err := w.readSources(); err != nil {
		return Result{}, err
	}
	if req.ShapeOnly {
		return Result{Shape: shapeOf(w.sources), Notes: w.caveats()}, nil
	}
	if err := w.checkExpected(); err != nil {
		return Result{}, err
	}
	var err error
	if w.db, err = query.Open(within(req.Memory, maxSQLiteHeap)); err != nil {
		return Result{}, err
	}
	outputs, err := w.compile()
	if err != nil {
		return Result{}, err
	}
	if err := w.load(); err != nil {
		return Result{}, err
	}
	if w.guarded, err = w.statement.Guard(w.column); err != nil {
		return Result{}, err
	}
	w.progress("querying", 0)
	return w.produce(w.resultColumns(outputs), w.db.Select(w.guarded.SQL))
}

func (w *work) checkOptions() error {
	type option struct {
		name    string
		value   *string
		allowed []string
	}
	options := []option{
		{"format", &w.Format, []string{"csv", "xlsx"}},
		{"date_order", &w.DateOrder, []string{"dmy", "mdy"}},
		{"decimal", &w.Decimal, []string{"point", "comma"}},
		{"header", &w.Header, []string{"yes", "no", "unseen"}},
	}
	if w.Chart != nil {
		options = append(options, option{"a chart's kind", &w.Chart.Kind, []string{"bar", "line", "pie"}})
	}
	for _, o := range options {
		if *o.value = strings.ToLower(*o.value); *o.value != "" && !slices.Contains(o.allowed, *o.value) {
			return plain(fmt.Sprintf("For %s, use one of: %s.", o.name, strings.Join(o.allowed, ", ")))
		}
	}
	if w.KeepTags {
		w.Format = cmp.Or(w.Format, "xlsx")
	}
	return nil
}

// compile checks the SQL against empty tables.
func (w *work) compile() ([]query.Output, error) {
	for _, s := range w.sources {
		for _, name := range s.tables {
			columns := make([]query.Column, len(s.fields))
			for i, f := range s.fields {
				columns[i] = query.Column{Name: f.sqlName, Affinity: f.affinity()}
			}
			if err := w.db.Create(name, columns); err != nil {
				return nil, err
			}
			w.fields = append(w.fields, s.fields...)
		}
	}
	outputs, err := w.db.Check(w.statement)
	return outputs, w.withNames(err)
}

// load fills the columns that the SQL reads, which on a wide file saves most of the work.
func (w *work) load() error {
	for _, s := range w.sources {
		for _, table := range s.tables {
			if !w.db.Reads(w.statement, table, "") {
				continue
			}
			if err := w.loadTable(s, table); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *work) loadTable(s *source, table string) error {
	for _, note := range s.Notes {
		w.note(s.label + ": " + note)
	}
	var used []*field
	for _, f := range s.fields {
		if w.db.Reads(w.statement, table, f.sqlName) {
			if err := w.admit(f, table); err != nil {
				return err
			}
			used = append(used, f)
		}
	}
	if used == nil { // count(*) needs only the rows.
		used = s.fields[:1]
	}
	names := make([]string, len(used))
	for i, f := range used {
		names[i] = f.sqlName
	}
	return w.db.Load(table, names, func(yield func([]any) bool) {
		values, n := make([]any, len(used)), 0
		for row := range s.All() {
			for i, f := range used {
				values[i] = f.Value(row)
			}
			if n++; !yield(values) {
				return
			}
			w.progress("loading", n)
		}
	})
}

func (w *work) progress(stage string, rows int) {
	if rows%sheet.ProgressRows == 0 && w.Progress != nil {
		w.Progress(Progress{stage, rows})
	}
}

func (w *work) note(text string) {
	if !slices.Contains(w.notes, text) {
		w.notes = append(w.notes, text)
	}
}
