package when

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// A length is a span of time. Months and days follow the calendar; the rest is real time.
type length struct {
	months, days int
	exact        time.Duration
	weeks        bool // it was said in weeks
}

var (
	amountPattern = regexp.MustCompile(expand(`(\d+(?:\.\d+)?|\ba)( and a half)? (UNIT)( and a half)?`))
	hourFraction  = regexp.MustCompile(`^(?:a )?(half|quarter) `)
	unitLengths   = map[string]length{
		"sec": {exact: time.Second}, "second": {exact: time.Second}, "minute": {exact: time.Minute}, "hour": {exact: time.Hour},
		"day": {days: 1}, "week": {days: 7, weeks: true}, "fortnight": {days: 14, weeks: true}, "month": {months: 1}, "year": {months: 12},
	}
)

// parseLength reads text that matched LENGTH.
func parseLength(text string) (length, error) {
	if g := hourFraction.FindStringSubmatch(text); g != nil {
		return length{exact: map[string]time.Duration{"half": 30 * time.Minute, "quarter": 15 * time.Minute}[g[1]]}, nil
	}
	var total length
	var roughly float64
	for _, g := range amountPattern.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.ParseFloat(strings.Replace(g[1], "a", "1", 1), 64)
		n += 0.5 * float64(strings.Count(g[0], "half"))
		unit := unitLengths[g[3]]
		// "1.30 hours" may be meant as an hour and a half.
		if unit.exact == 0 && n != float64(int(n)) || strings.HasSuffix(g[1], ".30") || strings.HasSuffix(g[1], ".15") || strings.HasSuffix(g[1], ".45") {
			return length{}, errors.New("that fraction can be read in more than one way; use whole days, hours or minutes")
		}
		roughly += n * float64(unit.exact+time.Duration(unit.days+30*unit.months)*day)
		total.months += int(n) * unit.months
		total.days += int(n) * unit.days
		total.exact += time.Duration(n * float64(unit.exact)).Round(time.Second)
		total.weeks = unit.weeks
	}
	if roughly < float64(time.Second) || roughly > float64(maxDuration) {
		return length{}, fmt.Errorf("give a length of time from one second to %d years", horizonYears)
	}
	return total, nil
}

// afterDate adds the months and days of l to a wall time.
func (l length) afterDate(wall time.Time) (time.Time, error) {
	later := wall.AddDate(0, l.months, 0)
	if later.Day() != wall.Day() {
		return time.Time{}, fmt.Errorf("that month has no %s; give a date instead", humanize.Ordinal(wall.Day()))
	}
	return later.AddDate(0, 0, l.days), nil
}

func (p *phrase) readWait(g []string) (err error) {
	p.wait, err = parseLength(cmp.Or(g[1], g[2]))
	return err
}
