package calendar

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/tools"
	"chief/tools/calendar"
	"chief/when"
	"chief/words"
)

const (
	// linesOfADay is how many events a list of one day has, and linesInOverview how many App Home has room for.
	linesOfADay     = 200
	linesInOverview = 25
)

func dayOf(now time.Time, person core.Person) calendar.Span {
	return calendar.Span{Start: core.DayStart(now, person, 0), End: core.DayStart(now, person, 1)}
}

// on returns what a person has in a span, which is not what they have declined.
func (r reading) on(span calendar.Span) []event {
	return slices.DeleteFunc(slices.Clone(r.Events), func(e event) bool { return e.declined() || !e.Within(span) })
}

// lines lists a day, after the calendars that could not be read. A day is called empty only if all could.
func (r reading) lines(day calendar.Span, zone *time.Location, limit int) []string {
	lines, events := r.troubles(), r.on(day)
	for _, e := range events[:min(len(events), limit)] {
		lines = append(lines, e.line(day, zone))
	}
	if len(events) > limit {
		lines = append(lines, bot.AndMore(len(events)-limit, "after these").Status)
	} else if len(lines) == 0 {
		lines = []string{"Nothing is in your calendar."}
	}
	return lines
}

func (e event) line(day calendar.Span, zone *time.Location) string {
	clock := func(t time.Time) string {
		if t.Before(day.Start) || t.After(day.End) {
			return t.In(zone).Format("Mon 15:04")
		}
		return t.In(zone).Format("15:04")
	}
	parts := []string{clock(e.Start) + "–" + clock(e.End), e.name(), words.Line(e.Location, 60)}
	if e.AllDay {
		parts[0] = "All day"
	} else if e.Start.Equal(e.End) {
		parts[0] = clock(e.Start)
	}
	return strings.Join(present(append(parts, e.standing())...), " · ")
}

// standing is what sets an event apart from one that its person will attend.
func (e event) standing() string {
	switch {
	case e.away():
		return "away"
	case e.Own || e.Response == calendar.Accepted:
		return ""
	case e.Response == calendar.Unanswered:
		return "not answered"
	}
	return string(e.Response)
}

// readDay reads the day that a person names.
func (c *Calendars) readDay(ctx context.Context, person core.Person, text string, now time.Time) (day calendar.Span, found reading, err error) {
	if day.Start, day.End, err = when.Day(text, now, person.Location()); err != nil {
		return day, found, core.Refusal(words.Sentence(err.Error()))
	}
	found, err = c.readOwn(ctx, person, day)
	return day, found, err
}

func (c *Calendars) agendaCommand(m bot.Message) bot.Errand {
	return func(ctx context.Context, _ *tools.Session) (bot.Handler, error) {
		day, found, err := c.readDay(ctx, m.Person, m.Text, m.Written)
		return func(bot.Request, string) (string, error) {
			return words.Lines(day.Start.Format("Monday 2 January 2006"), words.Bullets(found.lines(day, m.Person.Location(), linesOfADay)...)), nil
		}, err
	}
}

// today is the agenda in the briefing.
func (c *Calendars) today(ctx context.Context, r storage.Reader, actor core.Actor) (core.Section, error) {
	section := core.Section{Title: "Your calendar"}
	day, found, err := c.readDay(ctx, actor.Person, "", r.Now)
	if errors.Is(err, errNoCalendar) {
		return section, nil
	}
	for _, line := range found.lines(day, actor.Person.Location(), linesOfADay) {
		section.Items = append(section.Items, core.Face{Today: line})
	}
	return section, err
}

// overview shows the day as the last look found it, since an overview cannot wait for the network.
func overview(r storage.Reader, actor core.Actor, _ int) (core.Section, error) {
	section, day := core.Section{Title: "Today in your calendar"}, dayOf(r.Now, actor.Person)
	seen, err := lastSeen(r, actor.Person.ID)
	if errors.Is(err, storage.ErrNotFound) {
		return section, nil
	}
	lines := []string{"I am reading your calendar."}
	if !seen.Until.Before(day.End) {
		lines = seen.lines(day, actor.Person.Location(), linesInOverview)
	}
	section.Items = []core.Face{{Lines: lines}}
	return section, err
}

// AgendaDay is one day of all of a person's calendars.
type AgendaDay struct {
	Day       string        `json:"day" format:"date"`
	Connected bool          `json:"connected" doc:"False if you have connected no calendar."`
	Events    []AgendaEvent `json:"events" nullable:"false"`
	Unread    []string      `json:"unread" nullable:"false" doc:"A sentence for each calendar that could not be read. With any, the day may be fuller than it looks."`
}

// AgendaEvent is an event in an AgendaDay.
type AgendaEvent struct {
	Title    string    `json:"title"`
	Start    time.Time `json:"start"`
	End      time.Time `json:"end"`
	AllDay   bool      `json:"all_day"`
	Location string    `json:"location,omitempty"`
	Line     string    `json:"line" doc:"The event as /chief agenda lists it."`
}

type agendaInput struct {
	Day string `query:"day" maxLength:"100" doc:"Such as 2027-01-15, tomorrow or Friday. By default today."`
}

func (c *Calendars) addRoutes(a api.API, _ *bot.Bot) {
	api.Handle(a, api.Op("GET /calendar", "getCalendarDay", "Read a day of your calendars"), func(ctx context.Context, caller api.Caller, in *agendaInput) (*api.Response[AgendaDay], error) {
		day, found, err := c.readDay(ctx, caller.Person, in.Day, c.store.Now())
		if err != nil && !errors.Is(err, errNoCalendar) {
			return nil, err
		}
		agenda := AgendaDay{Day: day.Start.Format(time.DateOnly), Connected: err == nil, Events: []AgendaEvent{}, Unread: append([]string{}, found.troubles()...)}
		for _, e := range found.on(day) {
			agenda.Events = append(agenda.Events, AgendaEvent{e.name(), e.Start, e.End, e.AllDay, e.Location, e.line(day, caller.Person.Location())})
		}
		return &api.Response[AgendaDay]{Body: agenda}, nil
	})
}
