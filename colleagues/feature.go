// Package colleagues knows when people work and when they are away, and is the one way in which a question
// or a nudge reaches someone on another's behalf: in their hours, gathered, and never too often.
package colleagues

import (
	"strings"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/queue"
	"chief/words"
)

// Diaries returns the part that keeps working hours and days away. It comes before the scheduler, so that a task is paused before it can fire.
func Diaries() bot.Feature {
	return bot.Feature{
		Name:     "away",
		Actions:  []bot.Action{{Verb: core.Pause, On: awaySubject, OnCard: acceptPause}},
		Due:      []storage.Sweep{{Name: "pause your tasks for the absence", Table: "absences", Owner: "owner", Due: `to_pause AND starts_at <= $1`, Order: "starts_at", Do: pauseTasks}},
		Overview: awayOverview,
		Tables: []storage.Table{
			{Name: "absences", Scoped: true, Theirs: storage.Owned, Prune: storage.Pruning(`DELETE FROM absences WHERE ends_at < $1`)},
			{Name: "hours", Scoped: true, Theirs: storage.Owned},
		},
	}
}

// A setting changes something in the actor's diary as a text says, and returns what to tell them.
type setting func(tx *storage.Tx, actor core.Actor, text string) (string, error)

func command(set setting) bot.Handler {
	return func(o bot.Request, text string) (string, error) {
		return set(o.Tx, o.Actor, strings.TrimSuffix(words.Line(text, 300), "."))
	}
}

// Feature returns the feature of approaches. It comes after those whose topics it is given, so that what they send in one tick is gathered.
func Feature(backlog Backlog, topics ...Topic) bot.Feature {
	c := courier{topics, backlog}
	return bot.Feature{
		Name: "colleagues",
		Commands: []bot.Command{
			{Name: "hours", Help: "/chief hours [9 to 17] [Mon to Thu]: when colleagues' questions and nudges may reach you", Do: command(setHours)},
			{Name: "away", Help: "/chief away FROM to UNTIL, and /chief back: hold them while you are away", Do: command(c.goAway)},
			{Name: "back", Do: command(comeBack)},
			{Name: "mute", Errand: muting(mute), Help: "/chief mute @WHO, and unmute @WHO: no questions, todos or nudges from them; they are told\n" +
				"!mute, in a channel's thread: I keep quiet there until I am mentioned"},
			{Name: "unmute", Errand: muting(unmute)},
		},
		Due: []storage.Sweep{
			{Name: "send you a colleague's message", Table: "approaches", Owner: "recipient", Due: `waits AND due_at <= $1`, Order: "due_at", Do: c.sendDue},
			{
				Name: "close a colleague's message", Table: "approaches", Owner: "recipient", Order: "delivery_id", Do: c.failed,
				Due: `fate = 'sending' AND NOT EXISTS (SELECT 1 FROM deliveries WHERE deliveries.id = approaches.delivery_id AND ` + queue.IsOpen + `)`,
			},
		},
		Routes:        []bot.Routes{{Tag: "Diary", About: "When colleagues' questions and nudges reach you, and from whom.", Add: c.addRoutes}},
		Delivered:     c.arrived,
		PersonChanged: followPerson,
		Recheck:       `EXISTS (SELECT 1 FROM approaches WHERE recipient = people.id AND waits)`,
		Tables: []storage.Table{
			{
				Name: "approaches", Scoped: true, Theirs: `asker = $1 OR recipient = $1`, BeforeErase: forget, Restored: c.doubt,
				Prune: storage.Pruning(`DELETE FROM approaches WHERE NOT waits AND fate <> 'sending' AND due_at < $1 AND deadline < $1`),
			},
			{Name: "mutes", Scoped: true, Theirs: `owner = $1 OR asker = $1`},
		},
	}
}

func followPerson(tx *storage.Tx, before, person core.Person) error {
	if person.Zone == before.Zone && person.Active == before.Active {
		return nil
	}
	return reconsider(tx, person.ID)
}
