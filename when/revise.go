package when

import (
	"cmp"
	"time"
)

// Revise applies an edit, in the given zone or, if that is nil, the same one.
// A new rule replaces the old one, but its end, a start still to come and the phase of an
// every-other-week rule carry over unless the edit gives its own.
// Start, Until or the zone alone leave the rule as it is. Until "none" removes the end.
func (s Schedule) Revise(change Spec, now time.Time, zone *time.Location) (Schedule, error) {
	d, err := newDraft(change, now, cmp.Or(zone, s.Location()))
	if err != nil {
		return Schedule{}, err
	}
	if d.spec.At != "" || d.spec.In != "" {
		return d.schedule()
	}
	keepEnd := d.spec.Until == "" && d.until.stamp == "" && d.count == 0
	if d.spec.forms() > 0 {
		if keepEnd {
			s.lendEnd(&d)
		}
		s.lendStart(&d)
		return d.schedule()
	}

	switch bounded := d.start.stamp != "" || d.until.stamp != ""; {
	case bounded && !s.Recurring():
		return Schedule{}, errBoundedOnce
	case keepEnd && d.start.stamp != "" && s.Count > 0:
		d.count = s.Count
	case keepEnd:
		d.until = local{stamp: s.Until}
	}
	if d.start.stamp != "" {
		s = s.restarted(d.start, d.zone)
	}
	revised, err := d.finish(s)
	if err == nil && keepEnd {
		revised.Count = s.Count
	}
	return revised, err
}

// lendEnd passes the end of s, unless that is over, to a new rule that has none. A count passes as the firings that are left of it.
func (s Schedule) lendEnd(d *draft) {
	if s.Count > 0 {
		d.left = len(s.Upcoming(d.now, s.Count))
	} else if s.Until.instant(d.zone).After(d.now) {
		d.until = local{stamp: s.Until}
	}
}

// lendStart passes the start and phase of s to a new rule that has no start of its own.
func (s Schedule) lendStart(d *draft) {
	if d.start.stamp != "" {
		return
	}
	old, err := parseRule(s.RRule)
	if err == nil && old.freq >= daily && old.freq == d.rule.freq && old.interval == d.rule.interval {
		d.phase = dateOf(s.Anchor.digits())
	}
	// An interval's Start is its first firing, which need not be a day that anybody chose.
	if start := dateOf(s.Start.wall(d.zone)); s.Every == 0 && start.After(Wall(d.now, d.zone)) {
		d.start = local{wallStamp(start), true}
	}
}

// restarted gives s a new start. A date alone keeps the time of day. A rule that names its days keeps its
// phase; one that does not takes its days from the start, as it did when it was made.
func (s Schedule) restarted(start local, zone *time.Location) Schedule {
	if s.Every > 0 {
		s.Start = fixedStamp(start.or(clockOf(s.Start.wall(s.Location()))).instant(zone))
		return s
	}
	s.Start = start.stamp
	r, err := parseRule(s.RRule)
	if err != nil {
		return s
	}
	old := s.Anchor.digits()
	anchor := start.or(clockOf(old)).wall(zone)
	date, clock := dateOf(anchor), clockOf(anchor)
	if r.namesDays() {
		date = dateOf(old)
	}
	if len(r.hours) > 0 {
		clock = clockOf(old)
	}
	s.Anchor = wallStamp(date.Add(clock))
	return s
}

// Move follows an owner to another zone, and returns what becomes of the pending firing. That keeps its
// wall-clock time, so no day is doubled or skipped; if it is now past, the caller should fire it at once.
// Fixed instants, fixed intervals and rules that fire hourly or more often keep their real spacing instead.
func (s Schedule) Move(zone *time.Location, pending, now time.Time) (moved Schedule, next time.Time) {
	moved = s
	moved.Zone = zone.String()
	if pending.IsZero() {
		return moved, pending
	}
	if !s.keepsSpacing() {
		return moved, Instant(s.namedTime(pending), zone)
	}
	cal, isRule := s.calendar()
	if !isRule {
		return moved, pending.In(zone)
	}
	if s.Start != "" && !s.Start.instant(s.Location()).After(now) {
		moved.Start = "" // it has begun, though its start may still be ahead further west
	}
	if !pending.After(now) || cal.roundTheClock() && moved.Start == "" {
		return moved, pending.In(zone)
	}
	// The rule keeps certain hours or days, which are now those of the new zone.
	if natural, _ := s.Next(now); natural.Equal(pending) {
		next, _ = moved.Next(now)
	}
	return moved, cmp.Or(next, Instant(s.namedTime(pending), zone))
}

// namedTime returns the wall time that a firing stands for: 02:30, even on the day it is put off to 03:30.
func (s Schedule) namedTime(at time.Time) time.Time {
	if f, ok := s.stepper()(at.Add(-time.Second)); ok && f.at.Equal(at) {
		return f.wall
	}
	return Wall(at, s.Location())
}

// roundTheClock reports whether the calendar fires in every hour of every day.
func (c calendar) roundTheClock() bool {
	hours := sortedSet(each(c.times, func(clock time.Duration) int { return int(clock / time.Hour) }))
	return len(hours) == 24 && c.everyDay()
}

func (c calendar) everyDay() bool {
	return c.interval == 1 && len(c.months)+len(c.monthDays)+len(c.yearDays)+len(c.weeks)+len(c.weekdays)+len(c.positions) == 0
}
