// Package calendar works with each person's own calendars: their agenda, finding a time, booking, and tasks that start before meetings.
//
// A person's accounts are read in their own private runs. All that anyone else's run gets of them is a schedule.
package calendar

import (
	"errors"
	"sync"

	"chief/accounts"
	"chief/bot"
	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/tools"
	"chief/tools/calendar/ics"
)

// Calendars opens the calendars of a keeper's accounts.
type Calendars struct {
	keeper *accounts.Keeper
	store  *storage.Store

	feeds ics.Cache

	mu sync.Mutex
	// opened are kept, by account, for what they have learnt: a server's layout, a feed's events.
	opened map[string]source
}

// New returns the calendars of a keeper's accounts.
func New(keeper *accounts.Keeper, store *storage.Store) *Calendars {
	c := &Calendars{keeper: keeper, store: store, opened: map[string]source{}}
	keeper.Follow(c.accountChanged)
	return c
}

// Feature returns the feature.
func Feature(c *Calendars) bot.Feature {
	f := bot.Feature{
		Name: "calendar",
		Tools: []tools.Spec{{
			Name: "calendar", Doing: "Calendar", Needs: core.AnyGrant, Looks: true, Act: act,
			Offered: func(*tools.Session) bool { return c != nil }, Withholds: withheld, Bind: tools.Typed(c.call),
		}},
		Tables: []storage.Table{{
			Name: "calendars", Scoped: true, Theirs: `id = $1`, Documents: []string{"seen"},
			Restored: func(tx *storage.Tx) error { return errors.Join(seeAfresh(tx), doubtMail(tx)) },
		}},
	}
	if c == nil {
		return f
	}
	f.Commands = []bot.Command{{Name: "agenda", Help: "/chief agenda [DAY]: what is in your calendars", Errand: c.agendaCommand}}
	f.Actions = []bot.Action{{On: slotsSubject, OnCard: pickSlot}, {Verb: core.Undo, On: blockSubject, OnCard: undo}}
	f.Routes = []bot.Routes{{Tag: "Calendar", About: "What is in your connected calendars.", Add: c.addRoutes}}
	f.Overview, f.OverviewOpened, f.Today = overview, lookNow, c.today
	watch := &accounts.Watch{
		Name: "look at the calendar of", Run: "calendar", Trigger: scheduler.BeforeMeeting, Table: "calendars", Owner: "id", Gap: lookGap, Look: c.look,
	}
	f.Runs, f.Due = watch.Runs(), append([]storage.Sweep{scheduler.Noticing(scheduler.BeforeMeeting, lookNow)}, watch.Sweeps()...)
	return f
}
