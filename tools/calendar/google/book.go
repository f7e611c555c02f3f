package google

import (
	"cmp"
	"context"
	"html"
	"net/http"
	"slices"
	"strings"
	"time"

	"chief/tools/calendar"
	"chief/tools/calendar/internal/hosted"
	"chief/tools/rest"
)

// notify has guests told of a change. Otherwise those at Google are not.
const notify = "?sendUpdates=all"

// Event implements calendar.Book.
func (c *Calendar) Event(ctx context.Context, id string, zone *time.Location) (calendar.Event, error) {
	_, shelf, _ := strings.Cut(id, "/")
	var found calendar.Event
	err := hosted.With(ctx, c.api, eventURL(id), func(e event) (err error) {
		found, err = e.read(shelf, zone)
		return err
	})
	return found, err
}

func (c *Calendar) patch(ctx context.Context, id, etag string, change event) error {
	return c.api.Once(ctx, rest.Request{Method: http.MethodPatch, URL: eventURL(id) + notify, Body: change, IfMatch: etag}, nil)
}

// Create implements calendar.Book. If the key's event has been made and since cancelled, it returns calendar.ErrGone.
func (c *Calendar) Create(ctx context.Context, key string, draft calendar.Draft) (calendar.Event, error) {
	draft.Zone = cmp.Or(draft.Zone, time.UTC)
	wanted := drafted(hosted.Token(key), draft)
	insert := rest.Request{Method: http.MethodPost, URL: eventsURL("") + notify + "&conferenceDataVersion=1", Body: &wanted}
	var made event
	err := rest.Retry(ctx, func() error {
		// Google does not promise to notice that an id is taken.
		if err := c.api.Once(ctx, rest.Request{Method: http.MethodGet, URL: eventURL(wanted.ID)}, &made); !rest.Is(err, http.StatusNotFound) {
			return err
		}
		err := c.api.Once(ctx, insert, &made)
		if rest.Is(err, http.StatusBadRequest) && wanted.Conference != nil { // An organisation may have turned Meet off.
			wanted.Conference = nil
			return c.api.Once(ctx, insert, &made)
		}
		return err
	})
	switch {
	case rest.Is(err, http.StatusGone), made.Gone():
		return calendar.Event{}, calendar.ErrGone
	case err != nil:
		return calendar.Event{}, err
	}
	return made.read("", draft.Zone)
}

// drafted writes a new event. One with guests and no place gets a call.
func drafted(id string, d calendar.Draft) event {
	e := event{
		ID: id, Summary: d.Title, Description: d.Description, Location: d.Location,
		Start: timed(d.Start.In(d.Zone), d.Zone.String()), End: timed(d.End.In(d.Zone), d.Zone.String()),
	}
	if strings.Contains(d.Description, "<") { // Google would take it for HTML.
		e.Description = html.EscapeString(d.Description)
	}
	if d.Private {
		e.Visibility = "private"
	}
	for _, guest := range d.Guests {
		e.Attendees = append(e.Attendees, attendee{Email: guest.Address, Name: guest.Name})
	}
	if len(d.Guests) > 0 && d.Location == "" {
		e.Conference = &conference{}
		e.Conference.Request.ID, e.Conference.Request.Solution.Type = id, "hangoutsMeet"
	}
	return e
}

// Move implements calendar.Book. Whole days that move to whole days stay so.
func (c *Calendar) Move(ctx context.Context, id string, to calendar.Span) error {
	zone := to.Start.Location()
	return hosted.With(ctx, c.api, eventURL(id), func(e event) error {
		if !e.own() && !e.GuestsModify {
			return hosted.ErrNotOrganiser
		}
		if now, err := e.read("", zone); err != nil || now.Equal(to) {
			return err
		}
		change := event{Start: timed(to.Start, e.Start.TimeZone), End: timed(to.End, e.End.TimeZone)}
		if e.Start.Date != nil && hosted.WholeDays(to, zone) {
			change.Start, change.End = moment{Date: new(to.Start.Format(time.DateOnly))}, moment{Date: new(to.End.In(zone).Format(time.DateOnly))}
		}
		return c.patch(ctx, id, e.ETag, change)
	})
}

// Cancel implements calendar.Book.
func (c *Calendar) Cancel(ctx context.Context, id string) error {
	return hosted.UnlessGone(hosted.With(ctx, c.api, eventURL(id), func(e event) error {
		if !e.own() {
			return hosted.ErrNotOrganiser
		}
		return c.api.Once(ctx, rest.Request{Method: http.MethodDelete, URL: eventURL(id) + notify}, nil)
	}))
}

// Respond implements calendar.Book.
func (c *Calendar) Respond(ctx context.Context, id string, response calendar.Response) error {
	return hosted.With(ctx, c.api, eventURL(id), func(e event) error {
		self := slices.IndexFunc(e.Attendees, func(a attendee) bool { return a.Self })
		switch {
		case self < 0 || e.own():
			return hosted.ErrNotGuest
		case e.Attendees[self].guest().Response == response:
			return nil
		}
		e.Attendees[self].Response = cmp.Or(string(response), "needsAction")
		return c.patch(ctx, id, e.ETag, event{Attendees: e.Attendees, Omitted: e.Omitted})
	})
}
