package scheduler

import (
	"cmp"

	"chief/bot"
	"chief/core"
	"chief/when"
	"chief/words"
)

const usualDelay = "in 1 hour"

// remindOfMessage sets a reminder in the person's DM, which quotes and links a message.
var remindOfMessage = bot.MessageAction{
	ID: "remind_me", Label: "Remind me", Submit: "Set reminder",
	Fields: []bot.Field{{Name: "when", Label: "When", Value: usualDelay, Hint: "Such as “in 20 minutes”, “tomorrow at 9am” or “next week”."}},
	Do: func(o bot.Request, m bot.Pointed, values map[string]string) error {
		zone := o.Actor.Person.Location()
		schedule, err := when.Phrase(cmp.Or(values["when"], usualDelay), o.Tx.Now, zone)
		if err != nil {
			return core.FieldRefusal{Field: "when", Refusal: core.Refusal(words.Sentence(err.Error()))}
		}
		spec := ReminderSpec(when.Reminder{What: "this", Schedule: schedule, NamedZone: schedule.Location().String() != zone.String()}, m.Remark)
		spec.Destinations = []core.Place{o.Actor.Home()}
		_, err = Create(o.Tx, o.Actor, spec)
		return err
	},
}
