package sheet

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file knows the JSON objects that are tables. Their keys name rows, as in {"u1": {"name": "Ann"}, "u2": {"name": "Bob"}},
// or columns, as in {"name": ["Ann", "Bob"], "age": [31, 45]}.

// recordKey names the column that has the keys of rows.
const recordKey = "record_key"

var (
	idKey   = regexp.MustCompile(`^\pL?\d|[-_]\d|\d.*\d|@`)
	nameKey = regexp.MustCompile(`^(\p{Lu}\p{Ll}*|\p{Lu}{2,3}|\p{Lo}+)([-'.]\pL*)*$|. .`)
)

// member is a value, still as JSON, under its key or its position in a list.
type member struct{ key, value string }

func (m member) isObject() bool      { return m.value[0] == '{' }
func (m member) isPlain() bool       { return !m.isObject() && m.value[0] != '[' }
func (m member) isNull() bool        { return m.value == "null" }
func (m member) hasID() bool         { return idKey.MatchString(m.key) }
func (m member) hasHeaderWord() bool { return hasHeaderWord(Cell{Text: m.key}) }

type members []member

// membersOf takes valid JSON apart, in order, up to a limit.
func membersOf(text string, limit int) (ms members) {
	in := json.NewDecoder(strings.NewReader(text))
	var value json.RawMessage
	for opening, err := in.Token(); err == nil && in.More() && len(ms) < limit; {
		var key json.Token = strconv.Itoa(len(ms))
		if opening == json.Delim('{') {
			key, _ = in.Token() // Decode fails too if this does.
		}
		if err = in.Decode(&value); err == nil {
			end := int(in.InputOffset())
			ms = append(ms, member{fmt.Sprint(key), text[end-len(value) : end]})
		}
	}
	return ms
}

func (ms members) every(is func(member) bool) bool { return count(ms, is) == len(ms) }
func (ms members) most(is func(member) bool) bool  { return 2*count(ms, is) > len(ms) }

// areRows tells a table from settings, or from one record: all stand under ids, or are records, or are values under
// names, or are all figures, of which a part of the settings may have a few.
func (ms members) areRows(nested bool) bool {
	isNamed := func(m member) bool { return nameKey.MatchString(m.key) }
	isAmount := func(m member) bool { return m.isNull() || m.isPlain() && isFigure(jsonCell([]byte(m.value))) }
	return len(ms) > 0 && ms.every(member.hasID) || len(ms) > 1 &&
		(ms.shareFields() || count(ms, member.isObject) == 0 && ms.most(isNamed) || ms.every(isAmount) && (!nested || len(ms) > 3))
}

// shareFields reports whether all are objects, and most have a field in common.
func (ms members) shareFields() bool {
	if !ms.every(member.isObject) {
		return false
	}
	fields := map[string]int{}
	for _, m := range ms {
		for _, field := range membersOf(m.value, maxColumns) {
			if fields[field.key]++; 2*fields[field.key] > len(ms) {
				return true
			}
		}
	}
	return false
}

// areColumns spots lists of one length, and objects that look like records but have a row under each key: those keys
// count from 0, or the headings' words are in the outer keys, or text and numbers part by the outer keys.
func (ms members) areColumns() bool {
	if len(ms) < 2 || len(ms) > maxColumns || slices.ContainsFunc(ms, member.isPlain) {
		return false
	}
	first, inLists := membersOf(ms[0].value, sampleRows), count(ms, member.isObject) == 0
	uniform, kinds := true, map[bool]bool{} // by whether a column has text
	for _, m := range ms {
		cells := membersOf(m.value, sampleRows)
		if len(cells) == 0 || !cells.every(member.isPlain) || inLists && len(cells) != len(first) {
			return false
		}
		if cells = slices.DeleteFunc(cells, member.isNull); len(cells) > 0 {
			texts := count(cells, func(c member) bool { return c.value[0] == '"' })
			uniform, kinds[texts > 0] = uniform && (texts == 0 || texts == len(cells)), true
		}
	}
	named := ms.most(func(m member) bool { return isFamiliar(m.key) })
	if inLists {
		return len(first) > 1 && (named || uniform && !ms.every(member.hasID))
	}
	numbered := first[0].key == "0" && first.every(func(c member) bool { return isDigits(c.key) })
	return ms.shareFields() && (numbered || !first.most(member.hasHeaderWord) && (named || uniform && len(kinds) > 1 && len(first) > 1))
}

// field writes a member of an object.
func field(key, value string) string { return jsonText(key) + ":" + value }

func jsonText(text string) string {
	quoted, _ := json.Marshal(text) // A string never fails.
	return string(quoted)
}

// listed writes a record for each member, with its key as a field.
func (ms members) listed() string {
	records := make([]string, len(ms))
	for i, m := range ms {
		fields := field("value", m.value)
		if m.isObject() {
			fields = strings.TrimSpace(m.value[1 : len(m.value)-1])
		}
		records[i] = strings.TrimSuffix(field(recordKey, jsonText(m.key))+","+fields, ",")
	}
	return "[{" + strings.Join(records, "},{") + "}]"
}

// transposed writes columns as records.
func (ms members) transposed() string {
	var keys []string
	fields := map[string][]string{}
	for _, column := range ms {
		for _, cell := range membersOf(column.value, maxCells) {
			if fields[cell.key] == nil {
				if keys = append(keys, cell.key); column.isObject() {
					fields[cell.key] = []string{field(recordKey, jsonText(cell.key))}
				}
			}
			fields[cell.key] = append(fields[cell.key], field(column.key, cell.value))
		}
	}
	records := make([]string, len(keys))
	for i, key := range keys {
		records[i] = strings.Join(fields[key], ",")
	}
	return "[{" + strings.Join(records, "},{") + "}]"
}

// judgeKeys doubts the keys of records if they may be cells: figures and addresses, keys that no two records
// share, or those of a table that is stored column by column.
func judgeKeys(keys Row, records []Row, byColumn bool) verdict {
	isValue := func(c Cell) bool { return isFigure(c) && !isYear(c) || address.MatchString(c.Text) }
	isHeading := func(c Cell) bool { return isFamiliar(c.Text) }
	fields, mayBeColumns := keys, false
	if keys.first() == recordKey {
		fields, mayBeColumns = Row{Cells: keys.Cells[1:]}, slices.ContainsFunc(columnOf(records, 0, keys), isHeading)
	}
	shared := false
	for i := range keys.Cells {
		shared = shared || len(columnOf(records, i, keys)) > 1
	}
	if mostly(fields.Cells, isValue) || byColumn && !slices.ContainsFunc(fields.Cells, isHeading) ||
		!slices.ContainsFunc(fields.Cells, hasHeaderWord) && (!shared || mayBeColumns) {
		return mayBeHeader
	}
	return isHeader
}
