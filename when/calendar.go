package when

import (
	"iter"
	"slices"
	"time"
)

// horizonYears bounds every search, so a rule that never matches cannot spin.
const horizonYears = 100

type frequency int

const (
	secondly frequency = iota + 1
	minutely
	hourly
	daily
	weekly
	monthly
	yearly
)

// An nthWeekday is the nth such weekday of a month or year, from the end if negative, or all of them if zero.
type nthWeekday struct {
	nth     int
	weekday time.Weekday
}

// dayFilter picks days. An empty list allows any; negative numbers count from the end.
type dayFilter struct {
	months, monthDays, yearDays, weeks []int
	weekdays                           []nthWeekday
	weekStart                          time.Weekday
	nthOfYear                          bool // weekdays are numbered within the year, not the month
	either                             bool // cron: one of monthDays and weekdays is enough
}

// A calendar is a compiled cron line or rule: a set of wall times without beginning or end.
type calendar struct {
	dayFilter
	freq      frequency // daily or longer
	interval  int
	anchor    time.Time       // lies in a period that fires
	times     []time.Duration // of day, sorted
	positions []int           // which of a period's matches fire; empty for all
	// drift is a step, such as 50 minutes, that does not fit a day. Only the times that lie a whole
	// number of steps from the anchor's hour or minute, the driftUnit, then fire.
	drift, driftUnit time.Duration
}

// next returns the first firing after an instant. Near a change of the clocks wall order is not real
// order, so it looks as far either side as the clocks move.
func (c calendar) next(after time.Time, zone *time.Location) (best firing, found bool) {
	var enough time.Time
	for wall := range c.after(after.UTC().Add(min(offsetsAround(after, zone)))) {
		if found && wall.After(enough) {
			break
		}
		at, again := instantsOf(wall, zone)
		if !at.After(after) && again.After(after) && c.dense() {
			at = again
		}
		if at.After(after) && (!found || at.Before(best.at)) {
			best, found = firing{wall, at}, true
			enough = at.UTC().Add(max(offsetsAround(at, zone)))
		}
		if found && !wall.Before(enough) {
			break
		}
	}
	return best, found
}

// denseRun is how many firings, each within an hour of the last, make a rhythm rather than a list of times.
const denseRun = 4

// dense reports whether the calendar fires hourly or more often, for at least part of the day.
func (c calendar) dense() bool {
	if c.drift > time.Hour {
		return false
	}
	run := 1
	for i := 1; i < len(c.times) && run < denseRun; i++ {
		if run++; c.times[i]-c.times[i-1] > time.Hour {
			run = 1
		}
	}
	return run == denseRun
}

// after yields the wall times later than from, in order, as far as the horizon.
func (c calendar) after(from time.Time) iter.Seq[time.Time] {
	return c.between(from, from.AddDate(horizonYears, 0, 0))
}

// between yields the wall times later than from, in order, at least as far as the horizon.
func (c calendar) between(from, horizon time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for date, times := range c.days(from, horizon) {
			passed, _ := slices.BinarySearch(times, from.Sub(date)+1)
			for _, clock := range times[passed:] {
				if !yield(date.Add(clock)) {
					return
				}
			}
		}
	}
}

// days yields each firing day and its times, beginning with the period that holds from.
func (c calendar) days(from, horizon time.Time) iter.Seq2[time.Time, []time.Duration] {
	return func(yield func(time.Time, []time.Duration) bool) {
		timesOn := c.timesByDay()
		period := c.periodOf(from)
		period += mod(c.periodOf(c.anchor)-period, c.interval)
		for ; c.firstDay(period).Before(horizon); period += c.interval {
			first, end := c.firstDay(period), c.firstDay(period+1)
			if len(c.positions) == 0 { // Only positions need the whole period.
				first, end = latest(first, dateOf(from)), earliest(end, horizon)
			}
			dates := c.matches(first, end)
			for i, date := range dates {
				times := timesOn(date)
				if len(c.positions) > 0 {
					times = atPositions(times, c.positions, i*len(times), len(dates)*len(times))
				}
				if !yield(date, times) {
					return
				}
			}
		}
	}
}

// timesByDay returns a function giving a day's times. It remembers those of a drifting rule by phase,
// which keeps a fruitless search of a century quick.
func (c calendar) timesByDay() func(date time.Time) []time.Duration {
	if c.drift == 0 {
		return func(time.Time) []time.Duration { return c.times }
	}
	known := map[time.Duration][]time.Duration{}
	return func(date time.Time) []time.Duration {
		phase := c.phaseOn(date)
		if phase >= day {
			return nil
		}
		if _, ok := known[phase]; !ok {
			known[phase] = c.timesInPhase(phase)
		}
		return known[phase]
	}
}

// phaseOn returns how long after midnight the drifting step first lands.
func (c calendar) phaseOn(date time.Time) time.Duration {
	seconds := mod(c.anchor.Truncate(c.driftUnit).Unix()-date.Unix(), int64(c.drift/time.Second))
	return time.Duration(seconds) * time.Second
}

func (c calendar) timesInPhase(phase time.Duration) []time.Duration {
	return slices.DeleteFunc(slices.Clone(c.times), func(clock time.Duration) bool {
		return clock.Truncate(c.driftUnit)%c.drift != phase
	})
}

// atPositions keeps the items named by positions, in a list of total items where these begin at offset.
func atPositions[T any](items []T, positions []int, offset, total int) []T {
	var indexes []int
	for _, position := range positions {
		if position < 0 {
			position += total + 1
		}
		if i := position - 1 - offset; i >= 0 && i < len(items) {
			indexes = append(indexes, i)
		}
	}
	var kept []T
	for _, i := range sortedSet(indexes) {
		kept = append(kept, items[i])
	}
	return kept
}

// periodOf numbers the day, week, month or year that holds a wall time; firstDay is its inverse.
func (c calendar) periodOf(wall time.Time) int {
	days := int(dateOf(wall).Unix() / int64(day/time.Second))
	switch c.freq {
	case yearly:
		return wall.Year()
	case monthly:
		return wall.Year()*12 + int(wall.Month()) - 1
	case weekly:
		return (days - daysUntil(c.weekStart, wall.Weekday()) - daysUntil(epochWeekday, c.weekStart)) / 7
	default:
		return days
	}
}

const epochWeekday = time.Thursday // of 1 January 1970

func (c calendar) firstDay(period int) time.Time {
	switch c.freq {
	case yearly:
		return civil(period, time.January, 1)
	case monthly:
		return civil(0, time.Month(period+1), 1)
	case weekly:
		return civil(1970, time.January, 1+daysUntil(epochWeekday, c.weekStart)+7*period)
	default:
		return civil(1970, time.January, 1+period)
	}
}

// matches lists the days that pass the filter, from first up to but not including end.
func (f dayFilter) matches(first, end time.Time) []time.Time {
	var dates []time.Time
	for date := first; date.Before(end); date = date.Add(day) {
		if f.allows(date) {
			dates = append(dates, date)
		}
	}
	return dates
}

func (f dayFilter) allows(date time.Time) bool {
	if !listed(f.months, date, monthOfYear) || !listed(f.yearDays, date, dayOfYear) || !listed(f.weeks, date, f.weekOfYear) {
		return false
	}
	byNumber := listed(f.monthDays, date, dayOfMonth)
	if f.either {
		return byNumber || f.allowsWeekday(date)
	}
	return byNumber && f.allowsWeekday(date)
}

func (f dayFilter) allowsWeekday(date time.Time) bool {
	return len(f.weekdays) == 0 || slices.ContainsFunc(f.weekdays, func(w nthWeekday) bool {
		return w.weekday == date.Weekday() && (w.nth == 0 || f.isNth(date, w.nth))
	})
}

// isNth reports whether a date is the nth of its weekday, counted from either end of the month or year.
func (f dayFilter) isNth(date time.Time, nth int) bool {
	n, total := dayOfMonth(date)
	if f.nthOfYear {
		n, total = dayOfYear(date)
	}
	return nth == (n+6)/7 || nth == -((total-n)/7+1)
}

func monthOfYear(date time.Time) (n, total int) { return int(date.Month()), 12 }
func dayOfYear(date time.Time) (n, total int)   { return date.YearDay(), daysInYear(date) }
func dayOfMonth(date time.Time) (n, total int)  { return date.Day(), daysInMonth(date) }

// weekOfYear numbers weeks as ISO 8601 does: a week belongs to the year that holds its fourth day.
func (f dayFilter) weekOfYear(date time.Time) (n, total int) {
	fourth := date.AddDate(0, 0, 3-daysUntil(f.weekStart, date.Weekday()))
	n = (fourth.YearDay() + 6) / 7
	return n, n + (daysInYear(fourth)-fourth.YearDay())/7
}

// listed reports whether a date's position is in the list, counted from either end, or the list is empty.
// Most are, so a search through years works out no position that it does not need.
func listed(list []int, date time.Time, position func(time.Time) (n, total int)) bool {
	if len(list) == 0 {
		return true
	}
	n, total := position(date)
	return slices.Contains(list, n) || slices.Contains(list, n-total-1)
}

// timesOfDay returns every combination of the sorted hours and minutes.
func timesOfDay(hours, minutes []int, second int) []time.Duration {
	times := make([]time.Duration, 0, len(hours)*len(minutes))
	for _, hour := range hours {
		for _, minute := range minutes {
			times = append(times, time.Duration(hour*3600+minute*60+second)*time.Second)
		}
	}
	return times
}

func sortedSet[T ~int | ~int64](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// upTo returns 0 to n-1.
func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
