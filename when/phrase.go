package when

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"
)

const (
	maxPhraseBytes = 300
	phraseHint     = `try something like "in 20 minutes", "tomorrow at 3pm", "15 Jan at 16:45" or "every weekday at 8:30am"`
)

// clauses are compiled when first needed, so that commands which read no phrase start quickly.
var clauses = sync.OnceValue(grammar)

// Phrase reads a time or a recurrence in everyday English. It uses every word or declines, and it declines
// what is ambiguous or past. A day without a time means 09:00, and a time without a day its next occurrence.
func Phrase(text string, now time.Time, zone *time.Location) (Schedule, error) {
	p, err := readPhrase(text, now, zone)
	if err != nil {
		return Schedule{}, err
	}
	return p.schedule()
}

// Moment reads one future moment, in ISO form or everyday English. A day alone means the start of that day.
func Moment(text string, now time.Time, zone *time.Location) (time.Time, error) {
	p, err := readPhrase(text, now, zone)
	if err != nil {
		return time.Time{}, err
	}
	return p.instant(text)
}

// shownClock ends a moment as chief writes it: "Tomorrow, 10:30".
var shownClock = regexp.MustCompile(`, *\d\d:\d\d$`)

// Due is Moment for a deadline, which may have passed. One that is written as chief shows them is on the 24-hour clock.
func Due(text string, now time.Time, zone *time.Location) (time.Time, error) {
	p, err := readPhrase(text, now, zone)
	if err != nil {
		return time.Time{}, err
	}
	p.isoDate = p.isoDate || shownClock.MatchString(text)
	due, err := p.instant(text)
	if !errors.Is(err, ErrPast) {
		return due, err
	} else if p.iso != "" {
		at, err := parseLocal("the date", p.iso)
		return at.stamp.instant(p.zone), err
	}
	at, err := p.moment()
	return at.instant(p.zone), err
}

func (p *phrase) instant(text string) (time.Time, error) {
	if p.repeats() {
		return time.Time{}, fmt.Errorf(`%s repeats; give one day or time, such as "Monday" or "15 Jan at 2pm"`, quote(text))
	}
	p.dayAlone = 0
	s, err := p.schedule()
	if err != nil {
		return time.Time{}, err
	}
	return s.At.instant(p.zone), nil
}

// A phrase gathers what its clauses say. Dates are wall times, and zero if not given.
type phrase struct {
	grammar  []clause
	now      time.Time
	zone     *time.Location
	slots    []string      // in the order given
	dayAlone time.Duration // the time meant by a day without one
	byEmail  bool
	picks    picks
	was      Schedule  // the one that the phrase is an edit of, if any
	homeDay  time.Time // the speaker's today, if that is not today in the place that they name

	iso    string
	wait   length
	clocks []clock
	window bool   // the clocks are the ends of a range
	part   string // morning, afternoon, evening or night
	eod    bool

	date        time.Time
	isoDate     bool      // which puts hh:mm on the 24-hour clock
	anniversary time.Time // the date as named, if it came without a year
	monday      time.Time // of "this week" or "next week"
	weekdays    []time.Weekday
	ranks       ranks

	every        length
	habitual     bool // "Mondays", "every evening"
	start, until time.Time
	untilClock   []clock
	lasting      length
	count        int
}

func readPhrase(text string, now time.Time, zone *time.Location) (*phrase, error) {
	if len(text) > maxPhraseBytes {
		return nil, fmt.Errorf("that is too long to be a time; %s", phraseHint)
	}
	matches, err := split(clauses(), tokenize(text))
	if err != nil {
		return nil, err
	}
	return readMatches(clauses(), matches, now, zone)
}

func readMatches(grammar []clause, matches []match, now time.Time, zone *time.Location, picks ...int) (*phrase, error) {
	p := &phrase{grammar: grammar, now: now, zone: zone, dayAlone: defaultClock, picks: picks}
	// The zone is read first, wherever it stands: it decides which day today is.
	if i := slices.IndexFunc(matches, func(m match) bool { return m.slot == "zone" }); i > 0 {
		matches = slices.Concat(matches[i:i+1], matches[:i], matches[i+1:])
	}
	for _, m := range matches {
		if p.has(m.slot) {
			return nil, errTwice(m.slot)
		}
		p.slots = append(p.slots, m.slot)
		if err := m.read(p, m.groups); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func errTwice(slot string) error {
	return fmt.Errorf("that gives the %s twice; give it once, or ask for each separately", slot)
}

func (p *phrase) has(slots ...string) bool {
	return slices.ContainsFunc(slots, func(slot string) bool { return slices.Contains(p.slots, slot) })
}

// only declines the phrase if it tells anything besides these slots, which a reading is about to use.
func (p *phrase) only(slots ...string) error {
	for _, slot := range p.slots {
		if slot != "zone" && slot != "delivery" && !slices.Contains(slots, slot) {
			return fmt.Errorf("the %s does not fit with the rest of that time; %s", slot, phraseHint)
		}
	}
	return nil
}

func (p *phrase) today() time.Time { return dateOf(Wall(p.now, p.zone)) }

func (p *phrase) repeats() bool { return p.habitual || p.every != length{} }

func (p *phrase) readZone(g []string) (err error) {
	p.zone, err = Zone(g[1])
	return err
}

func (p *phrase) readDelivery([]string) error {
	p.byEmail = true
	return nil
}

func (p *phrase) readISO(g []string) error {
	p.iso = g[1]
	return nil
}

func (p *phrase) schedule() (Schedule, error) {
	switch {
	case p.iso != "":
		if err := p.only("time"); err != nil {
			return Schedule{}, err
		}
		return New(Spec{At: p.iso}, p.now, p.zone)
	case p.repeats():
		return p.recurrence()
	case p.has("start", "end") || p.window || len(p.weekdays) > 1 || len(p.clocks) > 1:
		return Schedule{}, errors.New(`that names a range or several times but does not say that it repeats; give one time, or say "every", as in "every Tuesday and Friday"`)
	}
	at, err := p.moment()
	if err != nil {
		return Schedule{}, err
	}
	return New(Spec{At: string(at)}, p.now, p.zone)
}

// moment works out a phrase that does not repeat.
func (p *phrase) moment() (Stamp, error) {
	if p.has("wait") && (p.wait.exact > 0 || p.only("wait") == nil) {
		return p.afterWait()
	}
	if !p.has("time", "part of the day") && !p.namesDay() {
		return "", errors.New("that does not say when; " + phraseHint)
	}
	if !p.namesDay() && (p.eod || len(p.clocks) == 0 && p.part != "morning") {
		p.date = p.today() // Said late in the afternoon, "in the afternoon" does not mean tomorrow's.
	}
	times, err := p.times()
	if err != nil {
		return "", err
	}
	clock := times[0]
	tonight := p.part == "night" && p.date.Equal(p.today()) && p.only("time", "part of the day", "day") == nil
	if !p.namesDay() || tonight && clock < dawn {
		return wallStamp(p.nextAt(clock)), nil
	}
	if doubt := p.checkMidnight(times); doubt != nil {
		if clock, err = either(&p.picks, doubt, clock, clock+day); err != nil {
			return "", err
		}
	}
	date, err := p.day(clock)
	return wallStamp(date.Add(clock)), err
}

func (p *phrase) namesDay() bool {
	return !p.date.IsZero() || p.has("wait", "week", "weekdays", "day of the month")
}

func (p *phrase) afterWait() (Stamp, error) {
	from := p.now
	if p.wait.days+p.wait.months > 0 {
		wall, err := p.wait.afterDate(Wall(p.now, p.zone))
		if err != nil {
			return "", err
		}
		from = Instant(wall, p.zone)
	}
	return fixedStamp(from.Add(p.wait.exact)), p.only("wait")
}

func (p *phrase) ahead(wall time.Time) bool { return Instant(wall, p.zone).After(p.now) }

// nextAt returns the next wall time at which the clock shows the given time.
func (p *phrase) nextAt(clock time.Duration) time.Time {
	wall := p.today().Add(clock)
	if !p.ahead(wall) {
		return wall.Add(day)
	}
	return wall
}
