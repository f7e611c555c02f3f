package fakecaldav

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"chief/e2e/fakecalendar"
)

const (
	head = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//fakecaldav//EN\r\n"
	tail = "END:VCALENDAR\r\n"
	utc  = "20060102T150405Z"
)

var (
	escape      = strings.NewReplacer(`\`, `\\`, ";", `\;`, ",", `\,`, "\n", `\n`)
	contentLine = regexp.MustCompile(`^([A-Z0-9-]+)(?:;[A-Z0-9-]+=(?:"[^"]*"|[^";:,]*)(?:,(?:"[^"]*"|[^";:,]*))*)*:([^\r\n]*)$`)
)

// Put adds an entry to a calendar, as another program would.
func (s *Server) Put(e fakecalendar.Entry) {
	s.With(func(s *State) {
		s.Calendar(cmp.Or(e.Calendar, Main)).Files[cmp.Or(e.ID, rand.Text())+" @1.ics"] = File(s.Owner, e)
	})
}

// File writes an entry of the owner's as iCalendar.
func File(owner string, e fakecalendar.Entry) string {
	e.UID = cmp.Or(e.UID, rand.Text())
	at := func(name string, t time.Time) string {
		if e.AllDay {
			return name + ";VALUE=DATE:" + t.Format("20060102")
		}
		return name + ";TZID=" + e.Start.Location().String() + ":" + t.In(e.Start.Location()).Format("20060102T150405")
	}
	week := func(n int) time.Time { return e.Start.AddDate(0, 0, 7*n) }
	lines := append(details(owner, e), at("DTSTART", e.Start), at("DTEND", e.End))
	if e.Weeks > 0 {
		lines = append(lines, fmt.Sprint("RRULE:FREQ=WEEKLY;COUNT=", e.Weeks))
	}
	for _, n := range e.Skipped {
		lines = append(lines, at("EXDATE", week(n)))
	}
	if e.Alarm > 0 {
		lines = append(lines, "BEGIN:VALARM", "ACTION:AUDIO", fmt.Sprintf("TRIGGER:-PT%dM", e.Alarm), "END:VALARM")
	}
	for _, n := range slices.Sorted(maps.Keys(e.Moved)) {
		lines = slices.Concat(lines, []string{"END:VEVENT"}, details(owner, e),
			[]string{at("RECURRENCE-ID", week(n)), at("DTSTART", e.Moved[n]), at("DTEND", e.Moved[n].Add(e.End.Sub(e.Start)))})
	}
	return head + strings.Join(lines, "\r\n") + "\r\nEND:VEVENT\r\n" + tail
}

func details(owner string, e fakecalendar.Entry) []string {
	lines := []string{"BEGIN:VEVENT", "UID:" + e.UID, "DTSTAMP:20270101T000000Z", "SUMMARY:" + escape.Replace(e.Title)}
	add := func(wanted bool, line string) {
		if wanted {
			lines = append(lines, line)
		}
	}
	status := func(response string) string { return ";PARTSTAT=" + cmp.Or(strings.ToUpper(response), "NEEDS-ACTION") }
	add(e.Description != "", "DESCRIPTION:"+escape.Replace(e.Description))
	add(e.Location != "", "LOCATION:"+escape.Replace(e.Location))
	add(e.Link != "", "CONFERENCE;VALUE=URI:"+e.Link)
	add(e.Free, "TRANSP:TRANSPARENT")
	add(e.Away, "X-MICROSOFT-CDO-BUSYSTATUS:OOF")
	add(e.Private, "CLASS:PRIVATE")
	add(e.Cancelled, "STATUS:CANCELLED")
	add(e.Organiser != "" || len(e.Guests) > 0, "ORGANIZER:mailto:"+cmp.Or(e.Organiser, owner))
	add(e.Organiser != "", "ATTENDEE"+status(string(e.Response))+":mailto:"+owner)
	for _, guest := range e.Guests {
		add(true, `ATTENDEE;CN="`+guest.Name+`"`+status(string(guest.Response))+":mailto:"+guest.Address)
	}
	for _, room := range e.Rooms {
		add(true, "ATTENDEE;CUTYPE=ROOM:mailto:"+room)
	}
	return lines
}

// Flaw says how a file breaks RFC 5545, if it does.
func Flaw(data string) string {
	for line := range strings.SplitSeq(data, "\r\n") {
		if len(line) > 75 || !utf8.ValidString(line) {
			return "a line is badly folded"
		}
	}
	if !strings.HasPrefix(data, "BEGIN:VCALENDAR\r\n") || !strings.HasSuffix(data, tail) || !strings.Contains(data, "\nPRODID:") {
		return "it is no calendar"
	}
	var open []map[string]int
	for line := range strings.SplitSeq(strings.TrimSuffix(strings.ReplaceAll(data, "\r\n ", ""), "\r\n"), "\r\n") {
		m := contentLine.FindStringSubmatch(line)
		switch {
		case m == nil || len(open) == 0 && m[1] != "BEGIN":
			return "a line is malformed: " + line
		case m[1] == "BEGIN":
			open = append(open, map[string]int{})
		case m[1] != "END":
			open[len(open)-1][m[1]]++
		case m[2] == "VEVENT" && !wholeEvent(open[len(open)-1]):
			return "an event lacks a property, or has one too many"
		default:
			open = open[:len(open)-1]
		}
	}
	return ""
}

func wholeEvent(has map[string]int) bool {
	return has["UID"] == 1 && has["DTSTAMP"] == 1 && has["DTSTART"] == 1 && has["DTEND"]+has["DURATION"] <= 1 &&
		has["SEQUENCE"] <= 1 && has["RECURRENCE-ID"]+has["RRULE"] <= 1 && (has["ATTENDEE"] == 0 || has["ORGANIZER"] == 1)
}
