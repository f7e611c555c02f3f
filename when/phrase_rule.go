package when

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

// draft has the start and the end that the phrase gives.
func (p *phrase) draft() (draft, error) {
	d, err := newDraft(Spec{}, p.now, p.zone)
	d.count = p.count
	if !p.until.IsZero() {
		d.until = local{wallStamp(p.until), true}
	}
	if !p.start.IsZero() {
		d.start = local{wallStamp(p.start), true}
	}
	return d, err
}

// recurrence works out a phrase that repeats.
func (p *phrase) recurrence() (Schedule, error) {
	d, err := p.draft()
	if err != nil {
		return Schedule{}, err
	}
	if p.every.exact > 0 && !p.window {
		p.keepBounds(&d)
		return p.interval(d)
	}
	if d.rule, err = p.rule(); err != nil {
		return Schedule{}, err
	}
	if p.keepBounds(&d); d.phase.IsZero() && d.rule.interval > 1 && d.rule.namesDays() {
		// "Every other Tuesday" begins with the first Tuesday to come, whichever week that is in.
		plain := d
		plain.rule.interval = 1
		first, err := plain.finish(plain.byRule())
		if err != nil {
			return Schedule{}, err
		}
		d.phase = dateOf(first.firstWall(p.now))
	}
	s, err := d.finish(d.byRule())
	if err != nil || p.lasting == (length{}) {
		return s, err
	}
	if p.lasting.exact > 0 || p.lasting.days > 0 && !p.lasting.weeks && (len(p.weekdays) > 0 || p.window) {
		return Schedule{}, errors.New(`it is unclear when that ends; give the last day, as in "until 15 March"`)
	}
	end, err := p.lasting.afterDate(s.firstWall(p.now))
	if end = end.Add(-time.Second); len(p.clocks) <= 1 {
		end = dateOf(end).Add(-time.Second)
	}
	s.Until = wallStamp(end)
	return s, err
}

func (s Schedule) firstWall(after time.Time) time.Time {
	next, _ := s.Next(after)
	return s.namedTime(next)
}

// interval works out "every 20 minutes", which a time of day can only start or end.
func (p *phrase) interval(d draft) (Schedule, error) {
	unclear := errors.New(`it is unclear when that starts and stops; say it as in "every hour from 9am to 5pm on weekdays" or "every 2 hours starting tomorrow at 8am"`)
	timed := p.has("time", "part of the day")
	startsThen := p.has("start") && !slices.Contains(p.slots[:max(slices.Index(p.slots, "time"), 0)], "end")
	if p.only("repeat", "start", "end", "time", "part of the day") != nil || p.habitual || !p.date.IsZero() ||
		p.every.days+p.every.months+p.lasting.months > 0 || timed && !startsThen || len(p.clocks) > 1 {
		return Schedule{}, unclear
	}
	from := p.now
	if timed || p.start.After(p.today()) {
		times, err := p.times()
		if err = cmp.Or(err, p.checkStartClock(times)); err != nil {
			return Schedule{}, err
		}
		wall := p.nextAt(times[0])
		if !p.start.IsZero() {
			wall = p.start.Add(times[0])
		}
		from, d.start = Instant(wall, p.zone), local{stamp: wallStamp(wall)}
	} else {
		d.start = local{}
	}
	if p.lasting != (length{}) {
		d.until.stamp = fixedStamp(from.In(p.zone).AddDate(0, 0, p.lasting.days).Add(p.lasting.exact))
	}
	if len(p.untilClock) > 0 {
		end, err := p.settle(p.untilClock[0])
		if err != nil {
			return Schedule{}, err
		}
		wall := Wall(from, p.zone)
		d.until.stamp = wallStamp(wall.Add(mod(end-clockOf(wall), day)))
	}
	return d.finish(d.byInterval(p.every.exact))
}

func (p *phrase) checkStartClock(times []time.Duration) error {
	if len(times) == 0 || p.start.IsZero() {
		return nil
	}
	return p.checkMidnight(times)
}

var errUnclearDays = errors.New(`it is unclear which days are meant; say it as in "every other Tuesday", "on the 15th of every month" or "on the last Friday of every month"`)

// rule builds the recurrence rule for the phrase's days and times.
func (p *phrase) rule() (rule, error) {
	if err := p.only("repeat", "start", "end", "time", "part of the day", "weekdays", "exception", "day of the month", "date"); err != nil {
		return rule{}, err
	}
	if len(p.untilClock) > 0 || p.window && p.every.exact == 0 {
		return rule{}, errors.New(`a range of hours needs a step, as in "every hour from 9am to 5pm"; otherwise give one time`)
	}
	r, err := p.ruleDays()
	if err != nil {
		return rule{}, err
	}
	times, err := p.times()
	if err == nil && (r.freq != daily || r.namesDays()) {
		err = p.checkMidnight(times)
	}
	if err == nil && p.window {
		times, err = p.stepThrough(times[0], times[1])
	}
	if err != nil {
		return rule{}, err
	}
	return r, r.setTimes(sortedSet(times))
}

func (p *phrase) stepThrough(first, last time.Duration) (times []time.Duration, err error) {
	if last <= first || p.every.exact%time.Minute != 0 || p.every.days+p.every.months > 0 {
		return nil, errors.New("give a range of hours within one day, and a step in whole minutes")
	}
	for clock := first; clock <= last; clock += p.every.exact {
		times = append(times, clock)
	}
	return times, nil
}

func (p *phrase) ruleDays() (rule, error) {
	every, ranked := p.every, p.has("day of the month")
	switch {
	case every.months > 0 && every.days > 0:
		return rule{}, errUnclearDays
	case every.months > 0 && every.months%12 == 0 && !ranked:
		return p.yearlyRule()
	case !p.date.IsZero():
		return rule{}, errUnclearDays
	case every.months > 0 || ranked:
		return p.monthlyRule()
	case every.weeks:
		r := newRule(weekly, every.days/7)
		if r.weekdays = unnumbered(p.weekdays); every.days%7 != 0 {
			return rule{}, errUnclearDays
		}
		return r, nil
	case len(p.weekdays) > 0 && (every.days > 1 || len(p.weekdays) == 1 && !p.habitual):
		return rule{}, errUnclearDays
	}
	r := newRule(daily, max(every.days, 1))
	r.weekdays = unnumbered(p.weekdays)
	return r, nil
}

func (p *phrase) yearlyRule() (rule, error) {
	r := newRule(yearly, p.every.months/12)
	if len(p.weekdays) > 0 || !p.date.Equal(p.anniversary) {
		return rule{}, errUnclearDays
	}
	if !p.date.IsZero() {
		r.months, r.monthDays = []int{int(p.date.Month())}, []int{p.date.Day()}
	}
	return r, nil
}

func (p *phrase) monthlyRule() (rule, error) {
	r, ranks := newRule(monthly, max(p.every.months, 1)), p.ranks
	// Without the word month, "every second Tuesday" may mean every other one.
	ofMonth := p.every.months > 0 || ranks.every && (ranks.month == "the" || ranks.kind == "")
	if !ofMonth || len(p.weekdays) > 0 || p.every.days > 0 || p.every.exact > 0 || r.interval%12 == 0 ||
		ranks.month == "this" || ranks.month == "next" || len(ranks.places) == 0 && cmp.Or(p.start, p.today()).Day() > 28 {
		return rule{}, errUnclearDays
	}
	ranks.pick(&r)
	return r, nil
}

// setTimes makes the rule fire at exactly these sorted times. A rule combines every hour with every
// minute, so a daily one picks from those by position.
func (r *rule) setTimes(times []time.Duration) error {
	r.hours = sortedSet(each(times, func(t time.Duration) int { return int(t / time.Hour) }))
	r.minutes = sortedSet(each(times, func(t time.Duration) int { return int(t % time.Hour / time.Minute) }))
	second := int(times[0] % time.Minute / time.Second)
	if second > 0 {
		r.seconds = []int{second}
	}
	all := timesOfDay(r.hours, r.minutes, second)
	if slices.Equal(all, times) && (len(times) == 1 || len(r.positions) == 0) {
		return nil
	}
	for _, clock := range times {
		r.positions = append(r.positions, slices.Index(all, clock)+1)
	}
	if r.freq != daily || slices.Contains(r.positions, 0) || slices.Max(r.positions) > 366 {
		return errors.New("those times do not fit in one schedule; ask for fewer, or for each separately")
	}
	return nil
}
