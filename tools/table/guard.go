package table

import (
	"fmt"
	"slices"
	"strings"

	"chief/tools/table/query"
	"chief/tools/table/sheet"
	"chief/words"
)

// This file says what follows when SQL meets a value that it cannot use: a refusal, or a note. It is never silence.

// loaded finds the field that the SQL reads by a name, unless the name has fields of several types.
func (w *work) loaded(name string) (found *field) {
	for _, f := range w.fields {
		if f.loadedIn != "" && strings.EqualFold(f.sqlName, name) {
			if found != nil && found.Type != f.Type {
				return nil
			} else if found == nil || f.Strays > 0 {
				found = f
			}
		}
	}
	return found
}

func (w *work) column(name string) *sheet.Column {
	if f := w.loaded(name); f != nil {
		return f.Column
	}
	return nil
}

// heed acts on what the guards found, once the query has run.
func (w *work) heed(findings []query.Finding) error {
	blanked := map[*field]bool{}
	for _, found := range findings {
		f := w.loaded(found.Column)
		name, example := aliasPattern.ReplaceAllStringFunc(words.Line(found.What, 60), w.realName), quoteValue(found.Example)
		if f != nil {
			name = f.Name
		}
		switch {
		case f != nil && f.Units != nil:
			return f.unusable(&sheet.Error{
				Reason: "has amounts in several currencies or units, which cannot be added or compared",
				Detail: "it has " + strings.Join(f.Units, " and ") + ".",
			})
		case found.Fault == query.ByLetter:
			w.noteByLetter(name, found.Example)
		case found.Fault == query.Cut:
			w.note(fmt.Sprintf("“%s” has text such as %s. I took the number at the start of each, if it has one.", name, example))
		case found.Fault == query.Mixed && found.Slight:
			w.note(fmt.Sprintf("“%s” mixes numbers with text such as %s, and any text ranks above any number.", name, example))
		case f != nil && f.Strays > 0 && (found.Fault == query.NotNumbers && f.Type.IsNumeric() || found.Fault == query.NotDates && f.Type.IsCalendar()):
			blanked[f] = true
		case found.Slight:
			w.note(fmt.Sprintf("“%s” has text such as %s, counted as blank.", name, example))
		default:
			fault := faults[found.Fault]
			return &Error{
				ForModel:  fmt.Sprintf("%s %s. %s", words.Line(found.What, 200), fault.reason, fault.advice),
				ForPerson: fmt.Sprintf("“%s” %s, such as %s.", name, fault.reason, example),
			}
		}
	}
	for _, f := range w.fields {
		if day := w.statement.LastDay(f.sqlName); day != "" && f.loadedIn != "" && f.Type == sheet.DateTime {
			w.note(fmt.Sprintf("“%s” has times of day, so the filter ends before %s and leaves that day out.", f.Name, day))
		}
		if treatment := "kept as text"; f.loadedIn != "" && f.Strays > 0 {
			if blanked[f] {
				treatment = "counted as blank"
			}
			w.note(fmt.Sprintf("“%s” has text in %s, %s; %s.", f.Name, words.Count(f.Strays, "row"), treatment, f.FirstStray))
		}
	}
	return nil
}

var faults = map[query.Fault]struct{ reason, advice string }{
	query.NotNumbers:   {"is calculated with, but has text that is not a number", "For dates use julianday. For other text, ask how it is written, then take the number out with regexp_extract."},
	query.NotDates:     {"is used as a date, but has text or numbers that are not dates", "Dates are written 2024-12-31. Ask how these are, then rearrange them."},
	query.NotModifiers: {"is to shift a date, but has values that are no length of time", "A modifier is like '+3 days', '-1 month' or 'start of month'; there are no weeks. Take the number out of text with regexp_extract."},
	query.Mixed:        {"is compared by size, but mixes numbers with text", "Compare numbers with numbers, and text with text."},
}

func (w *work) noteByLetter(name, example string) {
	w.note(fmt.Sprintf("“%s” is text, such as %s, so it was ranked letter by letter: 10 comes before 9, and April before March.", name, quoteValue(example)))
}

// heedOrder looks at the text that an ORDER BY ranks by name or position, where no guard can stand.
func (w *work) heedOrder(columns []*column, rows [][]any) {
	sorted := map[*field]bool{}
	for i, c := range columns {
		if !w.statement.Sorts(c.sqlName) && !w.statement.Sorts(fmt.Sprint(i+1)) {
			continue
		}
		if sorted[c.origin] = true; c.origin == nil && c.typ == sheet.Text {
			var texts []string
			for _, row := range rows {
				texts = append(texts, show(row[i]))
			}
			w.checkRanking(c.label, texts)
		}
	}
	for _, f := range w.fields {
		if f.loadedIn != "" && f.Type == sheet.Text && (sorted[f] || w.statement.Sorts(f.sqlName)) {
			w.checkRanking(f.Name, f.firstValues())
		}
	}
}

func (w *work) checkRanking(name string, texts []string) {
	if example, ok := query.RanksByLetter(slices.DeleteFunc(texts, func(text string) bool { return text == "" })); ok {
		w.noteByLetter(name, example)
	}
}

func (f *field) firstValues() (values []string) {
	for row := range f.source.All() {
		if values = append(values, show(f.Value(row))); len(values) == 1000 {
			break
		}
	}
	return values
}
