package ics

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chief/tools/calendar"
)

// maxDescription is how many bytes of a description are kept: a feed stays in memory.
const maxDescription = 8 << 10

var (
	callLink = regexp.MustCompile(`^https://(?:[\w-]+\.)*(?:zoom\.us|meet\.google\.com|teams\.microsoft\.com|teams\.live\.com|webex\.com|meet\.jit\.si)/[^\s<>"]+`)
	// awayTitle is all that says so outside Microsoft's files.
	awayTitle = regexp.MustCompile(`(?i)^(?:out[ -]of[ -](?:the )?office|ooo)$`)

	responses = map[string]calendar.Response{"ACCEPTED": calendar.Accepted, "TENTATIVE": calendar.Tentative, "DECLINED": calendar.Declined, "DELEGATED": calendar.Declined}
)

// An entry is one VEVENT: an event, a series, or an override of one of its occurrences.
type entry struct {
	period
	details   calendar.Event // without ID and times
	cancelled bool
	sequence  int
	modified  string

	// replaces is the original start of the occurrence that an override is for. With onward, it is also for those after it.
	replaces *stamp
	onward   bool

	rules         []*rule
	added, except []period // RDATEs and EXDATEs

	// source is kept only in a Document.
	source *component
}

func (e *entry) repeats() bool { return len(e.rules)+len(e.added) > 0 }

// compare orders versions of one entry, the oldest first.
func (e *entry) compare(other *entry) int {
	return cmp.Or(cmp.Compare(e.sequence, other.sequence), cmp.Compare(e.modified, other.modified))
}

func (r *reader) entry(c *component) (e *entry, err error) {
	e = &entry{details: r.details(c), cancelled: c.says("STATUS", "CANCELLED"), modified: c.get("LAST-MODIFIED").value(), source: c}
	e.sequence, _ = strconv.Atoi(c.get("SEQUENCE").value())
	replaces, err := r.periods(c, "RECURRENCE-ID", length{})
	if err != nil {
		return nil, err
	}
	if len(replaces) > 0 {
		params, _ := c.get("RECURRENCE-ID").params()
		e.replaces, e.onward = &replaces[0].start, strings.EqualFold(params["RANGE"], "THISANDFUTURE")
	}
	if e.period, err = r.period(c, replaces); err != nil || e.replaces != nil {
		return e, err
	}
	if c.get("EXRULE").value() != "" {
		return nil, errors.New("EXRULE is obsolete, and chief does not read it")
	}
	for l := range c.all("RRULE") {
		if l.value() == "" {
			continue
		}
		rule, err := parseRule(l.value(), e.start, r.effort)
		if err != nil {
			return nil, fmt.Errorf("RRULE: %w", err)
		}
		e.rules = append(e.rules, rule)
	}
	if e.added, err = r.periods(c, "RDATE", e.length); err != nil {
		return nil, err
	}
	e.except, err = r.periods(c, "EXDATE", e.length)
	return e, err
}

// period reads when an entry happens. An override that does not say starts when the original would.
func (r *reader) period(c *component, original []period) (period, error) {
	starts, errStart := r.periods(c, "DTSTART", length{})
	ends, errEnd := r.periods(c, "DTEND", length{})
	starts = append(starts, original...)
	if err := cmp.Or(errStart, errEnd); err != nil {
		return period{}, err
	} else if len(starts) == 0 {
		return period{}, errors.New("it has no DTSTART")
	}
	start, l := starts[0].start, length{}
	var err error
	if len(ends) > 0 {
		l = lengthBetween(start, ends[0].start)
	} else if duration := c.get("DURATION"); duration != "" {
		l, err = parseLength(duration.value())
	}
	if c.says("X-MICROSOFT-CDO-ALLDAYEVENT", "TRUE") && start.wall.Equal(start.wall.Truncate(day)) {
		start, l = stamp{wall: start.wall, date: true}, length{nominal: (l.nominal + l.exact).Round(day)}
	}
	return newPeriod(start, l), err
}

// periods reads every value of the properties of one name.
func (r *reader) periods(c *component, name string, usual length) ([]period, error) {
	var periods []period
	for l := range c.all(name) {
		params, err := l.params()
		for value := range strings.FieldsFuncSeq(l.value(), func(c rune) bool { return c == ',' }) {
			p, errValue := r.value(value, params, usual)
			if err = cmp.Or(err, errValue); err != nil {
				break
			}
			if !r.effort.Spend(valueEffort) {
				return nil, ErrTooMuch
			}
			periods = append(periods, p)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return periods, nil
}

// value reads a date, a time, or a time and, after a slash, its end or duration.
func (r *reader) value(value string, params map[string]string, usual length) (period, error) {
	first, second, hasEnd := strings.Cut(value, "/")
	start, err := r.stamp(first, params)
	if err != nil || !hasEnd {
		return period{start, usual}, err
	}
	if l, err := parseLength(second); err == nil {
		return newPeriod(start, l), nil
	}
	end, err := r.stamp(second, params)
	return newPeriod(start, lengthBetween(start, end)), err
}

func (r *reader) details(c *component) calendar.Event {
	e := calendar.Event{
		UID:         c.get("UID").text(),
		Title:       c.get("SUMMARY").text(),
		Description: c.get("DESCRIPTION").text(),
		Location:    c.get("LOCATION").text(),
		Free:        c.says("TRANSP", "TRANSPARENT") || c.says("X-MICROSOFT-CDO-BUSYSTATUS", "FREE"),
		Private:     c.get("CLASS").value() != "" && !c.says("CLASS", "PUBLIC"),
		Furnished:   len(c.children) > 0 || c.get("ATTACH") != "",
	}
	e.Link = link(c, e.Location+" "+e.Description)
	if len(e.Description) > maxDescription {
		e.Description = strings.ToValidUTF8(e.Description[:maxDescription], "") + "…"
	}
	r.readPeople(c, &e)
	e.Away = c.says("X-MICROSOFT-CDO-BUSYSTATUS", "OOF") || e.Own && awayTitle.MatchString(e.Title)
	return e
}

func link(c *component, words string) string {
	for _, name := range []string{"CONFERENCE", "X-GOOGLE-CONFERENCE", "X-MICROSOFT-SKYPETEAMSMEETINGURL"} {
		for l := range c.all(name) {
			if address := l.text(); strings.HasPrefix(address, "https://") {
				return address
			}
		}
	}
	for _, rest := range strings.Split(words, "https://")[1:] {
		if address := callLink.FindString("https://" + rest); address != "" {
			return strings.TrimRight(address, ".,;)")
		}
	}
	return ""
}

func (r *reader) readPeople(c *component, e *calendar.Event) {
	organiser := c.get("ORGANIZER")
	e.Organiser, _ = person(organiser)
	e.Own = organiser.value() == "" || r.owners.has(organiser)
	listed := e.Own
	for l := range c.all("ATTENDEE") {
		guest, human := person(l)
		switch {
		case r.owners.are(l, guest):
			if !e.Own || guest.Response == calendar.Declined {
				e.Response = guest.Response
			}
		case human && r.effort.Spend(valueEffort):
			guest.Unserved = guest.Unserved || organiser.value() == "" // Servers schedule nothing without an organiser.
			e.Guests = append(e.Guests, guest)
			listed = listed || guest.Address == e.Organiser.Address
		}
	}
	if !listed {
		e.Guests = append(e.Guests, calendar.Guest{Name: e.Organiser.Name, Address: e.Organiser.Address, Response: calendar.Accepted})
	}
}

// person reads an ATTENDEE or ORGANIZER, and reports whether it is one and not a room.
func person(l line) (guest calendar.Guest, human bool) {
	params, _ := l.params() // Without them, the address still says who it is.
	address, isMail := strings.CutPrefix(strings.ToLower(l.value()), "mailto:")
	if plain, err := url.PathUnescape(address); err == nil {
		address = plain
	}
	if !isMail && (params["EMAIL"] != "" || !strings.Contains(address, "@")) {
		address = strings.ToLower(params["EMAIL"])
	}
	guest = calendar.Guest{Name: params["CN"], Address: address, Response: responses[strings.ToUpper(params["PARTSTAT"])]}
	guest.Unserved = !strings.EqualFold(cmp.Or(params["SCHEDULE-AGENT"], "SERVER"), "SERVER")
	if strings.Contains(guest.Name, "^") {
		guest.Name = uncaret.Replace(guest.Name)
	}
	kind := strings.ToUpper(params["CUTYPE"])
	return guest, kind != "ROOM" && kind != "RESOURCE" && guest.Name+guest.Address != ""
}

// uncaret undoes the escapes of RFC 6868.
var uncaret = strings.NewReplacer("^^", "^", "^'", `"`, "^n", " ")

// owners are the addresses of the calendar's owner: for mail, or any other that a server knows them by.
type owners []string

func (o owners) has(l line) bool {
	who, _ := person(l)
	return o.are(l, who)
}

func (o owners) are(l line, who calendar.Guest) bool {
	return slices.ContainsFunc(o, func(owner string) bool {
		return owner != "" && (strings.EqualFold(owner, who.Address) || strings.EqualFold(owner, l.value()))
	})
}
