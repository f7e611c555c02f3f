package scheduler

import (
	"cmp"
	"context"
	"slices"
	"time"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// ScheduleBriefing has the actor's briefing sent at a time, which is in everyday English.
// One that repeats moves the repeating briefing that they have, and any other is sent besides.
func ScheduleBriefing(tx *storage.Tx, actor core.Actor, phrase string) error {
	spec := Spec{Title: "Briefing", Instructions: "Briefing", Mode: Brief, Destinations: []core.Place{actor.Home()}}
	tasks, err := List(tx.Reader, actor.Audience(), 0, MaxPerPerson)
	if err := cmp.Or(err, spec.reword(phrase, actor, tx.Now)); err != nil {
		return err
	}
	theirs := slices.DeleteFunc(tasks, func(t Task) bool { return t.Spec.Mode != Brief || !t.Spec.Schedule.Recurring() })
	switch {
	case len(theirs) == 0 || !spec.Schedule.Recurring():
		_, err = Create(tx, actor, spec)
	case len(theirs) == 1:
		_, _, err = Edit(tx, actor, theirs[0].ID, func(spec *Spec) error { return spec.reword(phrase, actor, tx.Now) })
	default:
		err = core.Refusef("Nothing was changed, because you have %d briefings. Edit the one that you mean, or delete the others: /chief tasks lists them.", len(theirs))
	}
	return err
}

// sendBriefing is the whole of a briefing's run.
func sendBriefing(ctx context.Context, b *bot.Bot, run *ledger.Run, owner core.Person) error {
	briefing, err := b.Briefing(ctx, run.Actor(b.Store.Read(ctx), owner))
	if err != nil {
		return err
	}
	return b.Store.WriteIn(ctx, run.Scope(), func(tx *storage.Tx) error {
		return succeed(tx, run, fired(run), owner, ledger.Body{Plain: briefing.Text, Quoted: briefing.Outside}, true)
	})
}

// today is a task's line in a briefing, if it has one.
func today(task Task, person core.Person, now time.Time) string {
	switch {
	case task.State == Paused && task.Failures > 0:
		return task.Spec.Title + " · paused, because it failed · " + task.ID
	case task.nextRun().IsZero() || task.Spec.Mode == Brief || task.Spec.Unless.heard() || !task.NextAt.Before(core.DayStart(now, person, 1)):
		return ""
	}
	return task.NextAt.In(person.Location()).Format("15:04") + " " + task.Spec.Title
}
