package e2e

import (
	"strings"
	"testing"

	"chief/e2e/fakeimap"
)

func TestOneReplicaReadsTheMailboxAndAnotherTakesOver(t *testing.T) {
	const me = "me@team.example"
	w := newIdleMailWorld(t, fakeimap.Options{Username: "chief", Password: "imap-password-38"}, withoutSlack, settings{"CHIEF_OWNER_EMAIL": me})
	second := w.replica()
	w.open()
	second.start()
	w.script(call("send_email", `{"subject": "Report", "markdown": "Prices fell."}`))
	w.localOwner().tell("", "mail me")
	w.settleTogether()
	report := w.sent(1)[0]
	w.script(say("Result."))
	answered := func(words string) {
		t.Helper()
		w.must(w.imap.Wait(w.deadline(), w.imap.CaughtUp))
		w.settleTogether()
		has(t, w.sent(1)[0].Text, "Result.")
		has(t, w.lastRequest().Prompt(), words)
	}
	readers := func() int { return strings.Count(w.log.String(), "reading the mailbox") }

	w.imap.Deliver(replyTo(report, me, "before").Raw())
	answered("before")
	equal(t, "replicas that have read the mailbox", readers(), 1)

	w.stop()
	w.imap.Deliver(replyTo(report, me, "meanwhile").Raw())
	answered("meanwhile")
	equal(t, "replicas that have read the mailbox", readers(), 2)
}
