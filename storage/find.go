package storage

import (
	"slices"
	"strings"
	"unicode"

	"chief/core"
)

// finder finds the one row that a person or the model means by a name: its id,
// or words that fit only one. Current rows are preferred to past ones.
type finder[T any] struct {
	kind string
	// query selects the rows that the asker may see, who is its $1.
	query         string
	keyColumn     string
	current, past string
	label         func(T) string
}

func (f finder[T]) find(r Reader, who, name string) (found T, err error) {
	key := searchKey(name)
	if key == "" || key == "all" {
		return found, core.Refusef("Which %s? Give its id, or a few of its words.", strings.ToLower(f.kind))
	}
	exact, partly := f.keyColumn+` = $2 AND `, `' ' || `+f.keyColumn+` LIKE $2 ESCAPE '\' AND `
	wordsBegin := containing(" " + key)
	for _, try := range []struct{ match, value string }{
		{`id = $2 AND (` + f.current + ` OR ` + f.past + `)`, key},
		{exact + f.current, key},
		{exact + f.past, key},
		{partly + f.current, wordsBegin},
		{partly + f.past, wordsBegin},
	} {
		rows, err := many[T](r, f.query+` AND `+try.match+` ORDER BY created_at DESC LIMIT 5`, who, try.value)
		switch {
		case err != nil:
			return found, err
		case len(rows) == 1:
			return rows[0], nil
		case len(rows) > 1:
			var labels []string
			for _, row := range rows {
				labels = append(labels, f.label(row))
			}
			return found, core.Refusef("%q fits more than one. Use an id: %s.", name, strings.Join(labels, ", "))
		}
	}
	return found, orMissing(ErrNotFound, f.kind, name)
}

// searchKey is text as it is matched against what a person types.
func searchKey(text string) string {
	return strings.Trim(strings.ToLower(strings.Join(strings.Fields(text), " ")), "`\"'“”*")
}

// containing is a LIKE pattern, for use with ESCAPE '\', that matches key anywhere.
func containing(key string) string {
	return "%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(key) + "%"
}

// Terms returns the distinct words of a text, in lower case and in order of the alphabet.
func Terms(text string) []string {
	terms := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) })
	slices.Sort(terms)
	return slices.Compact(terms)
}
