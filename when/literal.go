package when

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	minYear, maxYear = 1900, 2999
	maxDuration      = horizonYears * 365 * day
)

// A local is a date or time as someone wrote it. The zero value is none.
type local struct {
	stamp    Stamp
	dateOnly bool
}

var localLayouts = []string{wallLayout, "2006-01-02T15:04", "20060102T150405"}

// parseLocal reads an ISO 8601 date or time, or its compact iCalendar form. The empty text is none.
func parseLocal(field, text string) (local, error) {
	if text == "" {
		return local{}, nil
	}
	clean := strings.Replace(strings.ToUpper(text), " ", "T", 1)
	parse := func(layout string) (time.Time, bool) {
		t, err := time.Parse(layout, clean)
		return t, err == nil && t.Year() >= minYear && t.Year() <= maxYear
	}
	for _, layout := range []string{time.DateOnly, "20060102"} {
		if t, ok := parse(layout); ok {
			return local{wallStamp(t), true}, nil
		}
	}
	for _, layout := range localLayouts {
		if t, ok := parse(layout); ok {
			return local{stamp: wallStamp(t)}, nil
		}
		for _, offset := range []string{"Z07:00", "Z0700", "Z07", " Z07:00"} {
			if t, ok := parse(layout + offset); ok {
				return local{stamp: fixedStamp(t)}, nil
			}
		}
	}
	return local{}, fmt.Errorf("%s cannot be %s; give a real date and time such as 2027-01-05T09:00, in the years %d to %d", field, quote(text), minYear, maxYear)
}

// or completes a date alone with the given time of day.
func (l local) or(clock time.Duration) Stamp {
	if l.dateOnly {
		return wallStamp(l.stamp.digits().Add(clock))
	}
	return l.stamp
}

var (
	durationPart  = regexp.MustCompile(`(\d*\.?\d+) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?) ?`)
	durationUnits = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day, 'w': week}
)

// parseDuration reads 90s, 1h30m, 3d or 2w.
func parseDuration(field, text string) (time.Duration, error) {
	lower := strings.ToLower(text)
	var total float64
	for _, part := range durationPart.FindAllStringSubmatch(lower, -1) {
		n, _ := strconv.ParseFloat(part[1], 64) // too large a number is infinite, and refused below
		total += n * float64(durationUnits[part[2][0]])
	}
	switch {
	case durationPart.ReplaceAllString(lower, "") != "":
		return 0, fmt.Errorf("%s cannot be %s; give a length of time such as 90s, 45m, 1h30m, 3d or 2w (for months, give a date or a rule)", field, quote(text))
	case total < float64(time.Second) || total > float64(maxDuration):
		return 0, fmt.Errorf("%s cannot be %s; give a length of time from one second to %d years", field, quote(text), horizonYears)
	}
	return time.Duration(total).Round(time.Second), nil
}
