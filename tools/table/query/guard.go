package query

// #include "chief.h"
import "C"

import (
	"fmt"
	"slices"
	"strings"

	"chief/tools/table/sheet"
)

// Guarded is a statement in which each value passes a guard before it is calculated with, taken for a date or
// compared by size. Left alone, SQLite makes 1 of "1,200 Dr" and 0 of "pending", and ranks both above every number.
type Guarded struct {
	SQL    string
	guards []guard // by id
}

type guard struct {
	what, column string
	need         need
	sorts        bool // it is a term of an ORDER BY
}

// Guard rewrites a statement that has been checked. It also makes its divisions keep their fractions.
func (s Statement) Guard(columns Columns) (Guarded, error) {
	var g Guarded
	before, after := make([]string, len(s.tokens)), make([]string, len(s.tokens))
	wraps := slices.Concat(g.place(s, columns), s.divisions(), s.keptNames())
	if len(g.guards) > C.MAX_GUARDS {
		return g, &Error{"it has too many calculations", "it has too many calculations"}
	}
	slices.SortStableFunc(wraps, func(a, b wrap) int { return (a.to - a.from) - (b.to - b.from) }) // The inner ones first.
	for _, w := range wraps {
		before[w.from], after[w.to-1] = w.before+before[w.from], after[w.to-1]+w.after
	}
	var sql strings.Builder
	for i, t := range s.tokens {
		sql.WriteString(s.sql[s.at(i-1).end:t.start] + before[i] + s.sql[t.start:t.end] + after[i])
	}
	g.SQL = sql.String()
	return g, nil
}

// wrap is SQL to put around an operand.
type wrap struct {
	span
	before, after string
}

func (g *Guarded) place(s Statement, columns Columns) (wraps []wrap) {
	placed, terms := map[span]bool{}, s.sortTerms()
	for _, u := range s.uses(columns) {
		first := u.operands[0]
		own := guard{s.text(first), s.name(first), u.need, slices.Contains(terms, first)}
		id := slices.IndexFunc(g.guards, func(other guard) bool { return other.what == own.what && other.need == own.need }) // An expression must stay equal to its copy in a GROUP BY.
		if id < 0 || len(u.operands) > 1 {
			id, g.guards = len(g.guards), append(g.guards, own)
		}
		for _, o := range u.operands {
			if placed[o] || s.isSure(o, u.need, columns) {
				continue
			}
			w := wrap{o, " guard(", fmt.Sprintf(", %d, %d) ", id, u.need)}
			if c := columns(s.name(o)); u.need&needNumber != 0 && (c != nil && c.YesNo || s.isTruth(o, columns)) {
				w.before, w.after = " (", " COLLATE FOLD IN ('"+strings.Join(sheet.YesWords, "','")+"')) "
			} else if u.need == needRank && !s.has("collate") { // A function's result has no collation of its own.
				w.after += "COLLATE FOLD "
			}
			wraps, placed[o] = append(wraps, w), true
		}
	}
	return wraps
}

// isSure spots an operand that needs no guard: a fitting literal, or a clean column that no subquery can have renamed.
func (s Statement) isSure(o span, n need, columns Columns) bool {
	if c := columns(s.name(o)); c != nil && c.Strays == 0 && s.count("select", "values") == 1 {
		return n&needNumber != 0 && c.Type.IsNumeric() || n&needDay != 0 && c.Type.IsCalendar()
	}
	t := s.at(o.from)
	return o.to == o.from+1 && (n == needNumber && t.isNumber() ||
		t.quote == '\'' && (n == needMoment && strings.EqualFold(t.text, "now") || n == needPeriod && isoDate.MatchString(t.text)))
}

// keptNames gives a subquery's column its text for a name if it is known by that, as in SELECT "sum(x)" FROM (SELECT sum(x) …).
func (s Statement) keptNames() (wraps []wrap) {
	for i, t := range s.tokens {
		if !t.is("select", "distinct", ",") {
			continue
		}
		item := span{i + 1, i + 1}
		for item.to < len(s.tokens) && !s.at(item.to).is(",", "from", ")") {
			item.to = s.at(item.to).pair + 1
		}
		if item.to > item.from+1 && s.Names(s.text(item)) {
			wraps = append(wraps, wrap{item, "", " AS " + Quote(s.text(item)) + " "})
		}
	}
	return wraps
}

// Fault is what was wrong with the values that a guard met.
type Fault int

// The first three were counted as blank.
const (
	NotNumbers Fault = iota
	NotDates
	NotModifiers
	Mixed    // numbers were ranked with text
	Cut      // a CAST took the number at the start of some text
	ByLetter // text that reads as amounts or dates was ranked by its letters
)

// Finding is a guard's report.
type Finding struct {
	Fault   Fault
	What    string // the SQL that gave the values
	Column  string // the name in it, if it is only that
	Example string // a cell
	// Slight marks a fault that leaves the result of use: a few words such as "pending", or an order with the numbers first.
	Slight bool
}

// Findings reports on the guards, once the statement has run, and clears their tallies.
func (g Guarded) Findings() (found []Finding) {
	tallies := &C.chief_tallies
	defer clear(tallies[:])
	for id, guard := range g.guards {
		t := tallies[id]
		f := Finding{What: guard.what, Column: guard.column, Example: exampleOf(t)}
		f.Slight = t.classes&^C.LEADING == C.WORD && t.stopped < t.passed
		switch {
		case t.classes&C.LEADING != 0 && (t.stopped == 0 || f.Slight):
			f.Fault = Cut
		case t.stopped > 0 && guard.need&needNumber != 0:
			f.Fault = NotNumbers
		case t.stopped > 0 && guard.need == needModifier:
			f.Fault = NotModifiers
		case t.stopped > 0:
			f.Fault = NotDates
		case t.classes&C.NUMBER != 0 && t.classes != C.NUMBER:
			f.Fault, f.Slight = Mixed, guard.sorts
		case byLetter(t):
			f.Fault = ByLetter
		default:
			continue
		}
		found = append(found, f)
	}
	return found
}

// RanksByLetter reports whether texts read as amounts or dates, whose order is not that of their letters.
func RanksByLetter(texts []string) (example string, ok bool) {
	var t C.tally
	for _, text := range texts {
		C.chief_rank(&t, chars(&append([]byte(text), 0)[0]))
	}
	return exampleOf(t), byLetter(t)
}

func byLetter(t C.tally) bool {
	return t.figures > 0 && 2*t.figures >= t.passed || t.classes&C.DATE != 0 && t.classes&(C.FIGURE|C.WORD) != 0
}

func exampleOf(t C.tally) string { return strings.ToValidUTF8(C.GoString(&t.example[0]), "") }
