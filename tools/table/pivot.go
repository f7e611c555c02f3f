package table

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"chief/tools/table/query"
	"chief/tools/table/sheet"
	"chief/words"
)

// crossTable collects a pivot's rows and headings in the order in which they first appear.
type crossTable struct {
	rows     []*crossRow
	headings []any
	rowOf    map[string]*crossRow
	seen     map[string]bool
}

type crossRow struct {
	keys   []any
	values map[string]any // by folded heading
}

func (p *Pivot) apply(columns []*column, rows iter.Seq2[[]any, error]) ([]*column, iter.Seq2[[]any, error], error) {
	across, acrossErr := findColumn(columns, p.Columns, "pivot")
	values, valuesErr := findColumn(columns, p.Values, "pivot")
	if err := cmp.Or(acrossErr, valuesErr); err != nil {
		return nil, nil, err
	}
	if across == values {
		return nil, nil, plain("A pivot needs one column for its headings and another for its values.")
	}
	cross := crossTable{rowOf: map[string]*crossRow{}, seen: map[string]bool{}}
	for row, err := range rows {
		if err == nil {
			err = cross.add(without(row, across, values), row[across], row[values])
		}
		if err != nil {
			return nil, nil, err
		}
	}
	cross.sortHeadings()
	spread := without(columns, across, values)
	for _, heading := range cross.headings {
		spread = append(spread, &column{
			sqlName: columns[values].sqlName, origin: columns[values].origin,
			label: cmp.Or(strings.TrimSpace(show(heading)), "(blank)"), hidden: true, typ: sheet.Empty,
		})
	}
	if len(spread) == 0 {
		spread = columns
	}
	return spread, cross.all, nil
}

func without[T any](items []T, a, b int) (rest []T) {
	for i, item := range items {
		if i != a && i != b {
			rest = append(rest, item)
		}
	}
	return rest
}

func fold(value any) string { return query.Fold(show(value)) }

func (t *crossTable) add(keys []any, heading, value any) error {
	var id strings.Builder
	for _, key := range keys {
		id.WriteString(fold(key) + "\x00")
	}
	row := t.rowOf[id.String()]
	if row == nil {
		row = &crossRow{keys, map[string]any{}}
		t.rows, t.rowOf[id.String()] = append(t.rows, row), row
	}
	name := fold(heading)
	if !t.seen[name] {
		t.headings, t.seen[name] = append(t.headings, heading), true
	}
	switch _, taken := row.values[name]; {
	case taken:
		return plain("Several rows fall in one cell of the pivot. GROUP BY every column but the values.")
	case len(t.headings) > maxPivotColumns || len(t.headings)*len(t.rows) > maxPivotCells:
		return plain(fmt.Sprintf("The pivot would have more than %d columns or %s cells.", maxPivotColumns, words.Number(maxPivotCells)))
	}
	row.values[name] = value
	return nil
}

// sortHeadings puts numbers and dates in order. Names keep the order that the query gave them.
func (t *crossTable) sortHeadings() {
	if slices.ContainsFunc(t.headings, func(heading any) bool {
		text, isText := heading.(string)
		return isText && strings.Trim(text, "0123456789-: QW") != ""
	}) {
		return
	}
	slices.SortStableFunc(t.headings, func(a, b any) int {
		x, _ := asFloat(a)
		y, _ := asFloat(b)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(len(show(a)), len(show(b))), cmp.Compare(show(a), show(b)))
	})
}

func (t *crossTable) all(yield func([]any, error) bool) {
	for _, row := range t.rows {
		values := slices.Clone(row.keys)
		for _, heading := range t.headings {
			values = append(values, row.values[fold(heading)])
		}
		if !yield(values, nil) {
			return
		}
	}
}

func asFloat(value any) (float64, bool) {
	if n, ok := value.(int64); ok {
		return float64(n), true
	}
	n, ok := value.(float64)
	return n, ok
}
