package calendar

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"chief/accounts"
	"chief/core"
	"chief/tools/calendar"
	"chief/tools/calendar/caldav"
	"chief/tools/calendar/google"
	"chief/tools/calendar/ics"
	"chief/tools/calendar/microsoft"
	"chief/words"
)

const (
	// patience is how long one slow calendar may hold up the others.
	patience = 30 * time.Second

	errNoCalendar = core.Refusal("No calendar is connected. Connect one with /chief connect.")
)

// source is the calendars of one account.
type source struct {
	calendar.Source
	account accounts.Account
}

func (s source) readOnly() bool { return s.account.Kind == accounts.Feed }

func (c *Calendars) open(a accounts.Account) source {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.opened[a.ID]
	if s.account == a {
		return s
	}
	s.account = a
	switch client := c.keeper.Client(a); a.Kind {
	case accounts.Google:
		s.Source = google.New(client)
	case accounts.Microsoft:
		s.Source = microsoft.New(client)
	case accounts.CalDAV:
		server := caldav.New(client, a.Location, a.Address)
		s.Source, server.Now = server, c.store.Now
	default:
		feed := ics.NewFeed(client, a.Location, a.Address)
		s.Source, feed.Now, feed.Cache = feed, c.store.Now, &c.feeds
	}
	c.opened[a.ID] = s
	return s
}

func (c *Calendars) close(account string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.opened, account)
}

// sourcesOf returns a person's calendars, those to book in first: the one at their work address, and feeds last.
func (c *Calendars) sourcesOf(ctx context.Context, person core.Person) (sources []source, err error) {
	list, err := c.keeper.List(c.store.Read(ctx), person.ID, accounts.Calendar)
	for _, a := range list {
		sources = append(sources, c.open(a))
	}
	rank := func(s source) int {
		return slices.Index([]bool{!s.readOnly() && strings.EqualFold(s.account.Address, person.Email), !s.readOnly(), true}, true)
	}
	slices.SortStableFunc(sources, func(a, b source) int { return cmp.Compare(rank(a), rank(b)) })
	return sources, err
}

// event is an occurrence in one of a person's accounts.
type event struct {
	calendar.Event
	Account string
	// Unconfirmed is set if it is only remembered, because its calendar cannot be read.
	Unconfirmed bool `json:",omitempty"`
}

func (e event) declined() bool { return !e.Own && e.Response == calendar.Declined }

// away leaves out the invitations with which colleagues announce their own holidays. It goes by
// length, since Google keeps such days as times, which may be the midnights of another zone.
func (e event) away() bool { return e.Away && e.Own && e.End.Sub(e.Start) >= day-time.Hour }

func (e event) blocks() bool { return e.away() || !e.Free && !e.declined() }

func (e event) name() string { return cmp.Or(words.Line(e.Title, maxTitle), "(no title)") }

// A reading is what a person's calendars hold in a span.
type reading struct {
	// Events are in order, and have each meeting once.
	Events []event
	// Unread says, by account, why its events are missing or may be.
	Unread map[string]string
}

func (r reading) troubles() []string { return slices.Sorted(maps.Values(r.Unread)) }

// readOwn is read for a person's own eyes. It refuses if they have no calendar.
func (c *Calendars) readOwn(ctx context.Context, person core.Person, span calendar.Span) (reading, error) {
	sources, err := c.sourcesOf(ctx, person)
	if err != nil || len(sources) == 0 {
		return reading{}, cmp.Or(err, error(errNoCalendar))
	}
	return read(ctx, sources, span, person.Location()), ctx.Err()
}

// read asks all sources at once.
func read(ctx context.Context, sources []source, span calendar.Span, zone *time.Location) reading {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found, faults := make([][]calendar.Event, len(sources)), make([]error, len(sources))
	var asking sync.WaitGroup
	for i, s := range sources {
		asking.Go(func() {
			faults[i] = core.Contain(func() (err error) { found[i], err = s.Events(ctx, span, zone); return err })
		})
	}
	asking.Wait()
	all := reading{Unread: map[string]string{}}
	for i, s := range sources {
		for _, e := range found[i] {
			all.Events = append(all.Events, event{Event: e, Account: s.account.ID})
		}
		if faults[i] != nil {
			all.Unread[s.account.ID] = "I could not read your " + s.account.Label + ", so its events may be missing. " + explain(faults[i])
		}
	}
	all.Events = merged(all.Events)
	return all
}

// explain makes a sentence of an engine's error, which holds no secret and no event's words.
func explain(err error) string {
	why := err.Error()
	if refusal, ok := errors.AsType[core.Refusal](err); ok {
		why = string(refusal)
	} else if errors.Is(err, context.DeadlineExceeded) {
		why = "it did not answer in time"
	}
	return words.Sentence(words.Line(why, 300))
}

// merged orders events, and keeps the first copy of a meeting that is in several accounts. Providers
// do not all keep its UID, so the same title at the same time counts too, unless only one of the two blocks that time.
func merged(events []event) []event {
	type mark struct {
		uid, title string
		start, end int64
		blocks     bool
	}
	firstIn := make(map[mark]string, 2*len(events))
	events = slices.DeleteFunc(events, func(e event) (copied bool) {
		start := e.Start.Unix()
		for _, m := range []mark{{uid: cmp.Or(e.UID, e.Account+e.ID), start: start}, {title: e.Title, start: start, end: e.End.Unix(), blocks: e.blocks()}} {
			firstIn[m] = cmp.Or(firstIn[m], e.Account)
			copied = copied || firstIn[m] != e.Account
		}
		return copied
	})
	slices.SortStableFunc(events, func(a, b event) int { return a.Compare(b.Span) })
	return events
}
