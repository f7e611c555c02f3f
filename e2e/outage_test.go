package e2e

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"time"

	"chief/bot/slack"
	"chief/e2e/fakeslack"
)

// caughtUp returns what chief posts once it has heard Slack at a time or later, and has read back all that it missed.
func (w *world) caughtUp(since time.Time) []post {
	w.t.Helper()
	w.until(0, `EXISTS (SELECT 1 FROM slack_presence WHERE heard_at >= $1)`, since.Add(-slack.DefaultSilence))
	w.until(time.Second, `NOT EXISTS (SELECT 1 FROM slack_unread)`)
	return w.news()
}

// goDown stops chief, and moves the clock on a little.
func (w *world) goDown() {
	w.t.Helper()
	w.caughtUp(w.clock.Now())
	w.stop()
	w.await("the socket to close", func() bool { open, _ := w.slack.Connections(); return open == 0 })
	w.clock.set(w.clock.Now().Add(time.Minute))
}

// comeBack starts chief at a time by which Slack has given up on its events.
func (w *world) comeBack(utc string) []post {
	w.t.Helper()
	w.clock.set(instant(utc))
	w.slack.GiveUp()
	w.start()
	return w.caughtUp(instant(utc))
}

// outagePrompts lists what the model has been asked, from its nth request on.
func (s *services) outagePrompts(n int) (prompts []string) {
	for _, r := range s.gemini.Requests()[n:] {
		prompts = append(prompts, r.Prompt())
	}
	return prompts
}

func TestWhatWasSentDuringAnOutageIsAnsweredOnceAndSaysThatItIsLate(t *testing.T) {
	w := newWorld(t)
	own, inDM := w.mention(ana, general, "plan the offsite").Thread, w.dm(ana, "hello").Thread
	theirs := w.write(ben, ops.ID, "", "lunch?")
	w.goDown()
	missed := []post{w.write(ana, "", "", "first"), w.write(ana, "", inDM, "second")}
	w.clock.set(w.clock.Now().Add(time.Minute))
	missed = append(missed,
		w.write(ana, "", "", "third"),
		w.write(ben, "", "", "my first message ever"),
		w.write(ana, general.ID, "", atChief+"a mention"),
		w.write(ana, general.ID, own, "and book a room"),
	)
	w.write(ana, general.ID, "", "not for chief")
	w.write(ana, ops.ID, theirs.TS, "among ourselves")
	missed = append(missed, w.write(ana, ops.ID, theirs.TS, atChief+"find a place"), w.write(ana, ops.ID, theirs.TS, "a cheap one"))

	for _, answer := range w.exactly(len(missed)-1, w.comeBack("2027-01-05 12:03")) { // The last joins the one before.
		has(t, answer.Text, "this is late", "3 hours")
	}
	asked := w.outagePrompts(2)
	equal(t, "model calls", len(asked), len(missed)-1)
	has(t, strings.Join(asked, " "), "a cheap one")
	var inOrder []string
	for _, prompt := range asked {
		if prompt == "first" || prompt == "second" || prompt == "third" {
			inOrder = append(inOrder, prompt)
		}
	}
	equal(t, "order in the DM", strings.Join(inOrder, " "), "first second third")
	for _, m := range missed {
		w.slack.Redeliver(m)
	}
	w.exactly(0, w.news())
	lacks(t, w.dm(ana, "and now?").Text, "late")
}

func TestAMessageThatSlackRetriesIsNotReadBackAsWell(t *testing.T) {
	w := newWorld(t)
	w.goDown()
	theirs := w.write(ben, ops.ID, "", "lunch?")
	w.write(ana, ops.ID, theirs.TS, "among ourselves") // chief is in the thread by the time that it reads this back.
	w.write(ana, ops.ID, theirs.TS, atChief+"find a place")
	w.clock.set(instant("2027-01-05 09:04"))
	w.start()
	has(t, w.only(w.caughtUp(w.clock.Now())).Text, "this is late")
}

func TestMessagesMissedWhileTheSocketWasDownAreAnswered(t *testing.T) {
	w := newWorld(t)
	w.caughtUp(epoch)
	w.slack.Silence()
	w.write(ana, "", "", "anyone there?")
	w.slack.GiveUp()
	w.clock.set(instant("2027-01-05 09:30"))
	w.slack.Disconnect("")
	has(t, w.only(w.caughtUp(w.clock.Now())).Text, "this is late", "30 minutes")
}

func TestTimesInALateMessageCountFromWhenItWasWritten(t *testing.T) {
	w := newWorld(t)
	w.goDown()
	w.clock.set(instant("2027-01-05 22:00")) // Tuesday, 23:00 in Berlin.
	w.write(ana, "", "", "remind me tomorrow at 9am to call Sam")
	w.write(ana, "", "", "!remind tomorrow at 10am to call Kim")
	w.write(ana, "", "", "remind me in 30 minutes to lock up")
	w.write(ana, "", "", "nudge me about the report in 12 hours")
	w.script(call("schedule_task", `{"title": "Report", "instructions": "Report", "mode": "remind", "in": "12h"}`))
	said := transcript(w.comeBack("2027-01-06 06:00"))
	has(t, said, "Wed 6 Jan 2027, 09:00", "Wed 6 Jan 2027, 10:00", "Wed 6 Jan 2027, 11:00", "This was due Tue 5 Jan 2027, 23:30")
	has(t, string(w.lastRequest().Raw), "was written Tuesday 2027-01-05T23:00", "Tomorrow is Wed 2027-01-06")
}

func TestNothingIsReadBackPastADayAFirstStartOrARestore(t *testing.T) {
	w := newIdleWorld(t)
	w.write(ana, "", "", "before the first start")
	w.clock.set(epoch.Add(time.Second))
	w.slack.GiveUp()
	w.start()
	w.goDown()
	w.exactly(0, w.comeBack("2027-01-05 10:00"))
	w.goDown()
	w.write(ana, "", "", "over a day ago")
	w.clock.set(instant("2027-01-05 13:00"))
	w.write(ana, "", "", "within the day")
	w.only(w.comeBack("2027-01-06 12:00"))
	equal(t, "asked", strings.Join(w.outagePrompts(0), "|"), "within the day")

	w.goDown()
	backup := w.backup()
	w.write(ana, "", "", "answered after the backup")
	w.only(w.comeBack("2027-01-06 13:00"))
	w.goDown()
	w.clock.set(instant("2027-01-06 13:30"))
	w.write(ana, "", "", "just before the restore")
	w.clock.set(w.clock.Now().Add(time.Second))
	w.restore(backup, false)
	w.slack.GiveUp()
	w.start()
	w.goDown()
	w.exactly(0, w.comeBack("2027-01-06 14:00"))
	equal(t, "model calls", len(w.gemini.Requests()), 2)

	w.goDown()
	w.write(ana, "", "", "during a move")
	w.restore(w.backup(), true)
	w.exactly(0, w.comeBack("2027-01-06 15:00"))
}

func TestReadingBackGoesOnAfterAStopMidwayAndPastFaults(t *testing.T) {
	w := newWorld(t)
	w.dm(ana, "hello")
	w.goDown()
	w.write(ana, "", "", "in a DM")
	w.slack.Say(fakeslack.Post{User: ben.ID, Channel: ops.ID, Text: "odd", Attachments: json.RawMessage(`[{"id": "a", "color": 1, "text": 2}]`)})
	w.write(ana, ops.ID, "", atChief+"in a channel")
	reached := make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	w.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
		if c.Method != "conversations.history" || c.Param("channel") != ops.ID {
			return nil
		}
		reach()
		return &fakeslack.Fault{Status: 503}
	})
	w.clock.set(instant("2027-01-05 10:00"))
	w.slack.GiveUp()
	w.start()
	w.waitFor(reached)
	equal(t, "answered first", w.only(w.news()).Channel, w.slack.DM(ana.ID))
	w.stop()
	w.slack.Intercept(func(fakeslack.Call) *fakeslack.Fault { return nil })
	w.start()
	equal(t, "answered after the restart", w.only(w.caughtUp(w.clock.Now())).Channel, ops.ID)
}

func TestAnOwnThreadIsReadBackHoweverFarUpItHasMoved(t *testing.T) {
	w := newWorld(t)
	own := w.mention(ana, general, "plan the offsite").Thread
	w.goDown()
	for range 1100 {
		w.write(ben, general.ID, "", "chatter")
	}
	w.comeBack("2027-01-05 10:00")
	w.clock.set(instant("2027-01-05 10:05"))
	w.restart()
	w.goDown()
	w.write(ana, general.ID, own, "and book a room")
	w.write(ben, "", "", "my first message ever")
	equal(t, "thread", w.in(general.ID, w.exactly(2, w.comeBack("2027-01-05 11:00"))).Thread, own)
	has(t, strings.Join(w.slack.UsedScopes(), " "), "im:read")
}

func TestReadingBackGivesWayToLiveWork(t *testing.T) {
	w := newWorld(t)
	w.goDown()
	for range 12 {
		w.write(ana, general.ID, "", atChief+"late")
	}
	w.clock.set(instant("2027-01-05 10:00"))
	w.slack.GiveUp()
	_, release := w.hold(0, func(request) reply { return say("Done.") })
	w.start()
	w.until(0, `count(*) >= 8 FROM runs WHERE state = 'running' AND prompt IS NOT NULL`)
	w.write(ben, "", "", "remind me in 5 minutes to join")
	w.posted("join")
	w.until(0, `count(*) = 8 FROM runs WHERE state <> 'done' AND person = $1`, ana.ID)
	release()
	w.until(time.Second, `count(*) = 12 FROM runs WHERE state = 'done' AND person = $1`, ana.ID)
}

func TestALateStopLeavesAloneWhatWasAskedSince(t *testing.T) {
	w := newWorld(t)
	w.goDown()
	stop := w.write(ana, "", "", "stop")
	w.slack.GiveUp()
	w.clock.set(instant("2027-01-05 10:00"))
	reached, release := w.hold(0, func(request) reply { return say("Finished.") })
	w.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
		if c.Method == "users.conversations" {
			<-reached
		}
		return nil
	})
	w.start()
	w.write(ana, "", "", "research this")
	w.until(0, `EXISTS (SELECT 1 FROM runs WHERE key LIKE '%' || $1)`, stop.TS)
	release()
	lacks(t, transcript(w.exactly(2, w.caughtUp(w.clock.Now()))), "Stopped")
}
