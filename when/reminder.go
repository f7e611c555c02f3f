package when

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Reminder is a plain reminder, read without a model.
type Reminder struct {
	Schedule  Schedule
	What      string // in the words that were typed
	ByEmail   bool
	NamedZone bool // the zone was named, so it does not follow the owner's
}

var (
	leadingMe = regexp.MustCompile(`(?i)^[\s\pZ]*me\b`)
	divider   = regexp.MustCompile(`(?i)[\s\pZ,](to|about|that|re)[\s\pZ:]|(:)[\s\pZ]`)
	// undivided finds the beginnings that do without a divider, or have one that can stand nowhere else.
	undivided = regexp.MustCompile(`(?i)^[\s\pZ]*(?:of (this|that|it)\b|(["“]))`)
	courtesy  = regexp.MustCompile(`(?i)(?:[,.!?]\s*(?:please|thanks|thank you)|,?\s+(?:pls|plz|thx))[\s.!?]*$`)
	// A "please" without a comma is a courtesy too, unless it is what is to be said.
	barePlease = regexp.MustCompile(`(?i)(\S+)\s+please[\s.!?]*$`)

	errNotAReminder = errors.New(`say when and what, as in "tomorrow at 3pm to call Sam" or "about the timesheet every Friday"`)
)

// ReadReminder reads what follows the word "remind": "[me] [by email] WHEN to|about|that WHAT", or the same with WHEN last.
// It declines as Phrase does, and also if WHAT seems to change the time or delivery, or to ask for more.
// If it can tell all that the text may mean, the error is an Ambiguous.
func ReadReminder(text string, now time.Time, zone *time.Location) (Reminder, error) {
	s, err := divide(tidy(text))
	if err != nil {
		return Reminder{}, err
	}
	read := func(picks picks) (Reminder, error) { return s.read(now, zone, picks) }
	r, err := read(nil)
	if errors.As(err, new(unsettled)) && len(text) <= maxAmbiguousBytes {
		if all := slices.Compact(readings(read, nil)); len(all) > 1 {
			err = Ambiguous{err, all}
		}
	}
	return r, err
}

func tidy(text string) string {
	text = courtesy.ReplaceAllString(leadingMe.ReplaceAllString(text, ""), "")
	if at := barePlease.FindStringSubmatchIndex(text); at != nil && !strings.EqualFold(text[at[2]:at[3]], "say") {
		text = text[:at[3]]
	}
	return " " + undivided.ReplaceAllString(text, "about $1$2")
}

// A sentence is a reminder, taken apart.
type sentence struct {
	clauses []match
	divider string // in lower case
	words   string
	// whenLast is set if the clauses that tell the time came after the words.
	whenLast bool
}

func (s sentence) tells(slots ...string) bool {
	return slices.ContainsFunc(s.clauses, func(m match) bool { return slices.Contains(slots, m.slot) })
}

// divide finds the divider that ends WHEN: the last one with nothing but clauses before it,
// since WHEN may hold those words too ("quarter to five", "in about an hour").
func divide(text string) (s sentence, err error) {
	for from := 0; ; {
		at := divider.FindStringSubmatchIndex(text[from:min(len(text), maxPhraseBytes)])
		if at == nil {
			break
		}
		start, end := from+max(at[2], at[4]), from+max(at[3], at[5])
		found, splitErr := split(clauses(), tokenize(text[:from+at[0]]))
		if splitErr == nil {
			s = sentence{clauses: found, divider: strings.ToLower(text[start:end]), words: strings.TrimSpace(text[from+at[1]:])}
		} else if from == 0 {
			err = splitErr
		}
		from = end
	}
	switch {
	case s.words == "":
		return s, cmp.Or(err, errNotAReminder)
	case len(s.clauses) == 0 || len(s.clauses) == 1 && s.tells("delivery"):
		return s.withWhenLast()
	}
	return s, nil
}

func (s sentence) read(now time.Time, zone *time.Location, picks picks) (Reminder, error) {
	s, what, err := s.withClosingClock(&picks)
	if err != nil {
		return Reminder{}, err
	}
	p, err := readMatches(clauses(), s.clauses, now, zone, picks...)
	if err != nil {
		return Reminder{}, err
	}
	schedule, err := p.schedule()
	if err == nil {
		err = p.checkWhat(s)
	}
	if err != nil {
		return Reminder{}, err
	}
	return Reminder{Schedule: schedule, What: what, ByEmail: p.byEmail, NamedZone: p.has("zone")}, nil
}
