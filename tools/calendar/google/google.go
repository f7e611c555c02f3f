// Package google reads and changes a person's Google calendars.
package google

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"chief/tools/calendar"
	"chief/tools/calendar/internal/hosted"
	"chief/tools/rest"
)

const (
	base      = "https://www.googleapis.com/calendar/v3"
	busyBatch = 50
)

// Calendar is a calendar.Book and a calendar.Directory.
type Calendar struct{ api *rest.Client }

// New returns the calendars of the person for whom the client signs in.
func New(client *http.Client) *Calendar { return &Calendar{rest.New("Google Calendar", client, nil)} }

// Events implements calendar.Source.
func (c *Calendar) Events(ctx context.Context, span calendar.Span, zone *time.Location) ([]calendar.Event, error) {
	others, err := c.others(ctx)
	return hosted.Gather(others, err, span, func(shelf hosted.Shelf, span calendar.Span) ([]calendar.Event, error) {
		return c.list(ctx, shelf.ID, span, zone)
	})
}

// entry is a calendar in a person's list.
type entry struct {
	ID, Summary, AccessRole, DataOwner string
	Primary                            bool
}

// belongsTo tells a person's own calendars from the colleagues' and rooms' that they only manage, as every
// administrator does. A calendar at another domain that they own is their private one.
func (e entry) belongsTo(person string) bool {
	_, domain, _ := strings.Cut(e.ID, "@")
	colleague := strings.HasSuffix(person, "@"+domain)
	return e.AccessRole == "owner" && !colleague && strings.EqualFold(cmp.Or(e.DataOwner, person), person) &&
		domain != "resource.calendar.google.com" && domain != "group.v.calendar.google.com"
}

// others lists the person's own calendars but the primary.
func (c *Calendar) others(ctx context.Context) (shelves []hosted.Shelf, err error) {
	var person string
	entries, err := rest.List[rest.GooglePage[entry]](ctx, c.api, base+"/users/me/calendarList?maxResults=250", rest.All, nil)
	for _, e := range entries {
		if e.Primary {
			person = e.ID
		}
	}
	for _, e := range entries {
		if !e.Primary && e.belongsTo(person) {
			shelves = append(shelves, hosted.Shelf{ID: e.ID, Name: e.Summary})
		}
	}
	return shelves, err
}

func (c *Calendar) list(ctx context.Context, shelf string, span calendar.Span, zone *time.Location) (events []calendar.Event, unread error) {
	query := url.Values{
		"singleEvents": {"true"}, "maxResults": {"2500"},
		"timeMin": {span.Start.UTC().Format(time.RFC3339)}, "timeMax": {span.End.UTC().Format(time.RFC3339)},
	}
	items, err := rest.List[rest.GooglePage[event]](ctx, c.api, eventsURL(shelf)+"?"+query.Encode(), rest.All,
		func(item event) bool { return !item.Gone() && item.Type != "workingLocation" })
	for _, item := range items {
		if e, err := item.read(shelf, zone); err != nil {
			unread = err
		} else {
			events = append(events, e)
		}
	}
	return events, cmp.Or(err, unread)
}

// Busy implements calendar.Directory.
func (c *Calendar) Busy(ctx context.Context, addresses []string, span calendar.Span) (map[string][]calendar.Span, error) {
	return hosted.Busy(ctx, addresses, span, busyBatch, c.freeBusy)
}

func (c *Calendar) freeBusy(ctx context.Context, addresses []string, span calendar.Span) (map[string][]calendar.Span, error) {
	type item struct {
		ID string `json:"id"`
	}
	question := struct {
		From  string `json:"timeMin"`
		To    string `json:"timeMax"`
		Items []item `json:"items"`
	}{From: span.Start.UTC().Format(time.RFC3339), To: span.End.UTC().Format(time.RFC3339)}
	for _, address := range addresses {
		question.Items = append(question.Items, item{address})
	}
	var answer struct {
		Calendars map[string]struct {
			Busy   []calendar.Span
			Errors []struct{}
		}
	}
	if err := c.api.Ask(ctx, base+"/freeBusy", question, &answer); err != nil {
		return nil, err
	}
	busy := map[string][]calendar.Span{}
	for address, known := range answer.Calendars {
		if len(known.Errors) == 0 {
			busy[strings.ToLower(address)] = known.Busy
		}
	}
	return busy, nil
}

func eventsURL(shelf string) string {
	return base + "/calendars/" + url.PathEscape(cmp.Or(shelf, "primary")) + "/events"
}

// An event's id is Google's own, followed by that of its calendar unless that is the primary.
func joinID(shelf, id string) string { return strings.TrimSuffix(id+"/"+shelf, "/") }

func eventURL(joined string) string {
	id, shelf, _ := strings.Cut(joined, "/")
	return eventsURL(shelf) + "/" + url.PathEscape(id)
}
