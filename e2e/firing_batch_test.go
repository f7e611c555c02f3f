package e2e

import "testing"

func TestRemindersDueTogetherKeepTheirOwnZonesAndNextTimes(t *testing.T) {
	w := newWorld(t)
	w.slack.AddUser(waitingMei)
	w.command(ana, "remind every day at noon UTC to stretch")
	w.command(ana, "remind 6 Jan at 13:00 UTC to call Sam")
	w.command(waitingMei, "remind every Wednesday at 10pm to water the plants")

	posts := w.exactly(3, w.travel("2027-01-06 13:30"))
	has(t, w.in(w.slack.DM(waitingMei.ID), posts).Text, "water the plants", "This was due Wed 6 Jan 2027, 22:00 (Asia/Tokyo)")
	has(t, w.command(waitingMei, "tasks").Text, "Next: Wed 13 Jan 2027, 22:00")
	has(t, w.command(ana, "tasks").Text, "You have 1 task:", "stretch", "Next: Thu 7 Jan 2027")
	has(t, w.only(w.travel("2027-01-07 12:00")).Text, "stretch")
}

func TestATaskThatCannotBeReadHoldsUpNoneThatAreDueWithIt(t *testing.T) {
	w := newWorld(t)
	w.command(ana, "remind in 1 hour to stretch")
	w.command(ben, "remind in 1 hour to call Sam")
	w.plantChange(`UPDATE tasks SET spec = '{' WHERE title_key = 'stretch'`)

	posts := w.exactly(2, w.travel("2027-01-05 20:00"))
	has(t, w.in(w.slack.DM(ben.ID), posts).Text, "call Sam")
	has(t, w.in(w.slack.DM(ana.ID), posts).Text, "start the task", "will keep trying")
}
