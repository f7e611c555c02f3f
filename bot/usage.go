package bot

import (
	"fmt"

	"chief/core"
	"chief/storage"
	"chief/words"
)

func (o order) usage(string) (string, error) {
	person := o.actor.Person
	today, err := o.tx.SpendingSince(person.ID, core.DayStart(o.tx.Now, person, 0))
	if err != nil {
		return "", err
	}
	week, err := o.tx.SpendingSince(person.ID, core.DayStart(o.tx.Now, person, -6))
	if err != nil {
		return "", err
	}
	lines := []string{o.usageToday(today, person)}
	for _, s := range today {
		what := "Conversations"
		if s.TaskID != "" {
			task, err := o.tx.Task(s.TaskID)
			if err != nil {
				return "", err
			}
			what = task.Spec.Title + " (" + task.ID + ")"
		}
		lines = append(lines, "• "+what+": "+spent(s))
	}
	return words.Lines(append(lines, "Last 7 days: "+spent(total(week))+".")...), nil
}

func (b *Bot) usageToday(today []storage.Spending, person core.Person) string {
	return fmt.Sprintf("Today: %s, of your budget of %s. It starts again at midnight (%s).", spent(total(today)), words.Number(b.DailyTokens), person.Zone)
}

func spent(s storage.Spending) string {
	return words.Count(s.Tokens, "token") + " in " + words.Count(s.Calls, "model call")
}
