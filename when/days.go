package when

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Bound reads a date or time in the form of Spec.At, or a wait in that of Spec.In. It may be in the past.
// A date alone stands for its whole day, so first and last differ; the field is named in errors.
func Bound(field, text string, now time.Time, zone *time.Location) (first, last time.Time, err error) {
	text = strings.TrimSpace(text)
	if wait, err := parseDuration(field, text); err == nil {
		return now.Add(wait), now.Add(wait), nil
	} else if text == "" || strings.EqualFold(text, "now") {
		return now, now, nil
	}
	at, err := parseLocal(field, text)
	return at.or(0).instant(zone), at.or(day).instant(zone), err
}

// Day reads one day, in ISO form or everyday English, and returns when it begins and ends.
// Without words it is today, and so is today's weekday.
func Day(text string, now time.Time, zone *time.Location) (start, end time.Time, err error) {
	date := dateOf(Wall(now, zone))
	text = strings.ToLower(strings.TrimSpace(text))
	switch written, _ := parseLocal("", text); {
	case written.dateOnly:
		date = written.stamp.digits()
	case text == "yesterday":
		date = date.Add(-day)
	case len(text) >= len("mon") && strings.HasPrefix(strings.ToLower(date.Weekday().String()), text):
	default:
		p, err := readPhrase(cmp.Or(text, "today"), Instant(date, zone), zone)
		if err != nil || p.repeats() || !p.namesDay() || p.wait.exact > 0 || len(p.weekdays) > 1 {
			return start, end, fmt.Errorf("%s is not one day; try tomorrow, Friday, 15 Jan or 2027-01-15", quote(text))
		}
		if date, err = p.day(endOfDay); err != nil {
			return start, end, err
		}
	}
	return Instant(date, zone), Instant(date.Add(day), zone), nil
}
