// Package when turns cron lines, recurrence rules and everyday English into firing times.
//
// It is pure: callers pass the time in. Rules are stepped as bare wall-clock time and only then placed
// in a zone, so across daylight saving a skipped time fires later by the gap and a repeated time fires
// once; rules that fire hourly or more often also run through the repeated hour.
//
// Every error is a sentence that a person or a model can act on.
package when

import (
	"iter"
	"math"
	"time"
)

// Schedule says when something fires. Exactly one of At, Every, Cron and RRule is set.
type Schedule struct {
	Zone  string `json:"zone"`
	At    Stamp  `json:"at,omitempty"`
	Every int64  `json:"every,omitempty"` // seconds of real time, counted from Start
	Cron  string `json:"cron,omitempty"`
	RRule string `json:"rrule,omitempty"` // without DTSTART, COUNT and UNTIL

	// Anchor gives RRule its phase, and the fields that it does not name.
	Anchor Stamp `json:"anchor,omitempty"`
	// Start and Until bound the firings, inclusively.
	Start Stamp `json:"start,omitempty"`
	Until Stamp `json:"until,omitempty"`
	// Count is the number of firings that Until was worked out from, if it was.
	Count int `json:"count,omitempty"`
}

// Recurring reports whether s is a rule rather than a single moment.
func (s Schedule) Recurring() bool { return s.Every > 0 || s.Cron != "" || s.RRule != "" }

// Location returns the schedule's zone. The zero Schedule is in UTC.
func (s Schedule) Location() *time.Location {
	zone, err := Zone(s.Zone)
	if err != nil {
		return time.UTC
	}
	return zone
}

// Next returns the first firing strictly after the given time, in the schedule's zone.
// Its cost does not depend on how long ago the schedule started.
func (s Schedule) Next(after time.Time) (time.Time, bool) {
	for f := range s.firings(after) {
		return f.at, true
	}
	return time.Time{}, false
}

// Upcoming returns the next n firings, or fewer if the schedule ends first.
func (s Schedule) Upcoming(after time.Time, n int) []time.Time {
	var times []time.Time
	for f := range s.firings(after) {
		if len(times) >= n {
			break
		}
		times = append(times, f.at)
	}
	return times
}

// gapSample is how many firings ShortestGap looks at: over two weeks of a five-minute rule.
const gapSample = 5000

// ShortestGap returns the least time between two coming firings as the wall clock shows it, so daylight
// saving does not count against a rule. With fewer than two firings left it is the longest Duration,
// which passes any frequency limit.
func (s Schedule) ShortestGap(after time.Time) time.Duration {
	shortest := time.Duration(math.MaxInt64)
	if len(s.Upcoming(after, 2)) < 2 {
		return shortest
	}
	cal, ok := s.calendar()
	if !ok {
		return time.Duration(s.Every) * time.Second
	}
	zone := s.Location()
	var previous time.Time
	seen := 0
	for wall := range cal.after(Wall(s.notBeforeStart(after), zone)) {
		if seen == gapSample || s.endedBy(firing{wall, Instant(wall, zone)}) {
			break
		}
		if seen > 0 {
			shortest = min(shortest, wall.Sub(previous))
		}
		previous = wall
		seen++
	}
	return shortest
}

// A firing is a time that a schedule names and the instant at which it happens.
// They show different clock times only when daylight saving skips the named one.
type firing struct{ wall, at time.Time }

// firings yields the firings strictly after the given time, in order.
func (s Schedule) firings(after time.Time) iter.Seq[firing] {
	return func(yield func(firing) bool) {
		next := s.stepper()
		f, ok := next(s.notBeforeStart(after))
		for ok && !s.endedBy(f) && yield(f) {
			f, ok = next(f.at)
		}
	}
}

// stepper returns a function from an instant to the following firing, whatever Start and Until say.
func (s Schedule) stepper() func(after time.Time) (firing, bool) {
	zone := s.Location()
	if cal, ok := s.calendar(); ok {
		return func(after time.Time) (firing, bool) { return cal.next(after, zone) }
	}
	if s.Every > 0 {
		first := s.Start.instant(zone).Unix()
		return func(after time.Time) (firing, bool) {
			at := time.Unix(after.Unix()+s.Every-mod(after.Unix()-first, s.Every), 0).In(zone)
			return firing{Wall(at, zone), at}, true
		}
	}
	only := firing{s.At.wall(zone), s.At.instant(zone)}
	return func(after time.Time) (firing, bool) { return only, s.At != "" && only.at.After(after) }
}

// calendar compiles the cron line or rule, if s has one.
func (s Schedule) calendar() (calendar, bool) {
	switch {
	case s.Cron != "":
		cal, err := parseCron(s.Cron)
		return cal, err == nil
	case s.RRule != "":
		r, err := parseRule(s.RRule)
		if err != nil {
			return calendar{}, false
		}
		return r.compile(s.Anchor.wall(s.Location())), true
	}
	return calendar{}, false
}

func (s Schedule) notBeforeStart(after time.Time) time.Time {
	if s.Start == "" {
		return after
	}
	if start := s.Start.instant(s.Location()); start.After(after) {
		return start.Add(-time.Nanosecond)
	}
	return after
}

func (s Schedule) endedBy(f firing) bool {
	if s.Until == "" {
		return false
	}
	if s.Until.fixed() {
		return f.at.After(s.Until.instant(time.UTC))
	}
	return f.wall.After(s.Until.wall(time.UTC))
}
