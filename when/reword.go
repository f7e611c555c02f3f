package when

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var noEnd = regexp.MustCompile(`(?i)\b(?:for ?ever|(?:with )?no end|without (?:an )?end)(?: date)?\b`)

// Reword is Revise for an edit in everyday English. What that leaves out stays: the days, the time of day, the
// weeks of an every-other-week rule, a start still to come, and the end, which "no end" removes.
// Schedules are shown on the 24-hour clock, so 10:30 is in the morning. The zero Schedule has nothing to keep.
func (s Schedule) Reword(text string, now time.Time, zone *time.Location) (Schedule, error) {
	if s == (Schedule{}) {
		return Phrase(text, now, zone)
	} else if noEnd.MatchString(text) {
		text, s.Until, s.Count = noEnd.ReplaceAllString(text, ""), "", 0
	}
	p, err := readPhrase(text, now, zone)
	if err != nil {
		return Schedule{}, err
	}
	p.was, p.isoDate = s, true
	timed := p.has("time", "part of the day")
	switch {
	case p.iso != "":
	case !s.Recurring() && timed && !p.repeats() && !p.namesDay():
		p.keepDay()
	case s.Recurring() && !p.repeats() && p.only("time", "part of the day", "start", "end") == nil && p.date.IsZero():
		return p.adjusted()
	case s.Recurring() && !p.repeats() && p.only("weekdays", "time", "part of the day", "start", "end") == nil && p.date.IsZero():
		p.keepRhythm()
	}
	if !timed && p.every.exact == 0 {
		p.keepTimes()
	}
	return p.schedule()
}

// keepDay leaves a single moment on its day, if the new time is still to come there.
func (p *phrase) keepDay() {
	date := dateOf(p.was.At.wall(p.was.Location()))
	if times, err := p.times(); err == nil && p.ahead(date.Add(times[0])) {
		p.date = date
	}
}

// keepRhythm takes "Friday" for every Friday, or every other one, as the schedule had it.
func (p *phrase) keepRhythm() {
	p.habitual = true
	if cal, ok := p.was.calendar(); ok && cal.freq == weekly {
		p.every = unitLengths["week"]
		p.every.days *= cal.interval
	}
}

func (p *phrase) keepTimes() {
	var times []time.Duration
	if cal, ok := p.was.calendar(); ok && !cal.dense() && (p.repeats() || len(cal.times) == 1) {
		times = cal.times
	} else if !p.was.Recurring() {
		times = []time.Duration{clockOf(p.was.At.wall(p.was.Location())).Truncate(time.Minute)}
	}
	p.clocks = each(times, func(t time.Duration) clock { return clock{face: t} })
}

// keepBounds gives a draft the start, the end and the phase of the schedule that is being edited, where it has none.
func (p *phrase) keepBounds(d *draft) {
	if !p.was.Recurring() {
		return
	}
	if !p.has("end") {
		p.was.lendEnd(d)
	}
	if p.has("start") {
		return
	}
	p.was.lendStart(d)
	// A rule that names no day takes it from its phase.
	if next := p.was.firstWall(p.now); next.After(p.today()) && d.rule.freq >= weekly && !d.rule.namesDays() && (d.rule.freq == weekly || !d.phase.IsZero()) {
		d.phase = dateOf(next)
	}
}

var errTimeAlone = errors.New(`it is unclear how that fits what repeats so often; give the whole schedule, as in "every day at 11am"`)

// adjusted is the schedule that is being edited, on the same days, with the phrase's times, start and end.
func (p *phrase) adjusted() (Schedule, error) {
	s := p.was
	d, err := p.draft()
	if err != nil || p.window || p.lasting != (length{}) || len(p.untilClock) > 0 {
		return Schedule{}, cmp.Or(err, errTimeAlone)
	}
	if d.start.stamp != "" {
		s = s.restarted(d.start, p.zone)
	}
	if p.keepBounds(&d); !p.has("time", "part of the day") {
		return d.finish(s)
	}
	times, err := p.times()
	if err != nil {
		return Schedule{}, err
	}
	if s.Start != "" {
		s.Start = wallStamp(dateOf(s.Start.wall(s.Location()))) // The new time may be earlier on that day.
	}
	if s, err = s.at(sortedSet(times)); err != nil {
		return Schedule{}, err
	}
	return d.finish(s)
}

// at gives a rule or a cron line other times of day.
func (s Schedule) at(times []time.Duration) (Schedule, error) {
	r, err := parseRule(cmp.Or(s.RRule, "FREQ=DAILY"))
	if err != nil || s.Every > 0 || r.freq < daily {
		return s, cmp.Or(err, errTimeAlone)
	}
	if r.seconds = nil; r.freq == daily {
		r.positions = nil // They picked among the old times.
	}
	if err := r.setTimes(times); err != nil {
		return s, err
	} else if s.Cron == "" {
		s.RRule, s.Anchor = r.String(), wallStamp(dateOf(s.Anchor.digits()))
		return s, nil
	} else if len(r.positions)+len(r.seconds) > 0 {
		return s, errors.New(`those times do not fit this schedule; give the whole of it, as in "every day at 9am and 5:30pm"`)
	}
	list := func(numbers []int) string { return strings.Join(each(numbers, strconv.Itoa), ",") }
	days := strings.Fields(cmp.Or(cronAliases[s.Cron], s.Cron))[2:]
	s.Cron = list(r.minutes) + " " + list(r.hours) + " " + strings.Join(days, " ")
	return s, nil
}
