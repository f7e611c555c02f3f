package query

import (
	"regexp"
	"slices"
	"strings"
)

// Statement is SQL, with a rough view of its words. SQLite alone decides what may run: the words
// only choose what to load, what to guard and what to tell the person.
type Statement struct {
	sql    string
	tokens []token
}

type token struct {
	text       string // without quotes
	quote      byte
	start, end int // in the SQL
	pair       int // the token that closes a bracket or a CASE
	closes     bool
}

var tokenPattern = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?(?:\*/|$)|'(?:[^']|'')*'|"(?:[^"]|"")*"|` + "`[^`]*`" +
	`|\[[^\]]*\]|0[xX]\w+|(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[\w$\x{80}-\x{10ffff}]+|->>?|\|\||[<>!=]+|\S`)

// Parse splits SQL into words, and drops what follows the last of them.
func Parse(sql string) Statement {
	var s Statement
	kept := 0
	for _, span := range tokenPattern.FindAllStringIndex(sql, -1) {
		t := token{text: sql[span[0]:span[1]], start: span[0], end: span[1]}
		if strings.HasPrefix(t.text, "--") || strings.HasPrefix(t.text, "/*") {
			continue
		}
		if q := t.text[:1]; len(t.text) > 1 && strings.ContainsAny(q, "'\"`[") {
			t.text, t.quote = strings.ReplaceAll(t.text[1:len(t.text)-1], q+q, q), q[0]
		}
		if s.tokens = append(s.tokens, t); !t.is(";") {
			s.sql, kept = sql[:span[1]], len(s.tokens)
		}
	}
	s.tokens = s.tokens[:kept]
	s.pairUp()
	return s
}

func (t token) is(words ...string) bool {
	return t.quote == 0 && slices.Contains(words, strings.ToLower(t.text))
}

func (t token) names(name string) bool { return t.quote != '\'' && strings.EqualFold(t.text, name) }

func (s Statement) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{}
	}
	return s.tokens[i]
}

func (s Statement) has(words ...string) bool { return s.count(words...) > 0 }

func (s Statement) count(words ...string) (n int) {
	for _, t := range s.tokens {
		if t.is(words...) {
			n++
		}
	}
	return n
}

func (s Statement) checkForm() error {
	if !s.at(0).is("select", "with", "values") || s.has(";") {
		return &Error{onlySelect, onlySelect}
	}
	return nil
}

// Mentions reports whether a name is among the words.
func (s Statement) Mentions(name string) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return strings.EqualFold(t.text, name) })
}

// Names reports whether a column is named, as against being part of a text.
func (s Statement) Names(column string) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return t.names(column) })
}

// SelectsAll reports whether some SELECT has a star for its columns.
func (s Statement) SelectsAll() bool {
	for i, t := range s.tokens {
		if t.is("*") && s.at(i-1).is("select", "distinct", "all", ",", ".") {
			return true
		}
	}
	return false
}

// Filters reports whether a column is named in a condition.
func (s Statement) Filters(column string) bool {
	inCondition := false
	for _, t := range s.tokens {
		switch {
		case t.is("where", "having", "on", "using"):
			inCondition = true
		case t.is("select", "group", "order", "limit"):
			inCondition = false
		case inCondition && t.names(column):
			return true
		}
	}
	return false
}

// MayRead reports, before the statement is compiled, whether it could read a column of this name.
func (s Statement) MayRead(column string) bool {
	numbered := slices.ContainsFunc(s.tokens, func(t token) bool { return strings.HasPrefix(strings.ToLower(t.text), "column_") })
	return numbered || s.Mentions(column) || s.SelectsAll() || s.has("natural")
}

// sortTerms lists the terms of each ORDER BY that are one operand.
func (s Statement) sortTerms() (terms []span) {
	for i, t := range s.tokens {
		for at := i + 1; t.is("order") && s.at(at).is("by", ","); {
			term := s.operand(at + 1)
			if at = term.to; term.to > term.from && (at == len(s.tokens) || s.at(at).is(",", ")", "asc", "desc", "nulls", "limit")) {
				terms = append(terms, term)
			}
			for at < len(s.tokens) && !s.at(at).is(",", ")", "limit") {
				at = s.at(at).pair + 1
			}
		}
	}
	return terms
}

// Sorts reports whether a term of an ORDER BY is this position or name, or an alias for it.
func (s Statement) Sorts(name string) bool {
	return slices.ContainsFunc(s.sortTerms(), func(term span) bool {
		sorted := s.name(term)
		for i, t := range s.tokens {
			if alias := s.at(i + 1); sorted != "" && t.names(name) && (alias.names(sorted) || alias.is("as") && s.at(i+2).names(sorted)) {
				return true
			}
		}
		return strings.EqualFold(sorted, name) || s.text(term) == name
	})
}

// Sought lists the texts that a column is compared with by =, != or IN.
func (s Statement) Sought(column string) (texts []string) {
	for i, t := range s.tokens {
		if !t.names(column) {
			continue
		}
		if s.at(i + 1).is("not") {
			i++
		}
		if s.at(i+1).is("=", "==", "!=", "<>", "is") && s.at(i+2).quote == '\'' && !s.at(i+3).is("||") {
			texts = append(texts, s.at(i+2).text)
		}
		if s.at(i + 1).is("in") {
			for j := i + 3; s.at(j-1).is("(", ",") && s.at(j).quote == '\''; j += 2 {
				texts = append(texts, s.at(j).text)
			}
		}
	}
	return texts
}
