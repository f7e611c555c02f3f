package when

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxCount    = 10_000
	maxInterval = 100_000
	ruleExample = "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;BYHOUR=9"
)

var (
	frequencyNames = []string{"", "SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"}
	weekdayCodes   = []string{"SU", "MO", "TU", "WE", "TH", "FR", "SA"}
	clockUnits     = map[frequency]time.Duration{secondly: time.Second, minutely: time.Minute, hourly: time.Hour}
)

// A rule is an RFC 5545 recurrence rule as written, before its start fills in what it leaves out.
type rule struct {
	dayFilter
	freq                               frequency
	interval, count                    int
	hours, minutes, seconds, positions []int
	until                              string
}

// parseRule reads the NAME=VALUE parts of a rule.
func parseRule(text string) (rule, error) {
	r := newRule(0, 1)
	var seen []string
	for part := range strings.FieldsFuncSeq(strings.ToUpper(text), func(c rune) bool { return c == ';' }) {
		name, value, _ := strings.Cut(part, "=")
		if slices.Contains(seen, name) {
			return rule{}, fmt.Errorf("the rule gives %s twice; give it once, with commas between its values", name)
		}
		seen = append(seen, name)
		if err := r.set(name, value); err != nil {
			return rule{}, err
		}
	}
	return r, r.check()
}

func (r *rule) set(name, value string) (err error) {
	switch name {
	case "FREQ":
		r.freq = frequency(slices.Index(frequencyNames, value))
	case "INTERVAL":
		r.interval, err = ruleNumber(name, value, 1, maxInterval)
	case "COUNT":
		r.count, err = ruleNumber(name, value, 1, maxCount)
	case "UNTIL":
		r.until = value
		_, err = parseLocal(name, value)
	case "WKST":
		if r.weekStart = time.Weekday(slices.Index(weekdayCodes, value)); r.weekStart < 0 {
			err = fmt.Errorf("WKST cannot be %s; use a weekday such as MO or SU", quote(value))
		}
	case "BYDAY":
		r.weekdays, err = ruleWeekdays(value)
	default:
		for _, list := range r.lists() {
			if list.name == name {
				return list.read(value)
			}
		}
		err = fmt.Errorf("%s is not a part of a recurrence rule; a rule looks like %s", quote(name), ruleExample)
	}
	return err
}

// A ruleList is a part of a rule that holds numbers.
type ruleList struct {
	name      string
	low, high int
	values    *[]int
}

func (r *rule) lists() []ruleList {
	return []ruleList{
		{"BYMONTH", 1, 12, &r.months},
		{"BYWEEKNO", -53, 53, &r.weeks},
		{"BYYEARDAY", -366, 366, &r.yearDays},
		{"BYMONTHDAY", -31, 31, &r.monthDays},
		{"BYHOUR", 0, 23, &r.hours},
		{"BYMINUTE", 0, 59, &r.minutes},
		{"BYSECOND", 0, 59, &r.seconds},
		{"BYSETPOS", -366, 366, &r.positions},
	}
}

func (l ruleList) read(text string) error {
	var values []int
	for item := range strings.SplitSeq(text, ",") {
		n, err := ruleNumber(l.name, item, l.low, l.high)
		if err != nil {
			return err
		}
		values = append(values, n)
	}
	*l.values = sortedSet(values)
	return nil
}

func ruleNumber(name, text string, low, high int) (int, error) {
	n, err := strconv.Atoi(text)
	switch {
	case err != nil || n < low || n > high:
		return 0, fmt.Errorf("%s cannot be %s; use a whole number from %d to %d", name, quote(text), low, high)
	case n == 0 && low < 0:
		return 0, fmt.Errorf("%s cannot be 0; use 1 for the first and -1 for the last", name)
	}
	return n, nil
}

func ruleWeekdays(text string) ([]nthWeekday, error) {
	var weekdays []nthWeekday
	for item := range strings.SplitSeq(text, ",") {
		split := max(len(item)-2, 0)
		w := nthWeekday{weekday: time.Weekday(slices.Index(weekdayCodes, item[split:]))}
		var err error
		if split > 0 {
			w.nth, err = ruleNumber("BYDAY", item[:split], -53, 53)
		}
		if w.weekday < 0 || err != nil {
			return nil, fmt.Errorf("BYDAY cannot be %s; use MO, TU, WE, TH, FR, SA or SU, with 2TU for the second Tuesday and -1FR for the last Friday", quote(item))
		}
		weekdays = append(weekdays, w)
	}
	return weekdays, nil
}

func (r rule) check() error {
	switch {
	case r.freq < secondly:
		return errors.New("the rule needs a FREQ of MINUTELY, HOURLY, DAILY, WEEKLY, MONTHLY or YEARLY, as in " + ruleExample)
	case len(r.seconds) > 1 || r.freq == secondly && !r.bare():
		return errors.New("a rule with BY parts can fire at most once a minute; use FREQ=MINUTELY or slower, and at most one BYSECOND")
	case r.freq < monthly && len(numberedWeekdays(r.weekdays)) > 0:
		return errors.New("a numbered weekday such as 2TU needs FREQ=MONTHLY or FREQ=YEARLY; for every other week use INTERVAL=2")
	case r.freq != yearly && len(r.weeks) > 0:
		return errors.New("BYWEEKNO needs FREQ=YEARLY")
	}
	return nil
}

func (r rule) namesDays() bool { return len(r.weekdays)+len(r.monthDays)+len(r.yearDays) > 0 }

// bare reports whether the rule has no BY parts.
func (r rule) bare() bool { return !strings.Contains(r.String(), ";BY") }

// String writes the rule in one canonical form, without its end.
func (r rule) String() string {
	parts := []string{"FREQ=" + frequencyNames[r.freq]}
	if r.interval > 1 {
		parts = append(parts, "INTERVAL="+strconv.Itoa(r.interval))
	}
	if len(r.weekdays) > 0 {
		parts = append(parts, "BYDAY="+strings.Join(each(r.weekdays, nthWeekday.code), ","))
	}
	for _, list := range r.lists() {
		if len(*list.values) > 0 {
			parts = append(parts, list.name+"="+strings.Join(each(*list.values, strconv.Itoa), ","))
		}
	}
	if r.weekStart != time.Monday {
		parts = append(parts, "WKST="+weekdayCodes[r.weekStart])
	}
	return strings.Join(parts, ";")
}

func (w nthWeekday) code() string {
	if w.nth == 0 {
		return weekdayCodes[w.weekday]
	}
	return strconv.Itoa(w.nth) + weekdayCodes[w.weekday]
}

// compile fills in from the anchor what the rule leaves out. Whatever repeats identically each day is
// worked out here, once, as a list of times.
func (r rule) compile(anchor time.Time) calendar {
	c := calendar{dayFilter: r.days(anchor), freq: r.freq, interval: r.interval, anchor: anchor}
	hours, minutes := orElse(r.hours, anchor.Hour()), orElse(r.minutes, anchor.Minute())
	if r.freq <= hourly {
		hours = orElse(r.hours, upTo(24)...)
	}
	if r.freq <= minutely {
		minutes = orElse(r.minutes, upTo(60)...)
	}
	c.times = timesOfDay(hours, minutes, orElse(r.seconds, anchor.Second())[0])
	if r.freq > daily {
		c.positions = r.positions
		return c
	}
	if len(r.positions) > 0 {
		perPeriod := map[frequency]int{minutely: 1, hourly: len(minutes), daily: len(c.times)}[r.freq]
		var kept []time.Duration
		for period := range slices.Chunk(c.times, perPeriod) {
			kept = append(kept, atPositions(period, r.positions, 0, perPeriod)...)
		}
		c.times = kept
	}
	if r.freq < daily {
		c.freq, c.interval, c.driftUnit = daily, 1, clockUnits[r.freq]
		if c.drift = time.Duration(r.interval) * c.driftUnit; day%c.drift == 0 {
			c.times, c.drift = c.timesInPhase(c.phaseOn(dateOf(anchor))), 0
		}
	}
	return c
}

func (r rule) days(anchor time.Time) dayFilter {
	f := r.dayFilter
	f.nthOfYear = r.freq == yearly && len(r.months) == 0
	switch {
	case r.namesDays():
	case r.freq == weekly || len(r.weeks) > 0:
		f.weekdays = []nthWeekday{{weekday: anchor.Weekday()}}
	case r.freq == monthly:
		f.monthDays = []int{anchor.Day()}
	case r.freq == yearly:
		f.monthDays, f.months = []int{anchor.Day()}, orElse(r.months, int(anchor.Month()))
	}
	return f
}

func orElse(list []int, fallback ...int) []int {
	if len(list) == 0 {
		return fallback
	}
	return list
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
