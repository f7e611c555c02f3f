package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

func (w *world) metrics() string {
	w.t.Helper()
	answer := w.stranger().fetch("GET /metrics", "")
	equal(w.t, "the status of /metrics", answer.status, 200)
	return answer.body
}

func (w *world) prune() {
	w.t.Helper()
	w.must(w.app.Store.Prune(w.deadline(), 90*24*time.Hour))
}

func TestLogsAndMetricsHoldNoTextCellOrSecret(t *testing.T) {
	w := newMailWorld(t, settings{"CHIEF_LOG_FORMAT": "json"})
	w.useEverything(ana, "zqana")
	w.use(ana, "read_page", `{"url": "https://example.com/zqana/unseen"}`)
	w.script(call("transform_table", `{"sql": "SELECT json_extract('{}', Name) FROM source"}`))
	w.attach(ana, "zqana", file{Name: "zqana.csv", Data: []byte("Name,Amount\nzqanacell,1\n")})
	w.slack.FailNext("chat.postMessage", fakeslack.Fault{Error: "internal_error"})
	w.smtp.Refuse(ana.Email, 550)
	w.script(call("send_email", `{"subject": "zqana", "markdown": "zqana"}`))
	w.attach(ana, "zqana")
	w.script(fakegemini.Fail(400, "bad key "+fakegemini.Key))
	w.dm(ana, "zqana")

	log := w.log.String()
	has(t, log, `"msg":"a run met a fault","run":`, `"msg":"a delivery met a fault"`)
	for line := range strings.Lines(log) {
		equal(t, line+" is JSON", json.Valid([]byte(line)), true)
	}
	lacks(t, log, "zqana", fakegemini.Key, w.env["IMAP_PASSWORD"])
	lacks(t, w.metrics(), "zqana", ana.ID, ana.Email, general.ID)
}

func TestMetricsCountEachThingOnceThroughRestartsAndPruning(t *testing.T) {
	w := newWorld(t)
	has(t, w.metrics(), `chief_runs_total{kind="message",outcome="failed"} 0`+"\n", "chief_task_lateness_seconds_count 0\n")

	reached, release := w.hold(0, func(request) reply { return say("Hi.").WithTokens(700) })
	asked := w.write(ana, general.ID, "", atChief+"hi")
	w.waitFor(reached)
	w.write(ben, general.ID, asked.TS, atChief+"hi again")
	w.must(w.slack.WaitAcked(w.deadline()))
	has(t, w.metrics(), `chief_queue_depth{queue="live",state="running"} 1`+"\n", `chief_queue_depth{queue="live",state="waiting"} 1`+"\n")
	release()
	w.exactly(2, w.news())
	w.script(fakegemini.Fail(400, "no"))
	w.dm(ana, "hi")
	w.command(ana, "remind in 1 hour to stretch")
	w.clock.set(w.clock.Now().Add(time.Hour + 20*time.Second))
	w.only(w.news())

	spent := w.operator().counter()
	counted := []string{
		`chief_runs_total{kind="message",outcome="done"} 2`, `chief_runs_total{kind="message",outcome="failed"} 1`,
		`chief_runs_total{kind="task",outcome="done"} 1`, `chief_deliveries_total{surface="slack",outcome="done"} 5`,
		`chief_task_lateness_seconds_bucket{le="10"} 0`, `chief_task_lateness_seconds_bucket{le="30"} 1`,
		`chief_task_lateness_seconds_bucket{le="+Inf"} 1`, `chief_answer_seconds_count 2`, `chief_queue_depth{queue="live",state="running"} 0`,
		fmt.Sprint(`chief_tokens_total{kind="input"} `, spent("sum(input) FROM usage")),
		fmt.Sprint(`chief_tokens_total{kind="output"} `, spent("sum(output) FROM usage")),
	}
	first := w.metrics()
	for _, line := range counted {
		has(t, first, line+"\n")
	}
	w.restart()
	w.travel("2027-06-01 00:00")
	w.prune()
	equal(t, "runs left", spent("count(*) FROM runs"), 0)
	equal(t, "the metrics afterwards", w.metrics(), first)
}

func TestPruningTakesOldDetailsAndNothingThatPeopleMade(t *testing.T) {
	w := newMailWorld(t)
	w.useEverything(ana, "zqana")
	w.command(ana, "pause zqana briefing")
	w.command(ana, "remind in 1 hour to stretch")
	reminder := w.only(w.travel("2027-01-05 12:00"))
	w.travel("2027-01-09 09:00") // The request for approval expires.
	w.prune()
	before := w.contents(w.location())

	w.travel("2027-04-04 09:00")
	w.prune()
	equal(t, "runs after 89 days", len(w.contents(w.location())["runs"]), len(before["runs"]))

	w.travel("2027-04-10 09:00")
	w.prune()
	after := w.contents(w.location())
	for table := range strings.FieldsSeq("tasks lists todos notes files transforms chats messages approvals") {
		equal(t, table, len(after[table]), len(before[table]))
	}
	for table := range strings.FieldsSeq("steps results turns addresses plans sent_mails letters") {
		equal(t, table+" had rows", len(before[table]) > 0, true)
		equal(t, table, fmt.Sprint(after[table]), "[]")
	}
	equal(t, "idempotency keys", len(after["idempotency"]), 0)
	equal(t, "credentials: the token", len(after["credentials"]), 1)
	equal(t, "runs: the last of the live task", len(after["runs"]), 1)
	equal(t, "deliveries: that run's", len(after["deliveries"]), 1)

	has(t, w.only(w.click(ana, reminder, "Snooze")).Text, "not found")
	has(t, w.command(ana, "show zqana briefing").Text, "delivered")
	has(t, w.member(ana).gets(200, "GET /chats/"+strings.Fields(after["chats"][0])[0][1:]+"/messages", ""), "zqana in the page")
	w.script(say("Briefed."))
	w.slack.Command(ana.ID, general.ID, "run zqana briefing")
	w.news()
	has(t, string(w.lastRequest().Raw), "Briefed on zqana")
}

func TestATaskKeepsItsLastRunsAndSummariesHoweverOld(t *testing.T) {
	w := newWorld(t)
	_, id := w.schedule(ana, `{"title": "Prices", "instructions": "look", "mode": "run", "cron": "0 12 * * *"}`)
	for day := 5; day <= 12; day++ {
		w.script(say(fmt.Sprintf("Price of day %d.", day)))
		w.only(w.travel(fmt.Sprintf("2027-01-%02d 11:00", day)))
	}
	w.command(ana, "pause "+id)
	w.travel("2027-12-01 09:00")
	w.prune()
	equal(t, "runs", w.operator().counter()("count(*) FROM runs"), 5)
	w.slack.Command(ana.ID, general.ID, "run "+id)
	w.news()
	has(t, string(w.lastRequest().Raw), "Price of day 8.", "Price of day 12.")
}

func TestWhatWaitedThroughALongStopIsNotPruned(t *testing.T) {
	w := newWorld(t)
	card, _ := w.use(ana, "send_email", `{"to": ["bob@else.example"], "subject": "Offer", "markdown": "Ten."}`)
	w.slack.FailNext("chat.postMessage", fakeslack.Fault{RetryAfter: time.Hour})
	w.slack.Command(ben.ID, general.ID, "remind in 1 minute to stretch")
	w.news()
	w.travel("2027-01-05 09:30")
	w.stop()
	w.clock.set(instant("2027-12-01 09:00"))
	w.start()
	w.prune()
	has(t, transcript(w.news()), "stretch", "has expired")
	has(t, w.now(card).Text, "Expired without approval")
}
