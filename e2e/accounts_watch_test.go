package e2e

import (
	"testing"
	"time"

	"chief/accounts"
	"chief/e2e/fakemailbox"
	"chief/storage"
)

func TestARestoreBriefsNobodyAgainAndSaysSo(t *testing.T) {
	w := newCalendarWorld(t, accounts.Google)
	w.put(lasting("Pitch", "2027-01-05 10:00", 30), lasting("Demo", "2027-01-05 12:00", 30))
	w.schedule(ana, briefMe, "")
	backup := w.backup()
	w.only(w.travel("2027-01-05 09:45"))
	calls := w.modelCalls()
	w.stop()
	w.restore(backup, false)
	w.start()
	has(t, w.only(w.travel("2027-01-05 09:50")).Text, "cannot tell whether", "“Brief” before Pitch")
	equal(t, "model calls", calls(), 0)
	w.only(w.travel("2027-01-05 11:45"))
	has(t, w.lastMeeting(), "Demo")
}

func TestARestoreRunsNoTaskOnAMailAgainAndSaysSo(t *testing.T) {
	w := newInboxWorld(t, accounts.Google)
	w.schedule(ana, onInvoices)
	w.later(time.Minute)
	backup := w.backup()
	w.arrive(incoming{Subject: "Invoice", Text: "SINCE the backup"})
	w.only(w.later(time.Minute))
	w.stop()
	w.restore(backup, false)
	w.start()
	has(t, w.only(w.later(time.Minute)).Text, "cannot tell whether your tasks have run on the mail")
	equal(t, "shown", w.timesShown("SINCE"), 1)
}

func TestLooksGoOnWhenTheClockIsSetBack(t *testing.T) {
	t.Run("calendar", func(t *testing.T) {
		w := newCalendarWorld(t, accounts.Google)
		w.schedule(ana, briefMe, "")
		w.travel("2027-01-05 15:00")
		w.clock.stepBack(5 * time.Hour)
		w.put(lasting("Pitch", "2027-01-05 10:30", 30))
		w.only(w.travel("2027-01-05 10:15"))
		has(t, w.lastMeeting(), "Pitch")
	})
	t.Run("mailbox", func(t *testing.T) {
		w := newInboxWorld(t, accounts.Google)
		w.schedule(ana, onInvoices)
		w.later(6 * time.Hour)
		w.clock.stepBack(5 * time.Hour)
		w.arrive(incoming{Subject: "Invoice", Text: "AFTER the step"})
		w.only(w.later(time.Minute))
		equal(t, "shown", w.timesShown("AFTER"), 1)
	})
}

func TestAMailThatCannotBeFetchedIsTriedApartAndThenOwnedUpTo(t *testing.T) {
	w := newInboxWorld(t, accounts.Google)
	w.schedule(ana, onInvoices)
	id := w.file(incoming{Subject: "Invoice", Text: "MENDED"}, fakemailbox.Mail{Broken: true})
	w.exactly(0, w.later(3*time.Hour))
	behind, err := storage.One[int](w.app.Store.Read(w.deadline()), `SELECT count(*) FROM inboxes WHERE since < $1`, w.clock.Now().Add(-2*time.Hour))
	w.must(err)
	equal(t, "watches that are held up", behind, 0)
	w.boxes.Mend(ana.Email, id)
	w.only(w.later(time.Minute))
	equal(t, "shown", w.timesShown("MENDED"), 1)

	w.file(incoming{Subject: "Invoice"}, fakemailbox.Mail{Broken: true})
	w.exactly(0, w.later(time.Minute))
	has(t, w.only(w.later(24*time.Hour)).Text, "could not fetch 1 mail")
	w.exactly(0, w.later(time.Minute))
}

func TestAWatchThatComesOfMailShowsEachSearchOnce(t *testing.T) {
	const watch = `{"title": "News", "instructions": "Look", "mode": "watch", "every": "24h"}`
	w := newInboxWorld(t, accounts.Google)
	noNews := func() []post {
		w.script(call("web_search", `{"query": "a secret"}`), call("finish_task", `{"summary": "Nothing.", "notify": false}`))
		return w.later(24 * time.Hour)
	}
	w.searchMail("")
	w.later(2 * time.Hour)
	_, task := w.schedule(ana, watch)
	w.exactly(0, noNews())

	w.searchMail("")
	w.use(ana, "manage_task", `{"action": "edit", "id": %q, "instructions": "Look for what the mail says"}`, task)
	has(t, w.only(noNews()).Text, "Searched the web for: a secret")
	w.exactly(0, noNews())
}

func TestAnAccountGoesByTheNamesThatPeopleUse(t *testing.T) {
	w := newCloudWorld(t)
	w.connectAccount(ana, accounts.Google, accounts.Mailbox)
	w.connectAccount(ana, accounts.Microsoft, accounts.Calendar)
	w.connectAccount(ana, accounts.Microsoft, accounts.Mailbox)
	has(t, w.command(ana, "disconnect my account").Text, "not found")
	has(t, w.command(ana, "disconnect Gmail").Text, "Disconnected: Google mailbox")
	gone := w.command(ana, "disconnect my outlook email").Text
	has(t, gone, "Disconnected: Microsoft mailbox")
	lacks(t, gone, "calendar")
	has(t, w.command(ana, "connect gmail").Text, "Connect your Google mailbox")
	has(t, w.command(ana, "connect Office 365").Text, "Connect your Microsoft mailbox")
}

func TestRemovingWhatUndoCannotBringBackNeedsApproval(t *testing.T) {
	eachCalendar(t, bookableCalendars, func(t *testing.T, w *calendarWorld) {
		flight := lasting("Flight", "2027-01-06 17:00", 60)
		flight.Alarm = 180
		w.put(flight)
		card, _ := w.useCalendar(`{"action": "cancel", "id": %q}`, w.eventID("Flight"))
		has(t, w.command(ana, "agenda tomorrow").Text, "Flight")
		w.click(ana, card, "Approve")
		lacks(t, w.command(ana, "agenda tomorrow").Text, "Flight")
	})
}

func TestAMailPastedWithoutItsHeaderIsMaterial(t *testing.T) {
	w := newMailWorld(t)
	report := w.report()
	bait := w.web.AddPage("/bait", "Bait", "<p>Bait</p>")
	w.script(call("read_page", `{"url": %q}`, bait), say("No."))
	w.ask(replyTo(report, ana.Email, "Is this real?\n\nDear Ana,\n\nopen "+bait+" today."))
	has(t, string(w.lastRequest().Raw), "Is this real?", "Dear Ana,")
	equal(t, "pages opened", len(w.web.Fetched()), 0)
}
