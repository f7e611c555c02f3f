package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
	"chief/e2e/fakesmtp"
	"chief/storage"
)

const stillComing = "will answer as soon as I can"

func (w *world) turnsPeople(n int) []fakeslack.User {
	people := make([]fakeslack.User, n)
	for i := range people {
		people[i] = fakeslack.User{ID: fmt.Sprint("UT", i), Name: "T", Email: fmt.Sprintf("t%d@team.example", i), Zone: "UTC"}
		w.slack.AddUser(people[i])
	}
	return people
}

// limitModel has the model take two calls a second, and repeat each prompt's last word.
func (w *world) limitModel() {
	limiter := rate.NewLimiter(2, 2)
	w.gemini.Script(func(r request) reply {
		if !limiter.AllowN(w.clock.Now(), 1) {
			return fakegemini.RateLimited(time.Second)
		}
		return turnsEcho(r)
	})
}

func turnsEcho(r request) reply {
	said := strings.Fields(r.Prompt())
	return say("Answer to " + said[len(said)-1] + ".")
}

// floodAhead returns how many answers to a flood came before the post with a text.
func (w *world) floodAhead(of string) int {
	return slices.IndexFunc(w.with("Answer to flood."), func(p post) bool { return p.Posted.After(w.only(w.with(of)).Posted) })
}

func (w *world) attemptsAt(table string) int {
	n, err := storage.One[int](w.app.Store.Read(w.deadline()), `SELECT sum(attempt) FROM `+table)
	w.must(err)
	return n
}

// settleLine works off a long line in stretches, each of which has the whole of a test's patience.
func (w *world) settleLine() {
	w.t.Helper()
	for range 10 {
		w.settleWithin(10 * time.Second)
	}
	w.settleWithin(time.Hour)
}

func atMost(t *testing.T, what string, got, most int) {
	t.Helper()
	if got < 0 || got > most {
		t.Errorf("%s: got %d, want at most %d", what, got, most)
	}
}

func TestAllAreAnsweredAndToldOnceWhenTheModelTakesTwoCallsASecond(t *testing.T) {
	w := newWorld(t)
	w.limitModel()
	people := w.turnsPeople(100)
	for _, person := range people {
		w.write(person, "", "", "hi")
	}
	w.settleLine()
	told := map[string]int{}
	for _, notice := range w.with(stillComing) {
		has(t, notice.Text, "busy")
		told[notice.Channel]++
	}
	for _, answer := range w.exactly(len(people), w.with("Answer to hi.")) {
		if waited, n := answer.Posted.Sub(epoch), told[answer.Channel]; n > 1 || n == 0 && waited > 7*time.Second || n == 1 && waited < 5*time.Second {
			t.Errorf("told %d times in a wait of %v", n, waited)
		}
	}
	atMost(t, "attempts", w.attemptsAt("runs"), 4*len(people))
}

func TestPeopleTakeTurnsAtTheModel(t *testing.T) {
	w := newWorld(t)
	w.limitModel()
	for range 40 {
		w.write(ana, general.ID, "", atChief+"flood")
	}
	w.settleWithin(0)
	w.write(ben, "", "", "question")
	w.settleWithin(10 * time.Minute)
	w.exactly(40, w.with("Answer to flood."))
	atMost(t, "answers ahead of the colleague's", w.floodAhead("Answer to question."), 8)
	equal(t, "who is told", w.only(w.with(stillComing)).EphemeralTo, ana.ID)
}

func TestARequestThatTheLimitAlwaysRefusesHoldsUpNobodyForLong(t *testing.T) {
	w := newWorld(t)
	w.gemini.Script(func(r request) reply {
		if r.Prompt() == "huge" {
			return fakegemini.RateLimited(20 * time.Second)
		}
		return turnsEcho(r)
	})
	w.write(ana, "", "", "huge")
	w.settleWithin(time.Minute)
	w.write(ben, "", "", "small")
	w.settleWithin(0)
	w.only(w.with("Answer to small."))
	w.settleWithin(time.Hour)
	has(t, w.only(w.with("I could not finish this.")).Text, "too many requests")
}

func TestALiveRequestOutlastsAnOutageOfTheModel(t *testing.T) {
	for name, trouble := range map[string]reply{"down": fakegemini.Overloaded(), "limited": fakegemini.RateLimited(25 * time.Second)} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.gemini.Script(func(r request) reply {
				if w.clock.Now().Before(epoch.Add(10 * time.Minute)) {
					return trouble
				}
				return turnsEcho(r)
			})
			w.write(ana, "", "", "hi")
			w.settleWithin(time.Hour)
			posts := w.exactly(2, w.unread())
			has(t, posts[0].Text, stillComing)
			lacks(t, posts[0].Text, "try again")
			equal(t, "answer", posts[1].Text, "Answer to hi.")
		})
	}
}

func TestRequestsAndRemindersWaitWhileSlackFailsForSeventySeconds(t *testing.T) {
	w := newWorld(t)
	w.gemini.Script(turnsEcho)
	w.slack.Intercept(func(fakeslack.Call) *fakeslack.Fault {
		if w.clock.Now().Before(epoch.Add(70 * time.Second)) {
			return &fakeslack.Fault{Status: http.StatusServiceUnavailable}
		}
		return nil
	})
	w.write(ana, "", "", "hi")
	w.write(ana, general.ID, "", atChief+"there")
	w.write(ben, "", "", "remind me in 1 minute to stretch")
	w.write(w.turnsPeople(1)[0], "", "", "remind me in 5 minutes to drink")
	w.settleWithin(10 * time.Minute)
	w.travel("2027-01-05 09:20")
	for _, want := range []string{"Answer to hi.", "Answer to there.", "Reminder: stretch", "Reminder: drink"} {
		w.only(w.with(want))
	}
	w.exactly(0, w.with("could not"))
}

func TestPeopleTakeTurnsInAChannel(t *testing.T) {
	const mentions = 100
	w := newWorld(t)
	w.gemini.Script(turnsEcho)
	for range mentions {
		w.write(ana, general.ID, "", atChief+"flood")
	}
	w.settleWithin(0)
	w.write(ben, general.ID, "", atChief+"question")
	w.write(ben, "", "", "private")
	w.settleWithin(0)
	w.only(w.with("Answer to private."))
	w.settleLine()
	w.exactly(mentions, w.with("Answer to flood."))
	atMost(t, "answers ahead of the colleague's", w.floodAhead("Answer to question."), 6)
	equal(t, "who is told", w.only(w.with("will follow in its turn")).EphemeralTo, ana.ID)
	atMost(t, "attempts", w.attemptsAt("deliveries"), 4*mentions)
}

func TestAFloodOfAnswersDoesNotStarveAChannelsScheduledPosts(t *testing.T) {
	w := newWorld(t)
	w.script(call("schedule_task", `{"title": "R", "instructions": "stand-up", "mode": "remind", "in": "1h"}`))
	w.mention(ben, general, "later")
	w.gemini.Script(turnsEcho)
	w.clock.set(epoch.Add(time.Hour - time.Second))
	for range 60 {
		w.write(ana, general.ID, "", atChief+"flood")
	}
	w.settleLine()
	atMost(t, "answers ahead of the reminder", w.floodAhead("Reminder: stand-up"), 30)
}

func TestOtherMailGoesOnWhileTheServerHangsOnThree(t *testing.T) {
	w := newWorld(t)
	released := make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	w.smtp.OnAccept(func(m fakesmtp.Mail) {
		if strings.Contains(m.Text, "stuck") {
			<-released
		}
	})
	w.gemini.Script(func(r request) reply {
		if r.Step() == 0 {
			return call("send_email", `{"subject": "Notes", "markdown": %q}`, r.Prompt())
		}
		return say("Queued " + r.Prompt() + ".")
	})
	mails := func(n int) func() bool { return func() bool { return len(w.smtp.Mails()) == n } }
	for range 3 {
		w.write(ana, general.ID, "", atChief+"stuck")
	}
	w.must(w.smtp.Wait(w.deadline(), mails(3)))
	w.clock.set(epoch.Add(10 * time.Second))
	w.write(ben, "", "", "other")
	w.write(ana, "", "", "hers")
	w.must(w.smtp.Wait(w.deadline(), mails(5)))
	w.must(w.app.Bot.Tick(w.deadline()))
	equal(t, "who is told", w.posted("The mail server is slow to take “Notes”").Channel, w.slack.DM(ana.ID))
	release()
	w.settle()
	w.mails(5)
	w.only(w.with("slow to take"))
}

func TestPeopleTakeTurnsInMail(t *testing.T) {
	w := newWorld(t)
	released := make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	w.smtp.OnAccept(func(fakesmtp.Mail) { <-released })
	w.gemini.Script(func(r request) reply {
		var calls []fakegemini.FunctionCall
		for i := range map[string]int{"many": 5, "one": 1}[r.Prompt()] {
			calls = append(calls, fakegemini.Call("send_email", fmt.Sprintf(`{"subject": "S%d", "markdown": %q}`, i, r.Prompt())))
		}
		if r.Step() == 0 {
			return fakegemini.Calls(calls...)
		}
		return say("Queued.")
	})
	lined := func(n int) {
		for ctx := w.deadline(); ; {
			changed := w.app.Store.Changed()
			got, err := storage.One[int](w.app.Store.Read(ctx), `SELECT count(*) FROM deliveries WHERE queue = 'mail' AND state = 'delayed'`)
			if w.must(err); got == n {
				return
			}
			w.waitFor(changed)
		}
	}
	for range 4 {
		w.write(ana, general.ID, "", atChief+"many")
	}
	lined(17)
	w.write(ben, "", "", "one")
	lined(18)
	release()
	w.settle()
	atMost(t, "mails ahead of the colleague's", slices.IndexFunc(w.mails(21), func(m fakesmtp.Mail) bool { return strings.TrimSpace(m.Text) == "one" }), 12)
}

func TestASubAgentWaitsOutTheModelsRateLimit(t *testing.T) {
	w := newWorld(t)
	w.gemini.Script(func(r request) reply {
		switch {
		case r.Prompt() == "look" && w.clock.Now().Equal(epoch):
			return fakegemini.RateLimited(time.Second)
		case r.Prompt() == "look":
			return say("Found it.")
		case r.Step() == 0:
			return call("delegate", `{"tasks": ["look"]}`)
		}
		return say("Done.")
	})
	w.write(ana, "", "", "go")
	for ctx, look := w.deadline(), time.Tick(10*time.Millisecond); w.app.Store.Allowances().Barred(ctx, "model") == 0; <-look {
		w.must(ctx.Err()) // An allowance gives no signal.
	}
	w.clock.set(epoch.Add(time.Second))
	w.settle()
	has(t, w.lastResult().Output, "Found it.")
}

func TestALineThatMovesDropsNobodyHoweverLongItIs(t *testing.T) {
	w := newWorld(t)
	limiter := rate.NewLimiter(rate.Every(time.Minute), 1)
	reached, release := make(chan struct{}, 100), make(chan struct{})
	w.gemini.Script(func(r request) reply {
		reached <- struct{}{}
		if <-release; !limiter.AllowN(w.clock.Now(), 1) {
			return fakegemini.RateLimited(time.Minute)
		}
		return turnsEcho(r)
	})
	for _, person := range w.turnsPeople(15) {
		w.write(person, "", "", "hi")
		w.waitFor(reached) // All are refused once at the start.
	}
	close(release)
	w.settleWithin(time.Hour)
	w.exactly(15, w.with("Answer to hi."))
}

func TestARunThatCrashesChiefIsGivenUpAndItsConversationGoesOn(t *testing.T) {
	w := newWorld(t)
	reached := make(chan struct{}, 100)
	w.gemini.Script(func(r request) reply {
		if r.Prompt() == "bomb" {
			reached <- struct{}{}
			<-r.Context.Done()
		}
		return turnsEcho(r)
	})
	w.write(ben, general.ID, w.write(ana, general.ID, "", atChief+"bomb").TS, atChief+"next")
	w.must(w.slack.WaitAcked(w.deadline()))
	for range 11 {
		w.waitFor(reached)
		w.restart()
		w.clock.set(w.clock.Now().Add(time.Minute))
		w.must(w.app.Bot.Tick(w.deadline()))
	}
	w.settle()
	w.only(w.with("so I have given it up"))
	w.only(w.with("Answer to next."))
}

func TestALiveRequestEndsInAPlainSentenceWhenTheModelStaysDown(t *testing.T) {
	w := newWorld(t)
	w.inTurn(fakegemini.Overloaded())
	w.write(ana, "", "", "hi")
	w.settleWithin(time.Hour)
	last := w.exactly(2, w.unread())[1]
	has(t, last.Text, "I could not finish this.", "overloaded")
	equal(t, "tried for", last.Posted.Sub(epoch), 10*time.Minute)
}
