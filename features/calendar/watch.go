package calendar

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"chief/accounts"
	"chief/bot"
	"chief/colleagues"
	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools/calendar"
	"chief/tools/calendar/ics"
	"chief/words"
)

// Each person with a calendar has a row that says when to look at it next. A look feeds the overview,
// the days away and the tasks that start before meetings, and one falls just before each firing.

const (
	// lookGap makes 216,000 regular looks a day at most.
	lookGap = 400 * time.Millisecond
	// A look reads as far ahead as a task can start before a meeting, and keeps daysKept days.
	lookAhead = scheduler.MaxLead + day
	daysKept  = 2
)

// A sight is what the last look left.
type sight struct {
	// The reading is whole up to Until. Of later events it has those that say that the person is away.
	reading
	Until time.Time
	accounts.Reach
	// RestoredAt is set from a restore until all calendars have been read.
	RestoredAt time.Time `json:",omitzero"`
	// Fired has, by task and meeting, when the meeting was to begin as the task ran for it.
	Fired map[string]time.Time
}

// Scan implements sql.Scanner.
func (s *sight) Scan(src any) error { return core.ScanJSON(s, src) }

func lastSeen(r storage.Reader, person string) (sight, error) {
	return storage.One[sight](r, `SELECT seen FROM calendars WHERE id = $1`, person)
}

func (c *Calendars) accountChanged(tx *storage.Tx, a accounts.Account) error {
	if a.Use != accounts.Calendar {
		return nil
	}
	c.close(a.ID)
	return tx.Exec(`INSERT INTO calendars (id, look_at, seen) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET look_at = $2`,
		a.Owner, tx.Now, storage.AsJSON(sight{Reach: accounts.Reach{WholeAt: tx.Now}}))
}

func (s sight) save(tx *storage.Tx, person string) error {
	return tx.Exec(`UPDATE calendars SET seen = $2 WHERE id = $1`, person, storage.AsJSON(s))
}

// seeAfresh keeps a restored chief from owning up to meetings that it may well have dealt with since its backup, and from running for them again.
func seeAfresh(tx *storage.Tx) error {
	people, err := storage.Many[string](tx.Reader, `SELECT id FROM calendars`)
	for _, person := range people {
		seen, seenErr := lastSeen(tx.Reader, person)
		seen.Reach, seen.RestoredAt = accounts.Reach{WholeAt: tx.Now}, tx.Now
		err = cmp.Or(err, seenErr, seen.save(tx, person), lookNow(tx, person))
	}
	return err
}

func lookNow(tx *storage.Tx, person string) error { return lookBy(tx, person, tx.Now) }

func lookBy(tx *storage.Tx, person string, at time.Time) error {
	tx.Needs(person)
	return tx.Exec(`UPDATE calendars SET look_at = $2 WHERE id = $1 AND look_at > $2`, person, at)
}

func (c *Calendars) look(ctx context.Context, b *bot.Bot, person core.Person) (func(*storage.Tx) error, error) {
	before, err := lastSeen(c.store.Read(ctx), person.ID)
	sources, sourcesErr := c.sourcesOf(ctx, person)
	tasks, tasksErr := scheduler.Listening(c.store.Read(ctx), scheduler.BeforeMeeting, person.ID)
	switch err = cmp.Or(sourcesErr, tasksErr, err); {
	case errors.Is(err, storage.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case len(sources) == 0:
		return func(tx *storage.Tx) error { return c.stopWatching(tx, person, tasks) }, nil
	}
	seen, since := c.see(ctx, person, sources, before)
	due, next, err := c.firings(c.store.Read(ctx), b, person, tasks, &seen, since)
	return func(tx *storage.Tx) (err error) {
		if !next.IsZero() {
			err = lookBy(tx, person.ID, next)
		}
		return cmp.Or(err, fire(tx, person, due), keep(tx, person, before, seen, len(tasks) > 0))
	}, cmp.Or(ctx.Err(), err)
}

// see reads a person's calendars, from where they were last seen whole. For one that cannot be read, it goes by what it held before.
func (c *Calendars) see(ctx context.Context, person core.Person, sources []source, before sight) (seen sight, since time.Time) {
	now := c.store.Now()
	if since = earlier(before.WholeAt, now); now.Sub(since) > day { // The clock may have been set back.
		since = now.Add(-day)
	}
	for _, s := range sources {
		if feed, ok := s.Source.(*ics.Feed); ok {
			feed.Expire()
		}
	}
	seen = sight{Until: core.DayStart(now, person, daysKept), Reach: before.Reach, RestoredAt: before.RestoredAt, Fired: map[string]time.Time{}}
	maps.Copy(seen.Fired, before.Fired)
	seen.reading = read(ctx, sources, calendar.Span{Start: earlier(since, core.DayStart(now, person, 0)), End: now.Add(lookAhead)}, person.Location())
	if len(seen.Unread) == 0 {
		seen.Reach = accounts.Reach{WholeAt: now}
		return seen, since
	}
	for _, old := range before.Events {
		if seen.Unread[old.Account] != "" && !slices.ContainsFunc(seen.Events, func(e event) bool { return e.Account == old.Account && e.ID == old.ID }) {
			old.Unconfirmed = true
			seen.Events = append(seen.Events, old)
		}
	}
	seen.Events = merged(seen.Events)
	return seen, since
}

// keep stores a sight, and has what depends on it follow.
func keep(tx *storage.Tx, person core.Person, before, seen sight, listens bool) (err error) {
	today, zone := dayOf(tx.Now, person), person.Location()
	if !seen.Until.Equal(before.Until) || !slices.Equal(seen.lines(today, zone, linesInOverview), before.lines(today, zone, linesInOverview)) {
		tx.Touch(person.ID)
	}
	if away := seen.daysAway(); before.Until.IsZero() || !slices.EqualFunc(away, before.daysAway(), calendar.Span.Equal) {
		err = colleagues.SetCalendarAway(tx, person.ID, away)
	}
	if len(seen.Unread) == 0 {
		seen.RestoredAt = time.Time{}
	} else if listens {
		warning := words.Lines(append(seen.troubles(), "Until I can, your tasks that start before meetings may miss some. I keep trying.")...)
		err = cmp.Or(err, seen.Warn(tx, person.ID, warning))
	}
	events := seen.Events
	seen.Events = nil
	for _, e := range events {
		if e.End.After(today.Start) && (e.Start.Before(seen.Until) || e.away()) {
			e.Description, e.Guests = words.Cut(e.Description, briefly), e.Guests[:min(len(e.Guests), maxPeople)]
			seen.Events = append(seen.Events, e)
		}
	}
	return cmp.Or(err, seen.save(tx, person.ID))
}

func (r reading) daysAway() (spans []calendar.Span) {
	for _, e := range r.Events {
		if e.away() {
			spans = append(spans, e.Span)
		}
	}
	return spans
}

// stopWatching forgets all that came from a person's calendars, unless they have just connected another.
func (c *Calendars) stopWatching(tx *storage.Tx, person core.Person, tasks []scheduler.Task) error {
	if list, err := c.keeper.List(tx.Reader, person.ID, accounts.Calendar); err != nil || len(list) > 0 {
		return err
	}
	tx.Touch(person.ID)
	err := cmp.Or(tx.Exec(`DELETE FROM calendars WHERE id = $1`, person.ID), colleagues.SetCalendarAway(tx, person.ID, nil))
	if err != nil || len(tasks) == 0 || !person.Active {
		return err
	}
	return ledger.Tell(tx, person.ID, ledger.Body{Plain: "Your tasks that start before meetings will not run until you connect a calendar again."})
}
