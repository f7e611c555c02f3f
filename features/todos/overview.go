package todos

import (
	"cmp"
	"slices"
	"time"

	"chief/bot"
	"chief/colleagues"
	"chief/core"
	"chief/storage"
)

// An overview has the first few todos. A briefing has all that are due, and fills up with some that have no date.
const todosInOverview, todosInBriefing = 20, 8

func overview(r storage.Reader, actor core.Actor, page int) (core.Section, error) {
	filter := Filter{State: Open, Limit: todosInOverview}
	if page == bot.ForBriefing {
		filter.Limit = maxLists * maxOpen
	}
	open, err := Page(r, actor, filter)
	if page == bot.ForBriefing {
		open.Items = forToday(open.Items, actor.Person, r.Now)
	}
	section := core.Section{Title: "Todos", Foot: bot.AndMore(open.Total-len(open.Items), "in /chief todo")}
	for _, item := range open.Items {
		section.Items = append(section.Items, core.Face{Lines: []string{item.Line()}, Today: item.Line(), Buttons: []core.Button{{Verb: core.Finish, Target: item.ID}}})
	}
	return section, err
}

// forToday puts today's todos before the overdue, and those before the ones without a date.
func forToday(items []TodoView, person core.Person, now time.Time) (picked []TodoView) {
	today, tomorrow := core.DayStart(now, person, 0), core.DayStart(now, person, 1)
	for _, belongs := range []func(time.Time) bool{
		func(due time.Time) bool { return !due.Before(today) && due.Before(tomorrow) },
		func(due time.Time) bool { return !due.IsZero() && due.Before(today) },
		func(due time.Time) bool { return due.IsZero() && len(picked) < todosInBriefing },
	} {
		for _, item := range items {
			if belongs(item.DueAt) {
				picked = append(picked, item)
			}
		}
	}
	return picked
}

// loops lists the open todos that a person has given or been given.
func loops(r storage.Reader, actor core.Actor) (all []core.Loop, err error) {
	me := actor.Person
	open, err := openAssignments(r, me.ID)
	for _, t := range open {
		loop := core.Loop{ID: t.ID, With: []string{t.Owner}, OnMe: true, Outside: true, Due: t.due(me).Start, Face: core.Face{Buttons: t.buttons()}}
		line := slices.Concat([]string{t.ID, t.Text}, Details(actor, t, r.Now))
		if t.Owner == me.ID {
			loop.With, loop.OnMe, loop.Outside, loop.Face.Buttons = []string{t.Assignee}, false, false, []core.Button{{Verb: core.Finish, Target: t.ID}}
			diary, failure := colleagues.DiaryOf(r, core.Person{ID: t.Assignee})
			if back := diary.AwayUntil(r.Now); !back.IsZero() {
				line = append(line, t.AssigneeName+" is away until "+colleagues.Moment(back, me))
			}
			err = cmp.Or(err, failure)
		}
		loop.Face.Lines = []string{joined(line)}
		all = append(all, loop)
	}
	return all, err
}
