package query

import (
	"errors"
	"math"
	"slices"
)

var errFraction = errors.New("percentile_cont needs a fraction from 0 to 1")

type median struct{ values []float64 }

func (m *median) Step(value any) {
	if n, ok := number(value); ok {
		m.values = append(m.values, n)
	}
}

func (m *median) Done() any { return m.at(0.5) }

// at interpolates between the two nearest values.
func (m *median) at(fraction float64) any {
	if len(m.values) == 0 {
		return nil
	}
	slices.Sort(m.values)
	rank := fraction * float64(len(m.values)-1)
	low, high := m.values[int(rank)], m.values[int(math.Ceil(rank))]
	return finite(low + (high-low)*(rank-math.Floor(rank)))
}

type percentile struct {
	median   median
	fraction float64
}

func (p *percentile) Step(value, fraction any) error {
	var ok bool
	if p.fraction, ok = number(fraction); !ok || p.fraction < 0 || p.fraction > 1 {
		p.fraction = 0 // SQLite calls Done all the same.
		return errFraction
	}
	p.median.Step(value)
	return nil
}

func (p *percentile) Done() any { return p.median.at(p.fraction) }

// spread is variance or standard deviation, by Welford's method.
type spread struct {
	sample, root         bool
	count, mean, squares float64
}

func (s *spread) Step(value any) {
	if n, ok := number(value); ok {
		s.count++
		delta := n - s.mean
		s.mean += delta / s.count
		s.squares += delta * (n - s.mean)
	}
}

func (s *spread) Done() any {
	freedom := s.count
	if s.sample {
		freedom--
	}
	if freedom < 1 {
		return nil
	}
	if s.root {
		return finite(math.Sqrt(s.squares / freedom))
	}
	return finite(s.squares / freedom)
}
