package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

// unanswered has someone reply in a thread of #general, which must cost no model call and get no post.
func (w *world) unanswered(user fakeslack.User, thread, text string) post {
	w.t.Helper()
	calls, remark := w.modelCalls(), w.write(user, general.ID, thread, text)
	w.exactly(0, w.news())
	equal(w.t, "model calls for "+text, calls(), 0)
	return remark
}

// replied has someone reply in a thread of #general, and returns chief's one post.
func (w *world) replied(user fakeslack.User, thread, text string) post {
	w.t.Helper()
	w.write(user, general.ID, thread, text)
	return w.only(w.news())
}

func (w *world) awaitNoReaction(messages ...post) {
	w.t.Helper()
	for _, m := range messages {
		w.await("the reaction to go", func() bool { return len(w.now(m).Reactions) == 0 })
	}
}

func (w *world) later(by time.Duration) { w.clock.set(w.clock.Now().Add(by)) }

func TestCalledIntoPeoplesThreadChiefLeavesTheirTalkAloneAndSeesItAtTheNextMention(t *testing.T) {
	w := newWorld(t)
	thread := w.write(ben, general.ID, "", "Where do we hold the offsite?").TS
	w.replied(ana, thread, atChief+"suggest a place")
	w.replied(ana, thread, "a cheaper one")
	w.unanswered(ben, thread, "thanks all")
	lunch := w.unanswered(ana, thread, "lunch anyone?")
	w.restart()

	w.replied(ben, thread, atChief+"book it")
	has(t, string(w.lastRequest().Raw), "Ben: thanks all", "Ana: lunch anyone?")
	w.replied(ana, thread, atChief+"for ten")
	w.slack.Redeliver(lunch)
	w.exactly(0, w.news())
	w.replied(ana, thread, "make that twelve")
}

func TestAnyoneMayReplyFirstInAThreadThatChiefBegan(t *testing.T) {
	w := newWorld(t)
	w.script(call("send_slack", `{"to": %q, "markdown": "The office is shut on Friday."}`, general.ID))
	thread := w.in(general.ID, w.click(ana, w.dm(ana, "tell #general"), "Approve")).TS
	w.script(say("Yes."))
	w.replied(ben, thread, atChief+"all day?")
	w.replied(ana, thread, "and on Monday?")
	w.unanswered(ana, thread, "<@UBEN> does that suit you?")
	w.unanswered(ana, thread, "I hope so")
}

func TestAnEmptyAnswerToAnOverheardRemarkIsSilence(t *testing.T) {
	for name, nothing := range map[string]reply{"no words": fakegemini.Empty(), "white space": say(" \n"), "the word for it": say("[silence]\n")} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.slack.AgentView(true)
			thread := w.mention(ana, general, "suggest a place").Thread
			w.script(nothing)
			calls, thanks := w.modelCalls(), w.write(ana, general.ID, thread, "thanks all")
			w.exactly(0, w.news())
			equal(t, "model calls", calls(), 1)
			has(t, string(w.lastRequest().Raw), "[silence]")
			w.awaitNoReaction(thanks)
			w.await("the status", func() bool { return w.slack.Status(general.ID, thread) == "active" })
			w.unanswered(ana, thread, "lunch anyone?")

			has(t, w.replied(ana, thread, atChief+"book it").Text, "I could not finish this")
			has(t, string(w.lastRequest().Raw), "Ana: thanks all")
		})
	}
}

func TestABrokenReplyToAnOverheardRemarkIsNotTakenForSilence(t *testing.T) {
	w := newWorld(t)
	thread := w.mention(ana, general, "suggest a place").Thread
	w.inTurn(fakegemini.Finish("MALFORMED_FUNCTION_CALL"), say("Booked."))
	equal(t, "the answer", w.replied(ana, thread, "book it").Text, "Booked.")
	w.script(fakegemini.OutOfQuota())
	equal(t, "who hears of a failure", w.replied(ana, thread, "thanks all").EphemeralTo, ana.ID)
}

func TestMuteDismissesChiefFromAThreadUntilItIsMentioned(t *testing.T) {
	w := newWorld(t)
	thread := w.mention(ana, general, "suggest a place").Thread
	w.script(call("schedule_task", `{"title": "Book", "instructions": "Book it", "mode": "remind", "in": "1h"}`))
	w.replied(ana, thread, "nudge me here in an hour")
	calls := w.modelCalls()
	equal(t, "who is told", w.replied(ben, thread, "!mute").EphemeralTo, ben.ID)
	equal(t, "the reminder's thread", w.only(w.travel("2027-01-05 10:01")).Thread, thread)
	w.unanswered(ana, thread, "will do")
	has(t, w.command(ana, "mute").Text, "write just !mute there")
	has(t, w.dm(ana, "!mute").Text, "write just !mute there")
	equal(t, "model calls", calls(), 0)

	w.script(say("Here."))
	w.replied(ana, thread, atChief+"come back")
	w.replied(ana, thread, "and stay")
}

func TestAMemberWhoWritesThroughAnAppIsAnsweredButABotIsNot(t *testing.T) {
	w := newWorld(t)
	w.slack.Say(fakeslack.Post{User: ana.ID, Text: "hello", ThroughApp: true})
	w.slack.Say(fakeslack.Post{User: ben.ID, Channel: general.ID, Text: atChief + "hello", ThroughApp: true})
	w.exactly(2, w.news())

	known, unknown := fakeslack.User{ID: "UKNOWN", Name: "Pager", Bot: true}, fakeslack.User{ID: "UNEW", Name: "Echo", Bot: true}
	w.slack.Join(known)
	w.slack.AddUser(unknown)
	calls := w.modelCalls()
	w.write(known, general.ID, "", atChief+"hello")
	asked := w.write(unknown, general.ID, "", atChief+"hello")
	w.exactly(0, w.news())
	equal(t, "model calls", calls(), 0)
	w.awaitNoReaction(asked)
}

func TestAnAppThatRepliesToEveryAnswerInAMembersNameCannotLoop(t *testing.T) {
	for _, loop := range []struct {
		text    string
		pause   time.Duration
		answers int
	}{{"I am away", time.Second, 5}, {"!tasks", time.Second, 5}, {"I am away", 10 * time.Minute, 30}} {
		t.Run(fmt.Sprint(loop), func(t *testing.T) {
			w := newWorld(t)
			answers, posts := 0, []post{w.dm(ana, "hello")}
			for ; len(posts) > 0 && answers < 50; answers++ {
				w.later(loop.pause)
				w.slack.Say(fakeslack.Post{User: ana.ID, Text: loop.text, ThroughApp: true})
				if posts = w.news(); len(posts) > 0 && posts[0].EphemeralTo == ana.ID {
					break
				}
			}
			equal(t, "answers", answers, loop.answers)
			equal(t, "she is told why", strings.Contains(transcript(posts), "An app has sent me"), true)
			equal(t, "what she writes herself is answered", w.dm(ana, "I am back").EphemeralTo, "")
		})
	}
}

func TestWhatTheModelIsToldOfAMessagesCircumstances(t *testing.T) {
	w := newWorld(t)
	reached, _ := w.dwellOn("a cheaper one", echoLast)
	thread := w.mention(ana, general, "suggest a place").Thread
	lacks(t, string(w.lastRequest().Raw), "[silence]")
	m := w.write(ana, general.ID, thread, "a cheaper one")
	w.waitFor(reached)
	w.only(w.edited(m, "a nicer one"))
	contents := contentsOf(t, w.lastRequest())
	has(t, contents[len(contents)-2], "does not mention you", "[silence]")
	has(t, contents[len(contents)-1], "wrote again before you had answered", "edited an earlier message", "a nicer one")
}
