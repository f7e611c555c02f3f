package microsoft

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"chief/core"
	"chief/tools/calendar"
	"chief/tools/calendar/internal/hosted"
	"chief/tools/rest"
)

func eventURL(id string) string { return me + "/events/" + url.PathEscape(id) }

// Event implements calendar.Book.
func (c *Calendar) Event(ctx context.Context, id string, zone *time.Location) (calendar.Event, error) {
	var found event
	if err := hosted.With(ctx, c.api, eventURL(id), func(e event) error { found = e; return nil }); err != nil {
		return calendar.Event{}, err
	}
	var owner string
	if !found.own() {
		owner, _, _ = c.calendars(ctx)
	}
	return found.read(owner, zone)
}

// Create implements calendar.Book. An event with guests and no place gets a call.
func (c *Calendar) Create(ctx context.Context, key string, d calendar.Draft) (calendar.Event, error) {
	wanted := event{
		Transaction: hosted.Token(key), Subject: d.Title, Body: body{"text", d.Description}, Location: location{d.Location},
		Start: utc(d.Start), End: utc(d.End), Online: len(d.Guests) > 0 && d.Location == "",
	}
	if d.Private {
		wanted.Sensitivity = "private"
	}
	for _, guest := range d.Guests {
		wanted.Attendees = append(wanted.Attendees, attendee{Type: "required", Mailbox: mailbox{guest.Name, guest.Address}})
	}
	var made event
	err := rest.Retry(ctx, func() error {
		// Graph does not say for how long it remembers a transaction.
		there, err := c.view(ctx, "", d.Span)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(there, func(e event) bool { return e.Transaction == wanted.Transaction }); i >= 0 {
			made = there[i]
			return nil
		}
		return c.api.Once(ctx, rest.Request{Method: http.MethodPost, URL: me + "/events", Body: wanted}, &made)
	})
	if err != nil {
		return calendar.Event{}, err
	}
	return made.read("", cmp.Or(d.Zone, time.UTC))
}

// Move implements calendar.Book. Whole days that move to whole days stay so.
func (c *Calendar) Move(ctx context.Context, id string, to calendar.Span) error {
	zone := to.Start.Location()
	return hosted.With(ctx, c.api, eventURL(id), func(e event) error {
		if !e.own() {
			return hosted.ErrNotOrganiser
		}
		if now, err := e.span(zone); err != nil || now.Equal(to) {
			return err
		}
		change := event{Start: utc(to.Start), End: utc(to.End)}
		if e.AllDay && hosted.WholeDays(to, zone) {
			midnight := func(t time.Time) moment { return moment{t.In(zone).Format(time.DateOnly) + "T00:00:00", zone.String()} }
			change = event{Start: midnight(to.Start), End: midnight(to.End), AllDay: true}
		}
		return c.api.Once(ctx, rest.Request{Method: http.MethodPatch, URL: eventURL(id), Body: change}, nil)
	})
}

// Cancel implements calendar.Book.
func (c *Calendar) Cancel(ctx context.Context, id string) error {
	return hosted.UnlessGone(hosted.With(ctx, c.api, eventURL(id), func(e event) error {
		switch {
		case !e.own():
			return hosted.ErrNotOrganiser
		case len(e.Attendees) == 0:
			return c.api.Once(ctx, rest.Request{Method: http.MethodDelete, URL: eventURL(id)}, nil)
		}
		return c.api.Once(ctx, rest.Request{Method: http.MethodPost, URL: eventURL(id) + "/cancel", Body: struct{}{}}, nil)
	}))
}

var verbs = map[calendar.Response]string{
	calendar.Accepted: "accept", calendar.Tentative: "tentativelyAccept", calendar.Declined: "decline",
}

// Respond implements calendar.Book.
func (c *Calendar) Respond(ctx context.Context, id string, response calendar.Response) error {
	err := hosted.With(ctx, c.api, eventURL(id), func(e event) error {
		switch {
		case e.own():
			return hosted.ErrNotGuest
		case responses[e.Status.Response] == response:
			return nil
		case verbs[response] == "":
			return core.Refusal("a response can be changed, but not taken back")
		}
		// Graph refuses to send a response that the organiser has not asked for.
		reply := struct {
			Send bool `json:"sendResponse"`
		}{e.WantsReply == nil || *e.WantsReply}
		return c.api.Once(ctx, rest.Request{Method: http.MethodPost, URL: eventURL(id) + "/" + verbs[response], Body: reply}, nil)
	})
	if response == calendar.Declined { // Declining takes the event out of the calendar.
		return hosted.UnlessGone(err)
	}
	return err
}
