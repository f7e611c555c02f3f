package query

import (
	"slices"
	"strings"
	"unicode"
)

// span is the tokens from one up to, but without, another.
type span struct{ from, to int }

var (
	arithmetic = []string{"+", "-", "*", "/", "%"}
	// joiners bind more tightly than arithmetic, so what they join is one operand.
	joiners  = []string{"||", "->", "->>"}
	keywords = strings.Fields(`select distinct all from where and or not when then else on by having in is like glob regexp
		between escape as limit offset exists values union except intersect join using collate over filter`)
)

// pairUp finds what closes each bracket and CASE. What nothing closes is its own pair.
func (s Statement) pairUp() {
	var open []int
	for i, t := range s.tokens {
		s.tokens[i].pair = i
		last := len(open) - 1
		switch {
		case t.is("(", "case"):
			open = append(open, i)
		case last < 0:
		case t.is(")"), t.is("end") && s.at(open[last]).is("case") && s.endsOperand(i-1): // A column may be called End.
			s.tokens[open[last]].pair, s.tokens[i].closes, open = i, true, open[:last]
		}
	}
}

// isWord reports whether a token is a name or a literal.
func (t token) isWord() bool {
	return t.quote != 0 || !t.is(keywords...) && strings.ContainsFunc(t.text, func(r rune) bool {
		return r > unicode.MaxASCII || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
	})
}

func (t token) isNumber() bool {
	digits := strings.TrimPrefix(t.text, ".")
	return t.quote == 0 && digits != "" && unicode.IsDigit(rune(digits[0]))
}

func (s Statement) endsOperand(i int) bool {
	return s.at(i).isWord() && !s.at(i).is("case") || s.at(i).is(")")
}

// operand returns the operand that starts at a token, after any signs. It is empty if none does.
func (s Statement) operand(i int) span {
	for s.at(i).is("+", "-") {
		i++
	}
	end := s.primaryEnd(i)
	for end > i && (s.at(end).is(joiners...) || s.at(end).is("collate")) {
		end = s.primaryEnd(end + 1)
	}
	return span{i, end}
}

// primaryEnd steps over a name, a literal, a call, a bracket or a CASE.
func (s Statement) primaryEnd(i int) int {
	if t := s.at(i); t.is("(", "case") {
		return t.pair + 1
	} else if !t.isWord() {
		return i
	}
	for i++; s.at(i).is(".") && s.at(i+1).isWord(); {
		i += 2
	}
	if s.at(i).is("(") {
		for i = s.at(i).pair + 1; s.at(i).is("filter", "over") && i+1 < len(s.tokens); {
			i = s.at(i+1).pair + 1
		}
	}
	return i
}

// operands lists every operand, those within others included.
func (s Statement) operands() (all []span) {
	for i, t := range s.tokens {
		before := s.at(i - 1)
		inside := t.closes || before.is(joiners...) || before.is(".", "collate", "over", "filter", "in", "exists", "as") || t.is("(") && s.endsOperand(i-1)
		if o := s.operand(i); !inside && o.from == i && o.to > i {
			all = append(all, o)
		}
	}
	return all
}

// arguments lists what stands between the commas of a bracket. The type in a CAST is a second argument.
func (s Statement) arguments(bracket int) (all []span) {
	from, end := bracket+1, s.at(bracket).pair
	if s.at(from).is("distinct", "all") {
		from++
	}
	for i := from; i <= end; i = s.at(i).pair + 1 {
		if i == end || s.at(i).is(",", "as") {
			all, from = append(all, span{from, i}), i+1
		}
	}
	return slices.DeleteFunc(all, func(o span) bool { return o.from >= o.to })
}

// text returns a span as it was written.
func (s Statement) text(o span) string { return s.sql[s.at(o.from).start:s.at(o.to-1).end] }

// name returns the column that a span names, if that is all it does.
func (s Statement) name(o span) string {
	if t := s.at(o.to - 1); (o.to == o.from+1 || o.to == o.from+3 && s.at(o.from+1).is(".")) && t.quote != '\'' && !t.isNumber() {
		return t.text
	}
	return ""
}

// inArithmetic reports whether an operand has an arithmetic sign on either side.
func (s Statement) inArithmetic(o span) bool {
	return s.at(o.from-1).is(arithmetic...) || s.at(o.to).is(arithmetic...)
}
