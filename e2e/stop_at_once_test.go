package e2e

import (
	"net/http"
	"strings"
	"testing"

	"chief/bot"
	"chief/bot/web"
	"chief/e2e/fakeslack"
	"chief/storage"
	"chief/storage/ledger"
)

// endlessTable keeps the saved transform "count" busy until it is stopped.
var endlessTable = file{Name: "slow.csv", Data: []byte("name,steps\na,999999999999\nb,1\n")}

// saveCountingTransform also leaves Ana a draft, whose card it returns.
func (w *world) saveCountingTransform() post {
	w.t.Helper()
	const counting = `WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < (SELECT max(steps) FROM source)) SELECT count(*) AS total FROM r`
	w.script(call("transform_table", `{"sql": %q, "save_as": "count"}`, counting))
	w.attach(ana, "count", file{Name: "quick.csv", Data: []byte("name,steps\na,3\nb,1\n")})
	card, _ := w.use(ana, "send_email", mailToBob, "Hello.")
	return card
}

const transformAtWork = `runs WHERE kind = 'command' AND state = 'running' AND lane LIKE 'slow:%'`

// awaitRow waits until the database holds a row.
func (w *world) awaitRow(where string) {
	w.t.Helper()
	for ctx := w.deadline(); ; {
		changed := w.app.Store.Changed()
		if w.holdsRow(where) {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			w.t.Fatalf("no row in %s; posts: %s", where, transcript(w.slack.Posts()))
		}
	}
}

func (w *world) holdsRow(where string) bool {
	w.t.Helper()
	found, err := w.app.Store.Read(w.deadline()).Exists(where)
	w.must(err)
	return found
}

func (w *world) transformWroteNothing() {
	w.t.Helper()
	results, err := storage.One[int](w.app.Store.Read(w.deadline()), `SELECT count(*) FROM files WHERE kind = 'result'`)
	w.must(err)
	equal(w.t, "results, with the one from saving", results, 1)
}

func TestClicksCommandsAndStopDoNotWaitForATransform(t *testing.T) {
	for name, channel := range map[string]string{"in a DM": "", "in a channel's thread": general.ID} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			card := w.saveCountingTransform()
			asked := w.slack.Say(fakeslack.Post{User: ana.ID, Channel: channel, Text: atChief + "!transform count", Files: []file{endlessTable}})
			w.awaitRow(transformAtWork)
			w.slack.Click(ana.ID, card, w.button(card.Buttons, "Approve"))
			w.await("the card", func() bool { return strings.Contains(w.now(card).Text, "Sent.") })
			w.slack.Command(ana.ID, general.ID, "todo")
			w.await("the list", func() bool { return len(w.with("no open todos")) == 1 })
			w.unread()
			equal(t, "the transform is still at work", w.holdsRow(transformAtWork), true)

			w.write(ana, channel, asked.TS, "stop")
			has(t, w.only(w.news()).Text, "Stopped.")
			w.transformWroteNothing()
		})
	}
}

func TestClicksAndStopDoNotWaitForATransformInTheWebChat(t *testing.T) {
	w := newWorld(t)
	w.saveCountingTransform()
	her := w.member(ana)
	message := web.NewMessage{Text: "!transform count", Files: []web.Upload{{Name: endlessTable.Name, Data: endlessTable.Data}}}
	chat := fetchJSON[web.Reply](her, "POST /messages?async=true", her.toJSON(message)).Chat
	w.awaitRow(transformAtWork)
	her.gets(http.StatusOK, "POST /clicks", her.toJSON(itemsOf[web.Approval](her, "/approvals")[0].Card.Buttons[0]))
	w.must(w.smtp.Wait(w.deadline(), func() bool { return len(w.smtp.Mails()) == 1 }))
	equal(t, "the transform is still at work", w.holdsRow(transformAtWork), true)

	her.gets(http.StatusNoContent, "POST /chats/"+chat+"/stop", "")
	w.settle()
	has(t, itemsOf[web.Message](her, "/chats/"+chat+"/messages")[0].Text, "Stopped.")
	w.transformWroteNothing()
}

func TestAReminderThatOvertookABusyThreadStillStops(t *testing.T) {
	w := newWorld(t)
	first := w.busy(general.ID, atChief+"plan the offsite")
	w.slack.Say(fakeslack.Post{User: ben.ID, Channel: general.ID, Thread: first.TS, Text: "<@UANA> the agenda", Files: []file{{Name: "agenda.txt", Data: []byte("Lunch.")}}})
	reached, release := w.hold(0, func(request) reply { return call("todo", `{"action": "add", "text": "too late"}`) })
	defer release()
	w.write(ana, general.ID, first.TS, atChief+"remind me tomorrow at 9am to read this")
	w.waitFor(reached)
	w.write(ana, general.ID, first.TS, "stop")
	for _, answer := range w.exactly(2, w.news()) {
		has(t, answer.Text, "Stopped.")
	}
	has(t, w.command(ana, "tasks").Text, "no tasks")
}

func TestStopKeepsTheWordsThatAppearedAndContinueSeesThem(t *testing.T) {
	written := strings.Repeat("so far ", 15) + "Lisbon"
	for name, stop := range map[string]func(*world, post){
		"the word":   func(w *world, asked post) { w.write(ana, "", asked.TS, "stop") },
		"the button": func(w *world, asked post) { w.slack.PressStop(ana.ID, asked.Channel, asked.TS) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.slack.AgentView(true)
			slow, _ := w.halting(written+" ", "never seen")
			w.script(slow)
			asked := w.write(ana, "", "", "tell me about venues")
			w.streaming(written)
			stop(w, asked)
			answer := w.finished().Text
			has(t, answer, written, "Stopped.", "continue")
			lacks(t, answer, "not done anything", "never seen")

			w.script(say("The rest."))
			w.write(ana, "", asked.TS, "continue")
			w.only(w.news())
			has(t, string(w.lastRequest().Raw), written, "tell me about venues")
		})
	}
}

func TestAStopJustAfterTheLastWordKeepsTheAnswer(t *testing.T) {
	w := newIdleWorld(t)
	w.features = []bot.Feature{{Name: "stopper", Claim: &bot.Claim{Unfounded: func(r storage.Reader, e bot.Exchange) (bool, error) {
		return false, w.app.Store.Write(r.Context(), func(tx *storage.Tx) error { return ledger.RequestStop(tx, e.Run.ID) })
	}}}}
	w.start()
	w.script(say("Lisbon has the best venue."))
	has(t, w.dm(ana, "tell me about venues").Text, "Stopped.", "Lisbon has the best venue.")
}

func TestStopInTheWebChatKeepsWordsAndSteps(t *testing.T) {
	w := newWorld(t, withoutSlack)
	me := w.localOwner()
	slow, _ := w.halting("Porto is second. ", "never seen")
	w.script(call("todo", `{"action": "add", "text": "milk"}`).WithText("Lisbon is first."), slow)
	stream := me.listen("POST /messages/stream", `{"text": "rank the venues"}`)
	stream.upTo(web.EventKind("tool_result"))
	stream.upTo(web.Wrote)
	chat := stream.seen[0].Chat
	me.gets(http.StatusNoContent, "POST /chats/"+chat+"/stop", "")
	stream.upTo(web.Done)
	answer := itemsOf[web.Message](me, "/chats/"+chat+"/messages")[0]
	has(t, answer.Text, "Stopped.", "Todos: add", "continue")
	has(t, answer.Markdown, "Lisbon is first.", "Porto is second.")

	w.script(say("The rest."))
	me.tell(chat, "continue")
	has(t, string(w.lastRequest().Raw), "Lisbon is first.", "Porto is second.")
}
