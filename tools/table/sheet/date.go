package sheet

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// dateText is a date as written. In 3/4/2024 the day and month may have to change places.
type dateText struct {
	year, month, day int
	swappable        bool
	dotted           bool // 3.4.2024, which is written day first
	clock            time.Duration
	zoned            bool // the clock has been moved to UTC
}

// readDate understands figures in any usual order, month names, weekdays and a time of day.
func readDate(text string) (d dateText, ok bool) {
	if isISODate(text) { // Most dates are, and this is several times quicker.
		return d.set(text[:4], text[5:7], text[8:])
	}
	if len(text) < len("1/2/24") || len(text) > 60 {
		return d, false
	}
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		start := strings.LastIndexAny(text[:colon], " T") + 1
		if d.clock, d.zoned, ok = readClock(text[start:]); !ok || start == 0 {
			return d, false
		}
		text = text[:start-1]
	}
	return d.readDay(text)
}

func isISODate(text string) bool {
	return len(text) == len(time.DateOnly) && text[4] == '-' && text[7] == '-' && isDigits(text[:4]) && isDigits(text[5:7]) && isDigits(text[8:])
}

// isSureDate spots, with no calendar, most of the ISO dates that exist.
func isSureDate(text string) bool {
	return isISODate(text) && text >= "1600" && text[5:7] >= "01" && text[5:7] <= "12" && text[8:] >= "01" && text[8:] <= "28"
}

func (d dateText) readDay(text string) (dateText, bool) {
	var figures [3]string
	n := 0
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("-/., ", r) }) {
		if figure := withoutOrdinal(field); isDigits(figure) && n < len(figures) {
			figures[n] = figure
			n++
		} else if month := months[strings.ToLower(field)]; month > 0 && d.month == 0 {
			d.month = month
		} else if !fillers[strings.ToLower(field)] {
			return d, false
		}
	}
	switch {
	case n == 2 && d.month > 0 && len(figures[0]) == 4:
		return d.set(figures[0], strconv.Itoa(d.month), figures[1])
	case n == 2 && d.month > 0:
		return d.set(figures[1], strconv.Itoa(d.month), figures[0])
	case n != 3 || d.month > 0 || !strings.ContainsAny(text, "-/."):
		return d, false
	case len(figures[0]) == 4:
		return d.set(figures[0], figures[1], figures[2])
	case len(figures[2]) == 2 && len(figures[0]+figures[1]) < 4 && !strings.Contains(text, "/"): // 1.2.10 is a version.
		return d, false
	}
	d.swappable, d.dotted = true, strings.Contains(text, ".")
	return d.set(figures[2], figures[1], figures[0])
}

func (d dateText) set(year, month, day string) (dateText, bool) {
	d.year, _ = strconv.Atoi(year)
	d.month, _ = strconv.Atoi(month)
	d.day, _ = strconv.Atoi(day)
	if len(year) == 2 {
		d.year = 1950 + (d.year+50)%100
	}
	_, dayFirst := d.time(false)
	_, monthFirst := d.time(true)
	return d, (len(year) == 2 || len(year) == 4 && d.year >= 1600) && len(month) <= 2 && len(day) <= 2 && (dayFirst || monthFirst)
}

// time reports false for a day that does not exist.
func (d dateText) time(monthFirst bool) (time.Time, bool) {
	if d.swappable && monthFirst {
		d.day, d.month = d.month, d.day
	}
	t := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	return t.Add(d.clock), d.month >= 1 && d.month <= 12 && t.Day() == d.day
}

var clockLayouts = []string{"15:04:05", "15:04", "3:04PM", "3:04:05PM"}

var (
	clockSpelling = strings.NewReplacer(" ", "", "\u202f", "", "A.M.", "AM", "P.M.", "PM")
	// zoneText is an offset, a name or both: +01:00, GMT+1, CET, +0100 (CET).
	zoneText = regexp.MustCompile(`^(.*?\d(?:[AP]M)?)(?:(?:UTC|GMT)?([-+])(\d\d?):?(\d\d)?(?:\(.*\)|[A-Z]*)|([A-Z]+))?$`)
	// zoneHours has the names that mean one offset. CST, IST and BST each mean several.
	zoneHours = map[string]int{
		"": 0, "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3, "SGT": 8, "HKT": 8, "JST": 9,
		"KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
	}
)

// readClock gives the time since midnight: in UTC, if the text has an offset.
func readClock(text string) (since time.Duration, zoned, ok bool) {
	text = clockSpelling.Replace(strings.ToUpper(text))
	var offset time.Duration
	if strings.Trim(strings.TrimSuffix(text, "Z"), "0123456789:.") == "" {
		text = strings.TrimSuffix(text, "Z")
	} else if parts := zoneText.FindStringSubmatch(text); parts != nil {
		named, known := zoneHours[parts[5]]
		if !known {
			return 0, false, false
		}
		offset, _ = time.ParseDuration(parts[2] + "0" + parts[3] + "h0" + parts[4] + "m")
		text, offset = parts[1], offset+time.Duration(named)*time.Hour
	}
	for _, layout := range clockLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)) - offset, offset != 0, true
		}
	}
	return 0, false, false
}

// numberAsDate rewrites a date that is written as a number: 20240315, or a spreadsheet's count of days,
// from 1927 to 2064, that has lost its format.
func numberAsDate(text string) (date string, ok bool) {
	days, _, _ := strings.Cut(text, ".")
	if plain, _ := isPlainNumber(text); plain && len(days) == 5 && days >= "10000" && days < "60000" {
		date, _ = showing{date: true}.read(text, false)
		return date, true
	}
	if len(text) == 8 && isDigits(text) && text >= "19" && text < "21" {
		date = text[:4] + "-" + text[4:6] + "-" + text[6:]
		_, ok = readDate(date)
	}
	return date, ok
}

func withoutOrdinal(field string) string {
	if cut := len(field) - 2; cut == 1 || cut == 2 {
		if suffix := field[cut:]; suffix == "st" || suffix == "nd" || suffix == "rd" || suffix == "th" || suffix == "er" {
			return field[:cut]
		}
	}
	return field
}

// months has English, German, French and Spanish names.
var months = func() map[string]int {
	numbers := map[string]int{}
	for i, names := range []string{
		"january jan januar janvier janv enero ene",
		"february feb februar février févr febrero",
		"march mar märz mär mrz mars marzo",
		"april apr avril avr abril abr",
		"may mai mayo",
		"june jun juni juin junio",
		"july jul juli juillet juil julio",
		"august aug août agosto ago",
		"september sep sept septembre septiembre",
		"october oct oktober okt octobre octubre",
		"november nov novembre noviembre",
		"december dec dezember dez décembre déc diciembre dic",
	} {
		for name := range strings.FieldsSeq(names) {
			numbers[name] = i + 1
		}
	}
	return numbers
}()

var fillers = setOf("monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun of at de")

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
