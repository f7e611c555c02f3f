package table

import (
	"fmt"
	"slices"
	"strings"

	"chief/tools/table/query"
	"chief/tools/table/sheet"
	"chief/words"
)

const (
	maxValuesShown = 20
	maxSought      = 10
)

// foundNothing spots no rows, and the one row of blanks and zeros that totals over no rows give.
func foundNothing(rows [][]any) bool {
	return len(rows) == 0 || len(rows) == 1 && !slices.ContainsFunc(rows[0], func(value any) bool { return value != nil && show(value) != "0" })
}

// noteMisses shows the person the values that exist, where a filter guessed at them and missed.
func (w *work) noteMisses(empty bool) error {
	for _, f := range w.fields {
		if f.loadedIn == "" {
			continue
		}
		absent, err := w.absent(f)
		if err != nil {
			return err
		}
		if absent == nil && (!empty || !w.statement.Filters(f.sqlName)) {
			continue
		}
		values, err := w.valuesOf(f)
		if err != nil {
			return err
		}
		if absent != nil {
			w.note(fmt.Sprintf("No row has %s in “%s”. It has %s.", strings.Join(absent, " or "), f.Name, values))
		} else {
			w.note(fmt.Sprintf("The filter may have matched nothing. “%s” has %s.", f.Name, values))
		}
	}
	return nil
}

// absent lists the texts that the SQL looks for in a column, and that are not there.
func (w *work) absent(f *field) (quoted []string, err error) {
	sought := slices.DeleteFunc(w.statement.Sought(f.sqlName), func(text string) bool { // Any spelling finds a yes or a no.
		_, spelt := sheet.Truth(text)
		return spelt && f.YesNo
	})
	search := fmt.Sprintf("SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM %s WHERE %s = ?)", query.Quote(f.loadedIn), query.Quote(f.sqlName))
	for _, text := range sought[:min(len(sought), maxSought)] {
		for _, err := range w.db.Select(search, text) {
			if err != nil {
				return nil, err
			}
			if text != "" {
				quoted = append(quoted, quoteValue(text))
			}
		}
	}
	return quoted, nil
}

// valuesOf gives the most common values of text, and the range of anything else.
func (w *work) valuesOf(f *field) (string, error) {
	search := "SELECT 'values from ' || min(%[1]s) || ' to ' || max(%[1]s) FROM %[2]s HAVING count(%[1]s) > 0"
	if f.Type == sheet.Text {
		search = "SELECT %[1]s, count(*) OVER () FROM %[2]s WHERE %[1]s IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT " + fmt.Sprint(maxValuesShown)
	}
	var values []string
	more := 0
	for row, err := range w.db.Select(fmt.Sprintf(search, query.Quote(f.sqlName), query.Quote(f.loadedIn))) {
		if err != nil || f.Type != sheet.Text {
			return words.Line(show(append(row, nil)[0]), 150), err
		}
		values, more = append(values, quoteValue(show(row[0]))), int(row[1].(int64))-maxValuesShown
	}
	switch {
	case values == nil:
		return "no values", nil
	case more > 0:
		return strings.Join(values, ", ") + " and " + words.Number(more) + " more", nil
	}
	return strings.Join(values, ", "), nil
}

func quoteValue(text string) string { return "“" + words.Line(text, 60) + "”" }
