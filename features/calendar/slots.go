package calendar

import (
	"cmp"
	"slices"
	"time"

	"chief/tools/calendar"
)

const (
	maxSlots = 5
	// grid is where meetings usually begin.
	grid = 30 * time.Minute
)

// What speaks against a slot, in days by which the meeting had better wait.
const (
	offTheGrid = 0.5
	backToBack = 0.5 // if it is so for everyone
	awkward    = 1.5 // over lunch, or in the first or last hour of someone's day
	crowded    = 2   // for each better slot on its day, so that there is a choice of days
)

// A schedule is all that finding a time may know of someone.
type schedule struct {
	// zone is nil for an outsider, who has no known hours either.
	zone *time.Location
	// working is in order. It reaches beyond the span that is searched, so that its edges are those of a day's work.
	working, busy []calendar.Span
}

type slot struct {
	calendar.Span
	cost float64
}

// findSlots returns the best times within a span that suit everyone. The first schedule is the asker's.
func findSlots(within calendar.Span, length time.Duration, people []schedule) (best []calendar.Span) {
	zone := people[0].zone
	var slots []slot
	for _, gap := range without(atWork(within, people), busyTimes(people)) {
		for start := gap.Start; !start.Add(length).After(gap.End); start = onGrid(start, zone).Add(grid) {
			span := calendar.Span{Start: start, End: start.Add(length)}
			slots = append(slots, slot{span, start.Sub(within.Start).Hours()/24 + drawbacks(span, people)})
		}
	}
	for len(slots) > 0 && len(best) < maxSlots {
		pick := slices.MinFunc(slots, func(a, b slot) int { return cmp.Compare(a.cost, b.cost) })
		best, slots = append(best, pick.Span), slices.DeleteFunc(slots, func(s slot) bool { return s.Overlaps(pick.Span) })
		for i := range slots {
			if slots[i].Start.In(zone).YearDay() == pick.Start.In(zone).YearDay() {
				slots[i].cost += crowded
			}
		}
	}
	return best
}

func onGrid(t time.Time, zone *time.Location) time.Time {
	_, seconds := t.In(zone).Zone()
	offset := time.Duration(seconds) * time.Second
	return t.Add(offset).Truncate(grid).Add(-offset)
}

func drawbacks(span calendar.Span, people []schedule) (cost float64) {
	if !onGrid(span.Start, people[0].zone).Equal(span.Start) {
		cost = offTheGrid
	}
	adjoins := func(busy calendar.Span) bool { return busy.End.Equal(span.Start) || busy.Start.Equal(span.End) }
	for _, p := range people {
		if slices.ContainsFunc(p.busy, adjoins) {
			cost += backToBack / float64(len(people))
		}
	}
	if slices.ContainsFunc(people, func(p schedule) bool { return p.findsAwkward(span) }) {
		cost += awkward
	}
	return cost
}

func (p schedule) findsAwkward(span calendar.Span) bool {
	if p.zone == nil {
		return false
	}
	year, month, day := span.Start.In(p.zone).Date()
	noon := time.Date(year, month, day, 12, 0, 0, 0, p.zone)
	return span.Overlaps(calendar.Span{Start: noon, End: noon.Add(time.Hour)}) || !slices.ContainsFunc(p.working, func(work calendar.Span) bool {
		return span.Start.Sub(work.Start) >= time.Hour && work.End.Sub(span.End) >= time.Hour
	})
}

// atWork returns the parts of a span in which all who have known hours are working.
func atWork(within calendar.Span, people []schedule) []calendar.Span {
	common := []calendar.Span{within}
	for _, p := range people {
		if p.zone != nil {
			common = without(common, without([]calendar.Span{within}, p.working))
		}
	}
	return common
}

func busyTimes(people []schedule) (all []calendar.Span) {
	for _, p := range people {
		all = append(all, p.busy...)
	}
	slices.SortFunc(all, calendar.Span.Compare)
	return all
}

// without cuts some spans out of others. Both are in the order of their starts.
func without(spans, cuts []calendar.Span) (left []calendar.Span) {
	for _, rest := range spans {
		for _, cut := range cuts {
			if cut.Overlaps(rest) && cut.Start.Before(cut.End) {
				left, rest.Start = append(left, calendar.Span{Start: rest.Start, End: cut.Start}), cut.End
			}
		}
		left = append(left, rest)
	}
	return slices.DeleteFunc(left, func(s calendar.Span) bool { return !s.Start.Before(s.End) })
}
