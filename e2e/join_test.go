package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"chief/bot/web"
	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

// dwellOn has the model wait, whenever a text is the last that it was sent, until it is released or chief hangs up.
func (s *services) dwellOn(prompt string, then func(request) reply) (reached <-chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	arrive, release := sync.OnceFunc(func() { close(arrived) }), sync.OnceFunc(func() { close(released) })
	s.t.Cleanup(release)
	s.gemini.Script(func(r request) reply {
		if r.Prompt() == prompt {
			arrive()
			select {
			case <-released:
			case <-r.Context.Done():
			}
		}
		return then(r)
	})
	return arrived, release
}

// slowPage serves a page that is not sent until it is released.
func (s *services) slowPage(text string) (url string, reading <-chan struct{}, release func()) {
	asked, released := make(chan struct{}), make(chan struct{})
	ask, release := sync.OnceFunc(func() { close(asked) }), sync.OnceFunc(func() { close(released) })
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		ask()
		<-released
		fmt.Fprint(w, text)
	}))
	s.t.Cleanup(func() { release(); site.Close() })
	return site.URL + "/page", asked, release
}

func echoLast(r request) reply { return say("Re: " + r.Prompt()) }

func contentsOf(t *testing.T, r request) []string {
	t.Helper()
	var body struct{ Contents []json.RawMessage }
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		t.Fatal(err)
	}
	contents := make([]string, len(body.Contents))
	for i, c := range body.Contents {
		contents[i] = string(c)
	}
	return contents
}

func TestThreeQuickMessagesGetOneAnswer(t *testing.T) {
	for name, where := range map[string]struct {
		channel, mention string
		inThread         bool
	}{
		"at the top of a DM": {}, "in a DM's thread": {inThread: true},
		"in a channel": {general.ID, "", true}, "in a channel with mentions": {general.ID, atChief, true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			reached, release := w.hold(0, echoLast)
			sent := []post{w.write(ana, where.channel, "", atChief+"find a venue")}
			w.waitFor(reached)
			for _, text := range []string{"in Lisbon", "for twelve"} {
				w.later(25 * time.Second)
				sent = append(sent, w.write(ana, where.channel, map[bool]string{true: sent[0].TS}[where.inThread], where.mention+text))
				w.must(w.slack.WaitAcked(w.deadline()))
			}
			release()
			answer := w.finished()
			equal(t, "the answer", answer.Text, "Re: for twelve")
			equal(t, "its thread", answer.Thread, sent[0].TS)
			first, last := contentsOf(t, w.gemini.Requests()[0]), contentsOf(t, w.lastRequest())
			equal(t, "the request only grew", slices.Equal(first, last[:len(first)]), true)
			w.awaitNoReaction(sent...)

			w.slack.Redeliver(sent[1])
			w.write(ana, where.channel, sent[0].TS, "shorter")
			w.only(w.news())
			for _, text := range []string{"find a venue", "in Lisbon"} {
				equal(t, "copies of "+text+" in the history", strings.Count(string(w.lastRequest().Raw), text), 1)
			}
		})
	}
}

func TestACorrectionBreaksOffTheAnswerThatIsBeingWritten(t *testing.T) {
	w := newWorld(t)
	slow, _ := w.halting("Lisbon has many venues. ", "never seen")
	w.inTurn(slow, say("Porto has two."))
	asked := w.write(ana, "", "", "venues in Lisbon")
	w.streaming("Lisbon has many")
	w.write(ana, "", asked.TS, "wait, I meant Porto")
	equal(t, "the answer", w.finished().Text, "Porto has two.")
}

func TestACallThatHasNotTakenEffectIsReconsidered(t *testing.T) {
	for correction, want := range map[string]string{"wait, I meant tea": "tea", "no, leave it": "no open todos"} {
		t.Run(correction, func(t *testing.T) {
			w := newWorld(t)
			page, reading, release := w.slowPage("Milk is cheap.")
			w.gemini.Script(func(r request) reply {
				switch {
				case r.Step() > 0 || r.Prompt() == "no, leave it":
					return say("All right.")
				case r.Prompt() == correction:
					return call("todo", `{"action": "add", "text": "tea"}`)
				}
				return fakegemini.Calls(fakegemini.Call("read_page", `{"url": "`+page+`"}`), fakegemini.Call("todo", `{"action": "add", "text": "milk"}`))
			})
			w.write(ana, "", "", "read "+page+" and add it to my list")
			w.waitFor(reading)
			w.write(ana, "", "", correction)
			w.must(w.slack.WaitAcked(w.deadline()))
			release()
			lacks(t, w.finished().Text, "milk", "Nothing was")
			has(t, string(w.lastRequest().Raw), "Milk is cheap.", "did nothing")
			list := w.command(ana, "todo").Text
			has(t, list, want)
			lacks(t, list, "milk")
		})
	}
}

func TestALaterMessageAtTheTopOfADMDoesNotWaitBehindResearch(t *testing.T) {
	w := newWorld(t)
	reached, release := w.dwellOn("research venues", echoLast)
	research := w.write(ana, "", "", "research venues")
	w.waitFor(reached)
	w.write(ana, "", "", "remind me tomorrow at 9am to call Sam")
	w.write(ana, "", "", "!todo")
	w.posted("call Sam")
	w.posted("no open todos")
	w.later(31 * time.Second)
	quick := w.write(ana, "", "", "what is 2+2?")
	equal(t, "the quick answer's thread", w.posted("Re: what is 2+2?").Thread, quick.TS)
	has(t, string(w.lastRequest().Raw), "still working on an earlier request")
	release()
	equal(t, "the research's thread", w.posted("Re: research venues").Thread, research.TS)
	w.exactly(4, w.news())
	equal(t, "model calls", len(w.gemini.Requests()), 2)
}

func TestOnlyOnesOwnMessagesJoinARun(t *testing.T) {
	w := newWorld(t)
	reached, _ := w.dwellOn("find a venue", echoLast)
	thread := w.write(ana, general.ID, "", atChief+"find a venue").TS
	w.waitFor(reached)
	w.write(ben, general.ID, thread, "good idea")
	w.write(ben, general.ID, thread, atChief+"and a band")
	w.write(ana, general.ID, thread, "<@UBEN> can you come?")
	w.write(ana, general.ID, thread, "in Lisbon")
	posts := w.exactly(2, w.news())
	equal(t, "the answers", posts[0].Text+", "+posts[1].Text, "Re: in Lisbon, Re: and a band")
}

func TestStopInTheThreadOfAJoinedMessageStopsTheirRunWithOneAnswer(t *testing.T) {
	w := newWorld(t)
	page, reading, _ := w.slowPage("Slow.")
	w.script(call("read_page", `{"url": %q}`, page))
	w.write(ana, "", "", "read "+page)
	w.waitFor(reading)
	second := w.write(ana, "", "", "and sum it up")
	w.write(ana, "", second.TS, "stop")
	has(t, w.finished().Text, "Stopped.")
	w.awaitNoReaction(second)
}

func TestAJoinedMessageBringsItsFilesAndGoesAlongToTheDM(t *testing.T) {
	w := newWorld(t)
	reached, _ := w.dwellOn("what is this?", func(r request) reply {
		if slices.Contains(r.Tools, "continue_privately") {
			return call("continue_privately", `{}`)
		}
		return echoLast(r)
	})
	thread := w.write(ana, general.ID, "", atChief+"what is this?").TS
	w.waitFor(reached)
	w.slack.Say(fakeslack.Post{User: ana.ID, Channel: general.ID, Thread: thread, Text: "is it on my list?", Files: []file{
		{Name: "plan.txt", Data: []byte("Lunch at noon.")}, {Name: "photo.png", Data: []byte("pixels")},
	}})
	has(t, w.in(w.slack.DM(ana.ID), w.exactly(2, w.news())).Text, "Re: is it on my list?")
	has(t, string(w.gemini.Requests()[1].Raw), "Lunch at noon.", "image/png")
	has(t, string(w.lastRequest().Raw), "what is this?", "Lunch at noon.")
}

func TestACorrectionThatCrossesWithTheAnswerGetsAnAnswerOfItsOwn(t *testing.T) {
	w := newWorld(t)
	reached, release := w.dwellOn("find a venue", echoLast)
	thread := w.write(ana, general.ID, "", atChief+"find a venue").TS
	w.waitFor(reached)
	w.must(w.slack.WaitAcked(w.deadline()))
	w.slack.Silence()
	crossed := w.write(ana, general.ID, thread, "in Lisbon")
	w.slack.GiveUp()
	release()
	w.only(w.news())
	w.slack.Disconnect("")
	w.slack.Redeliver(crossed)
	w.slack.Redeliver(crossed)
	equal(t, "the second answer", w.only(w.news()).Text, "Re: in Lisbon")
}

var messageMark = regexp.MustCompile(`m-\d+`)

// unansweredMarks lists the messages "m-N" that have come since the model's last answer.
func unansweredMarks(t *testing.T, r request) (marks []string) {
	for _, content := range contentsOf(t, r) {
		if !strings.Contains(content, `"role":"model"`) {
			marks = append(marks, messageMark.FindAllString(content, -1)...)
		} else if !strings.Contains(content, "functionCall") {
			marks = nil
		}
	}
	return marks
}

// timesAnswered counts the posts that name each such message.
func timesAnswered(posts []post) map[string]int {
	times := map[string]int{}
	for _, p := range posts {
		for _, mark := range messageMark.FindAllString(p.Text, -1) {
			times[mark]++
		}
	}
	return times
}

func TestEachMessageIsInExactlyOneAnswerWheneverItComes(t *testing.T) {
	const messages = 60
	w := newWorld(t)
	w.gemini.Script(func(r request) reply { return say("Re: " + strings.Join(unansweredMarks(t, r), " ")) })
	random, thread := rand.New(rand.NewPCG(5, 6)), w.dm(ana, "hello").Thread
	for n := range messages {
		asked, answered := len(w.gemini.Requests()), len(w.slack.Posts())
		w.later(time.Second)
		w.write(ana, "", map[bool]string{true: thread}[random.IntN(2) == 0], fmt.Sprint("m-", n))
		switch random.IntN(4) { // The next comes at once, or when this is stored, is before the model, or has its answer.
		case 1:
			w.must(w.slack.WaitAcked(w.deadline()))
		case 2:
			w.eventually("a request", func() bool { return len(w.gemini.Requests()) > asked })
		case 3:
			w.flow("an answer", func() bool { return len(w.slack.Posts()) > answered })
		}
	}
	posts := w.news()
	seen := timesAnswered(posts)
	for n := range messages {
		equal(t, fmt.Sprint("answers to m-", n), seen[fmt.Sprint("m-", n)], 1)
	}
	atMost(t, "answers", len(posts), messages-1)
}

func TestInAChatBothSendersOfJoinedMessagesGetTheOneAnswer(t *testing.T) {
	w := newWorld(t, withoutSlack)
	me := w.localOwner()
	slow, _ := w.halting("Lisbon has many. ", "never seen")
	w.inTurn(slow, say("Porto has two."))
	stream := me.listen("POST /messages/stream", `{"text": "venues in Lisbon"}`)
	chat := stream.upTo(web.Wrote).Chat
	reply, answer := me.tell(chat, "I meant Porto")
	equal(t, "the second sender's answer", answer.Markdown, "Porto has two.")
	equal(t, "its run", reply.Run, stream.seen[0].Run)
	stream.upTo(web.EventKind("reset"))
	equal(t, "the first sender's answer", stream.upTo(web.Said).Message.ID, answer.ID)
	equal(t, "messages in the chat", len(itemsOf[web.Message](me, "/chats/"+chat+"/messages")), 3)
}

func TestEachMailHasAReplyOfItsOwn(t *testing.T) {
	w := newMailWorld(t)
	report := w.report()
	w.gemini.Script(echoLast)
	w.arrive(replyTo(report, ana.Email, "first").Raw(), replyTo(report, ana.Email, "second").Raw())
	w.sent(2)
}

func TestPruningSparesADMsAddressesWhileAnyOfItsThreadsIsAtWork(t *testing.T) {
	w := newWorld(t)
	w.dm(ana, "see https://example.com/plan")
	w.prune()
	w.later(91 * 24 * time.Hour)
	reached, release := w.dwellOn("research", echoLast)
	w.write(ana, "", "", "research")
	w.waitFor(reached)
	w.prune()
	equal(t, "kept during the work", w.holdsRow(`addresses`), true)
	release()
	w.settle()
	w.prune()
	equal(t, "kept after it", w.holdsRow(`addresses`), false)
}
