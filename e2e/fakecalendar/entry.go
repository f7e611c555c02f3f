// Package fakecalendar keeps the calendars that the fakes of Google and Microsoft serve, each in its own words.
package fakecalendar

import (
	"fmt"
	"slices"
	"time"

	"chief/tools/calendar"
)

// An Entry is an event, or a weekly series, as its owner would put it in a calendar.
type Entry struct {
	// ID and UID are made up if they are empty.
	ID, UID string
	// Calendar is the name of one of the person's calendars, or empty for the main one.
	Calendar                           string
	Title, Description, Location, Link string
	// Start and End are in the event's own zone. Of an AllDay entry only their dates count.
	Start, End                             time.Time
	AllDay, Free, Away, Private, Cancelled bool
	// Alarm is how many minutes before it an alarm of its own goes off, if one does.
	Alarm int

	// Organiser is empty if the owner organises. Otherwise Response is the owner's.
	Organiser string
	Response  calendar.Response
	// Guests are neither the owner nor the organiser.
	Guests []calendar.Guest
	Rooms  []string

	// Weeks makes a series of so many occurrences, counted from 0. Some are Skipped, and some Moved to another start.
	Weeks   int
	Skipped []int
	Moved   map[int]time.Time

	// Key is what its maker called a new event, and Version counts its changes.
	Key     string
	Version int
}

// occurrences spells out a series. What is skipped stays, as cancelled.
func (e Entry) occurrences() []*Entry {
	if e.Weeks == 0 {
		return []*Entry{&e}
	}
	var all []*Entry
	for week := range e.Weeks {
		one := e
		one.Start, one.End = e.Start.AddDate(0, 0, 7*week), e.End.AddDate(0, 0, 7*week)
		one.ID = fmt.Sprintf("%s_%s", e.ID, one.Start.UTC().Format("20060102T150405Z"))
		one.Cancelled = e.Cancelled || slices.Contains(e.Skipped, week)
		if start, moved := e.Moved[week]; moved {
			one.Start, one.End = start, start.Add(e.End.Sub(e.Start))
		}
		all = append(all, &one)
	}
	return all
}

// Span is the entry's time, with whole days placed in UTC.
func (e *Entry) Span() calendar.Span {
	if !e.AllDay {
		return calendar.Span{Start: e.Start, End: e.End}
	}
	date := func(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC) }
	return calendar.Span{Start: date(e.Start), End: date(e.End)}
}

// Blocks reports whether colleagues see the entry as busy time.
func (e *Entry) Blocks() bool { return !e.Free && !e.Cancelled && e.Response != calendar.Declined }
