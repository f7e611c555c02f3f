package table

import (
	"errors"
	"fmt"
	"strings"

	"chief/tools/table/query"
	"chief/tools/table/sheet"
	"chief/words"
)

// explain is the one way out of the child for an error. Text of unknown origin is for the person alone.
func explain(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok || err == nil {
		return known
	}
	if errors.Is(err, query.ErrMemory) {
		return errTooHungry
	}
	if fault, ok := errors.AsType[*query.Error](err); ok {
		return &Error{
			ForModel: words.Sentence("SQL error: " + fault.Safe), ForPerson: words.Sentence("SQL error: " + words.Line(fault.Detail, 300)),
			MissingColumn: fault.MissingColumn(),
		}
	}
	return &Error{ForModel: "The transform failed.", ForPerson: "The transform failed: " + words.Line(err.Error(), 300)}
}

// unreadable names the file, unless it is only being described: whoever asked for that says which file it is.
func (w *work) unreadable(name string, err error) error {
	fault, ok := errors.AsType[*sheet.Error](err)
	if !ok {
		return err
	} else if w.shapeOnly {
		return plain(words.Capital(fault.Reason) + ".")
	}
	return plain(fmt.Sprintf("I cannot read %s: %s.", name, fault.Reason))
}

func (f *field) unusable(problem *sheet.Error) *Error {
	e := &Error{
		ForModel:  fmt.Sprintf("Column %q of %s %s.", f.alias, f.source.tables[0], problem.Reason),
		ForPerson: fmt.Sprintf("Column “%s” of %s %s.", f.Name, f.source.label, problem.Reason),
		Ask:       problem.Ask,
	}
	if problem.Detail != "" {
		e.ForPerson = strings.TrimSuffix(e.ForPerson, ".") + ": " + problem.Detail
	}
	if e.Ask != "" {
		e.ForModel += " Do not guess: ask the person, then give " + e.Ask + "."
	}
	return e
}

// withNames adds the tables and columns that exist to an error about one that does not.
func (w *work) withNames(err error) error {
	fault, ok := errors.AsType[*query.Error](err)
	if !ok || !fault.MissingColumn() && !strings.HasPrefix(fault.Safe, "no such table") {
		return err
	}
	e := explain(fault)
	for _, s := range w.sources {
		e.add(s)
	}
	return e
}

// add lists a source's columns.
func (e *Error) add(s *source) {
	var aliases, names []string
	for _, f := range s.fields {
		aliases, names = append(aliases, query.Quote(f.alias)), append(names, "“"+f.Name+"”")
	}
	e.ForModel += fmt.Sprintf(" %s has %s.", s.tables[0], words.Cut(strings.Join(aliases, ", "), 1000))
	e.ForPerson += fmt.Sprintf(" %s (%s) has %s.", s.label, s.tables[0], words.Cut(strings.Join(names, ", "), 1000))
}
