package microsoft

import (
	"cmp"
	"strings"
	"time"

	"chief/core"
	"chief/tools/calendar"
	"chief/tools/calendar/internal/hosted"
	"chief/when"
)

const (
	wallLayout    = "2006-01-02T15:04:05"
	usualLead     = 15 // minutes before a new event's reminder
	errUnreadable = core.Refusal("Microsoft 365 sent a time or a zone that cannot be read")
)

// event is an event as Graph writes it.
type event struct {
	ID string `json:"id,omitempty"`
	// UID is that of the series, where ICalUID differs for each occurrence.
	UID         string     `json:"uid,omitempty"`
	ICalUID     string     `json:"iCalUId,omitempty"`
	Transaction string     `json:"transactionId,omitempty"`
	Subject     string     `json:"subject,omitempty"`
	Body        body       `json:"body,omitzero"`
	Location    location   `json:"location,omitzero"`
	Start       moment     `json:"start"`
	End         moment     `json:"end"`
	AllDay      bool       `json:"isAllDay"`
	Cancelled   bool       `json:"isCancelled,omitempty"`
	ShowAs      string     `json:"showAs,omitempty"`
	Sensitivity string     `json:"sensitivity,omitempty"`
	IsOrganizer bool       `json:"isOrganizer,omitempty"`
	Organizer   attendee   `json:"organizer,omitzero"`
	Attendees   []attendee `json:"attendees,omitempty"`
	Status      status     `json:"responseStatus,omitzero"`
	WantsReply  *bool      `json:"responseRequested,omitempty"`
	Online      bool       `json:"isOnlineMeeting,omitempty"`
	HasFiles    bool       `json:"hasAttachments,omitempty"`
	Reminds     bool       `json:"isReminderOn,omitempty"`
	Lead        int        `json:"reminderMinutesBeforeStart,omitempty"`
	Meeting     struct {
		JoinURL string `json:"joinUrl"`
	} `json:"onlineMeeting,omitzero"`
}

type (
	body struct {
		Type    string `json:"contentType"`
		Content string `json:"content"`
	}
	location struct {
		Name string `json:"displayName"`
	}
	mailbox struct {
		Name    string `json:"name,omitempty"`
		Address string `json:"address"`
	}
	attendee struct {
		Type    string  `json:"type"`
		Mailbox mailbox `json:"emailAddress"`
		Status  status  `json:"status,omitzero"`
	}
	status struct {
		Response string `json:"response"`
	}
	moment struct {
		DateTime string `json:"dateTime"`
		TimeZone string `json:"timeZone"`
	}
)

var responses = map[string]calendar.Response{
	"accepted": calendar.Accepted, "tentativelyAccepted": calendar.Tentative, "declined": calendar.Declined,
}

func utc(t time.Time) moment { return moment{t.UTC().Format(wallLayout), "UTC"} }

// instant reads a time whose zone has an IANA name or a Windows one.
func (m moment) instant() (time.Time, error) {
	zone, known := calendar.Zone(cmp.Or(m.TimeZone, "UTC"))
	if !known {
		return time.Time{}, errUnreadable
	}
	wall, err := time.Parse(wallLayout, strings.TrimSuffix(m.DateTime, "Z"))
	return when.Instant(wall, zone), err
}

// span is the event's time as seen from a zone. Whole days begin at midnight whichever zone they name.
func (e event) span(zone *time.Location) (calendar.Span, error) {
	var ends [2]time.Time
	for i, m := range []moment{e.Start, e.End} {
		t, err := m.instant()
		if e.AllDay {
			date, _, _ := strings.Cut(m.DateTime, "T")
			t, err = hosted.Midnight(date, zone)
		}
		if err != nil {
			return calendar.Span{}, errUnreadable
		}
		ends[i] = t.In(zone)
	}
	return calendar.Span{Start: ends[0], End: ends[1]}, nil
}

func (e event) Gone() bool { return e.Cancelled }
func (e event) own() bool  { return e.IsOrganizer || e.Status.Response == "organizer" }

func free(showAs string) bool { return showAs == "free" || showAs == "workingElsewhere" }

func (a attendee) guest() calendar.Guest {
	return calendar.Guest{Name: a.Mailbox.Name, Address: a.Mailbox.Address, Response: responses[a.Status.Response]}
}

// read gives the event as the owner of an address sees it from a zone.
func (e event) read(owner string, zone *time.Location) (calendar.Event, error) {
	span, err := e.span(zone)
	out := calendar.Event{
		ID: e.ID, UID: cmp.Or(e.UID, e.ICalUID), Span: span, AllDay: e.AllDay,
		Title: e.Subject, Description: strings.TrimSpace(e.Body.Content), Location: e.Location.Name, Link: e.Meeting.JoinURL,
		Organiser: e.Organizer.guest(), Own: e.own(), Response: responses[e.Status.Response],
		Free: free(e.ShowAs), Away: e.ShowAs == "oof", Private: e.Sensitivity == "private" || e.Sensitivity == "confidential",
		Furnished: e.HasFiles || e.Reminds && e.Lead != usualLead,
	}
	listed := out.Own || out.Organiser.Address == ""
	for _, a := range e.Attendees {
		organises := strings.EqualFold(a.Mailbox.Address, out.Organiser.Address)
		listed = listed || organises
		if self := strings.EqualFold(a.Mailbox.Address, owner) || organises && out.Own; !self && a.Type != "resource" {
			out.Guests = append(out.Guests, a.guest())
		}
	}
	if !listed {
		out.Guests = append(out.Guests, out.Organiser)
	}
	return out, err
}
