package e2e

import (
	"encoding/json"
	"fmt"
	"testing"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

// Where joins, edits and deletions meet the rest of what chief does.

func TestNoStopDoesNotWaitForAPage(t *testing.T) {
	for _, text := range []string{"no, stop", "Wait — stop!", "oh no stop it please", "stop stop"} {
		t.Run(text, func(t *testing.T) {
			w := newWorld(t)
			page, reading, _ := w.slowPage("Never sent.")
			w.script(call("read_page", `{"url": %q}`, page))
			w.write(ana, "", "", "read "+page)
			w.waitFor(reading)
			w.write(ana, "", "", text)
			has(t, w.finished().Text, "Stopped.")
			equal(t, "model calls", len(w.gemini.Requests()), 1)
		})
	}
}

func TestACorrectionThatOnlyHasTheWordStopInItJoins(t *testing.T) {
	for _, text := range []string{"no, don't stop", "no, stop in Porto", "no, cancel that"} {
		t.Run(text, func(t *testing.T) {
			w := newWorld(t)
			reached, _ := w.dwellOn("plan the trip", echoLast)
			w.write(ana, "", "", "plan the trip")
			w.waitFor(reached)
			w.write(ana, "", "", text)
			equal(t, "the answer", w.finished().Text, "Re: "+text)
		})
	}
}

func TestAMessageThatComesAfterAToolHasEndedTheRunIsStillAnswered(t *testing.T) {
	w := newWorld(t)
	page, reading, release := w.slowPage("Milk is cheap.")
	w.gemini.Script(func(r request) reply {
		if r.Prompt() == "and tea" {
			return echoLast(r)
		}
		return fakegemini.Calls(fakegemini.Call("finish_task", `{"summary": "That is all."}`),
			fakegemini.Call("read_page", `{"url": "`+page+`"}`), fakegemini.Call("todo", `{"action": "add", "text": "milk"}`))
	})
	asked := w.write(ana, "", "", "read "+page)
	w.waitFor(reading)
	w.awaitRow(`results WHERE effect LIKE '%That is all.%'`)
	w.write(ana, "", asked.TS, "and tea")
	w.must(w.slack.WaitAcked(w.deadline()))
	release()
	equal(t, "its answer", w.exactly(2, w.news())[1].Text, "Re: and tea")
	has(t, w.command(ana, "todo").Text, "no open todos")
}

func TestADeletedRemarkLeavesBothARunAndTheReminderThatOvertookIt(t *testing.T) {
	w := newWorld(t)
	thread := w.write(ben, general.ID, "", "the offsite").TS
	remark := w.write(ben, general.ID, thread, "my salary is 99")
	reached, release := w.dwellOn("sum up", echoLast)
	w.write(ana, general.ID, thread, atChief+"sum up")
	w.waitFor(reached)
	w.write(ana, general.ID, thread, atChief+"remind me tomorrow at 9am to book")
	w.posted("Scheduled: book")
	release()
	w.news()
	w.deleted(remark)
	w.replied(ana, thread, atChief+"again")
	lacks(t, string(w.lastRequest().Raw), "salary")
}

// asksAboutSales returns a message with a table, and the card on which the model asks to read that.
func (w *world) asksAboutSales(channel string) (question, card post) {
	w.t.Helper()
	w.readsThenExplains(1, "")
	question = w.slack.Say(fakeslack.Post{User: ana.ID, Channel: channel, Text: atChief + "why?", Files: []file{sales}})
	return question, w.only(w.news())
}

func TestADeletedMessagesTableIsNotReadOnALaterApproval(t *testing.T) {
	w := newWorld(t)
	question, card := w.asksAboutSales(general.ID)
	w.deleted(question)
	notice := w.only(w.click(ana, card, "Approve"))
	has(t, notice.Text, "was deleted")
	equal(t, "who is told", notice.EphemeralTo, ana.ID)
	w.noCellReachedTheModel()
}

func TestADeletedMessagesTableLeavesHistoryAndRecallAfterItWasRead(t *testing.T) {
	w := newWorld(t)
	question, card := w.asksAboutSales("")
	w.only(w.click(ana, card, "Approve"))
	has(t, w.recalls(ana, "south fell"), "QZsouth")
	w.exactly(0, w.deleted(question))
	w.recalls(ana, "south fell")
	lacks(t, string(w.lastRequest().Raw), "QZsouth", "The south fell most.")
}

func TestADeletionStopsTheRequestThatWentOnAfterAnApproval(t *testing.T) {
	w := newWorld(t)
	question, card := w.asksAboutSales("")
	reached, release := w.hold(0, func(request) reply { return say("The south fell most.") })
	defer release()
	w.slack.Click(ana.ID, card, w.button(card.Buttons, "Approve"))
	w.waitFor(reached)
	w.exactly(0, w.deleted(question))
}

func TestAnEditRepeatsNothingThatWasSentAfterAnApprovedRead(t *testing.T) {
	w := newWorld(t)
	question, card := w.asksAboutSales("")
	w.script(call("send_email", `{"subject": "Sales", "markdown": "The south fell."}`))
	w.click(ana, card, "Approve")
	w.edited(question, "why is that?")
	has(t, w.lastResult().Error, "an edit repeats nothing")
	w.mails(1)
}

func TestADeletedMessageLeavesTheHistoryOfARunThatIsAtWork(t *testing.T) {
	w := newWorld(t)
	w.dm(ana, "about apples")
	secret := w.asked(ana, "", "", "the code is kestrel")
	page, reading, release := w.slowPage("Milk is cheap.")
	w.script(call("read_page", `{"url": %q}`, page))
	w.write(ana, "", "", "read "+page)
	w.waitFor(reading)
	has(t, string(w.lastRequest().Raw), "kestrel")
	w.slack.Delete(secret.Channel, secret.TS)
	w.must(w.slack.WaitAcked(w.deadline()))
	release()
	w.finished()
	has(t, string(w.lastRequest().Raw), "about apples", "Milk is cheap.")
	lacks(t, string(w.lastRequest().Raw), "kestrel")
}

func TestDeletingTheCommandToStartAfreshBringsNothingBack(t *testing.T) {
	w := newWorld(t)
	thread := w.dm(ana, "the venue is Kestrel Hall").Thread
	command := w.asked(ana, "", thread, "!new")
	w.exactly(0, w.deleted(command))
	lacks(t, w.requestFor(thread, "hi"), "Kestrel")
}

// forwardOf is what Slack attaches to a message that forwards one of Ben's.
func (w *world) forwardOf(m post) json.RawMessage {
	return fmt.Appendf(nil, `[{"is_share": true, "author_name": "Ben", "text": %q, "channel_id": %q, "ts": %q, "from_url": %q}]`,
		m.Text, m.Channel, m.TS, w.slack.Link(m))
}

func TestAnEditedReminderStillQuotesWhatWasForwarded(t *testing.T) {
	w := newWorld(t)
	said := w.write(ben, ops.ID, "", "Rotate the keys")
	m := w.slack.Say(fakeslack.Post{User: ana.ID, Text: "remind me about this tomorrow at 9am", Attachments: w.forwardOf(said)})
	w.only(w.news())
	w.only(w.edited(m, "remind me about this tomorrow at 10am"))
	w.exactly(0, w.travel("2027-01-06 08:59"))
	has(t, w.only(w.travel("2027-01-06 09:00")).Text, "Rotate the keys", w.slack.Link(said))
	equal(t, "model calls", len(w.gemini.Requests()), 0)
}

func TestAReminderAboutAForwardDoesNotJoinARun(t *testing.T) {
	w := newWorld(t)
	said := w.write(ben, ops.ID, "", "Rotate the keys")
	reached, release := w.dwellOn("research venues", echoLast)
	w.write(ana, "", "", "research venues")
	w.waitFor(reached)
	w.slack.Say(fakeslack.Post{User: ana.ID, Text: "remind me about this tomorrow at 9am", Attachments: w.forwardOf(said)})
	w.posted("Scheduled: a message from Ben")
	release()
	w.posted("Re: research venues")
}

func TestAddToTodosAsksBeforeItCopiesAMessageToASharedList(t *testing.T) {
	w := newWorld(t)
	w.command(ana, "todo milk")
	sharing, _ := w.use(ana, "todo", `{"action": "share", "list": "todos", "with": ["UBEN"]}`)
	w.click(ana, sharing, "Approve")
	w.slack.AddChannel(fakeslack.Channel{ID: "CHUSH", Name: "merger", Private: true, Members: []string{ana.ID}})
	w.slack.Shortcut(ana.ID, w.write(ana, "CHUSH", "", "we buy Zanzibar"), "Add to todos")
	card := w.only(w.news())
	equal(t, "who is asked", card.EphemeralTo, ana.ID)
	has(t, card.Text, "Zanzibar", "Ben")
	lacks(t, w.command(ben, "todo").Text, "Zanzibar")
	w.click(ana, card, "Approve")
	has(t, w.command(ben, "todo").Text, "Zanzibar")
}

func TestEveryArgumentInARequestIsDescribed(t *testing.T) {
	w := newWorld(t)
	w.attach(ana, "hi", sales)
	var body struct {
		Tools []struct {
			FunctionDeclarations []struct {
				Name                 string
				ParametersJSONSchema struct {
					Properties map[string]struct{ Description string }
				}
			}
		}
	}
	w.must(json.Unmarshal(w.lastRequest().Raw, &body))
	arguments := 0
	for _, tool := range body.Tools[0].FunctionDeclarations {
		for name, argument := range tool.ParametersJSONSchema.Properties {
			if arguments++; argument.Description == "" {
				t.Errorf("%s.%s has no description", tool.Name, name)
			}
		}
	}
	equal(t, "there are arguments", arguments > 0, true)
}
