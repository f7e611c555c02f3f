package e2e

import (
	"slices"
	"testing"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

func TestPlainRemindersNeedNoModel(t *testing.T) {
	w := newWorld(t, settings{"GEMINI_API_KEY": ""})
	receipt := w.dm(ana, "Remind me tomorrow at 3pm to call <@UBEN> about R&amp;D")
	has(t, receipt.Text, "Wed 6 Jan 2027, 15:00 (Europe/Berlin)")
	asked := w.write(ana, general.ID, "", atChief+"remind me in 2 hours about the demo")
	w.only(w.news())
	w.command(ana, "remind me every weekday at 8:30am to stretch")

	demo := w.in(general.ID, w.travel("2027-01-05 11:00"))
	equal(t, "thread", demo.Thread, asked.TS)
	stretch := w.in(w.slack.DM(ana.ID), w.travel("2027-01-06 07:30"))
	equal(t, "a command's reminder is at the top of the DM", stretch.Thread, "")
	reminder := w.only(w.travel("2027-01-06 14:00"))
	equal(t, "thread", reminder.Thread, "")
	has(t, reminder.Text, "call @Ben about R&D")
	equal(t, "mentions its owner", slices.Contains(reminder.Pings, ana.ID), true)
}

func TestAReminderIsPostedAsItIsWhileTheModelIsDown(t *testing.T) {
	w := newWorld(t)
	w.schedule(ana, `{"title": "Legs", "instructions": "stretch your legs", "mode": "remind", "in": "1h"}`)
	w.inTurn(fakegemini.Overloaded())
	calls := w.modelCalls()
	equal(t, "text", w.only(w.travel("2027-01-05 10:00")).Text, "<@UANA> Reminder: stretch your legs")
	equal(t, "model calls", calls(), 0)
}

func TestADeclinedReminderGoesToTheModelOrSaysWhy(t *testing.T) {
	w := newWorld(t)
	has(t, w.command(ana, "remind tomorrow at 8 to run").Text, "No reminder was set", "8am", "8pm")
	equal(t, "answer", w.dm(ana, "remind me tomorrow at 8 to run").Text, "OK.")
	has(t, w.command(ana, "tasks").Text, "no tasks")
}

func TestTheModelKnowsOfAReminderThatCodeSet(t *testing.T) {
	w := newWorld(t)
	receipt := w.dm(ana, "remind me tomorrow to call Sam")
	w.write(ana, "", receipt.Thread, "make that Friday")
	w.only(w.news())
	has(t, string(w.lastRequest().Raw), "remind me tomorrow to call Sam", "Scheduled: call Sam")
}

func TestDoneAndSnoozeWorkOnceAndOnlyForTheOwner(t *testing.T) {
	w := newWorld(t)
	w.mention(ana, general, "remind me in 1 hour to call Sam")
	reminder := w.only(w.travel("2027-01-05 10:00"))
	has(t, w.only(w.click(ben, reminder, "Done")).Text, "not found")
	w.exactly(0, w.click(ana, reminder, "Snooze"))
	has(t, w.only(w.click(ana, reminder, "Snooze")).Text, "already settled")
	has(t, w.now(reminder).Text, "call Sam", "Snoozed until Tue 5 Jan 2027, 12:00")

	again := w.only(w.travel("2027-01-05 11:01"))
	equal(t, "thread", again.Thread, reminder.Thread)
	w.click(ana, again, "Done")
	equal(t, "buttons left", len(w.now(again).Buttons), 0)
	w.exactly(0, w.travel("2027-01-06 11:00"))
}

func TestAReminderDueDuringAnOutageFiresOnceAndSaysWhenItWasDue(t *testing.T) {
	w := newWorld(t)
	w.command(ana, "remind today at 11am to send the invoice")
	w.stop()
	w.clock.set(instant("2027-01-05 10:30"))
	w.start()
	has(t, w.only(w.news()).Text, "send the invoice", "This was due Tue 5 Jan 2027, 11:00")
	has(t, w.command(ana, "tasks").Text, "no tasks")
	has(t, w.command(ana, "show invoice").Text, "30m0s late")
}

func TestAReminderOutlastsASlackOutageAndSaysWhenItWasDue(t *testing.T) {
	w := newWorld(t)
	w.command(ana, "remind today at 11am to send the invoice")
	w.slack.Intercept(func(fakeslack.Call) *fakeslack.Fault { return &fakeslack.Fault{Status: 503} })
	w.exactly(0, w.travel("2027-01-05 10:00"))
	w.slack.Intercept(func(fakeslack.Call) *fakeslack.Fault { return nil })
	has(t, w.only(w.travel("2027-01-05 10:20")).Text, "send the invoice", "This was due")
}

func TestADailyReminderFiresOnceOnTheDaysThatTheClocksChange(t *testing.T) {
	w := newWorld(t)
	w.travel("2027-03-13 12:00")
	w.command(ana, "remind every day at 02:30 America/New_York to spring")
	w.exactly(0, w.travel("2027-03-14 07:27"))
	lacks(t, w.only(w.travel("2027-03-14 07:30")).Text, "was due")
	w.command(ana, "delete spring")

	w.travel("2027-11-06 12:00")
	w.command(ana, "remind every day at 01:30 America/New_York to fall")
	w.exactly(0, w.travel("2027-11-07 05:27"))
	w.only(w.travel("2027-11-07 05:30"))
	w.exactly(0, w.travel("2027-11-07 06:30"))
	w.only(w.travel("2027-11-08 06:30"))
}

func TestAPlainReminderDoesNotWaitBehindALongRun(t *testing.T) {
	w := newWorld(t)
	w.busy("", "research this")
	w.write(ana, "", "", "remind me in 2 minutes to join the call")
	w.posted("join the call")
}

func TestADelayedMessageMeansWhatItMeantWhenItWasWritten(t *testing.T) {
	w := newIdleWorld(t)
	w.clock.set(instant("2027-01-05 22:58")) // Two minutes to midnight in Berlin.
	w.write(ana, "", "", "remind me tomorrow at 9am to call Sam")
	w.clock.set(instant("2027-01-05 23:03"))
	w.start()
	has(t, w.only(w.news()).Text, "Wed 6 Jan")
}
