package google

import (
	"cmp"
	"errors"
	"time"

	"chief/core"
	"chief/tools/calendar"
	"chief/tools/calendar/internal/hosted"
)

// event is an event as Google writes it.
type event struct {
	ID           string                         `json:"id,omitempty"`
	ETag         string                         `json:"etag,omitempty"`
	UID          string                         `json:"iCalUID,omitempty"`
	Status       string                         `json:"status,omitempty"`
	Type         string                         `json:"eventType,omitempty"`
	Summary      string                         `json:"summary,omitempty"`
	Description  string                         `json:"description,omitempty"`
	Location     string                         `json:"location,omitempty"`
	Start        moment                         `json:"start,omitzero"`
	End          moment                         `json:"end,omitzero"`
	Transparency string                         `json:"transparency,omitempty"`
	Visibility   string                         `json:"visibility,omitempty"`
	Organizer    *attendee                      `json:"organizer,omitempty"`
	Attendees    []attendee                     `json:"attendees,omitempty"`
	Omitted      bool                           `json:"attendeesOmitted,omitempty"`
	GuestsModify bool                           `json:"guestsCanModify,omitempty"`
	HangoutLink  string                         `json:"hangoutLink,omitempty"`
	Conference   *conference                    `json:"conferenceData,omitempty"`
	Attachments  []struct{}                     `json:"attachments,omitempty"`
	Reminders    struct{ Overrides []struct{} } `json:"reminders,omitzero"`
}

// attendee has every field that can be written, since a patch replaces the whole list.
type attendee struct {
	Email    string `json:"email,omitempty"`
	Name     string `json:"displayName,omitempty"`
	Response string `json:"responseStatus,omitempty"`
	Comment  string `json:"comment,omitempty"`
	Bringing int    `json:"additionalGuests,omitempty"`
	Optional bool   `json:"optional,omitempty"`
	Resource bool   `json:"resource,omitempty"`
	Self     bool   `json:"self,omitempty"`
}

type conference struct {
	EntryPoints []struct {
		Type string `json:"entryPointType"`
		URI  string `json:"uri"`
	} `json:"entryPoints,omitempty"`
	Request struct {
		ID       string `json:"requestId"`
		Solution struct {
			Type string `json:"type"`
		} `json:"conferenceSolutionKey"`
	} `json:"createRequest"`
}

// moment has a date or a time. The other is sent as null, or a patch would keep it.
type moment struct {
	Date     *string `json:"date"`
	DateTime *string `json:"dateTime"`
	TimeZone string  `json:"timeZone,omitempty"`
}

func timed(t time.Time, zone string) moment {
	return moment{DateTime: new(t.Format(time.RFC3339)), TimeZone: zone}
}

func (m moment) in(zone *time.Location) (time.Time, error) {
	switch {
	case m.Date != nil:
		return hosted.Midnight(*m.Date, zone)
	case m.DateTime != nil:
		t, err := time.Parse(time.RFC3339, *m.DateTime)
		return t.In(zone), err
	}
	return time.Time{}, errors.New("no time")
}

func (e event) Gone() bool { return e.Status == "cancelled" }
func (e event) own() bool  { return e.Organizer == nil || e.Organizer.Self }

func (a attendee) guest() calendar.Guest {
	guest := calendar.Guest{Name: a.Name, Address: a.Email}
	if a.Response != "needsAction" {
		guest.Response = calendar.Response(a.Response)
	}
	return guest
}

// read gives the event of a calendar as seen from a zone.
func (e event) read(shelf string, zone *time.Location) (calendar.Event, error) {
	start, badStart := e.Start.in(zone)
	end, badEnd := e.End.in(zone)
	if badStart != nil || badEnd != nil {
		return calendar.Event{}, core.Refusal("Google Calendar sent an event whose time cannot be read")
	}
	out := calendar.Event{
		ID: joinID(shelf, e.ID), UID: e.UID, Span: calendar.Span{Start: start, End: end}, AllDay: e.Start.Date != nil,
		Title: e.Summary, Description: e.Description, Location: e.Location, Link: e.link(), Own: e.own(),
		Free: e.Transparency == "transparent", Away: e.Type == "outOfOffice",
		Private: e.Visibility == "private" || e.Visibility == "confidential", Furnished: len(e.Attachments)+len(e.Reminders.Overrides) > 0,
	}
	// Google keeps whole days out of office as times.
	out.AllDay = out.AllDay || out.Away && hosted.WholeDays(out.Span, zone)
	if e.Organizer != nil {
		out.Organiser = e.Organizer.guest()
	}
	listed := out.Own
	for _, a := range e.Attendees {
		listed = listed || a.Email == out.Organiser.Address
		if a.Self {
			out.Response = a.guest().Response
		} else if !a.Resource {
			out.Guests = append(out.Guests, a.guest())
		}
	}
	if !listed {
		out.Guests = append(out.Guests, out.Organiser)
	}
	return out, nil
}

func (e event) link() string {
	for _, entry := range cmp.Or(e.Conference, &conference{}).EntryPoints {
		if entry.Type == "video" {
			return entry.URI
		}
	}
	return e.HangoutLink
}
