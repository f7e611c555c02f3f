package e2e

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"chief/e2e/fakegemini"
	"chief/storage/ledger"
)

func TestAThousandMentionsHoldUpNeitherDMsNorAColleague(t *testing.T) {
	const mentions, batch = 1000, 100
	w := newWorld(t)
	var asked atomic.Int64
	w.gemini.Script(func(r request) reply { asked.Add(1); return turnsEcho(r).WithTokens(100) })
	for sent := batch; sent <= mentions; sent += batch { // Each batch has the whole of a test's patience.
		for range batch {
			w.write(ana, general.ID, "", atChief+"flood")
		}
		w.eventually("the batch", func() bool { return asked.Load() == int64(sent) })
	}
	w.settleWithin(0)
	w.write(ben, general.ID, "", atChief+"question")
	w.write(ben, "", "", "his")
	w.write(ana, "", "", "hers")
	w.settleWithin(0) // The clock stands still, so the channel takes no more.
	w.only(w.with("Answer to his."))
	w.only(w.with("Answer to hers."))
	w.settleWithin(10 * time.Second)
	atMost(t, "answers ahead of the colleague's", w.floodAhead("Answer to question."), 6)
	atMost(t, "attempts", w.attemptsAt("deliveries"), mentions+100)
}

func TestAllInLineHearWithinMinutesOfEachOtherThatTheModelRefusesEverything(t *testing.T) {
	w := newWorld(t)
	w.inTurn(fakegemini.RateLimited(time.Minute))
	people := w.turnsPeople(12)
	for _, person := range people {
		w.write(person, "", "", "hi")
	}
	w.settleWithin(5 * time.Minute)
	w.pass(epoch.Add(5 * time.Minute).Sub(w.clock.Now()))
	w.write(ana, "", "", "hi")
	w.settleWithin(2 * time.Hour)
	for _, notice := range w.exactly(len(people)+1, w.with("I could not finish this.")) {
		has(t, notice.Text, "too many requests")
		tried := notice.Posted.Sub(epoch)
		if notice.Channel == w.slack.DM(ana.ID) {
			tried -= 5 * time.Minute
		}
		if tried < 10*time.Minute || tried > 12*time.Minute {
			t.Errorf("given up after %v", tried)
		}
	}
}

// delegating has the model hand "look" to a sub-agent when it is told "go", and leaves all else to others.
func delegating(others func(request) reply) func(request) reply {
	return func(r request) reply {
		switch {
		case r.Prompt() != "go":
			return others(r)
		case r.Step() == 0:
			return call("delegate", `{"tasks": ["look"]}`)
		}
		return say("It says: " + r.Results()[0].Output)
	}
}

func TestASubAgentOutlastsAnOutageOfTheModelAndItsPersonIsTold(t *testing.T) {
	w := newWorld(t)
	w.gemini.Script(delegating(func(request) reply {
		if len(w.with(stillComing)) == 0 {
			return fakegemini.Overloaded()
		}
		return say("Found it.")
	}))
	w.write(ana, "", "", "go")
	w.until(2*time.Second, `EXISTS (SELECT 1 FROM runs WHERE state = 'done')`)
	w.settle()
	has(t, w.only(w.with(stillComing)).Text, "overloaded")
	has(t, w.only(w.with("It says")).Text, "Found it.")
}

func TestASubAgentTakesItsTurnBehindThoseWhoWaitForTheModel(t *testing.T) {
	w := newWorld(t)
	reached, release, answer := make(chan struct{}), make(chan struct{}), make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	script := delegating(func(r request) reply {
		if w.clock.Now().Equal(epoch) {
			return fakegemini.RateLimited(time.Second)
		} else if r.Prompt() == "hi" {
			select { // So the line moves only with the clock.
			case <-answer:
			case <-r.Context.Done():
			}
		}
		return turnsEcho(r)
	})
	w.gemini.Script(func(r request) reply {
		if r.Prompt() == "go" {
			reach()
			<-release
		}
		return script(r)
	})
	w.write(ana, "", "", "go")
	w.waitFor(reached)
	people := w.turnsPeople(30)
	for _, person := range people {
		w.write(person, "", "", "hi")
	}
	w.until(0, `count(*) = $1 FROM runs WHERE state = 'delayed'`, len(people))
	close(release)
	w.until(0, `EXISTS (SELECT 1 FROM steps)`)
	w.until(5*time.Second, `EXISTS (SELECT 1 FROM runs WHERE person = $1 AND (told OR state = 'done'))`, ana.ID)
	equal(t, "the sub-agent has jumped the line", slices.Contains(w.outagePrompts(0), "look"), false)
	close(answer)
	w.until(time.Second, `count(*) = $1 FROM runs WHERE state = 'done'`, len(people)+1)
	w.settle()
	has(t, w.only(w.with("It says")).Text, "Answer to look.")
}

func TestSomeoneWhoWaitsIsStillToldWhyWhenTheClockStepsBack(t *testing.T) {
	w := newWorld(t)
	w.inTurn(fakegemini.Overloaded())
	w.write(ana, "", "", "hi")
	w.until(0, `EXISTS (SELECT 1 FROM runs WHERE state = 'delayed')`)
	w.clock.stepBack(time.Hour)
	stepped := w.clock.Now()
	w.until(0, `NOT EXISTS (SELECT 1 FROM runs WHERE wake_at > $1)`, stepped.Add(time.Minute))
	w.settleWithin(10 * time.Second)
	has(t, w.only(w.unread()).Text, stillComing)
	w.settleWithin(2 * time.Hour)
	equal(t, "tried for", w.only(w.with("I could not finish this.")).Posted.Sub(stepped), 10*time.Minute)
}

func TestAnOwnerWhoWasCheckedBeforeTheClockSteppedBackIsCheckedAgain(t *testing.T) {
	w := newWorld(t)
	w.command(ana, "remind every day at 2pm to stretch")
	w.slack.AddUser(asGuest(ana))
	w.clock.stepBack(24 * time.Hour)
	w.must(w.app.Bot.RecheckPeople(w.deadline()))
	person, err := ledger.GetPerson(w.app.Store.Read(w.deadline()), ana.ID)
	w.must(err)
	equal(t, "has access", person.Active, false)
}
