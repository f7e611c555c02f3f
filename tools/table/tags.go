package table

import (
	"cmp"
	"slices"
	"strings"

	"chief/tools/table/sheet"
)

// keptTags are the tags that a result inherits. The zero value has none.
type keptTags struct {
	columns []sheet.Tags
	cells   map[[2]int]sheet.Tags // by row and column
}

func (k keptTags) column(i int) sheet.Tags {
	if k.columns == nil {
		return sheet.Tags{}
	}
	return k.columns[i]
}

func (k keptTags) cell(row, i int) sheet.Tags {
	own := k.cells[[2]int{row, i}]
	return sheet.Tags{Format: cmp.Or(own.Format, k.column(i).Format), Comment: own.Comment}
}

// findTags matches columns by origin or name, and rows by a key: a column of the result that has
// no value twice in its source.
func findTags(columns []*column, rows [][]any, fields []*field) keptTags {
	kept := keptTags{make([]sheet.Tags, len(columns)), map[[2]int]sheet.Tags{}}
	ancestors := make([]*field, len(columns))
	for i, c := range columns {
		if ancestors[i] = c.ancestor(fields); ancestors[i] != nil {
			kept.columns[i] = ancestors[i].source.ColumnTags(ancestors[i].Column)
		}
	}
	keyed := map[*source]bool{}
	for k, key := range ancestors {
		if key == nil || keyed[key.source] || columns[k].origin == nil {
			continue
		}
		if byKey := tagsByKey(key, ancestors); byKey != nil {
			keyed[key.source] = true
			for r, row := range rows {
				for i, tags := range byKey[show(row[k])] {
					kept.cells[[2]int{r, i}] = tags
				}
			}
		}
	}
	return kept
}

func (c *column) ancestor(fields []*field) *field {
	at := slices.IndexFunc(fields, func(f *field) bool { return f.loadedIn != "" && strings.EqualFold(f.sqlName, c.sqlName) })
	if c.origin != nil || at < 0 {
		return c.origin
	}
	return fields[at]
}

// tagsByKey lists each row's tags by result column, or returns nil if the column is no key.
func tagsByKey(key *field, ancestors []*field) map[string]map[int]sheet.Tags {
	byKey := map[string]map[int]sheet.Tags{}
	for row := range key.source.All() {
		value := show(key.Value(row))
		if value == "" || byKey[value] != nil {
			return nil
		}
		byKey[value] = map[int]sheet.Tags{}
		for i, f := range ancestors {
			if f != nil && f.source == key.source {
				byKey[value][i] = f.source.CellTags(f.Column, row)
			}
		}
	}
	return byKey
}
