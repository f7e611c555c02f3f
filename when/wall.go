package when

import (
	"strings"
	"time"
)

// A wall time is what a clock on the wall shows. It is held as a time.Time in UTC, where every day has
// 24 hours, and becomes an instant only through instantsOf.

const (
	day  = 24 * time.Hour
	week = 7 * day

	// defaultClock is the time meant by a day alone, and endOfDay the end of a day that is included whole.
	defaultClock = 9 * time.Hour
	endOfDay     = day - time.Second

	wallLayout = "2006-01-02T15:04:05"
	dateLayout = "Mon 2 Jan 2006"
)

// A Stamp is a stored time. As in iCalendar, 2027-01-05T09:00:00 is wall-clock time in the schedule's
// zone, whichever that becomes, and 2027-01-05T09:00:00Z is one fixed instant.
type Stamp string

func wallStamp(wall time.Time) Stamp { return Stamp(wall.Format(wallLayout)) }
func fixedStamp(t time.Time) Stamp   { return wallStamp(t.UTC()) + "Z" }

func (s Stamp) fixed() bool { return strings.HasSuffix(string(s), "Z") }

// digits returns the time as written; that of the empty Stamp is the zero time.
func (s Stamp) digits() time.Time {
	t, _ := time.Parse(wallLayout, strings.TrimSuffix(string(s), "Z"))
	return t
}

func (s Stamp) wall(zone *time.Location) time.Time {
	if s.fixed() {
		return Wall(s.digits(), zone)
	}
	return s.digits()
}

func (s Stamp) instant(zone *time.Location) time.Time {
	if s.fixed() {
		return s.digits().In(zone)
	}
	return Instant(s.digits(), zone)
}

// Format writes t for a person in the given zone: "Fri 8 Jan 2027, 09:00", with seconds if it has any.
func Format(t time.Time, zone *time.Location) string {
	wall := Wall(t, zone)
	return wall.Format(dateLayout) + ", " + clockWords(clockOf(wall))
}

// Wall returns what the clocks of a zone show at t, as a time in UTC.
func Wall(t time.Time, zone *time.Location) time.Time {
	return t.UTC().Add(offsetAt(t, zone)).Truncate(time.Second)
}

// Instant is the inverse of Wall. A skipped time is later by the gap, and a repeated one is its first, as in RFC 5545.
func Instant(wall time.Time, zone *time.Location) time.Time {
	first, _ := instantsOf(wall, zone)
	return first
}

// instantsOf places a wall time in a zone. The results differ only if the clocks go back over it; if they
// jump over it, both are later by the gap. time.Date promises neither.
func instantsOf(wall time.Time, zone *time.Location) (first, last time.Time) {
	before, after := offsetsAround(wall, zone)
	early, late := wall.Add(-before).In(zone), wall.Add(-after).In(zone)
	switch {
	case offsetAt(late, zone) != after:
		return early, early
	case offsetAt(early, zone) != before:
		return late, late
	}
	return early, late
}

// offsetsAround returns the zone's offsets a day either side of t. They differ near a change of the clocks.
func offsetsAround(t time.Time, zone *time.Location) (before, after time.Duration) {
	return offsetAt(t.Add(-day), zone), offsetAt(t.Add(day), zone)
}

func offsetAt(t time.Time, zone *time.Location) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

func dateOf(wall time.Time) time.Time      { return wall.Truncate(day) }
func clockOf(wall time.Time) time.Duration { return wall.Sub(dateOf(wall)) }

func civil(year int, month time.Month, dayOfMonth int) time.Time {
	return time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC)
}

func daysInMonth(date time.Time) int { return civil(date.Year(), date.Month()+1, 0).Day() }
func daysInYear(date time.Time) int  { return civil(date.Year(), time.December, 31).YearDay() }

// daysUntil counts forward from one weekday to another: 0 to 6.
func daysUntil(from, to time.Weekday) int { return mod(int(to-from), 7) }

// mod is the remainder that is never negative.
func mod[T ~int | ~int64](a, b T) T { return (a%b + b) % b }
