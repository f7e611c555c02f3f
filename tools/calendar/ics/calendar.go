package ics

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/tools/calendar"
	"chief/when"
)

const (
	// maxEffort is about two seconds of work, for reading a file and again for each question about it.
	maxEffort when.Effort = 20_000_000
	// valueEffort is the cost of keeping a date or a guest.
	valueEffort = 16
	// An entry takes about entryBytes beside its words, and each unit of effort leaves at most effortBytes of dates, guests and rules.
	entryBytes  = 1 << 10
	effortBytes = 8
	// MaxOccurrences is the most that one question about a calendar may find.
	MaxOccurrences = 100_000
)

// ErrTooMuch means that a calendar is past MaxOccurrences, or the effort that is spent on one.
var ErrTooMuch = fmt.Errorf("the calendar repeats too much to work out: the limit is %d occurrences at once", MaxOccurrences)

// contents is a file that has been read. Questions do not change it.
type contents struct {
	series []*series
	faults []fault
	// size is about how many bytes it takes, and rather too many.
	size int
}

// A fault is an entry that cannot be understood, and the time in which it may lie.
type fault struct {
	calendar.Span
	err error
}

// read understands the VCALENDARs of someone who has these addresses.
func read(calendars []*component, owners []string) (*contents, error) {
	file, effort := &contents{}, maxEffort
	byUID := map[string][]*entry{}
	var order []string
	for _, c := range calendars {
		r := newReader(c, owners, &effort)
		file.size += entryBytes * len(c.children)
		for _, child := range c.children {
			if child.name == "VFREEBUSY" && child.get("FREEBUSY") != "" {
				return nil, errors.New("it lists busy times, not events: use the address of the calendar itself")
			} else if child.name != "VEVENT" {
				continue
			}
			e, err := r.entry(child)
			if effort < 0 {
				return nil, ErrTooMuch
			} else if err != nil {
				file.faults = append(file.faults, newFault(child, err))
				continue
			}
			if e.details.UID == "" {
				e.details.UID = fmt.Sprintf("%.16x", sha256.Sum256([]byte(e.start.String()+e.details.Title+string(child.get("RRULE")))))
			}
			if byUID[e.details.UID] == nil {
				order = append(order, e.details.UID)
			}
			byUID[e.details.UID] = append(byUID[e.details.UID], e)
		}
	}
	for _, uid := range order {
		file.add(uid, byUID[uid], &effort)
	}
	if effort < 0 {
		return nil, ErrTooMuch
	}
	file.size += effortBytes * int(maxEffort-effort)
	return file, nil
}

func newReader(c *component, owners []string, effort *when.Effort) *reader {
	r := &reader{defined: map[string]*component{}, zones: map[string]*time.Location{}, home: c.get("X-WR-TIMEZONE").text(), owners: owners, effort: effort}
	if name := c.get("X-WR-CALNAME").text(); strings.Contains(name, "@") { // Google names a calendar after its owner.
		r.owners = append(slices.Clip(owners), name)
	}
	for _, child := range c.children {
		if child.name == "VTIMEZONE" {
			r.defined[child.get("TZID").text()] = child
		}
	}
	return r
}

// add makes a series of the newest master and the overrides. Masters of the same age at other
// times are other events, from a program that reuses a UID.
func (c *contents) add(uid string, entries []*entry, effort *when.Effort) {
	var masters, overrides []*entry
	for _, e := range entries {
		if e.replaces == nil {
			masters = append(masters, e)
		} else {
			overrides = append(overrides, e)
		}
	}
	if len(masters) == 0 {
		c.series = append(c.series, newSeries(uid, nil, overrides, effort))
		return
	}
	newest := slices.MaxFunc(masters, (*entry).compare)
	c.series = append(c.series, newSeries(uid, newest, overrides, effort))
	for _, e := range masters {
		if e != newest && e.compare(newest) == 0 && keyOf(e.start) != keyOf(newest.start) {
			c.series = append(c.series, newSeries(uid+" "+e.start.String(), e, nil, effort))
		}
	}
}

// newFault bounds a broken entry as far as its digits allow, so that one from years ago does not spoil today.
func newFault(c *component, err error) fault {
	f := fault{Span: calendar.Span{End: time.Unix(1<<40, 0)}, err: fmt.Errorf("an event cannot be understood: %w", err)}
	start, errStart := parseStamp(c.get("DTSTART").value(), nil)
	if errStart != nil {
		return f
	}
	f.err = fmt.Errorf("the event that starts on %s cannot be understood: %w", start.wall.Format("2 Jan 2006"), err)
	if c.get("RDATE")+c.get("RECURRENCE-ID") != "" {
		return f
	}
	f.Start = start.wall.Add(-day)
	if end, err := parseStamp(c.get("DTEND").value(), nil); err == nil && c.get("RRULE") == "" && !end.wall.Before(start.wall) {
		f.End = end.wall.Add(2 * day)
	}
	return f
}

// events lists what overlaps a span, in order. Its error names the first entry there that cannot be understood.
func (c *contents) events(span calendar.Span, zone *time.Location) ([]calendar.Event, error) {
	var events []calendar.Event
	effort := maxEffort
	for _, s := range c.series {
		s.near(span, zone, &effort, func(o occurrence) {
			if at := o.span(zone); len(events) == MaxOccurrences {
				effort = -1
			} else if at.Within(span) {
				events = append(events, s.event(o, at))
			}
		})
		if effort < 0 {
			return nil, ErrTooMuch
		}
	}
	seen := make(map[string]bool, len(events))
	events = slices.DeleteFunc(events, func(e calendar.Event) bool {
		twice := seen[e.ID]
		seen[e.ID] = true
		return twice
	})
	slices.SortFunc(events, func(a, b calendar.Event) int { return cmp.Or(a.Compare(b.Span), cmp.Compare(a.ID, b.ID)) })
	for _, f := range c.faults {
		if f.Overlaps(span) {
			return events, f.err
		}
	}
	return events, nil
}
