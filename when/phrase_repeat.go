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

func (p *phrase) readEvery(g []string) (err error) {
	p.every, err = parseLength(fmt.Sprint(number(cmp.Or(g[1], "1")), " ", g[2]))
	return err
}

func (p *phrase) readEveryLength(g []string) (err error) {
	p.every, err = parseLength(g[1])
	return err
}

func (p *phrase) readVagueRepeat(g []string) error {
	return fmt.Errorf(`%q can be read in more than one way; name the days, as in "every other Tuesday" or "every Monday and Thursday"`, g[1])
}

var weekdaySpan = regexp.MustCompile(expand(`(WEEKDAY)(?: (?:to|through|-) (WEEKDAY))?|weekday|weekend`))

// parseWeekdays reads text that matched SET.
func parseWeekdays(text string) []time.Weekday {
	var weekdays []time.Weekday
	for _, g := range weekdaySpan.FindAllStringSubmatch(text, -1) {
		first, last := weekdayNamed(g[1]), weekdayNamed(cmp.Or(g[2], g[1]))
		switch g[0] {
		case "weekday":
			first, last = time.Monday, time.Friday
		case "weekend":
			first, last = time.Saturday, time.Sunday
		}
		for i := range daysUntil(first, last) + 1 {
			weekdays = append(weekdays, (first+time.Weekday(i))%7)
		}
	}
	return plainWeekdays(unnumbered(weekdays))
}

func (p *phrase) readWeekdays(g []string) error {
	p.weekdays = parseWeekdays(g[3])
	plural := strings.Contains(g[3]+" ", "s ")
	p.habitual = p.habitual || g[1] != "" || plural
	switch {
	case strings.HasPrefix(g[0], "from") && len(p.weekdays) == 1, g[1] == "" && strings.Contains(g[3], "every"):
		return errors.New(`it is unclear which of those days repeat; say it as in "every Tuesday and Friday"`)
	case g[2] == "":
		return nil
	case p.has("repeat") || g[1] == "" && !plural || strings.Contains(g[3], "week") || strings.Contains(g[3], "every"):
		return errors.New(`it is unclear what alternates; say it as in "every other Tuesday"`)
	}
	p.slots, p.every = append(p.slots, "repeat"), unitLengths["fortnight"]
	return nil
}

func (p *phrase) readExceptions(g []string) error {
	left := parseWeekdays(g[1])
	if !p.has("weekdays") && !p.every.weeks {
		p.slots, p.weekdays = append(p.slots, "weekdays"), parseWeekdays("monday to sunday")
	}
	p.weekdays = slices.DeleteFunc(p.weekdays, func(w time.Weekday) bool { return slices.Contains(left, w) })
	if len(p.weekdays) == 0 || !p.repeats() {
		return errors.New(`that exception is unclear; say it as in "every day except Sunday"`)
	}
	p.habitual = true
	return nil
}

func (p *phrase) readStart(g []string) (err error) {
	if g[1] != "" {
		p.start, err = p.boundary(g[1])
	}
	return err
}

func (p *phrase) readDateRange(g []string) error {
	if p.has("start") {
		return errTwice("start")
	}
	p.slots = append(p.slots, "start")
	return cmp.Or(p.readStart(g), p.readUntil(g[1:]))
}

func (p *phrase) readUntil(g []string) (err error) {
	if g[1] == "" {
		p.untilClock, err = parseClocks(g[2])
		return err
	}
	p.until, err = p.boundary(g[1])
	return err
}

// boundary reads text that matched DAY, as a phrase of its own.
func (p *phrase) boundary(text string) (time.Time, error) {
	matches, err := split(p.grammar, tokenize(text))
	if err != nil {
		return time.Time{}, err
	}
	inner, err := readMatches(p.grammar, matches, p.now, p.zone)
	if err != nil {
		return time.Time{}, err
	}
	return inner.day(endOfDay)
}

func (p *phrase) readFor(g []string) (err error) {
	p.lasting, err = parseLength(g[1])
	return err
}

func (p *phrase) readTimes(g []string) (err error) {
	p.count, err = ruleNumber("the number of times", g[1], 1, maxCount)
	if err == nil && !p.repeats() {
		return errors.New(`it is unclear what is counted; say it as in "every day at 9am, 5 times"`)
	}
	return err
}
