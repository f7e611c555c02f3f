package calendar

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"chief/accounts"
	"chief/bot"
	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/calendar"
	"chief/when"
	"chief/words"
)

const (
	// sameSitting is how far a meeting can move, after a task has run for it, without needing another run.
	sameSitting = time.Hour
	// outsiderWords are matched as if they were in the title of every meeting that has such a guest.
	outsiderWords = "with outsiders, outsider, external guests"
	loopsShown    = 20
)

// Trigger is what the scheduler needs for before_meeting.
func (c *Calendars) Trigger() scheduler.Source {
	return scheduler.Source{
		Offered: func(*tools.Session) bool { return c != nil },
		Check: func(ctx context.Context, s *tools.Session) error {
			list, err := c.keeper.List(s.Store.Read(ctx), s.Actor.Person.ID, accounts.Calendar)
			if err == nil && len(list) == 0 {
				return errNoCalendar
			}
			return err
		},
	}
}

// A meeting is an event whose guests have been told apart.
type meeting struct {
	event
	// people are its Guests, and outside says which of them are not of the owner's organisation.
	people  []core.Person
	outside []bool
}

// meetingOf takes the owner's organisation from their profile or, without an address there, from their account.
func (c *Calendars) meetingOf(r storage.Reader, owner core.Person, e event) (meeting, error) {
	m := meeting{event: e}
	account, _ := c.keeper.Get(r, e.Account) // If it has gone since, more guests count as outsiders.
	for _, g := range e.Guests {
		p, err := known(r, owner, g)
		if err != nil {
			return m, err
		}
		m.people, m.outside = append(m.people, p), append(m.outside, p.ID == "" && !sameOrganisation(g.Address, cmp.Or(owner.Email, account.Address)))
	}
	return m, nil
}

func guestLine(g calendar.Guest) string {
	line := words.Line(g.Address, maxTitle)
	if g.Name != "" && g.Name != g.Address {
		line = words.Line(g.Name, 80) + " (" + line + ")"
	}
	return strings.TrimSuffix(line+", "+string(g.Response), ", ")
}

// haystack is what a task's matching is tried on.
func (m meeting) haystack() string {
	parts := []string{m.Title, m.Location, m.Description}
	for i, g := range m.Guests {
		parts = append(parts, g.Name, g.Address, m.people[i].Name)
	}
	if slices.Contains(m.outside, true) {
		parts = append(parts, outsiderWords)
	}
	return words.Lines(parts...)
}

// dossier describes a meeting to its owner, or to their run, with what is open between them and its guests.
func (m meeting) dossier(r storage.Reader, desk tools.Desk, owner core.Actor) (string, error) {
	field := func(name, value string) string {
		if value == "" {
			return ""
		}
		return name + ": " + value
	}
	var inside, outside []string
	for i, g := range m.Guests {
		if g.Name = label(m.people[i]); m.outside[i] {
			outside = append(outside, guestLine(g))
		} else {
			inside = append(inside, guestLine(g))
		}
	}
	loops, err := desk.Loops(r, owner)
	onMe, onThem := bot.SplitLoops(slices.DeleteFunc(loops, func(l core.Loop) bool { return !slices.ContainsFunc(l.With, m.has) }))
	text := words.Lines(
		m.name(), spanWords(m.Span, owner.Person.Location()), field("Your response", m.standing()), field("Where", words.Line(m.Location, maxTitle)), field("Call", m.Link),
		field("Colleagues", some(inside)), field("Outsiders", cmp.Or(some(outside), "none")),
		bot.ListLoops("Open with these guests, and waiting for you:", onMe, loopsShown), bot.ListLoops("Open with these guests, and you are waiting:", onThem, loopsShown),
		field("Description", words.Cut(m.Description, 2*maxDescription)))
	if m.Unconfirmed {
		text = words.Lines("The calendar could not be read just now, so this meeting may have been moved or cancelled.", text)
	}
	return text, err
}

func some(guests []string) string {
	shown := min(len(guests), maxPeople)
	return strings.TrimSpace(strings.Join(guests[:shown], "; ") + " " + bot.AndMore(len(guests)-shown, "guests").Status)
}

// has reports whether an id or an address is a guest's.
func (m meeting) has(who string) bool {
	return who != "" && slices.ContainsFunc(m.people, func(p core.Person) bool { return p.ID == who || strings.EqualFold(p.Email, who) })
}

// A firing is a task that is due for a meeting. Without a text, the meeting is over.
type firing struct {
	task  scheduler.Task
	event event
	text  string
	// doubted is set if it fell due before a restore, and so may have run.
	doubted bool
}

// firings works out what is due for a person's meetings, and notes that in what is seen. It returns when the next will be, or zero.
// Whatever has begun by since was there for an earlier look to deal with.
func (c *Calendars) firings(r storage.Reader, desk tools.Desk, owner core.Person, tasks []scheduler.Task, seen *sight, since time.Time) (due []firing, next time.Time, _ error) {
	maps.DeleteFunc(seen.Fired, func(_ string, start time.Time) bool { return r.Now.Sub(start) > 2*day })
	for _, task := range tasks {
		for _, e := range seen.Events {
			key, at := task.ID+":"+e.mark(), e.Start.Add(-task.Spec.Trigger.Lead)
			switch firedFor, fired := seen.Fired[key]; {
			case e.AllDay || e.Away || e.declined() || e.plainBlock() || !e.Start.After(since) || !e.Start.After(task.CreatedAt):
				continue
			case fired && e.Start.Sub(firedFor).Abs() <= sameSitting:
				continue
			case at.After(r.Now):
				next = earlier(next, at)
				continue
			}
			f, matches, err := c.firing(r, desk, owner, task, e)
			if err != nil {
				return nil, next, err
			} else if matches {
				f.doubted = !at.After(seen.RestoredAt) && !task.CreatedAt.After(seen.RestoredAt)
				due, seen.Fired[key] = append(due, f), e.Start
			}
		}
	}
	return due, next, nil
}

func (c *Calendars) firing(r storage.Reader, desk tools.Desk, owner core.Person, task scheduler.Task, e event) (f firing, matches bool, _ error) {
	m, err := c.meetingOf(r, owner, e)
	if err != nil || !task.Spec.Trigger.Matches(m.haystack()) {
		return f, false, err
	}
	if f = (firing{task: task, event: e}); !e.End.Before(r.Now) {
		f.text, err = m.dossier(r, desk, r.Actor(owner))
	}
	return f, true, err
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// fire starts the tasks that are due, and owns up to those that come too late or are in doubt.
func fire(tx *storage.Tx, owner core.Person, due []firing) (err error) {
	var missed, doubted []string
	for _, f := range due {
		e := f.event
		switch what := "“" + f.task.Spec.Title + "” before " + e.name() + ", " + when.Format(e.Start, owner.Location()); {
		case f.doubted:
			doubted = append(doubted, what)
		case f.text == "":
			missed = append(missed, what)
		default: // The key is the same in every account that has the meeting.
			key := "meeting:" + cmp.Or(e.UID, e.ID) + ":" + strconv.FormatInt(e.Start.Unix(), 10)
			err = cmp.Or(err, scheduler.Fire(tx, f.task, scheduler.Event{Key: key, Text: f.text, At: e.Start}))
		}
	}
	ownUp := func(lead string, tasks []string) error {
		if tasks == nil {
			return nil
		}
		return ledger.Tell(tx, owner.ID, ledger.Body{Quoted: true, Plain: words.Lines(lead, words.Bullets(tasks...))})
	}
	return cmp.Or(err, ownUp("I saw these meetings only once they were over, so these tasks did not run:", missed),
		ownUp(ledger.InDoubt+"these tasks have run. I have left them out, so ask me if you still need one:", doubted))
}
