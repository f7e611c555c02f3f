package sheet

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file knows the JSON in which keys are cells: {"u1": {"name": "Ann"}, "u2": {"name": "Bob"}}.

// recordKey names the column that has such keys.
const recordKey = "record_key"

var (
	idKey     = regexp.MustCompile(`^\pL?\d|[-_]\d|\d.*\d|@`)
	nameKey   = regexp.MustCompile(`^\p{Lu}`)
	jsonDigit = regexp.MustCompile(`^-?\d`)
)

// areKeyedByID tells records from settings: most have a field in common, or all stand under ids, or all are amounts under names.
func areKeyedByID(members map[string]json.RawMessage) bool {
	ids, amounts, records, shared := 0, 0, 0, 0
	fields := map[string]int{}
	for key, value := range members {
		if idKey.MatchString(key) {
			ids++
		}
		if nameKey.MatchString(key) && jsonDigit.Match(value) {
			amounts++
		}
		var record map[string]json.RawMessage
		if json.Unmarshal(value, &record) == nil {
			records++
		}
		for field := range record {
			fields[field]++
			shared = max(shared, fields[field])
		}
	}
	n := len(members)
	return n > 0 && ids == n || n > 1 && (amounts == n || records == n && 2*shared > n)
}

// listed rewrites a valid object as a list of its members, in order, each with its key as a field.
func listed(object string) string {
	in := json.NewDecoder(strings.NewReader(object))
	var records []string
	for _, err := in.Token(); err == nil && in.More(); {
		var value json.RawMessage
		key, _ := in.Token() // Decode fails too if this does.
		if err = in.Decode(&value); err != nil {
			break
		}
		fields := `"value":` + string(value)
		if value[0] == '{' {
			fields = strings.TrimSpace(string(value[1 : len(value)-1]))
		}
		if fields != "" {
			fields = "," + fields
		}
		id, _ := json.Marshal(key) // It is a string.
		records = append(records, fmt.Sprintf(`{%q:%s%s}`, recordKey, id, fields))
	}
	return "[" + strings.Join(records, ",") + "]"
}

// judgeKeys doubts the keys of records if they may be cells: figures and addresses, keys that no two records
// share, or those of a table that is stored column by column.
func judgeKeys(keys Row, records []Row) verdict {
	isValue := func(c Cell) bool { return isFigure(c) && !isYear(c) || address.MatchString(c.Text) }
	fields, byColumn := keys, false
	if keys.first() == recordKey {
		fields, byColumn = Row{Cells: keys.Cells[1:]}, slices.ContainsFunc(columnOf(records, 0, keys), func(c Cell) bool { return isFamiliar(c.Text) })
	}
	shared := false
	for i := range keys.Cells {
		shared = shared || len(columnOf(records, i, keys)) > 1
	}
	if mostly(fields.Cells, isValue) || !slices.ContainsFunc(fields.Cells, hasHeaderWord) && (!shared || byColumn) {
		return mayBeHeader
	}
	return isHeader
}
