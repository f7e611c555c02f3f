package when

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// justPassed is how long a date without a year is taken for a slip, rather than for next year's.
const justPassed = week

var nearDays = map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1, "day after tomorrow": 2}

func weekdayNamed(name string) time.Weekday { return time.Weekday(slices.Index(weekdayNames, name)) }

// setDate notes the day. Saying it twice ("tomorrow, 15 Jan") is fine if both agree.
func (p *phrase) setDate(date time.Time) error {
	if !p.date.IsZero() && !p.date.Equal(date) {
		return fmt.Errorf("that names both %s and %s; give one day", p.date.Format(dateLayout), date.Format(dateLayout))
	}
	p.date = date
	return nil
}

// workingDay returns the nth day after today that is not at a weekend.
func (p *phrase) workingDay(n int) time.Time {
	date := p.today()
	for n > 0 {
		if date = date.Add(day); slices.Contains(workingDays, date.Weekday()) {
			n--
		}
	}
	return date
}

func (p *phrase) readWorkingDays(g []string) error {
	p.wait.days = int(p.workingDay(number(g[1]+g[2])).Sub(p.today()) / day)
	return nil
}

func (p *phrase) readEndOfMonth(g []string) error {
	following := p.today().Month() + 1
	if g[1] == "next" {
		following++
	}
	return p.setDate(civil(p.today().Year(), following, 0))
}

func (p *phrase) readEveryMonthsEnd([]string) error {
	if p.has("day of the month") {
		return errTwice("day of the month")
	}
	p.slots, p.every, p.ranks = append(p.slots, "day of the month"), unitLengths["month"], ranks{places: []int{-1}}
	return nil
}

// coming returns the next such weekday, which may be today.
func (p *phrase) coming(weekday time.Weekday) time.Time {
	return p.today().AddDate(0, 0, daysUntil(p.today().Weekday(), weekday))
}

// eitherWeek is for a day that could be this date or the same a week later.
func (p *phrase) eitherWeek(date time.Time) (time.Time, error) {
	later := date.Add(week)
	return either(&p.picks, fmt.Errorf("that could mean %s or %s; give the date", date.Format(dateLayout), later.Format(dateLayout)), date, later)
}

// readComingWeekday accepts "next Friday" only where "the first Friday to come" and "Friday of next week"
// are the same day, whichever day the week starts on, and that day is not so near as to have another name.
func (p *phrase) readComingWeekday(g []string) (err error) {
	today, date := p.today(), p.coming(weekdayNamed(g[2]))
	switch {
	case g[1] == "this":
	case g[1] == "next" && date.Equal(today):
		date = date.Add(week)
	case date.Equal(today), g[1] == "next" && (date.Weekday() > today.Weekday() || date.Weekday() == time.Sunday || date.Sub(today) < 3*day):
		date, err = p.eitherWeek(date)
	}
	return cmp.Or(err, p.setDate(date))
}

func (p *phrase) readDaysFrom(g []string) error {
	from := p.today().AddDate(0, 0, nearDays[g[3]])
	if isWeekday(g[3]) {
		if from = p.coming(weekdayNamed(g[3])); from.Equal(p.today()) {
			return errors.New("that could be counted from today or from next week; give the date")
		}
	}
	return p.setDate(from.AddDate(0, 0, number(g[1])*unitLengths[g[2]].days))
}

func (p *phrase) readWeek(g []string) error {
	p.monday = p.today().AddDate(0, 0, -daysUntil(time.Monday, p.today().Weekday()))
	if g[1] == "next" {
		p.monday = p.monday.Add(week)
	}
	return nil
}

var digitRuns = regexp.MustCompile(`\d+`)

func (p *phrase) readNumericDate(g []string) (err error) {
	parts := digitRuns.FindAllString(g[1], -1)
	n := each(parts, number)
	if len(parts) == 3 && len(parts[0]) == 4 {
		p.isoDate = true
		return p.setCalendarDate(n[0], n[1], n[2])
	}
	doubt := fmt.Errorf(`%s can be read in more than one way; name the month, as in "4 March", or write 2027-03-04`, g[1])
	if len(parts) == 3 && len(parts[2]) != 4 || g[1] == "24/7" {
		return doubt
	}
	month := min(n[0], n[1])
	if n[0] != n[1] && max(n[0], n[1]) <= 12 {
		if month, err = either(&p.picks, doubt, n[0], n[1]); err != nil {
			return err
		}
	}
	if len(parts) == 3 {
		return p.setCalendarDate(n[2], month, n[0]+n[1]-month)
	}
	return p.setYearlessDate(month, n[0]+n[1]-month)
}

func (p *phrase) readNamedDate(g []string) error {
	month, dayOfMonth := namedDate(g[1])
	switch year := p.today().Year(); g[2] {
	case "":
		return p.setYearlessDate(month, dayOfMonth)
	case "this year":
		return p.setCalendarDate(year, month, dayOfMonth)
	case "next year":
		return p.setCalendarDate(year+1, month, dayOfMonth)
	}
	return p.setCalendarDate(number(g[2]), month, dayOfMonth)
}

func (p *phrase) readAnniversary(g []string) error {
	if p.repeats() {
		return errors.New("that says how often twice; say it once")
	}
	p.slots, p.every = append(p.slots, "repeat"), unitLengths["year"]
	return p.setYearlessDate(namedDate(g[1]))
}

// namedDate reads text that matched NAMED.
func namedDate(text string) (month, dayOfMonth int) {
	for word := range strings.FieldsSeq(text) {
		month = max(month, slices.Index(monthNames, word)+1)
		dayOfMonth = max(dayOfMonth, number(word))
	}
	return month, dayOfMonth
}

var errNoSuchDate = errors.New("there is no such date; check the day and the month")

func realDate(year, month, dayOfMonth int) (time.Time, bool) {
	date := civil(year, time.Month(month), dayOfMonth)
	return date, year >= minYear && int(date.Month()) == month && date.Day() == dayOfMonth
}

func (p *phrase) setCalendarDate(year, month, dayOfMonth int) error {
	date, ok := realDate(year, month, dayOfMonth)
	if !ok {
		return errNoSuchDate
	}
	return p.setDate(date)
}

func (p *phrase) setYearlessDate(month, dayOfMonth int) error {
	earliest := p.today().Add(-justPassed)
	for years := range 9 { // leap years can be eight apart
		if date, ok := realDate(earliest.Year()+years, month, dayOfMonth); ok && !date.Before(earliest) {
			p.anniversary = date
			return p.setDate(date)
		}
	}
	return errNoSuchDate
}

// ranks are days picked by their place in a month: "the 1st and 15th", "the last working day".
type ranks struct {
	places []int
	kind   string // "", "day", "weekday", or the name of one
	month  string // "this" or "next"; otherwise "the" if the word month follows
	every  bool
}

func (p *phrase) readRanks(g []string) error {
	r := ranks{kind: g[3], month: g[4], every: g[1] == "every "}
	if r.month == "" && g[5] != "" {
		r.month = "the"
	}
	for word := range strings.FieldsSeq(g[2]) {
		if word != "and" && word != "the" {
			r.places = append(r.places, number(word))
		}
	}
	most := 31
	if isWeekday(r.kind) || r.kind == "weekday" && len(r.places) > 1 {
		most = 5
	}
	if slices.Contains(r.places, 0) || slices.Max(r.places) > most {
		return errNoSuchDate
	}
	r.places = sortedSet(r.places)
	p.ranks, p.habitual = r, p.habitual || r.every
	return nil
}

// pick makes a monthly rule choose these days.
func (r ranks) pick(into *rule) {
	switch {
	case r.kind == "weekday":
		into.weekdays, into.positions = unnumbered(workingDays), r.places
	case isWeekday(r.kind):
		into.weekdays = each(r.places, func(nth int) nthWeekday { return nthWeekday{nth, weekdayNamed(r.kind)} })
	default:
		into.monthDays = r.places
	}
}

func unnumbered(weekdays []time.Weekday) []nthWeekday {
	return each(weekdays, func(w time.Weekday) nthWeekday { return nthWeekday{weekday: w} })
}

// day returns the one day that the phrase names, given the time on it. All that it says about the day must agree.
func (p *phrase) day(clock time.Duration) (time.Time, error) {
	for _, derive := range []struct {
		slot string
		date func() (time.Time, error)
	}{
		{"wait", func() (time.Time, error) { return p.wait.afterDate(p.today()) }},
		{"day of the month", func() (time.Time, error) { return p.rankedDay(clock) }},
		{"week", p.dayOfWeek},
	} {
		if !p.has(derive.slot) {
			continue
		}
		date, err := derive.date()
		if err == nil {
			err = p.setDate(date)
		}
		if err != nil {
			return time.Time{}, err
		}
	}
	if p.date.IsZero() {
		return p.bareWeekday(clock)
	}
	if len(p.weekdays) > 0 && p.weekdays[0] != p.date.Weekday() {
		return time.Time{}, fmt.Errorf("%s is a %s, not a %s; give the one that you mean", p.date.Format("2 Jan 2006"), p.date.Weekday(), p.weekdays[0])
	}
	return p.date, nil
}

// bareWeekday reads "Friday". Said on a Friday, it is clear only once today's time has gone.
func (p *phrase) bareWeekday(clock time.Duration) (time.Time, error) {
	date := p.coming(p.weekdays[0])
	switch {
	case date.After(p.today()):
		return date, nil
	case p.ahead(date.Add(clock)):
		return p.eitherWeek(date)
	}
	return date.Add(week), nil
}

func (p *phrase) dayOfWeek() (time.Time, error) {
	switch sunday := p.today().Weekday() == time.Sunday; {
	case len(p.weekdays) == 0 && !p.monday.After(p.today()):
		return time.Time{}, errors.New(`that does not say which day of the week; add one, as in "Friday this week"`)
	case len(p.weekdays) == 0 && sunday:
		return p.eitherWeek(p.monday)
	case len(p.weekdays) == 0:
		return p.monday, nil
	case p.weekdays[0] == time.Sunday || sunday:
		return time.Time{}, errors.New("people disagree about which week a Sunday is in; give the date")
	}
	return p.monday.AddDate(0, 0, daysUntil(time.Monday, p.weekdays[0])), nil
}

func (p *phrase) rankedDay(clock time.Duration) (time.Time, error) {
	r, today := newRule(monthly, 1), p.today()
	named := p.ranks.month == "this" || p.ranks.month == "next"
	monthsEnd := p.ranks.month == "the" && p.ranks.places[0] < 0 && !isWeekday(p.ranks.kind)
	if len(p.ranks.places) > 1 || !named && !monthsEnd && (p.ranks.kind != "" || p.ranks.month != "" || p.ranks.places[0] < 0) {
		return time.Time{}, errors.New(`that does not say which month; give a date, or end with "of this month", "of next month" or "of every month"`)
	}
	p.ranks.pick(&r)
	first := civil(today.Year(), today.Month(), 1)
	if p.ranks.month == "next" {
		first = first.AddDate(0, 1, 0)
	}
	for date := range r.compile(first).after(first.Add(-time.Second)) {
		if named && !date.Before(first.AddDate(0, 1, 0)) {
			break
		}
		if named || p.ahead(date.Add(clock)) {
			return date, nil
		}
	}
	return time.Time{}, errNoSuchDate
}
