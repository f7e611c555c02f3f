// Package microsoft reads and changes a person's Microsoft 365 calendars.
package microsoft

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"chief/tools/calendar"
	"chief/tools/calendar/internal/hosted"
	"chief/tools/rest"
)

const (
	me        = rest.Graph + "/me"
	busyBatch = 20
	slot      = 15 * time.Minute
)

// Calendar is a calendar.Book and a calendar.Directory.
type Calendar struct{ api *rest.Client }

// New returns the calendars of the person for whom the client signs in.
func New(client *http.Client) *Calendar { return &Calendar{rest.NewGraph(client)} }

// Events implements calendar.Source.
func (c *Calendar) Events(ctx context.Context, span calendar.Span, zone *time.Location) ([]calendar.Event, error) {
	owner, others, err := c.calendars(ctx)
	return hosted.Gather(others, err, span, func(shelf hosted.Shelf, span calendar.Span) (events []calendar.Event, err error) {
		items, err := c.view(ctx, shelf.ID, span)
		for _, item := range slices.DeleteFunc(items, event.Gone) {
			if e, unread := item.read(owner, zone); unread != nil {
				err = unread
			} else {
				events = append(events, e)
			}
		}
		return events, err
	})
}

// calendars finds the person's address, and their own calendars but the default. Holidays and birthdays are theirs
// too, but cannot be edited.
func (c *Calendar) calendars(ctx context.Context) (owner string, others []hosted.Shelf, err error) {
	type entry struct {
		ID, Name                   string
		IsDefaultCalendar, CanEdit bool
		Owner                      mailbox
	}
	entries, err := rest.List[rest.GraphPage[entry]](ctx, c.api, me+"/calendars?$top=100", rest.All, nil)
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.IsDefaultCalendar }); i >= 0 {
		owner = entries[i].Owner.Address
	}
	for _, e := range entries {
		if !e.IsDefaultCalendar && e.CanEdit && strings.EqualFold(e.Owner.Address, owner) {
			others = append(others, hosted.Shelf{ID: e.ID, Name: e.Name})
		}
	}
	if owner == "" {
		var person struct{ Mail, UserPrincipalName string }
		_ = c.api.Get(ctx, me, &person) // At worst they are listed among their own guests.
		owner = cmp.Or(person.Mail, person.UserPrincipalName)
	}
	return owner, others, err
}

// view lists a calendar's occurrences in a span.
func (c *Calendar) view(ctx context.Context, shelf string, span calendar.Span) ([]event, error) {
	address := me
	if shelf != "" {
		address += "/calendars/" + url.PathEscape(shelf)
	}
	address += "/calendarView?$top=250&startDateTime=" + utc(span.Start).DateTime + "Z&endDateTime=" + utc(span.End).DateTime + "Z"
	return rest.List[rest.GraphPage[event]](ctx, c.api, address, rest.All, nil)
}

// Busy implements calendar.Directory.
func (c *Calendar) Busy(ctx context.Context, addresses []string, span calendar.Span) (map[string][]calendar.Span, error) {
	return hosted.Busy(ctx, addresses, span, busyBatch, c.schedules)
}

func (c *Calendar) schedules(ctx context.Context, addresses []string, span calendar.Span) (map[string][]calendar.Span, error) {
	start := span.Start.Truncate(slot)
	question := struct {
		Schedules []string `json:"schedules"`
		Start     moment   `json:"startTime"`
		End       moment   `json:"endTime"`
		Interval  int      `json:"availabilityViewInterval"`
	}{addresses, utc(start), utc(span.End.Add(slot - 1).Truncate(slot)), int(slot.Minutes())}
	var answer rest.GraphPage[schedule]
	if err := c.api.Ask(ctx, me+"/calendar/getSchedule", question, &answer); err != nil {
		return nil, err
	}
	busy := map[string][]calendar.Span{}
	for _, s := range answer.Value {
		if spans, known := s.busy(start); known {
			busy[strings.ToLower(s.ScheduleID)] = slices.DeleteFunc(spans, func(b calendar.Span) bool { return !b.Overlaps(span) })
		}
	}
	return busy, nil
}

// schedule is one person's time. Its items may come with their subjects, which are not read.
type schedule struct {
	ScheduleID, AvailabilityView string
	ScheduleItems                []struct {
		Status     string
		Start, End moment
	}
	Error *struct{}
}

// busy takes exact times from the items or, where they are withheld, slots from the view.
func (s schedule) busy(start time.Time) (spans []calendar.Span, known bool) {
	for _, item := range s.ScheduleItems {
		span, err := event{Start: item.Start, End: item.End}.span(time.UTC)
		if err != nil {
			return nil, false
		}
		if !free(item.Status) {
			spans = append(spans, span)
		}
	}
	for i, digit := range s.AvailabilityView {
		if from := start.Add(time.Duration(i) * slot); len(s.ScheduleItems) == 0 && digit != '0' && digit != '4' {
			spans = append(spans, calendar.Span{Start: from, End: from.Add(slot)})
		}
	}
	return spans, s.Error == nil && (s.ScheduleItems != nil || s.AvailabilityView != "")
}
