package calendar

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"chief/core"
	"chief/storage"
	"chief/tools"
	"chief/tools/calendar"
	"chief/tools/page"
	"chief/when"
	"chief/words"
)

const (
	maxTitle       = 200
	maxDescription = 4000
	plainTitle     = "Busy"
	// maxTaskBlock is the longest block that a task can make, and maxTaskBlocks how many all of a person's can in a day.
	maxTaskBlocks = 10
	maxTaskBlock  = 12 * time.Hour
)

func readOnly(s source) error {
	return core.Refusef("I can only read the %s, so nothing was changed and nobody was notified. To book, connect Google, Microsoft or CalDAV with /chief connect.", s.account.Label)
}

// length reads minutes.
func (in input) length(otherwise time.Duration) (time.Duration, error) {
	if in.Minutes < 0 || in.Minutes > maxDays*24*60 {
		return 0, core.Refusef("minutes is from 1 to %d days' worth.", maxDays)
	}
	return cmp.Or(time.Duration(in.Minutes)*time.Minute, otherwise), nil
}

// time reads when an event is to be. One that is moved keeps its length and, if only a day is given, its time of day.
func (in input) time(s *tools.Session, was calendar.Span) (span calendar.Span, err error) {
	now, zone := s.Actor.Asked(s.Store.Now()), s.Actor.Person.Location()
	if in.Action == moving && in.From == "" { // As in "move it to three".
		in.From, in.To = in.To, ""
	}
	start, dayEnd, err := when.Bound("from", in.From, now, zone)
	length, lengthErr := in.length(cmp.Or(was.End.Sub(was.Start), usualLength))
	switch wholeDay := !dayEnd.Equal(start); {
	case err != nil || lengthErr != nil:
		return span, core.Refusal(cmp.Or(err, lengthErr).Error())
	case in.From == "" && in.Minutes > 0 && in.Action == moving:
		start = was.Start
	case in.From == "", wholeDay && in.Action == creating && (in.Minutes > 0 || len(in.With) > 0):
		return span, core.Refusal("Give the start in from, with its time of day. free finds one.")
	case wholeDay && in.Action == moving:
		hour, minute, _ := was.Start.In(zone).Clock()
		start = time.Date(start.Year(), start.Month(), start.Day(), hour, minute, 0, 0, zone)
		if onTheClock := when.Wall(was.End, zone).Sub(when.Wall(was.Start, zone)); onTheClock%day == 0 && in.Minutes == 0 && onTheClock > 0 {
			length = start.AddDate(0, 0, int(onTheClock/day)).Sub(start) // Whole days stay whole when the clocks change.
		}
	case wholeDay:
		length = dayEnd.Sub(start)
	}
	start = start.Truncate(time.Minute)
	if span = (calendar.Span{Start: start, End: start.Add(length)}); in.To != "" {
		if _, span.End, err = when.Bound("to", in.To, now, zone); err != nil {
			return span, core.Refusal(err.Error())
		}
		span.End = span.End.Truncate(time.Minute)
	}
	switch {
	case !span.Start.Before(span.End) || span.End.Sub(span.Start) > maxDays*day:
		err = core.Refusef("An event ends after it begins, and within %d days.", maxDays)
	case in.To != "" && in.Minutes > 0 && span.End.Sub(span.Start) != length:
		err = core.Refusal("to and minutes disagree. Give only one of them; to choose a time within a range, use free.")
	case !span.End.After(s.Store.Now()):
		err = core.Refusef("%s is in the past. Do not pick another time: ask the person which they mean.", when.Format(span.Start, zone))
	}
	return span, err
}

// draft is a new event without its time.
func (c *Calendars) draft(ctx context.Context, s *tools.Session, in input, guests []core.Person) (p proposal, _ error) {
	sources, err := c.sourcesOf(ctx, s.Actor.Person)
	switch nameless := slices.IndexFunc(guests, func(g core.Person) bool { return g.Email == "" }); {
	case err != nil || len(sources) == 0:
		return p, cmp.Or(err, error(errNoCalendar))
	case nameless >= 0:
		return p, core.Refusef("There is no mail address in the profile of %s. Ask for one.", guests[nameless].Name)
	case utf8.RuneCountInString(in.Description) > maxDescription:
		return p, core.Refusef("A description can have at most %s characters.", words.Number(maxDescription))
	}
	title := plainTitle
	if len(guests) > 0 {
		title = s.Actor.Person.Name + " / " + labels(guests)
	}
	p = proposal{Action: creating, Title: words.Line(cmp.Or(strings.TrimSpace(in.Title), title), maxTitle), Location: words.Line(in.Location, maxTitle), Description: in.Description}
	if len(guests) == 0 && s.Guarded() {
		p.guard(s.Store.Read(ctx), s)
	}
	err = p.address(ctx, s, sources[0], guests, nil)
	return p, err
}

// guard is for a block that follows outside text. Nobody approves one, colleagues may see the calendar, and its programs make any address a link.
func (p *proposal) guard(r storage.Reader, s *tools.Session) {
	if p.Private = true; !s.Run.Attended() { // Delegates see private events too, and nobody is there to undo this one.
		p.Title, p.Location, p.Description = plainTitle, "", ""
	}
	p.Held = slices.ContainsFunc(page.Addresses(words.Lines(p.Title, p.Location, p.Description)), func(address string) bool {
		link := "[a link](<" + address + ">)"
		return s.ForOwner(r, link) != link // The model has made it up.
	})
}

// plainBlock reports whether an event is such as a task makes. No task starts before one, or it could feed itself.
func (e event) plainBlock() bool {
	return e.Title == plainTitle && e.Private && e.Own && len(e.Guests) == 0
}

func (c *Calendars) create(ctx context.Context, s *tools.Session, in input) (tools.Commit, error) {
	span, err := in.time(s, calendar.Span{})
	if err != nil {
		return nil, err
	} else if !s.Run.Attended() && span.End.Sub(span.Start) > maxTaskBlock {
		return nil, core.Refusef("A scheduled run can block at most %.0f hours at once.", maxTaskBlock.Hours())
	}
	guests, err := named(ctx, s, in.With)
	if err != nil {
		return nil, err
	}
	p, err := c.draft(ctx, s, in, guests)
	if p.To = span; err != nil {
		return nil, err
	}
	return c.commit(ctx, s, p), nil
}

var responses = map[string]calendar.Response{
	"accept": calendar.Accepted, "accepted": calendar.Accepted, "yes": calendar.Accepted,
	"decline": calendar.Declined, "declined": calendar.Declined, "no": calendar.Declined,
	"tentative": calendar.Tentative, "maybe": calendar.Tentative,
}

// alter moves, cancels or responds to an event.
func (c *Calendars) alter(ctx context.Context, s *tools.Session, in input) (tools.Commit, error) {
	e, from, err := c.find(ctx, s.Actor.Person, in.ID)
	if err != nil {
		return nil, err
	}
	p, err := change(ctx, s, in, e, from)
	if err == nil && in.Action == moving {
		p.To, err = in.time(s, e.Span)
	}
	if err != nil {
		return nil, err
	}
	return c.commit(ctx, s, p), nil
}

// change is what is to be done to an event, without its new time.
func change(ctx context.Context, s *tools.Session, in input, e event, from source) (proposal, error) {
	p := proposal{
		Action: in.Action, Event: e.ID, Matter: e.mark(), Was: e.Span, Title: e.name(), Location: e.Location, Private: e.Private,
		Response: responses[strings.ToLower(strings.TrimSpace(in.Response))],
	}
	switch {
	case from.readOnly():
		return p, readOnly(from)
	case in.Action == responding && e.Own:
		return p, core.Refusal("That is the person's own event, so there is nothing to respond to. They can move or cancel it.")
	case in.Action == responding && p.Response == "":
		return p, core.Refusal("Give response: accept, decline or tentative.")
	case in.Action == responding:
		e.Guests = []calendar.Guest{e.Organiser}
	case !e.Own:
		return p, core.Refusal("Only its organiser can move or cancel that event. The person can decline it, with respond.")
	case in.Action == cancelling && len(e.Guests) == 0: // Undo makes the event anew, and a draft cannot say all that an event can.
		p.Description, p.Held = e.Description, e.AllDay || e.Away || e.Free || e.Furnished || e.Link != ""
	}
	guests, err := guestsOf(ctx, s, e)
	if err = cmp.Or(err, p.address(ctx, s, from, guests, e.Guests)); p.passesOnWords() {
		p.Description = e.Description
	}
	return p, err
}

type changeOutput struct {
	tools.Held
	Title string   `json:"title"`
	Start string   `json:"start,omitempty"`
	End   string   `json:"end,omitempty"`
	Notes []string `json:"tell_the_person,omitempty"`
}

// commit proposes a change, with a word on what it would clash with in the person's own calendars.
func (c *Calendars) commit(ctx context.Context, s *tools.Session, p proposal) tools.Commit {
	out, there := changeOutput{Title: p.Title}, false
	if zone := s.Actor.Person.Location(); !p.To.Start.IsZero() {
		out.Start, out.End = p.To.Start.In(zone).Format(modelTime), p.To.End.In(zone).Format(modelTime)
		found, _ := c.readOwn(ctx, s.Actor.Person, p.To) // The warning is a courtesy, and nothing says that the time is free.
		clashes := slices.DeleteFunc(found.Events, func(e event) bool { return !e.blocks() || !e.Overlaps(p.To) || e.mark() == p.Matter })
		if len(clashes) > 0 {
			p.Clash = "You have “" + clashes[0].name() + "” then."
		}
		there = slices.ContainsFunc(clashes, func(e event) bool { return e.Title == p.Title && e.Equal(p.To) })
	}
	out.Notes = present(p.Clash, p.untold())
	return func(tx *storage.Tx) (_ any, err error) {
		if there && p.Action == creating && len(p.Guests) == 0 {
			return nil, core.Repeat{Refusal: "Exactly that is in the calendar already. It was not added again."}
		} else if !s.Run.Attended() {
			err = checkTaskBlocks(tx.Reader, s.Actor.Person.ID)
		}
		if err == nil {
			out.Held, err = propose(tx, s.Actor, p)
		}
		return out, err
	}
}

// present leaves out the texts that are empty.
func present(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// checkTaskBlocks keeps a person's tasks, however many and whatever they have read, from filling the calendar.
func checkTaskBlocks(r storage.Reader, person string) error {
	made, err := storage.One[int](r, `SELECT count(*) FROM deliveries JOIN runs ON runs.id = deliveries.run_id
		WHERE deliveries.purpose = 'result' AND deliveries.owner = $1 AND deliveries.lane = $2 AND deliveries.created_at > $3 AND runs.task_id <> ''`, person, placeOf(person, false).Key(), r.Now.Add(-day))
	if err == nil && made >= maxTaskBlocks {
		return core.Refusef("A person's tasks can make at most %d blocks in a day.", maxTaskBlocks)
	}
	return err
}
