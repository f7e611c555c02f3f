package bot

import (
	"fmt"

	"chief/core"
	"chief/storage/ledger"
	"chief/words"
)

func (o Request) usage(string) (string, error) {
	person := o.Actor.Person
	today, err := ledger.SpendingOn(o.Tx.Reader, person, 0, 0)
	if err != nil {
		return "", err
	}
	week, err := ledger.SpendingOn(o.Tx.Reader, person, -6, 0)
	if err != nil {
		return "", err
	}
	lines := []string{o.usageToday(today, person)}
	for _, s := range today {
		what := "Conversations"
		if s.TaskID != "" {
			title, err := ledger.TaskTitle(o.Tx.Reader, s.TaskID)
			if err != nil {
				return "", err
			}
			what = title + " (" + s.TaskID + ")"
		}
		lines = append(lines, "• "+what+": "+spent(s))
	}
	return words.Lines(append(lines, "Last 7 days: "+spent(total(week))+".")...), nil
}

func (b *Bot) usageToday(today []ledger.Spending, person core.Person) string {
	return fmt.Sprintf("Today: %s, of your budget of %s. It starts again at midnight (%s).", spent(total(today)), words.Number(b.DailyTokens), person.Zone)
}

func spent(s ledger.Spending) string {
	return words.Count(s.Tokens, "token") + " in " + words.Count(s.Calls, "model call")
}
