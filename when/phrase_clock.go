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

const (
	halfDay = 12 * time.Hour
	// closingTime is the time meant by "eod".
	closingTime = 17 * time.Hour
	// dawn is where "night" stops meaning the hours after midnight.
	dawn = 5 * time.Hour
)

// A clock is a time of day as it was said.
type clock struct {
	face     time.Duration
	shift    time.Duration // from "quarter past" and "twenty to"
	unsure   bool          // nothing says whether it is before or after noon
	digital  bool          // written as hh:mm, so a 24-hour time if its neighbours are
	midnight bool          // "midnight" or "12am", which people put at either end of a day
}

var (
	clockPattern = longest(`CLOCK|DIGITS`)
	clockFields  = regexp.MustCompile(`^(\d\d??)(?:[:. ]?(\d\d))?(?::(\d\d))?(?: hour| oclock)?(?: ([ap])m)?$`)

	// partHours are the hours that each part of the day covers; the night runs on past 24.
	partHours = map[string][2]float64{"morning": {1, 12}, "afternoon": {12, 19}, "evening": {16, 24}, "night": {17, 29}}
	// partClocks are the times that they mean alone.
	partClocks = map[string]time.Duration{"morning": defaultClock, "afternoon": 14 * time.Hour, "evening": 18 * time.Hour, "night": 20 * time.Hour}
)

func parseClock(text string) (clock, error) {
	switch strings.TrimPrefix(text, "12 ") {
	case "noon":
		return clock{face: halfDay}, nil
	case "midnight":
		return clock{midnight: true}, nil
	}
	invalid := fmt.Errorf("%s is not a time of day; give one such as 8:30am or 16:45", quote(text))
	g := clockFields.FindStringSubmatch(text)
	if g == nil {
		return clock{}, invalid
	}
	hour, minute, second := number(g[1]), number(g[2]), number(g[3])
	spaced := g[2] != "" && strings.HasPrefix(text, g[1]+" ")
	// "9, 10 pm" reads as "9 10 pm", so spoken minutes must not look like an hour.
	if hour > 23 || minute > 59 || second > 59 || spaced && minute <= 12 || g[4] == "a" && hour > 12 || g[4] == "p" && hour == 0 {
		return clock{}, invalid
	}
	c := clock{face: time.Duration(hour*3600+minute*60+second) * time.Second}
	switch g[4] {
	case "a":
		c.face, c.midnight = c.face%halfDay, hour == 12 && minute == 0
	case "p":
		c.face = c.face%halfDay + halfDay
	default:
		c.digital = len(g[1]) == 2 && g[2] != ""
		c.unsure = hour >= 1 && hour <= 12 && (!c.digital || hour >= 10)
	}
	return c, nil
}

func parseClocks(text string) ([]clock, error) {
	var clocks []clock
	for _, item := range clockPattern.FindAllString(text, -1) {
		c, err := parseClock(item)
		if err != nil {
			return nil, err
		}
		clocks = append(clocks, c)
	}
	return clocks, nil
}

func (p *phrase) readClocks(g []string) (err error) {
	p.clocks, err = parseClocks(strings.Join(g[1:], ","))
	return err
}

func (p *phrase) readEndOfDay([]string) error {
	p.eod, p.clocks = true, []clock{{face: closingTime}}
	return nil
}

func (p *phrase) readWindow(g []string) error {
	p.window = true
	return p.readClocks(g)
}

func (p *phrase) readOnTheHour([]string) error {
	if p.every != unitLengths["hour"] {
		return errors.New(`"on the hour" is clear only after "every hour"; otherwise give a time`)
	}
	p.window, p.clocks = true, []clock{{}, {face: 23 * time.Hour}}
	return nil
}

func (p *phrase) readPastOrTo(g []string) error {
	digits, explicit := strings.CutSuffix(g[1], " minute")
	minutes := cmp.Or(map[string]int{"half": 30, "quarter": 15}[digits], number(digits))
	c, err := parseClock(g[3])
	switch bareTo := g[2] == "to" && !explicit && digits != "quarter"; {
	case err != nil:
		return err
	case minutes > 59 || bareTo && (minutes != 20 && minutes != 25 || c.face > halfDay && !strings.HasSuffix(g[3], "m")):
		return errors.New("that could be one time or a range of hours; give one time, such as 4:50pm")
	}
	if c.shift = time.Duration(minutes) * time.Minute; g[2] == "to" {
		c.shift = -c.shift
	}
	p.clocks = []clock{c}
	return nil
}

func (p *phrase) readPart(g []string) error {
	p.part = cmp.Or(g[2], "night")
	p.habitual = p.habitual || g[1] == "every" || g[3] == "s"
	if g[1] == "this" || g[2] == "" {
		return p.setDate(p.today())
	}
	return nil
}

// times returns the times of day that the phrase means, in the order given. There is at least one.
func (p *phrase) times() ([]time.Duration, error) {
	if len(p.clocks) == 0 {
		return []time.Duration{cmp.Or(partClocks[p.part], p.dayAlone)}, nil
	}
	times := make([]time.Duration, len(p.clocks))
	for i, c := range p.clocks {
		face, err := p.settle(c)
		if err != nil {
			return nil, err
		}
		times[i] = mod(face+c.shift, day)
	}
	return times, nil
}

// settle decides between morning and evening from the rest of the phrase, or declines.
func (p *phrase) settle(c clock) (time.Duration, error) {
	if p.part == "" {
		onDigitalClock := p.isoDate || slices.ContainsFunc(p.clocks, func(other clock) bool { return other.digital && !other.unsure })
		if c.unsure && (!c.digital || !onDigitalClock) {
			return p.eitherHalf(c.face % halfDay)
		}
		return c.face, nil
	}
	readings := []time.Duration{c.face, c.face + day}
	if c.unsure {
		readings = append(readings, c.face+halfDay)
	}
	for _, reading := range readings {
		if hour := (reading + c.shift).Hours(); hour >= partHours[p.part][0] && hour < partHours[p.part][1] {
			return reading % day, nil
		}
	}
	return 0, fmt.Errorf("%s is not in the %s; give just the time, with am or pm", clockWords(c.face), p.part)
}

// eitherHalf reads a time without am or pm. That is clear only for a today on which the first has long gone.
func (p *phrase) eitherHalf(am time.Duration) (time.Duration, error) {
	if p.date.Equal(p.today()) && !p.ahead(p.date.Add(am+time.Hour)) {
		return am + halfDay, nil
	}
	said := strings.TrimSuffix(time.Time{}.Add(am).Format("3:04"), ":00")
	return either(&p.picks, fmt.Errorf("%s could be morning or evening; say %[1]sam or %[1]spm", said), am, am+halfDay)
}

// checkMidnight declines a time that could fall at either end of a named day.
func (p *phrase) checkMidnight(times []time.Duration) error {
	if slices.ContainsFunc(p.clocks, func(c clock) bool { return c.midnight }) || p.part == "night" && slices.Min(times) < dawn {
		return errors.New("midnight and the hours after it could belong to that day or the next; give the calendar day with a 24-hour time, such as 23:59 or 00:00")
	}
	return nil
}
