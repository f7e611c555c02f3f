package fakegoogle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"chief/e2e/fakecalendar"
	"chief/tools/calendar"
)

type (
	event struct {
		Kind         string          `json:"kind,omitempty"`
		ETag         string          `json:"etag,omitempty"`
		ID           string          `json:"id,omitempty"`
		ICalUID      string          `json:"iCalUID,omitempty"`
		Status       string          `json:"status,omitempty"`
		EventType    string          `json:"eventType,omitempty"`
		Summary      string          `json:"summary,omitempty"`
		Description  string          `json:"description,omitempty"`
		Location     string          `json:"location,omitempty"`
		Start        *eventTime      `json:"start,omitempty"`
		End          *eventTime      `json:"end,omitempty"`
		Transparency string          `json:"transparency,omitempty"`
		Visibility   string          `json:"visibility,omitempty"`
		Organizer    *attendee       `json:"organizer,omitempty"`
		Attendees    []attendee      `json:"attendees,omitempty"`
		HangoutLink  string          `json:"hangoutLink,omitempty"`
		Conference   *conference     `json:"conferenceData,omitempty"`
		Reminders    json.RawMessage `json:"reminders,omitempty"`
	}
	// eventTime tells a field that is null from one that is left out, as a patch does.
	eventTime struct {
		Date     json.RawMessage `json:"date,omitempty"`
		DateTime json.RawMessage `json:"dateTime,omitempty"`
		TimeZone string          `json:"timeZone,omitempty"`
	}
	attendee struct {
		Email          string `json:"email"`
		DisplayName    string `json:"displayName,omitempty"`
		ResponseStatus string `json:"responseStatus,omitempty"`
		Organizer      bool   `json:"organizer,omitempty"`
		Resource       bool   `json:"resource,omitempty"`
		Self           bool   `json:"self,omitempty"`
	}
	conference struct {
		CreateRequest struct {
			RequestID string `json:"requestId"`
			Key       struct {
				Type string `json:"type"`
			} `json:"conferenceSolutionKey"`
		} `json:"createRequest"`
	}
	events struct {
		Kind          string  `json:"kind"`
		Items         []event `json:"items"`
		NextPageToken string  `json:"nextPageToken,omitempty"`
	}
	listEntry struct {
		ID         string `json:"id"`
		Summary    string `json:"summary"`
		AccessRole string `json:"accessRole"`
		DataOwner  string `json:"dataOwner,omitempty"`
		Primary    bool   `json:"primary,omitempty"`
	}
	calendarList struct {
		Kind          string      `json:"kind"`
		Items         []listEntry `json:"items"`
		NextPageToken string      `json:"nextPageToken,omitempty"`
	}
	freeBusyRequest struct {
		TimeMin time.Time `json:"timeMin"`
		TimeMax time.Time `json:"timeMax"`
		Items   []struct {
			ID string `json:"id"`
		} `json:"items"`
	}
	freeBusyResponse struct {
		Kind      string                      `json:"kind"`
		Calendars map[string]freeBusyCalendar `json:"calendars"`
	}
	freeBusyCalendar struct {
		Busy   []period        `json:"busy"`
		Errors []freeBusyError `json:"errors,omitempty"`
	}
	freeBusyError struct {
		Domain string `json:"domain"`
		Reason string `json:"reason"`
	}
	period struct {
		Start time.Time `json:"start"`
		End   time.Time `json:"end"`
	}
)

func etag(e *fakecalendar.Entry) string { return fmt.Sprintf(`"%d"`, 3000+e.Version) }

func writeTime(t time.Time, allDay bool) *eventTime {
	if allDay {
		return &eventTime{Date: fmt.Appendf(nil, "%q", t.Format(time.DateOnly))}
	}
	return &eventTime{DateTime: fmt.Appendf(nil, "%q", t.Format(time.RFC3339)), TimeZone: t.Location().String()}
}

// over reads a time that is laid over an older one. It must end up with a date or a time, and not both.
func (t *eventTime) over(old *eventTime) (moment time.Time, allDay, ok bool) {
	text := func(patch, old json.RawMessage) (s string) {
		if patch == nil {
			patch = old
		}
		_ = json.Unmarshal(patch, &s) // Null and nothing are both empty.
		return s
	}
	date, dateTime := text(t.Date, old.Date), text(t.DateTime, old.DateTime)
	zone, err := time.LoadLocation(t.TimeZone)
	if err != nil || (date == "") == (dateTime == "") {
		return moment, false, false
	}
	if date != "" {
		moment, err = time.Parse(time.DateOnly, date)
		return moment, true, err == nil
	}
	moment, err = time.Parse(time.RFC3339, dateTime)
	return moment.In(zone), false, err == nil
}

func writeEvent(owner string, e *fakecalendar.Entry) event {
	out := event{Kind: "calendar#event", ETag: etag(e), ID: e.ID, Status: "cancelled"}
	if e.Cancelled {
		return out
	}
	out.Status, out.EventType, out.ICalUID = "confirmed", "default", e.UID
	out.Summary, out.Description, out.Location, out.HangoutLink = e.Title, e.Description, e.Location, e.Link
	dates := e.AllDay && !e.Away // An event of the kind outOfOffice always has times.
	out.Start, out.End = writeTime(e.Start, dates), writeTime(e.End, dates)
	if e.Away {
		out.EventType = "outOfOffice"
	}
	if out.Reminders = []byte(`{"useDefault": true}`); e.Alarm > 0 {
		out.Reminders = fmt.Appendf(nil, `{"useDefault": false, "overrides": [{"method": "popup", "minutes": %d}]}`, e.Alarm)
	}
	if e.Free {
		out.Transparency = "transparent"
	}
	if e.Private {
		out.Visibility = "private"
	}
	out.Organizer = &attendee{Email: cmp.Or(e.Organiser, owner), Self: e.Organiser == ""}
	status := func(r calendar.Response) string { return cmp.Or(string(r), "needsAction") }
	if e.Organiser != "" || len(e.Guests) > 0 {
		out.Attendees = []attendee{{Email: out.Organizer.Email, ResponseStatus: "accepted", Organizer: true, Self: e.Organiser == ""}}
	}
	if e.Organiser != "" {
		out.Attendees = append(out.Attendees, attendee{Email: owner, ResponseStatus: status(e.Response), Self: true})
	}
	for _, guest := range e.Guests {
		out.Attendees = append(out.Attendees, attendee{Email: guest.Address, DisplayName: guest.Name, ResponseStatus: status(guest.Response)})
	}
	for _, room := range e.Rooms {
		out.Attendees = append(out.Attendees, attendee{Email: room, ResponseStatus: "accepted", Resource: true})
	}
	return out
}

// setAttendees replaces all of an entry's people, as Google does.
func setAttendees(owner string, e *fakecalendar.Entry, attendees []attendee) {
	e.Guests, e.Rooms = nil, nil
	for _, a := range attendees {
		response := calendar.Response(a.ResponseStatus)
		if response == "needsAction" {
			response = calendar.Unanswered
		}
		switch {
		case a.Resource:
			e.Rooms = append(e.Rooms, a.Email)
		case a.Email == owner:
			e.Response = response
		case a.Email != e.Organiser:
			e.Guests = append(e.Guests, calendar.Guest{Name: a.DisplayName, Address: a.Email, Response: response})
		}
	}
}
