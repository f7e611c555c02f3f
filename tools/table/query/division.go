package query

import "slices"

// divisions make 1/2 a half, where SQLite makes it 0. Multiplying binds as dividing does, so a * 1.0 / b keeps the order of any expression.
func (s Statement) divisions() (wraps []wrap) {
	for i, t := range s.tokens {
		if t.is("/") {
			wraps = append(wraps, wrap{span{i, i + 1}, " * 1.0 ", ""})
		}
	}
	for _, count := range s.rowCounts() { // SQLite refuses a fraction there.
		if slices.ContainsFunc(s.tokens[count.from:count.to], func(t token) bool { return t.is("/") }) {
			wraps = append(wraps, wrap{count, " CAST(", " AS INTEGER) "})
		}
	}
	return wraps
}

// rowCounts lists the expressions of each LIMIT and its OFFSET.
func (s Statement) rowCounts() (counts []span) {
	for i, t := range s.tokens {
		for at := i; t.is("limit") && s.at(at).is("limit", "offset", ","); {
			from := at + 1
			for at = from; at < len(s.tokens) && !s.at(at).is("offset", ",", ")"); {
				at = s.at(at).pair + 1
			}
			counts = append(counts, span{from, at})
		}
	}
	return counts
}
