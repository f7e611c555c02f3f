package e2e

import "testing"

func TestANewTimeForTheBriefingMovesIt(t *testing.T) {
	w := newWorld(t)
	id := w.idIn("t", w.command(ana, "brief every weekday at 8am").Text)
	moved := w.command(ana, "brief me every weekday at 7am")
	has(t, moved.Text, "Changed", id, "every weekday at 07:00")
	has(t, w.command(ana, "brief every day").Text, id, "every day at 07:00")
	has(t, w.command(ben, "brief every Friday at 7am").Text, "Scheduled")

	has(t, w.only(w.travel("2027-01-06 06:00")).Text, "Your briefing")
	w.exactly(0, w.travel("2027-01-06 07:00"))

	has(t, w.command(ana, "brief today at 5pm").Text, "Scheduled")
	has(t, w.command(ana, "tasks").Text, "You have 2 tasks", "every day at 07:00")
}

func TestWhichOfSeveralBriefingsToMoveIsNotGuessed(t *testing.T) {
	w := newWorld(t)
	w.command(ana, "brief every weekday at 8am")
	w.schedule(ana, `{"title": "Evening", "instructions": "Briefing", "mode": "brief", "cron": "0 18 * * *"}`)
	has(t, w.command(ana, "brief every weekday at 7am").Text, "Nothing was changed", "2 briefings")
	has(t, w.command(ana, "tasks").Text, "You have 2 tasks", "at 08:00", "at 18:00")
}
