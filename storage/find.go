package storage

import (
	"strings"

	"chief/core"
)

// Finder finds the one row that a person or the model means by a name: its id,
// or words that fit only one. Current rows are preferred to past ones.
type Finder[T any] struct {
	Kind string
	// Query selects the rows that the asker may see, who is its $1.
	Query         string
	KeyColumn     string
	Current, Past string
	Label         func(T) string
}

// Find returns the row that name means to who, or a Refusal.
func (f Finder[T]) Find(r Reader, who, name string) (found T, err error) {
	key := SearchKey(name)
	if key == "" || key == "all" {
		return found, core.Refusef("Which %s? Give its id, or a few of its words.", strings.ToLower(f.Kind))
	}
	exact, partly := f.KeyColumn+` = $2 AND `, `' ' || `+f.KeyColumn+` LIKE $2 ESCAPE '\' AND `
	wordsBegin := Containing(" " + key)
	for _, try := range []struct{ match, value string }{
		{`id = $2 AND (` + f.Current + ` OR ` + f.Past + `)`, key},
		{exact + f.Current, key},
		{exact + f.Past, key},
		{partly + f.Current, wordsBegin},
		{partly + f.Past, wordsBegin},
	} {
		rows, err := Many[T](r, f.Query+` AND `+try.match+` ORDER BY created_at DESC LIMIT 5`, who, try.value)
		switch {
		case err != nil:
			return found, err
		case len(rows) == 1:
			return rows[0], nil
		case len(rows) > 1:
			var labels []string
			for _, row := range rows {
				labels = append(labels, f.Label(row))
			}
			return found, core.Refusef("%q fits more than one. Use an id: %s.", name, strings.Join(labels, ", "))
		}
	}
	return found, OrMissing(ErrNotFound, f.Kind, name)
}

// SearchKey is text as it is matched against what a person types.
func SearchKey(text string) string {
	return strings.Trim(strings.ToLower(strings.Join(strings.Fields(text), " ")), "`\"'“”*")
}

// Containing is a LIKE pattern, for use with ESCAPE '\', that matches key anywhere.
func Containing(key string) string {
	return "%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(key) + "%"
}
