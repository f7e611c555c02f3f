package fakemicrosoft

import (
	"cmp"
	"html"
	"net/http"
	"strings"
	"time"

	"chief/e2e/fakecalendar"
	"chief/tools/calendar"
)

type (
	event struct {
		ID              string         `json:"id"`
		UID             string         `json:"uid"`
		ICalUID         string         `json:"iCalUId"`
		TransactionID   string         `json:"transactionId,omitempty"`
		Subject         string         `json:"subject"`
		Body            itemBody       `json:"body"`
		Location        location       `json:"location"`
		Start           zonedTime      `json:"start"`
		End             zonedTime      `json:"end"`
		IsAllDay        bool           `json:"isAllDay"`
		IsCancelled     bool           `json:"isCancelled"`
		IsOrganizer     bool           `json:"isOrganizer"`
		IsOnlineMeeting bool           `json:"isOnlineMeeting"`
		ShowAs          string         `json:"showAs"`
		Sensitivity     string         `json:"sensitivity"`
		Organizer       recipient      `json:"organizer"`
		Attendees       []attendee     `json:"attendees"`
		ResponseStatus  responseStatus `json:"responseStatus"`
		OnlineMeeting   *onlineMeeting `json:"onlineMeeting"`
		IsReminderOn    bool           `json:"isReminderOn"`
		ReminderMinutes int            `json:"reminderMinutesBeforeStart"`
	}
	itemBody struct {
		ContentType string `json:"contentType"`
		Content     string `json:"content"`
	}
	location struct {
		DisplayName string `json:"displayName"`
	}
	zonedTime struct {
		DateTime string `json:"dateTime"`
		TimeZone string `json:"timeZone"`
	}
	emailAddress struct {
		Name    string `json:"name"`
		Address string `json:"address"`
	}
	recipient struct {
		EmailAddress emailAddress `json:"emailAddress"`
	}
	attendee struct {
		recipient
		Type   string         `json:"type"`
		Status responseStatus `json:"status"`
	}
	responseStatus struct {
		Response string `json:"response"`
	}
	onlineMeeting struct {
		JoinURL string `json:"joinUrl"`
	}
	calendarEntry struct {
		ID        string       `json:"id"`
		Name      string       `json:"name"`
		IsDefault bool         `json:"isDefaultCalendar"`
		CanEdit   bool         `json:"canEdit"`
		Owner     emailAddress `json:"owner"`
	}
	schedule struct {
		ScheduleID       string         `json:"scheduleId"`
		AvailabilityView string         `json:"availabilityView,omitempty"`
		Items            []scheduleItem `json:"scheduleItems,omitzero"`
		Error            *scheduleError `json:"error,omitempty"`
	}
	scheduleItem struct {
		Status  string    `json:"status"`
		Subject string    `json:"subject"`
		Start   zonedTime `json:"start"`
		End     zonedTime `json:"end"`
	}
	scheduleError struct {
		Message      string `json:"message"`
		ResponseCode string `json:"responseCode"`
	}
	list[T any] struct {
		Value    []T    `json:"value"`
		NextLink string `json:"@odata.nextLink,omitempty"`
	}
)

const wallTime = "2006-01-02T15:04:05.0000000"

var (
	windowsZones = map[string]string{
		"America/Los_Angeles": "Pacific Standard Time", "America/New_York": "Eastern Standard Time",
		"Europe/London": "GMT Standard Time", "Europe/Berlin": "W. Europe Standard Time", "Asia/Kolkata": "India Standard Time",
	}
	responses = map[calendar.Response]string{
		calendar.Unanswered: "notResponded", calendar.Accepted: "accepted", calendar.Tentative: "tentativelyAccepted", calendar.Declined: "declined",
	}
)

func prefers(r *http.Request, preference string) bool {
	return strings.Contains(strings.Join(r.Header.Values("Prefer"), ","), preference)
}

// writeTime keeps an event's own zone where Windows has a name for it: Graph may pass over any preference.
func writeTime(t time.Time) zonedTime {
	if name := windowsZones[t.Location().String()]; name != "" {
		return zonedTime{t.Format(wallTime), name}
	}
	return zonedTime{t.UTC().Format(wallTime), "UTC"}
}

func (z zonedTime) read() (time.Time, bool) {
	zone, err := time.LoadLocation(z.TimeZone)
	if err != nil || z.TimeZone == "" {
		return time.Time{}, false
	}
	t, err := time.ParseInLocation("2006-01-02T15:04:05", z.DateTime, zone)
	return t, err == nil
}

// writeID gives ids the characters that Graph's have.
func writeID(id string) string { return "AAk/" + id + "+A==" }

func readID(id string) string { return strings.TrimSuffix(strings.TrimPrefix(id, "AAk/"), "+A==") }

func showAs(e *fakecalendar.Entry) string {
	switch {
	case !e.Blocks():
		return "free"
	case e.Away:
		return "oof"
	case e.Organiser != "" && e.Response != calendar.Accepted:
		return "tentative"
	}
	return "busy"
}

func writeEvent(c fakecalendar.Call, e *fakecalendar.Entry) event {
	out := event{
		ID: writeID(e.ID), UID: e.UID, ICalUID: e.UID + e.ID, TransactionID: e.Key, Subject: e.Title,
		Body: itemBody{"text", e.Description + "\r\n"}, Location: location{e.Location},
		Start: writeTime(e.Span().Start), End: writeTime(e.Span().End), IsAllDay: e.AllDay, IsCancelled: e.Cancelled,
		IsOrganizer: e.Organiser == "", ShowAs: showAs(e), Sensitivity: "normal", ResponseStatus: responseStatus{"organizer"},
		Organizer: recipient{emailAddress{Address: cmp.Or(e.Organiser, c.Address)}}, Attendees: []attendee{},
		IsReminderOn: true, ReminderMinutes: cmp.Or(e.Alarm, 15),
	}
	if !prefers(c.R, `outlook.body-content-type="text"`) {
		out.Body = itemBody{"html", "<html><body>" + html.EscapeString(e.Description) + "</body></html>"}
	}
	if e.Private {
		out.Sensitivity = "private"
	}
	if e.Link != "" {
		out.IsOnlineMeeting, out.OnlineMeeting = true, &onlineMeeting{e.Link}
	}
	invite := func(kind string, guest calendar.Guest) {
		out.Attendees = append(out.Attendees, attendee{recipient{emailAddress{guest.Name, guest.Address}}, kind, responseStatus{responses[guest.Response]}})
	}
	if e.Organiser != "" {
		out.ResponseStatus.Response = responses[e.Response]
		invite("required", calendar.Guest{Address: strings.ToUpper(c.Address)})
	}
	for _, guest := range e.Guests {
		invite("required", guest)
	}
	for _, room := range e.Rooms {
		invite("resource", calendar.Guest{Address: room})
	}
	return out
}
