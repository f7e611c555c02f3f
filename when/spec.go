package when

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// maxSpecBytes bounds each field of a Spec.
const maxSpecBytes = 2000

// Spec is a schedule as a model or a form gives it. Exactly one of the first five fields is set.
type Spec struct {
	At    string // 2027-01-05T09:00, local unless it has an offset; a date alone is 09:00
	In    string // 90s, 1h30m, 3d: real time from now
	Every string // 45m is real time; whole days keep the wall-clock time
	Cron  string // five fields
	RRule string // RFC 5545
	Start string // a local date or time
	Until string // a local date, which is included, or time
}

// New checks a Spec and returns its Schedule, which is sure to fire after now.
func New(spec Spec, now time.Time, zone *time.Location) (Schedule, error) {
	d, err := newDraft(spec, now, zone)
	if err != nil {
		return Schedule{}, err
	}
	return d.schedule()
}

// A draft is a Spec on its way to becoming a Schedule.
type draft struct {
	spec         Spec
	now          time.Time
	zone         *time.Location
	start, until local
	count, left  int       // how many firings there are from its start, or from now
	rule         rule      // from spec.RRule
	phase        time.Time // a day for the rule to count its periods from, in place of its start
}

func newDraft(spec Spec, now time.Time, zone *time.Location) (d draft, err error) {
	for _, field := range []*string{&spec.At, &spec.In, &spec.Every, &spec.Cron, &spec.RRule, &spec.Start, &spec.Until} {
		if *field = strings.TrimSpace(*field); len(*field) > maxSpecBytes {
			return draft{}, fmt.Errorf("%s is too long for a schedule; keep it within %d characters", quote(*field), maxSpecBytes)
		}
	}
	d = draft{spec: spec, now: now}
	if d.zone, err = Zone(zone.String()); err != nil {
		return draft{}, err
	}
	if d.start, err = parseLocal("start", spec.Start); err != nil {
		return draft{}, err
	}
	if !spec.endless() {
		if d.until, err = parseLocal("until", spec.Until); err != nil {
			return draft{}, err
		}
	}
	if spec.RRule != "" {
		err = d.readRule()
	}
	return d, err
}

func (spec Spec) endless() bool { return strings.EqualFold(spec.Until, "none") }

// forms counts the ways in which the Spec says when.
func (spec Spec) forms() (n int) {
	for _, form := range []string{spec.At, spec.In, spec.Every, spec.Cron, spec.RRule} {
		if form != "" {
			n++
		}
	}
	return n
}

var dtstart = regexp.MustCompile(`(?i)DTSTART(?:;VALUE=DATE(?:-TIME)?)?(?:;TZID="?([^:;"\s]+)"?)?[:=]([^;\s]+)`)

// readRule parses spec.RRule and takes from it the start and the end that it may hold.
func (d *draft) readRule() (err error) {
	text := d.spec.RRule
	if m := dtstart.FindStringSubmatch(text); m != nil {
		if err := d.readRuleStart(m[1], m[2]); err != nil {
			return err
		}
		text = strings.Replace(text, m[0], "", 1)
	}
	text = strings.Replace(strings.ToUpper(strings.Join(strings.Fields(text), "")), "RRULE:", "", 1)
	if strings.Contains(text, "EXDATE") || strings.Contains(text, "RDATE") || strings.Contains(text, "RULE:") {
		return errors.New("a schedule holds one RRULE, without EXDATE or RDATE; skip single runs instead, or make a second task")
	}
	if d.rule, err = parseRule(text); err != nil {
		return err
	}
	d.count = d.rule.count
	end, err := parseLocal("UNTIL", d.rule.until)
	if end.stamp != "" && (d.until.stamp == "" || end.or(endOfDay).wall(d.zone).Before(d.until.or(endOfDay).wall(d.zone))) {
		d.until = end
	}
	return err
}

func (d *draft) readRuleStart(zoneName, value string) error {
	if zoneName != "" && !strings.EqualFold(zoneName, d.zone.String()) {
		return fmt.Errorf("DTSTART is in %s but the schedule is in %s; leave TZID out and give the time zone separately", quote(zoneName), d.zone)
	}
	start, err := parseLocal("DTSTART", value)
	if err != nil {
		return err
	}
	if d.start.stamp != "" && !d.start.or(clockOf(start.stamp.wall(d.zone))).wall(d.zone).Equal(start.stamp.wall(d.zone)) {
		return errors.New("start and the rule's DTSTART disagree; give only one of them")
	}
	d.start = start
	return nil
}

func (d draft) schedule() (s Schedule, err error) {
	switch spec := d.spec; {
	case spec.forms() != 1:
		err = errors.New("say when with exactly one of at, in, every, cron and rrule")
	case spec.Every != "":
		s, err = d.every()
	case spec.Cron != "":
		s = Schedule{Cron: strings.ToUpper(strings.Join(strings.Fields(spec.Cron), " ")), Start: d.start.stamp}
		_, err = parseCron(s.Cron)
	case spec.RRule != "":
		s = d.byRule()
	default:
		s, err = d.once()
	}
	if err != nil {
		return Schedule{}, err
	}
	return d.finish(s)
}

var errBoundedOnce = errors.New("start and until apply only to a schedule that repeats; for a single time give at or in alone")

func (d draft) once() (Schedule, error) {
	if d.start.stamp != "" || d.until.stamp != "" {
		return Schedule{}, errBoundedOnce
	}
	if d.spec.In != "" {
		wait, err := parseDuration("in", d.spec.In)
		return Schedule{At: fixedStamp(d.now.Add(wait))}, err
	}
	at, err := parseLocal("at", d.spec.At)
	return Schedule{At: at.or(defaultClock)}, err
}

func (d draft) every() (Schedule, error) {
	step, err := parseDuration("every", d.spec.Every)
	if err != nil {
		return Schedule{}, err
	}
	if step%day != 0 {
		return d.byInterval(step), nil
	}
	d.rule = newRule(daily, int(step/day))
	if step%week == 0 {
		d.rule = newRule(weekly, int(step/week))
	}
	return d.byRule(), nil
}

func newRule(freq frequency, interval int) rule {
	return rule{freq: freq, interval: interval, dayFilter: dayFilter{weekStart: time.Monday}}
}

func (d draft) byInterval(step time.Duration) Schedule {
	first := d.now.Add(step)
	if d.start.stamp != "" {
		first = d.start.or(defaultClock).instant(d.zone)
	}
	return Schedule{Every: int64(step / time.Second), Start: fixedStamp(first)}
}

func (d draft) byRule() Schedule {
	r := d.rule
	if step := time.Duration(r.interval) * clockUnits[r.freq]; r.freq < daily && r.bare() && (step <= time.Hour || r.freq == secondly) {
		d.start.dateOnly = false
		return d.byInterval(step)
	}
	anchor := Wall(d.now, d.zone)
	switch {
	case d.start.dateOnly && r.freq >= daily && len(r.hours) == 0:
		anchor = d.start.or(defaultClock).digits()
	case d.start.stamp != "":
		anchor = d.start.stamp.wall(d.zone)
	case len(r.hours) > 0:
		anchor = anchor.Truncate(time.Hour)
	case len(r.minutes) > 0:
		anchor = anchor.Truncate(time.Minute)
	}
	if !d.phase.IsZero() {
		anchor = d.phase.Add(clockOf(anchor))
	}
	return Schedule{RRule: r.String(), Anchor: wallStamp(anchor), Start: d.start.stamp}
}

// finish gives s its zone and its end, and makes sure that it will fire.
func (d draft) finish(s Schedule) (_ Schedule, err error) {
	s.Zone, s.Until, s.Count = d.zone.String(), d.until.or(endOfDay), 0
	if d.count > 0 && s.Start != "" {
		s, err = s.counted(d.count, s.Start.instant(d.zone).Add(-time.Second))
	} else if count := d.count + d.left; count > 0 {
		s, err = s.counted(count, d.now)
	}
	if err != nil {
		return Schedule{}, err
	} else if _, ok := s.Next(d.now); !ok {
		return Schedule{}, s.whyNever(d.now)
	}
	return s, nil
}

// counted ends s after count firings from a time, unless it ends sooner.
// Working the end out once is what keeps Next from ever counting.
func (s Schedule) counted(count int, from time.Time) (Schedule, error) {
	horizon, seen := from.AddDate(horizonYears, 0, 0), 0
	for f := range s.firings(from) {
		if f.at.After(horizon) {
			return Schedule{}, fmt.Errorf("%d firings would take more than %d years; ask for fewer, or leave the count out", count, horizonYears)
		}
		if seen++; seen == count {
			s.Count, s.Until = count, wallStamp(f.wall)
			if s.keepsSpacing() {
				s.Until = fixedStamp(f.at)
			}
			break
		}
	}
	return s, nil
}

// keepsSpacing reports whether real time matters more to s than the wall clock.
func (s Schedule) keepsSpacing() bool {
	cal, ok := s.calendar()
	return ok && cal.dense() || s.Every > 0 || s.At.fixed()
}

// whyNever explains a schedule that has no firing after now.
func (s Schedule) whyNever(now time.Time) error {
	zone := s.Location()
	if !s.Recurring() {
		return errPast(s.At.instant(zone), now, zone)
	}
	end := s.Until.instant(zone)
	s.Until = ""
	next, ok := s.Next(now)
	switch {
	case !ok:
		return fmt.Errorf("%s never fires: nothing in the next %d years fits all its parts; check that its days, months and times can occur together", quote(cmp.Or(s.Cron, s.RRule)), horizonYears)
	case !end.After(now):
		return fmt.Errorf("the schedule ended on %s, which %w: it is now %s in %s", Format(end, zone), ErrPast, Format(now, zone), zone)
	}
	return fmt.Errorf("the schedule never fires: it ends on %s, before its next time, %s; give a later end", Format(end, zone), Format(next, zone))
}

// ErrPast is wrapped by the error for a time that has gone by.
var ErrPast = errors.New("is in the past")

func errPast(at, now time.Time, zone *time.Location) error {
	return fmt.Errorf("%s %w: it is now %s in %s", Format(at, zone), ErrPast, Format(now, zone), zone)
}
