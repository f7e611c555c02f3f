package e2e

import (
	"strings"
	"testing"
	"time"

	"chief/e2e/fakeslack"
)

func (w *world) edited(m post, text string) []post {
	w.t.Helper()
	w.slack.Edit(m, text)
	return w.news()
}

func (w *world) deleted(m post) []post {
	w.t.Helper()
	w.slack.Delete(m.Channel, m.TS)
	return w.news()
}

// asked writes to chief, and returns the message once it has its one answer.
func (w *world) asked(user fakeslack.User, channel, thread, text string) post {
	w.t.Helper()
	question := w.write(user, channel, thread, text)
	w.only(w.news())
	return question
}

func TestAnEditedPlainReminderReplacesTheFirst(t *testing.T) {
	for name, channel := range map[string]string{"in a DM": "", "in a channel": general.ID} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			m := w.asked(ana, channel, "", atChief+"remind me tomorrow at 9am to call Sam")
			has(t, w.only(w.edited(m, atChief+"remind me tomorrow at 10am to call Sam")).Text, "10:00")
			w.clock.set(instant("2027-01-06 06:00")) // "Tomorrow" is still the day after it was written.
			lacks(t, w.only(w.edited(m, atChief+"remind me tomorrow at 11am to call Kim")).Text, "late")
			w.slack.Redeliver(m)
			w.exactly(0, w.travel("2027-01-06 09:59"))
			has(t, w.only(w.travel("2027-01-06 10:00")).Text, "call Kim")

			w.later(time.Minute)
			w.exactly(0, w.edited(m, atChief+"remind me tomorrow at 11am to call Kim Lee"))
			w.exactly(0, w.travel("2027-01-08 12:00"))
			equal(t, "model calls", len(w.gemini.Requests()), 0)
		})
	}
}

func TestAReminderThatIsEditedAtOnceIsSetOnce(t *testing.T) {
	w := newWorld(t)
	m := w.write(ana, "", "", "remind me in 10 minutes to call Sam")
	w.slack.Edit(m, "remind me in 20 minutes to call Sam")
	w.slack.Edit(m, "remind me in 30 minutes to call Sam")
	has(t, w.now(w.exactly(3, w.news())[0]).Text, "Replaced by your edit.")
	w.exactly(0, w.travel("2027-01-05 09:29"))
	w.only(w.travel("2027-01-05 09:30"))
}

func TestAnEditWithinTenMinutesIsACorrection(t *testing.T) {
	w := newWorld(t)
	w.gemini.Script(echoLast)
	m := w.asked(ana, general.ID, "", atChief+"venues in Lisbon")
	w.later(9 * time.Minute)
	w.exactly(0, w.edited(m, atChief+"venues in Lisbon")) // Slack has added a link's preview.
	answer := w.only(w.edited(m, atChief+"venues in Porto"))
	equal(t, "the answer", answer.Text+" in "+answer.Thread, "Re: venues in Porto in "+m.TS)
	has(t, string(w.lastRequest().Raw), "Re: venues in Lisbon", "edited an earlier message")

	w.script(say("[silence]"))
	w.exactly(0, w.edited(m, atChief+"venues in Porto?"))
	w.awaitNoReaction(m)
	calls := w.modelCalls()
	w.slack.Redeliver(m)
	w.later(2 * time.Minute)
	w.exactly(0, w.edited(m, atChief+"venues in Faro"))
	equal(t, "model calls for repeats and a late edit", calls(), 0)
}

func TestAnEditJoinsTheRunThatIsStillWorking(t *testing.T) {
	w := newWorld(t)
	reached, _ := w.dwellOn("remind me after the board meeting to call Sam", echoLast)
	m := w.write(ana, "", "", "remind me after the board meeting to call Sam")
	w.waitFor(reached)
	w.later(15 * time.Minute)
	equal(t, "the one answer", w.only(w.edited(m, "remind me tomorrow at 9am to call Sam")).Text, "Re: remind me tomorrow at 9am to call Sam")
}

func TestAnEditThatAddsAMentionIsARequestAndOtherEditsInAChannelAreNot(t *testing.T) {
	w := newWorld(t)
	m := w.write(ana, general.ID, "", "find a venue")
	w.exactly(0, w.edited(m, "find a nice venue"))
	w.only(w.edited(m, atChief+"find a nice venue"))
	equal(t, "model calls", len(w.gemini.Requests()), 1)
}

func TestAnEditRunsACommandAgainOnlyIfItHadFailed(t *testing.T) {
	w := newWorld(t)
	m := w.asked(ana, "", "", "!tood milk")
	has(t, w.only(w.edited(m, "!todo milk")).Text, "milk")
	for _, text := range []string{"!todo oat milk", "!todo soy milk", "buy rice milk"} {
		has(t, w.only(w.edited(m, text)).Text, "your edit changed nothing")
	}
	lacks(t, w.command(ana, "todo").Text, "oat", "soy", "rice")

	m = w.asked(ana, general.ID, "", atChief+"!todo eggs")
	equal(t, "who is told", w.only(w.edited(m, atChief+"!todo six eggs")).EphemeralTo, ana.ID)
	equal(t, "model calls", len(w.gemini.Requests()), 0)
}

func TestAnEditNeverRepeatsWhatWasDoneOrSent(t *testing.T) {
	w := newWorld(t)
	act := func(subject, text string) {
		w.script(call("send_email", `{"subject": %q, "markdown": %q}`, subject, text), call("todo", `{"action": "add", "text": "read the figures"}`))
	}
	act("Q3", "The figures.")
	m := w.asked(ana, "", "", "mail me the Q3 figurs")
	lacks(t, w.only(w.edited(m, "mail me the Q3 figures")).Text, "No mail was sent")
	has(t, w.lastResult().Error, "an edit repeats nothing")
	act("Q3", "Here are the figures.")
	w.only(w.edited(m, "mail me the Q3 figures, please"))
	w.mails(1)

	act("Q4", "Other figures.")
	w.only(w.edited(m, "mail me the Q4 figures"))
	w.mails(2)
	equal(t, "todos", strings.Count(w.command(ana, "todo").Text, "read the figures"), 1)
}

func TestADeletedMessageStopsItsRunWithoutAWord(t *testing.T) {
	w := newWorld(t)
	slow, _ := w.halting("The password is ", "never seen")
	w.inTurn(slow, say("Hello."))
	m := w.write(ana, "", "", "my password is hunter2")
	w.streaming("The password is")
	w.deleted(m)
	w.exactly(0, w.slack.Posts())
	w.slack.Redeliver(m)
	w.dm(ana, "hi")
	lacks(t, string(w.lastRequest().Raw), "hunter2", "The password is")
}

func TestWhatADeletedMessageMadeStaysWithItsUndo(t *testing.T) {
	w := newWorld(t)
	answer := w.only(w.deleted(w.busy("", "plan the secret party")))
	has(t, answer.Text, "deleted", "milk")
	w.script(say("Hello."))
	w.dm(ana, "hi")
	lacks(t, string(w.lastRequest().Raw), "secret party")
	has(t, w.command(ana, "todo").Text, "milk")
	w.click(ana, answer, "Undo")
	has(t, w.command(ana, "todo").Text, "no open todos")
}

func TestADeletedMessageLeavesHistoryRecallPlansAndFiles(t *testing.T) {
	w := newWorld(t)
	w.dm(ana, "about apples")
	w.script(call("plan", `{"goal": "Zanzibar takeover", "steps": [{"title": "Look", "status": "in_progress"}]}`), say("Zanzibar it is."))
	m := w.slack.Say(fakeslack.Post{User: ana.ID, Text: "we buy Zanzibar", Files: []file{{Name: "Zanzibar.txt", Data: []byte("The price.")}}})
	w.only(w.news())
	w.only(w.edited(m, "we buy Zanzibar Ltd"))
	w.exactly(0, w.deleted(m))

	w.script(call("recall", `{"query": "zanzibar"}`))
	w.asked(ana, "", m.TS, "what do we buy?")
	has(t, string(w.lastRequest().Raw), "about apples")
	lacks(t, string(w.lastRequest().Raw), "Zanzibar")
	equal(t, "its words are stored", w.holdsRow(`runs WHERE input LIKE '%Zanzibar%' OR prompt LIKE '%Zanzibar%'`), false)
}

func TestADeletedRemarkThatChiefOnlyReadIsForgottenToo(t *testing.T) {
	for _, working := range []bool{false, true} {
		t.Run(map[bool]string{false: "afterwards", true: "during the run"}[working], func(t *testing.T) {
			w := newWorld(t)
			thread := w.mention(ana, general, "find a venue").Thread
			remark := w.slack.Say(fakeslack.Post{User: ben.ID, Channel: general.ID, Thread: thread, Text: "my salary is 99", Files: []file{{Name: "salary.txt", Data: []byte("99")}}})
			reached, release := w.dwellOn("sum up", echoLast)
			w.write(ana, general.ID, thread, atChief+"sum up")
			w.waitFor(reached)
			has(t, string(w.lastRequest().Raw), "salary")
			if !working {
				release()
				w.settle()
			}
			w.slack.Delete(general.ID, remark.TS)
			w.must(w.slack.WaitAcked(w.deadline()))
			release()
			equal(t, "her answer", w.only(w.news()).Text, "Re: sum up")
			w.replied(ana, thread, "again")
			has(t, string(w.lastRequest().Raw), "find a venue", "sum up")
			lacks(t, string(w.lastRequest().Raw), "salary")
			equal(t, "its file is kept", w.holdsRow(`files WHERE name = 'salary.txt'`), false)
		})
	}
}

func TestADeletedMessageLeavesTheDMToWhichItsThreadWasTaken(t *testing.T) {
	w := newWorld(t)
	m := w.asked(ben, general.ID, "", atChief+"we buy Zanzibar")
	w.inTurn(call("continue_privately", `{}`), say("Added."))
	w.write(ana, general.ID, m.TS, atChief+"put that on my list")
	w.exactly(2, w.news())
	has(t, string(w.lastRequest().Raw), "Zanzibar")
	w.deleted(m)
	w.dm(ana, "hi")
	lacks(t, string(w.lastRequest().Raw), "Zanzibar")
}

func TestDeletingAJoinedMessageStopsTheirRunAndSaysSo(t *testing.T) {
	w := newWorld(t)
	reached, _ := w.hold(0, echoLast)
	w.write(ana, "", "", "find a venue")
	w.waitFor(reached)
	second := w.write(ana, "", "", "near my flat")
	w.awaitRow(`runs WHERE host <> 0`)
	has(t, w.only(w.deleted(second)).Text, "Ask again")
	w.script(say("Hello."))
	w.dm(ana, "hi")
	lacks(t, string(w.lastRequest().Raw), "my flat")
}

func TestAChangeThatOvertakesItsMessageStillCounts(t *testing.T) {
	w := newWorld(t)
	w.gemini.Script(echoLast)
	w.slack.Silence()
	corrected, withdrawn := w.write(ana, "", "", "Lisbon"), w.write(ben, "", "", "oops")
	w.slack.GiveUp()
	w.slack.Disconnect("")
	w.slack.Edit(corrected, "Porto")
	w.slack.Delete(withdrawn.Channel, withdrawn.TS)
	w.slack.Redeliver(corrected)
	w.slack.Redeliver(withdrawn)
	equal(t, "the one answer", w.only(w.news()).Text, "Re: Porto")
}
