package query

// #include "chief.h"
import "C"

import (
	"regexp"
	"slices"
	"strings"

	"chief/tools/table/sheet"
)

// need is the classes of value that a use can take.
type need int

const (
	needRank     need = 0 // any values, if they are of one kind
	needNumber   need = C.NUMBER
	needCast     need = C.NUMBER | C.LEADING
	needDay      need = C.DATE
	needPeriod   need = C.DATE | C.PERIOD
	needMoment   need = C.DATE | C.CLOCK | C.INSTANT
	needModifier need = C.MODIFIER
)

// use is a place where SQL needs numbers, dates or an order. Values that are ranked against each other are one use.
type use struct {
	operands []span
	need     need
}

// Columns finds a column by its name in the SQL, or returns nil.
type Columns func(name string) *sheet.Column

// needs has what each function needs of its arguments.
var needs = func() map[string]need {
	all := map[string]need{}
	for n, names := range map[need]string{
		needNumber: `sum total avg abs sign round floor ceil ceiling sqrt exp ln log log10 pow power mod
			median percentile_cont stddev stdev stddev_samp stddev_pop stdevp variance var_samp var_pop`,
		needDay:    "week day weekday",
		needPeriod: "year quarter month",
		needMoment: "date time datetime julianday unixepoch strftime timediff hour",
		needRank:   "min max",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = n
		}
	}
	return all
}()

// uses finds where a statement calculates, takes dates apart or compares by size.
func (s Statement) uses(columns Columns) (all []use) {
	for _, o := range s.operands() {
		c := columns(s.name(o))
		if s.inArithmetic(o) || s.isTruth(o, columns) || s.isCondition(o) && c != nil && !c.Type.IsCalendar() || s.at(o.from).is("strftime") && s.meetsNumber(o) {
			all = append(all, use{[]span{o}, needNumber})
		}
		if s.at(o.from+1).is("(") && s.at(o.from).isWord() {
			all = append(all, s.usesInCall(o.from, columns)...)
		}
		if sides := s.compared(o); sides != nil {
			all = append(all, s.ranking(sides, columns)...)
		}
	}
	// Wrapped, a name or a position could come to mean another column, and a compound's terms would match none.
	for _, term := range s.sortTerms() {
		isExpression := s.at(term.from).is("case") || s.at(term.from+1).is("(") || s.at(term.from+1).is(joiners...)
		if isExpression && !s.has("union", "except", "intersect") {
			all = append(all, use{[]span{term}, needRank})
		}
	}
	return all
}

var (
	textType     = regexp.MustCompile(`(?i)char|text|clob|blob`)
	numberType   = regexp.MustCompile(`(?i)int|real|floa|doub|num|dec`)
	numberFormat = regexp.MustCompile(`^'([^%]|%%|%[^a-zA-Z%]*[dief])*'$`)
	countsAsTime = regexp.MustCompile(`(?i)'(unixepoch|auto|julianday)'`)
)

func (s Statement) usesInCall(name int, columns Columns) (all []use) {
	function, args, end := strings.ToLower(s.at(name).text), s.arguments(name+1), s.at(name+1).pair
	n, known := needs[function]
	switch {
	case len(args) == 0 || s.at(end+1).is("as") && s.at(end+2).is("(", "not", "materialized"): // The latter names a table in a WITH.
		return nil
	case function == "cast" && numberType.MatchString(s.text(args[len(args)-1])):
		n, args = needCast, args[:1]
	case function == "cast" && !textType.MatchString(s.text(args[len(args)-1])):
		n, args = needNumber, args[:1]
	case (function == "printf" || function == "format") && numberFormat.MatchString(s.text(args[0])):
		n, args = needNumber, args[1:]
	case !known:
		return nil
	case n == needRank:
		return s.ranking(args, columns)
	case function == "strftime":
		return s.moment(args[1:])
	case n == needMoment && function != "timediff":
		return s.moment(args)
	}
	for _, arg := range args {
		all = append(all, use{[]span{arg}, n})
	}
	return all
}

// moment returns the uses of a date and its modifiers, one of which may say that the date is a number.
func (s Statement) moment(args []span) (all []use) {
	for i, arg := range args {
		if i > 0 {
			all = append(all, use{[]span{arg}, needModifier})
		} else if !countsAsTime.MatchString(s.text(span{arg.from, args[len(args)-1].to})) {
			all = append(all, use{[]span{arg}, needMoment})
		}
	}
	return all
}

// compared returns an operand and those that it is compared with by size, if there are any.
func (s Statement) compared(o span) []span {
	next := o.to
	if s.at(next).is("not") {
		next++
	}
	sides := []span{o, s.operand(next + 1)}
	if s.at(next).is("between") {
		end := sides[1].to
		for s.at(end).is(arithmetic...) {
			end = s.operand(end + 1).to
		}
		if !s.at(end).is("and") || s.at(end+2).is("following", "preceding") { // It is the frame of a window.
			return nil
		}
		sides = append(sides, s.operand(end+1))
	} else if !s.at(next).is("<", "<=", ">", ">=") {
		return nil
	}
	isRow := func(o span) bool {
		return s.at(o.from).is("(") && !s.at(o.from+1).is("select", "with") && len(s.arguments(o.from)) > 1
	}
	if slices.ContainsFunc(sides, func(o span) bool { return o.from == o.to || isRow(o) }) {
		return nil
	}
	return sides
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

// ranking needs numbers of all sides if one is known to be a number, and likewise dates.
func (s Statement) ranking(sides []span, columns Columns) (all []use) {
	n := needRank
	for _, o := range sides {
		first, c := s.at(o.from), columns(s.name(o))
		switch {
		case c != nil && c.CaseMatters: // Ids are ranked as they are.
			return nil
		case s.inArithmetic(o), first.isNumber() && o.to == o.from+1, c != nil && c.Type.IsNumeric():
			n = needNumber
		case n == needRank && (first.quote == '\'' && isoDate.MatchString(first.text) || c != nil && c.Type.IsCalendar()):
			n = needPeriod
		}
	}
	if n == needRank {
		return []use{{sides, n}}
	}
	for _, o := range sides {
		all = append(all, use{[]span{o}, n})
	}
	return all
}

// isTruth spots a column of yes and no that stands for 1 and 0, and a spelling of either that it is compared with.
func (s Statement) isTruth(o span, columns Columns) bool {
	isYesNo := func(o span) bool { c := columns(s.name(o)); return c != nil && c.YesNo }
	isSpelling := func(i int) bool {
		_, spelt := sheet.Truth(s.at(i).text)
		return spelt && s.at(i).quote == '\'' && !s.at(i+1).is(joiners...)
	}
	before, after := s.at(o.from-1), s.at(o.to)
	if !isYesNo(o) {
		return isSpelling(o.from) && before.is(equality...) && isYesNo(span{o.from - 2, o.from - 1})
	}
	return s.meetsNumber(o) || after.is(equality...) && isSpelling(o.to+1) || s.isCondition(o) ||
		before.is("and", "when") && after.is("", "and", "or", "then", ")", "group", "order", "limit")
}

var equality = []string{"=", "==", "!=", "<>", "is"}

// meetsNumber spots an operand that is to equal a number, or for which one stands in. To SQLite, no text equals a number.
func (s Statement) meetsNumber(o span) bool {
	other := o.to + 1
	for s.at(other).is("not", "in", "(") {
		other++
	}
	meets := s.at(o.to).is(equality...) || s.at(o.to).is("in", "not") || s.at(o.from-1).is("case") || s.at(o.from-2).is("coalesce", "ifnull")
	return meets && (s.at(other).isNumber() || s.at(other).is("true", "false"))
}

// isCondition spots an operand that is surely a condition by itself, for which SQLite makes a number of it.
func (s Statement) isCondition(o span) bool {
	before, earlier := s.at(o.from-1), s.at(o.from-2)
	opens := before.is("where", "having", "or") || before.is("not") && !earlier.is("is") || before.is("when") && earlier.is("case") || earlier.is("iif", "if")
	return opens && s.at(o.to).is("", "and", "or", "then", ")", ",", "from", "as", "group", "order", "limit")
}

// LastDay returns the date, with no time, up to and including which a column is selected, if there is one.
func (s Statement) LastDay(column string) string {
	for i, t := range s.tokens {
		if !t.names(column) || !s.at(i+1).is("<=", "between") {
			continue
		}
		if sides := s.compared(span{i, i + 1}); sides != nil {
			if day := strings.Trim(s.text(sides[len(sides)-1]), "'"); isoDate.FindString(day) == day {
				return day
			}
		}
	}
	return ""
}

// Calculates reports whether a column is added up, compared with a number or used in arithmetic.
func (s Statement) Calculates(column string) bool {
	return s.needs(column, needNumber)
}

// Dates reports whether a column is given to a date function, or compared with a date.
func (s Statement) Dates(column string) bool {
	return s.needs(column, needDay)
}

func (s Statement) needs(column string, n need) bool {
	return s.Names(column) && slices.ContainsFunc(s.uses(func(string) *sheet.Column { return nil }), func(u use) bool {
		return u.need&n != 0 && strings.EqualFold(s.name(u.operands[0]), column)
	})
}
