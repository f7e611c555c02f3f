package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const lease = `{"title": "Lease", "instructions": "the lease", "mode": "remind", "at": "2027-01-05T16:00"}`

func TestAModelThatOnlySaysItScheduledGetsOneMoreStep(t *testing.T) {
	w := newWorld(t)
	w.command(ana, "remind tomorrow to water the plants") // An unrelated task is no excuse.
	w.inTurn(say("Done, I'll nudge you at 4."), call("schedule_task", lease), say("Set for 16:00."))
	answer := w.dm(ana, "nudge me at 4 about the lease")
	has(t, w.gemini.Requests()[1].Prompt(), "no task was stored")
	has(t, answer.Text, "Set for 16:00.", "Scheduled: Lease")
	lacks(t, answer.Text, "I'll nudge")
}

func TestAClaimThatStaysFalseIsContradicted(t *testing.T) {
	w := newWorld(t)
	past := strings.Replace(lease, "16:00", "04:00", 1)
	w.inTurn(call("schedule_task", "%s", past), say("Your reminder is set for 4."))
	answer := w.dm(ana, "nudge me at 4 about the lease")
	has(t, answer.Text, "Nothing was scheduled")
	equal(t, "buttons", len(answer.Buttons), 0)
	equal(t, "model calls", len(w.gemini.Requests()), 3)
}

func TestAnExistingTaskCausesNoWarning(t *testing.T) {
	w := newWorld(t)
	w.schedule(ana, lease)
	w.script(say("Yes, I'll remind you at 4."))
	for _, question := range []string{"still on for 4?", "will you remind me about the lease?"} {
		calls := w.modelCalls()
		equal(t, "answer", w.dm(ana, question).Text, "Yes, I'll remind you at 4.")
		equal(t, "model calls", calls(), 1)
	}
	has(t, w.command(ana, "tasks").Text, "You have 1 task:")
}

func TestATaskStopsAtItsDailyBudgetWithOneNotice(t *testing.T) {
	w := newWorld(t, settings{"CHIEF_TASK_DAILY_TOKENS": "50000"})
	w.schedule(ana, `{"title": "Check", "instructions": "check", "mode": "run", "cron": "0,30 * * * *"}`)
	w.script(say("Result.").WithTokens(10_000))
	calls := w.modelCalls()
	var posts []post
	for i := range 12 {
		w.clock.set(epoch.Add(time.Duration(i+1) * 30 * time.Minute))
		posts = append(posts, w.news()...)
	}
	equal(t, "model calls", calls(), 5)
	has(t, w.exactly(6, posts)[5].Text, "50,000 tokens", "until midnight")
	has(t, w.command(ana, "usage").Text, "Check", "50,000 tokens in 5 model calls", "Conversations")
	equal(t, "the owner can still talk", w.dm(ana, "hi").Text, "Result.")
	has(t, w.only(w.travel("2027-01-05 23:00")).Text, "Result.")
}

func TestAPersonsBudgetStopsOnlyTheirModelCalls(t *testing.T) {
	w := newWorld(t, settings{"CHIEF_DAILY_TOKENS": "20000"})
	w.schedule(ana, `{"title": "Once", "instructions": "once", "mode": "run", "in": "2h"}`)
	w.script(call("web_search", `{"query": "q"}`).WithTokens(20_000))
	calls := w.modelCalls()
	has(t, w.dm(ana, "dig").Text, "today's budget of 20,000 tokens")
	equal(t, "second answer", w.dm(ana, "again").Text, "I cannot take this on before midnight.")
	w.dm(ana, "remind me in 1 hour to stretch")
	has(t, w.only(w.travel("2027-01-05 12:00")).Text, "stretch")
	equal(t, "model calls", calls(), 1)

	w.script(say("Result."))
	equal(t, "someone else", w.dm(ben, "hi").Text, "Result.")
	has(t, w.only(w.travel("2027-01-05 23:00")).Text, "Result.", "was due")
}

func TestAnIdleChiefCallsNoModel(t *testing.T) {
	w := newWorld(t)
	for hour := range 24 {
		w.exactly(0, w.travel(fmt.Sprintf("2027-01-06 %02d:00", hour)))
		w.must(w.app.Bot.RecheckPeople(t.Context()))
	}
	equal(t, "model calls", len(w.gemini.Requests()), 0)
}

func TestARefusalIsReportedOnlyIfNoLaterTryWorked(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct{ tool, bad, good, warning string }{
		{"todo", `{"action": "add"}`, `{"action": "add", "text": "milk"}`, "No todo was added"},
		{"remember", `{}`, `{"text": "I prefer tea"}`, "No note was saved"},
		{"send_email", `{}`, `{"subject": "S", "markdown": "m"}`, "No mail was sent"},
	} {
		w.inTurn(call(c.tool, "%s", c.bad), say("Done."))
		has(t, w.dm(ana, "please").Text, c.warning)
		w.inTurn(call(c.tool, "%s", c.bad), call(c.tool, "%s", c.good), say("Done."))
		lacks(t, w.dm(ana, "please").Text, c.warning)
	}
}
