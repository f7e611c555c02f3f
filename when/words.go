package when

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"chief/words"
)

// String says the schedule in words, without its zone or its start: "every weekday at 08:30".
// A rule that words cannot say exactly is quoted instead.
func (s Schedule) String() string {
	if !s.Recurring() {
		return "once"
	}
	if s.Every > 0 {
		return everyWords(time.Duration(s.Every)*time.Second) + s.endWords()
	}
	if cal, ok := s.calendar(); ok {
		if text := cal.words(); text != "" {
			return text + s.endWords()
		}
	}
	if s.Cron != "" {
		return "by the cron line " + s.Cron + s.endWords()
	}
	return "by the rule " + s.RRule + ", counted from " + Format(s.Anchor.digits(), time.UTC) + s.endWords()
}

func (s Schedule) endWords() string {
	if s.Until == "" {
		return ""
	}
	end := s.Until.wall(s.Location())
	text := " until " + end.Format("2 Jan 2006")
	if clockOf(end) != endOfDay {
		text += ", " + clockWords(clockOf(end))
	}
	if s.Count > 0 {
		text += " (" + words.Count(s.Count, "time") + ")"
	}
	return text
}

// words returns "" if it cannot be exact, as do the functions that it calls.
func (c calendar) words() string {
	if c.drift > 0 {
		if c.everyDay() && len(c.times) == int(day/c.driftUnit) && evenStep(c.times) == c.driftUnit {
			return everyWords(c.drift) + " by the clock"
		}
		return ""
	}
	days, times := c.dayWords(), timeWords(c.times)
	switch {
	case days == "" || times == "":
		return ""
	case strings.HasPrefix(times, "at "):
		return days + " " + times
	case days == "every day":
		return times
	}
	return times + ", " + days
}

// maxListed is how many times of day are listed even if they are evenly spaced.
const maxListed = 4

func timeWords(times []time.Duration) string {
	if len(times) == 0 {
		return ""
	}
	first, last, step := times[0], times[len(times)-1], evenStep(times)
	switch {
	case len(times) > maxListed && step > 0:
		if first == 0 && last+step == day && time.Hour%step == 0 {
			return everyWords(step)
		}
		return fmt.Sprintf("%s from %s to %s", everyWords(step), clockWords(first), clockWords(last))
	case len(times) <= 3*maxListed:
		return "at " + listWords(each(times, clockWords))
	}
	return ""
}

// evenStep returns the distance between the times if it is always the same, and otherwise zero.
func evenStep(times []time.Duration) (step time.Duration) {
	for i := 1; i < len(times); i++ {
		if gap := times[i] - times[i-1]; i == 1 {
			step = gap
		} else if gap != step {
			return 0
		}
	}
	return step
}

func (c calendar) dayWords() string {
	numbered := len(numberedWeekdays(c.weekdays)) > 0
	switch {
	case len(c.yearDays)+len(c.weeks) > 0 || numbered && c.nthOfYear:
		return ""
	case len(c.positions) > 0:
		return c.positionWords()
	case len(c.monthDays) > 0 || numbered:
		return c.monthDayWords()
	}
	text := c.weekWords()
	if text != "" && len(c.months) > 0 {
		text += " in " + listWords(each(c.months, monthWords))
	}
	return text
}

// weekWords describes a calendar that picks days by weekday alone.
func (c calendar) weekWords() string {
	weekdays := plainWeekdays(c.weekdays)
	switch {
	case c.interval == 1:
		return "every " + weekdayWords(weekdays, "and")
	case c.freq == daily && len(weekdays) == 0:
		return everyNth(c.interval, "day")
	case c.freq == weekly && c.interval == 2 && len(weekdays) == 1:
		return "every other " + weekdays[0].String()
	case c.freq == weekly:
		return everyNth(c.interval, "week") + " on " + listWords(each(weekdays, time.Weekday.String))
	}
	return ""
}

func (c calendar) monthDayWords() string {
	plain, numbered := plainWeekdays(c.weekdays), numberedWeekdays(c.weekdays)
	if c.freq == yearly && len(c.months) == 1 && len(c.monthDays) == 1 && c.monthDays[0] > 0 && len(c.weekdays) == 0 {
		return c.yearDayWords()
	}
	months := c.monthsWords()
	days := slices.Concat(each(fromTheStart(c.monthDays), monthDayWords), each(numbered, nthWeekday.words))
	text := "on the " + listWords(days) + " of " + months
	switch {
	case months == "" || len(numbered) > 0 && (len(plain) > 0 || len(c.monthDays) > 0 && !c.either):
		return ""
	case len(plain) > 0 && c.either:
		text += c.caveat(len(days))
		c.monthDays = nil
		return text + " and " + c.dayWords()
	case len(plain) > 0:
		return text + ", if it is a " + weekdayWords(plain, "or") + ","
	}
	return text + c.caveat(len(days))
}

// caveat admits that some months lack a day that the calendar names, such as the 31st or a fifth Friday.
func (c calendar) caveat(daysNamed int) string {
	shortest := 31
	for _, month := range orElse(c.months, int(time.February)) {
		shortest = min(shortest, daysInMonth(civil(minYear, time.Month(month), 1)))
	}
	beyond := func(places []int, sure int) bool {
		return slices.ContainsFunc(places, func(n int) bool { return max(n, -n) > sure })
	}
	nths := each(c.weekdays, func(w nthWeekday) int { return w.nth })
	switch {
	case !beyond(c.monthDays, shortest) && !beyond(nths, 4) && !beyond(c.positions, 4*len(plainWeekdays(c.weekdays))):
		return ""
	case daysNamed == 1:
		return " that has one"
	}
	return ", where there is one,"
}

func (c calendar) yearDayWords() string {
	text := fmt.Sprintf("%s on %d %s", everyNth(c.interval, "year"), c.monthDays[0], monthWords(c.months[0]))
	if c.months[0] == int(time.February) && c.monthDays[0] == 29 {
		text += ", if there is one,"
	}
	return text
}

// positionWords describes BYSETPOS where it picks days of a month, such as the last working day.
func (c calendar) positionWords() string {
	months := c.monthsWords()
	if c.freq != monthly || months == "" || len(c.times) != 1 || len(c.monthDays)+len(numberedWeekdays(c.weekdays)) > 0 {
		return ""
	}
	kind := weekdayWords(plainWeekdays(c.weekdays), "or")
	switch {
	case kind == "weekday":
		kind = "working day"
	case strings.Contains(kind, " or "):
		kind = "day that is a " + kind
	}
	return "on the " + listWords(each(fromTheStart(c.positions), rankWords)) + " " + kind + " of " + months + c.caveat(len(c.positions))
}

func (c calendar) monthsWords() string {
	switch {
	case c.interval == 1 && len(c.months) > 0:
		return "every " + listWords(each(c.months, monthWords))
	case c.interval == 1:
		return "every month"
	case c.freq == monthly && len(c.months) == 0 && c.interval == 2:
		return "every other month"
	case c.freq == monthly && len(c.months) == 0:
		return "every " + humanize.Ordinal(c.interval) + " month"
	}
	return ""
}

// fromTheStart reorders sorted positions so that those counted from the end come last.
func fromTheStart(positions []int) []int {
	split, _ := slices.BinarySearch(positions, 0)
	return slices.Concat(positions[split:], positions[:split])
}

// plainWeekdays returns the weekdays that have no number, from Monday to Sunday.
func plainWeekdays(weekdays []nthWeekday) []time.Weekday {
	var plain []time.Weekday
	for i := range 7 {
		if weekday := time.Weekday((i + 1) % 7); slices.Contains(weekdays, nthWeekday{weekday: weekday}) {
			plain = append(plain, weekday)
		}
	}
	return plain
}

func numberedWeekdays(weekdays []nthWeekday) []nthWeekday {
	return slices.DeleteFunc(slices.Clone(weekdays), func(w nthWeekday) bool { return w.nth == 0 })
}

var workingDays = []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday}

func weekdayWords(weekdays []time.Weekday, conjunction string) string {
	switch {
	case len(weekdays)%7 == 0:
		return "day"
	case slices.Equal(weekdays, workingDays):
		return "weekday"
	}
	return strings.Replace(listWords(each(weekdays, time.Weekday.String)), " and ", " "+conjunction+" ", 1)
}

func (w nthWeekday) words() string { return rankWords(w.nth) + " " + w.weekday.String() }

func monthWords(month int) string { return time.Month(month).String() }

func monthDayWords(n int) string {
	if n < 0 {
		return rankWords(n) + " day"
	}
	return humanize.Ordinal(n)
}

func rankWords(n int) string {
	if n < -1 {
		return rankWords(-n) + " to last"
	}
	return cmp.Or(map[int]string{-1: "last", 1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth"}[n], humanize.Ordinal(n))
}

func everyNth(n int, unit string) string {
	switch n {
	case 1:
		return "every " + unit
	case 2:
		return "every other " + unit
	}
	return "every " + words.Count(n, unit)
}

// everyWords says a step in the largest unit that measures it exactly.
func everyWords(step time.Duration) string {
	n, unit := int(step/time.Second), "second"
	switch {
	case step%time.Hour == 0:
		n, unit = int(step/time.Hour), "hour"
	case step%time.Minute == 0:
		n, unit = int(step/time.Minute), "minute"
	}
	return "every " + strings.TrimPrefix(words.Count(n, unit), "1 ")
}

func clockWords(clock time.Duration) string {
	if clock%time.Minute != 0 {
		return time.Time{}.Add(clock).Format(time.TimeOnly)
	}
	return time.Time{}.Add(clock).Format("15:04")
}

func listWords(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
