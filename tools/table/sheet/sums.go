package sheet

import (
	"cmp"
	"iter"
	"math"
)

// This file finds rows that add up the others in some column, whatever they are called: "All", "World", or a word in
// any language. It takes one pass and keeps no rows, so a file of any size can afford it.

// telling is the least amount that is seldom a sum by chance.
const telling = 9

func (t *Table) warnOfSums(search *sumSearch) {
	for _, c := range search.columns {
		if line := search.lineIn(c); line > 0 {
			t.note("Line %d equals the sum of other rows, and more lines may. I counted them as data; if they are totals, say to leave them out", line)
			return
		}
	}
}

// sumSearch follows each column that may hold amounts.
type sumSearch struct {
	columns []*columnSums
	rows    int
	// The last gap has so many rows above it, and this line below.
	aboveGap, belowGap int
}

type columnSums struct {
	*Column
	firstThree      [3]float64
	total, aboveGap float64
	below           sumsBelow
	above           [2]sumsAbove // from the first row, and from the second, as a grand total may come first
}

func newSumSearch(p pattern) *sumSearch {
	search := &sumSearch{}
	for _, c := range p {
		if c.Type.IsNumeric() || c.Type == Empty {
			search.columns = append(search.columns, &columnSums{Column: c})
		}
	}
	return search
}

// along yields the same rows, and adds each on the way.
func (s *sumSearch) along(rows iter.Seq2[Row, error]) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for row, err := range rows {
			if s.add(row); !yield(row, err) {
				return
			}
		}
	}
}

func (s *sumSearch) add(row Row) {
	if row.gap {
		s.aboveGap, s.belowGap = s.rows, row.Line
	}
	for _, c := range s.columns {
		amount, _ := c.float(row.cell(c.index))
		if s.rows < len(c.firstThree) {
			c.firstThree[s.rows] = amount
		}
		if row.gap {
			c.aboveGap = c.total
		}
		c.below.add(amount, c.total, row.Line)
		if c.above[0].add(amount, row.Line); s.rows > 0 {
			c.above[1].add(amount, row.Line)
		}
		c.total += amount
	}
	s.rows++
}

// lineIn returns the line of a sum in a column, or 0.
func (s *sumSearch) lineIn(c *columnSums) int {
	first := c.firstThree
	switch {
	case s.rows < 3, s.rows == 3 && 2*first[1] == first[0]+first[2]: // Even steps, such as 10, 20, 30, are no evidence.
		return 0
	case c.below.found > 0:
		return c.below.found
	case 2*s.aboveGap > s.rows && isSumOf(c.aboveGap, c.total-c.aboveGap): // A summary by group, set apart below.
		return s.belowGap
	case c.above[0].holds(), c.below.terms > 2 && isSumOf(first[0], c.total-first[0]),
		c.above[1].holds() && isSumOf(first[0], c.above[1].closed):
		return c.above[0].firstLine
	}
	return 0
}

func isSumOf(amount, sum float64) bool {
	return math.Abs(amount) >= telling && near(amount, sum, exactly)
}

// sumsBelow follows sums that stand below their rows. One is often chance, so the last amount must be one too.
type sumsBelow struct {
	data, group  float64
	withEchoes   float64 // the group, with the amounts that only repeat the one before them and may be data after all
	previous     float64
	terms        int
	first, found int // lines: of the first sum, and of the one to report if the column ends here
}

func (b *sumsBelow) add(amount, totalAbove float64, line int) {
	isSum := (b.terms > 1 || b.first > 0) && (near(amount, b.group, exactly) || near(amount, b.withEchoes, exactly) || near(amount, b.data, exactly))
	if b.found = 0; isSum && b.first > 0 && math.Abs(amount) >= telling {
		b.found = b.first
	} else if b.terms > 1 && isSumOf(amount, totalAbove) {
		b.found = line
	}
	if b.withEchoes += amount; isSum && amount != 0 && amount != b.previous {
		b.withEchoes = 0
	}
	switch b.previous = amount; {
	case amount == 0:
	case isSum:
		b.group, b.first = 0, cmp.Or(b.first, line)
	default:
		b.data, b.group, b.terms = b.data+amount, b.group+amount, b.terms+1
	}
}

// sumsAbove follows sums that stand above their rows, one group after another.
type sumsAbove struct {
	head, group float64 // of the open group; head is 0 if there is none
	terms       int
	closed      float64 // the sum of the groups that added up
	groups      int     // those of them with several rows
	firstLine   int
}

func (a *sumsAbove) add(amount float64, line int) {
	switch {
	case amount == 0:
	case a.head == 0:
		a.head, a.group, a.terms, a.firstLine = amount, 0, 0, cmp.Or(a.firstLine, line)
	case near(a.head, a.group+amount, exactly):
		if a.terms > 0 && math.Abs(a.head) >= telling {
			a.groups++
		}
		a.head, a.closed = 0, a.closed+a.head
	default:
		a.group, a.terms = a.group+amount, a.terms+1
	}
}

// holds reports whether the groups add up to the last row, or too often for chance.
func (a *sumsAbove) holds() bool { return a.head == 0 && a.groups > 0 || a.groups > 2 }
