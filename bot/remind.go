package bot

import (
	"cmp"
	"regexp"

	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/when"
)

var remindMe = regexp.MustCompile(`(?is)^\s*(?:please,?\s+)?remind\s+(me\s.*)`)

// plainReminder reads "remind me WHEN to WHAT". Whatever it declines goes to the model.
func plainReminder(text string, run *storage.Run, person core.Person) (when.Reminder, bool) {
	match := remindMe.FindStringSubmatch(text)
	if match == nil {
		return when.Reminder{}, false
	}
	reminder, err := when.ReadReminder(match[1], cmp.Or(run.Input.WrittenAt, run.CreatedAt), person.Location())
	return reminder, err == nil
}

// isPlainReminder reports whether a message that has just come is one, and would have to wait for another run.
func isPlainReminder(r storage.Reader, run *storage.Run) bool {
	if !remindMe.MatchString(run.Input.Text) || len(run.Input.Attachments) > 0 {
		return false
	}
	person, unknown := r.Person(run.Person)
	busy, err := r.Busy(run.Place)
	run.CreatedAt = r.Now
	_, plain := plainReminder(run.Input.Text, run, person)
	return plain && busy && unknown == nil && err == nil
}

func (b *Bot) remind(tx *storage.Tx, actor core.Actor, reminder when.Reminder, place core.Place) error {
	if reminder.ByEmail {
		if err := b.Tools.CanMail(actor.Person); err != nil {
			return err
		}
		place = core.Place{Surface: core.Mail, Person: actor.Person.ID}
	}
	return scheduler.Remind(tx, actor, reminder, place)
}
