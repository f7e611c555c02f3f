package when

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

var cronAliases = map[string]string{
	"@HOURLY": "0 * * * *", "@DAILY": "0 0 * * *", "@MIDNIGHT": "0 0 * * *", "@WEEKLY": "0 0 * * 0",
	"@MONTHLY": "0 0 1 * *", "@YEARLY": "0 0 1 1 *", "@ANNUALLY": "0 0 1 1 *",
}

type cronField struct {
	name      string
	low, high int
	cycle     int      // how many values there are; weekday 7 is 0 again
	names     []string // from low upward
	extras    string   // for errors
}

var (
	monthNames   = strings.Fields("january february march april may june july august september october november december")
	weekdayNames = strings.Fields("sunday monday tuesday wednesday thursday friday saturday")

	cronMinute   = cronField{name: "minute", high: 59, cycle: 60}
	cronHour     = cronField{name: "hour", high: 23, cycle: 24}
	cronMonthDay = cronField{"day of the month", 1, 31, 31, nil, ", or L for the last (for working days use an rrule with BYSETPOS)"}
	cronMonth    = cronField{"month", 1, 12, 12, monthNames, " or JAN to DEC"}
	cronWeekday  = cronField{"weekday", 0, 7, 7, weekdayNames, " or SUN to SAT; FRI#2 is the second Friday and FRIL the last"}
)

// parseCron reads an upper-case cron line.
func parseCron(line string) (calendar, error) {
	if strings.Contains(line, "TZ=") {
		return calendar{}, errors.New("a cron line cannot hold a time zone; give the zone separately")
	}
	fields := strings.Fields(cmp.Or(cronAliases[line], line))
	if len(fields) != 5 {
		return calendar{}, fmt.Errorf(`%s is not a cron line; give five fields (minute, hour, day of the month, month, weekday), as in "30 8 * * MON-FRI", or @hourly, @daily, @weekly, @monthly or @yearly`, quote(line))
	}
	minutes, errMinutes := cronMinute.list(fields[0], cronMinute.span)
	hours, errHours := cronHour.list(fields[1], cronHour.span)
	monthDays, errMonthDays := cronMonthDay.list(fields[2], cronMonthDays)
	months, errMonths := cronMonth.list(fields[3], cronMonth.span)
	weekdays, errWeekdays := cronWeekdays(fields[4])
	if err := cmp.Or(errMinutes, errHours, errMonthDays, errMonths, errWeekdays); err != nil {
		return calendar{}, err
	}
	// As in Vixie cron, the two day fields are alternatives unless one of them begins with a star.
	either := !strings.ContainsAny(fields[2][:1]+fields[4][:1], "*?")
	filter := dayFilter{months: months, monthDays: monthDays, weekdays: weekdays, either: either}
	return calendar{dayFilter: filter.simplified(), freq: daily, interval: 1, times: timesOfDay(hours, minutes, 0)}, nil
}

// simplified drops the lists that allow everything.
func (f dayFilter) simplified() dayFilter {
	anyNumber := len(f.monthDays) >= 31 && f.monthDays[len(f.monthDays)-31] == 1
	anyWeekday := len(plainWeekdays(f.weekdays)) == 7
	if anyNumber || f.either && anyWeekday {
		f.monthDays = nil
	}
	if anyWeekday || f.either && anyNumber {
		f.weekdays = nil
	}
	if len(f.months) == 12 {
		f.months = nil
	}
	f.either = f.either && !anyNumber && !anyWeekday
	return f
}

func (f cronField) list(text string, read func(item string) ([]int, bool)) ([]int, error) {
	var values []int
	for item := range strings.SplitSeq(text, ",") {
		more, ok := read(item)
		if !ok {
			return nil, f.refuse(item)
		}
		values = append(values, more...)
	}
	return sortedSet(values), nil
}

func (f cronField) refuse(item string) error {
	return fmt.Errorf("%s is not a valid %s in a cron line; use %d to %d%s", quote(item), f.name, f.low, f.high, f.extras)
}

// span reads *, 5, 1-5 or FRI-MON, each with an optional /step.
func (f cronField) span(item string) ([]int, bool) {
	bounds, stepText, stepped := strings.Cut(item, "/")
	step, err := strconv.Atoi(stepText)
	if !stepped {
		step = 1
	} else if err != nil || step < 1 || step > f.cycle {
		return nil, false
	}
	first, last, ok := f.bounds(bounds, stepped)
	if last < first {
		last += f.cycle
	}
	var values []int
	for n := first; n <= last; n += step {
		values = append(values, f.low+mod(n-f.low, f.cycle))
	}
	return values, ok
}

func (f cronField) bounds(text string, stepped bool) (first, last int, ok bool) {
	if text == "*" || text == "?" {
		return f.low, f.high, true
	}
	from, to, ranged := strings.Cut(text, "-")
	first, ok = f.value(from)
	switch {
	case ranged:
		last, lastOK := f.value(to)
		return first, last, ok && lastOK
	case stepped:
		return first, f.high, ok
	}
	return first, first, ok
}

func (f cronField) value(text string) (int, bool) {
	if n, err := strconv.Atoi(text); err == nil && n >= f.low && n <= f.high {
		return n, true
	}
	i := slices.IndexFunc(f.names, func(name string) bool {
		return len(text) >= 3 && strings.HasPrefix(name, strings.ToLower(text))
	})
	return f.low + i, i >= 0
}

// cronMonthDays also reads L, the last day, and L-2, two days before it.
func cronMonthDays(item string) ([]int, bool) {
	if item == "L" {
		return []int{-1}, true
	}
	if text, ok := strings.CutPrefix(item, "L-"); ok {
		n, ok := cronMonthDay.value(text)
		return []int{-1 - n}, ok
	}
	return cronMonthDay.span(item)
}

func cronWeekdays(text string) ([]nthWeekday, error) {
	var weekdays []nthWeekday
	for item := range strings.SplitSeq(text, ",") {
		days, nth := item, 0
		if name, n, ok := strings.Cut(item, "#"); ok {
			days, nth = name, strings.Index(" 12345", n)
			if len(n) != 1 || nth < 1 {
				return nil, cronWeekday.refuse(item)
			}
		} else if name, ok := strings.CutSuffix(item, "L"); ok {
			days, nth = name, -1
		}
		values, ok := cronWeekday.span(days)
		if !ok || nth != 0 && len(values) > 1 {
			return nil, cronWeekday.refuse(item)
		}
		for _, value := range values {
			weekdays = append(weekdays, nthWeekday{nth, time.Weekday(value)})
		}
	}
	return weekdays, nil
}
