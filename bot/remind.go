package bot

import (
	"regexp"

	"chief/scheduler"
	"chief/scheduler/when"
	"chief/storage"
)

var remindMe = regexp.MustCompile(`(?is)^\s*(?:please,?\s+)?remind\s+(me\s.*)`)

// plainReminder reads "remind me WHEN to WHAT". Whatever it declines goes to the model.
func plainReminder(text string, run *storage.Run, person storage.Person) (when.Reminder, bool) {
	match := remindMe.FindStringSubmatch(text)
	if match == nil {
		return when.Reminder{}, false
	}
	reminder, err := when.ReadReminder(match[1], run.CreatedAt, person.Location())
	return reminder, err == nil
}

func (b *Bot) remind(tx *storage.Tx, actor storage.Actor, reminder when.Reminder, place storage.Place) error {
	if reminder.ByEmail {
		if err := b.Tools.CanMail(actor.Person); err != nil {
			return err
		}
		place = storage.Place{Surface: storage.Mail, Person: actor.Person.ID}
	}
	return scheduler.Remind(tx, actor, reminder, place)
}
