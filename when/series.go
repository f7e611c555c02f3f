package when

import (
	"errors"
	"iter"
	"time"
)

// Effort is how many more days and times may be looked at. It bounds the work that other people's rules cause:
// once it is spent, a Series yields nothing, and its caller must not take that for the end.
type Effort int

// Spend takes steps from e, and reports whether it had them.
func (e *Effort) Spend(steps int) bool {
	*e -= Effort(steps)
	return *e >= 0
}

// timeEffort is the cost of each time of day that a Series keeps, which makes Effort bound memory too.
const timeEffort = 8

// Series is the wall times at which an event in a calendar repeats.
type Series struct {
	calendar    calendar
	start, last time.Time // last is zero if it has no end
}

// NewSeries reads an RFC 5545 rule without its COUNT and UNTIL. A count above zero ends it, and
// start is the first of those whether or not it fits the rule.
func NewSeries(text string, start time.Time, count int, effort *Effort) (Series, error) {
	r, err := parseRule(text)
	if err != nil {
		return Series{}, err
	}
	if r.freq == secondly {
		return Series{}, errors.New("an event can repeat at most once a minute")
	}
	s := Series{calendar: r.compile(start), start: start}
	if count == 1 {
		s.last = start
	}
	if !effort.Spend(timeEffort*cap(s.calendar.times)) || count <= 1 {
		return s, nil
	}
	reached := start.AddDate(horizonYears, 0, 0)
	for wall := range s.calendar.after(start) {
		if count--; count == 1 || !effort.Spend(1) {
			s.last, reached = wall, wall
			break
		}
	}
	effort.Spend(s.cost(start, reached))
	return s, nil
}

// Between yields the repeats from one wall time to another, inclusively. The start is not a repeat.
func (s *Series) Between(from, to time.Time, effort *Effort) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		from, to := latest(from.Add(-time.Nanosecond), s.start), to
		if !s.last.IsZero() {
			to = earliest(to, s.last)
		}
		if !from.Before(to) || !effort.Spend(s.cost(from, to)) {
			return
		}
		for wall := range s.calendar.between(from, to.Add(time.Nanosecond)) {
			if wall.After(to) || !effort.Spend(1) || !yield(wall) {
				return
			}
		}
	}
}

// cost is the effort of searching the days between two wall times.
func (s *Series) cost(from, to time.Time) int {
	c := &s.calendar
	days := int((to.Unix()-from.Unix())/int64(day/time.Second)) + 1
	if len(c.positions) > 0 {
		days += map[frequency]int{weekly: 7, monthly: 31, yearly: 366}[c.freq]
	}
	perDay := 1 + (len(c.positions)+len(c.weekdays)+len(c.yearDays))/16
	if c.drift > 0 {
		perDay += len(c.times) / 16
	}
	return days * perDay
}

func earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
