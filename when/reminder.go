package when

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"time"
)

// Reminder is a plain reminder, read without a model.
type Reminder struct {
	Schedule  Schedule
	What      string // exactly as typed
	ByEmail   bool
	NamedZone bool // the zone was named, so it does not follow the owner's
}

var (
	leadingMe = regexp.MustCompile(`(?i)^[\s\pZ]*me\b`)
	divider   = regexp.MustCompile(`(?i)[\s\pZ,](to|about)[\s\pZ:]`)

	errNotAReminder = errors.New(`say when and then what, as in "tomorrow at 3pm to call Sam" or "every Friday about the timesheet"`)
)

// ReadReminder reads what follows the word "remind": "[me] [by email] WHEN to|about WHAT".
// It declines as Phrase does, and also if WHAT seems to change the time or delivery, or to ask for more.
func ReadReminder(text string, now time.Time, zone *time.Location) (Reminder, error) {
	text = leadingMe.ReplaceAllString(text, "")
	matches, word, what, err := divide(text)
	if err != nil {
		return Reminder{}, err
	}
	p, err := readMatches(clauses(), matches, now, zone)
	if err != nil {
		return Reminder{}, err
	}
	s, err := p.schedule()
	if err = cmp.Or(err, p.checkWhat(word, what)); err != nil {
		return Reminder{}, err
	}
	return Reminder{Schedule: s, What: what, ByEmail: p.byEmail, NamedZone: p.has("zone")}, nil
}

// divide finds the "to" or "about" that ends WHEN: the last one with nothing but clauses before it,
// since WHEN may hold those words too ("quarter to five", "in about an hour").
func divide(text string) (matches []match, word, what string, err error) {
	for from := 0; ; {
		at := divider.FindStringSubmatchIndex(text[from:min(len(text), maxPhraseBytes)])
		if at == nil {
			break
		}
		found, splitErr := split(clauses(), tokenize(text[:from+at[0]]))
		if splitErr == nil && len(found) > 0 {
			matches, word, what = found, strings.ToLower(text[from+at[2]:from+at[3]]), strings.TrimSpace(text[from+at[1]:])
		} else if from == 0 {
			err = splitErr
		}
		from += at[3]
	}
	if what == "" {
		return nil, "", "", cmp.Or(err, errNotAReminder)
	}
	return matches, word, what, nil
}
