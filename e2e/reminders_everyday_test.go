package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"chief/e2e/fakeslack"
)

func labelsOn(p post) string {
	var labels []string
	for _, b := range p.Buttons {
		labels = append(labels, b.Label)
	}
	return strings.Join(labels, " | ")
}

func TestEverydayRemindersGetAOneLineReceiptAndCostNoModelCall(t *testing.T) {
	w := newWorld(t)
	for text, want := range map[string]string{
		"remind me to call the bank tomorrow at 9am":        "call the bank · Wed 6 Jan 2027, 09:00 (Europe/Berlin)",
		"remind me eod that the office closes early":        "the office closes early · Tue 5 Jan 2027, 17:00",
		"remind me about the budget tomorrow afternoon":     "the budget · Wed 6 Jan 2027, 14:00",
		"this evening remind me to cook":                    "cook · Tue 5 Jan 2027, 18:00",
		"can you remind me to chase Acme next week?":        "chase Acme · Mon 11 Jan 2027, 09:00",
		"remind me at the end of the month to run payroll":  "run payroll · Sun 31 Jan 2027, 09:00",
		"remind me to ring back in 4 business days":         "ring back · Mon 11 Jan 2027, 10:00",
		"remind me to dial in at 9am PT":                    "dial in · Tue 5 Jan 2027, 18:00",
		"remind me at 3pm London time to call Ann":          "call Ann · Tue 5 Jan 2027, 16:00",
		"remind me tomorrow to prepare for the 3pm review":  "prepare for the 3pm review · Wed 6 Jan 2027, 09:00",
		"remind me tomorrow to call Sam at 3pm":             "call Sam · Wed 6 Jan 2027, 15:00",
		"remind me to stretch every weekday at 8:30am, thx": "stretch · every weekday at 08:30 (Europe/Berlin), from Wed 6 Jan 2027, 08:30",
	} {
		receipt := w.dm(ana, text)
		has(t, receipt.Text, "Scheduled: "+want)
		lacks(t, receipt.Text, "\n")
		equal(t, "buttons", labelsOn(receipt), "Undo")
	}
	equal(t, "model calls", len(w.gemini.Requests()), 0)
}

func TestAReminderForOthersIsHeldAndThenAddressesItsReaders(t *testing.T) {
	w := newWorld(t, withoutModel)
	card := w.dm(ana, "remind <@UBEN>, <#COPS|> and me to update the roadmap tomorrow at noon")
	has(t, card.Text, "Approve this task?", "update the roadmap", "Goes to Ben, #ops, your DM", "Wed 6 Jan 2027, 12:00")
	w.command(ana, "remind <@UBEN> tomorrow at noon to do what nobody approved")
	w.click(ana, card, "Approve")

	posts := w.exactly(3, w.travel("2027-01-06 11:00"))
	inChannel, toBen := w.in(ops.ID, posts), w.in(w.slack.DM(ben.ID), posts)
	equal(t, "the channel's copy", inChannel.Text, "Reminder from Ana: update the roadmap")
	has(t, toBen.Text, "From Ana: update the roadmap")
	equal(t, "pings and buttons for others", len(inChannel.Pings)+len(inChannel.Buttons)+len(toBen.Buttons), 0)
	own := w.in(w.slack.DM(ana.ID), posts)
	w.click(ana, own, "Done")
	has(t, w.now(own).Text, "Done.")
}

func TestTheModelsReminderForAChannelDoesNotPingTheAsker(t *testing.T) {
	w := newWorld(t)
	card, _ := w.schedule(ana, `{"title": "Survey", "instructions": "fill it in", "mode": "remind", "in": "1h", "deliver_to": ["UBEN", "COPS"]}`)
	w.click(ana, card, "Approve")
	inChannel := w.in(ops.ID, w.travel("2027-01-05 10:00"))
	equal(t, "text", inChannel.Text, "Reminder from Ana: fill it in")
	equal(t, "buttons", len(inChannel.Buttons), 0)
}

func TestAPrivateChannelIsNamedOnlyToItsMembersAndNeverByItsID(t *testing.T) {
	w := newWorld(t, withoutModel)
	w.slack.AddChannel(fakeslack.Channel{ID: "CHUSH", Name: "merger", Private: true, Members: []string{ana.ID}})
	has(t, w.dm(ben, "remind <#CHUSH|> tomorrow to talk").Text, "not found")
	has(t, w.dm(ana, "remind me to read <#CHUSH|> tomorrow").Text, "read #merger")

	card := w.mention(ana, general, "remind <#CHUSH|> tomorrow to sign")
	equal(t, "a request for approval is there to stay", card.EphemeralTo, "")
	has(t, card.Text, "Goes to a private channel")
	lacks(t, card.Text, "CHUSH", "merger")
	lacks(t, w.only(w.click(ben, card, "Details")).Text, "merger")
	details := w.only(w.click(ana, card, "Details"))
	has(t, details.Text, "#merger")
	equal(t, "shown to", details.EphemeralTo, ana.ID)
}

func TestAboutThisQuotesAndLinksTheThreadsFirstMessage(t *testing.T) {
	w := newWorld(t)
	first := w.slack.Say(fakeslack.Post{User: ben.ID, Channel: general.ID, Text: "The lease ends in March", Files: []fakeslack.File{{Name: "lease.txt", Data: []byte("Terms")}}})
	w.write(ben, general.ID, first.TS, "Or April")
	w.write(ana, general.ID, first.TS, atChief+"remind me in an hour about this")
	receipt := w.only(w.news())
	has(t, receipt.Text, "Scheduled: a message from Ben")
	equal(t, "the receipt is for", receipt.EphemeralTo, ana.ID)

	link := "/archives/CGENERAL/p" + strings.Replace(first.TS, ".", "", 1)
	reminder := w.only(w.travel("2027-01-05 10:00"))
	has(t, reminder.Text, "Ben: The lease ends in March", link)
	w.click(ana, reminder, "Snooze")
	has(t, w.only(w.travel("2027-01-05 11:01")).Text, "The lease ends in March", link)
	equal(t, "model calls", len(w.gemini.Requests()), 0)
}

func TestAboutThisQuotesAForwardWhichAnApprovalShowsAndTheModelDoesNotRead(t *testing.T) {
	w := newWorld(t)
	said := w.write(ben, ops.ID, "", "Rotate the keys")
	link := "/archives/COPS/p" + strings.Replace(said.TS, ".", "", 1)
	forward := json.RawMessage(fmt.Sprintf(`[{"is_share": true, "author_name": "Ben", "text": %q, "channel_id": "COPS", "ts": %q, "from_url": %q}]`,
		said.Text, said.TS, "https://team.slack.com"+link))
	w.slack.Say(fakeslack.Post{User: ana.ID, Text: "remind <#CGENERAL|general> about this tomorrow", Attachments: forward})
	card := w.only(w.news())
	has(t, card.Text, "Approve this task?", "Rotate the keys", link)
	w.click(ana, card, "Approve")
	reminder := w.in(general.ID, w.travel("2027-01-06 08:00"))
	has(t, reminder.Text, "Reminder from Ana: a message from Ben", "Rotate the keys", link)

	w.write(ben, general.ID, reminder.TS, atChief+"hello")
	w.only(w.news())
	lacks(t, string(w.lastRequest().Raw), "Rotate the keys")
}

func TestAboutThisWithNothingToQuoteGoesToTheModel(t *testing.T) {
	equal(t, "answer", newWorld(t).dm(ana, "remind me about this tomorrow").Text, "OK.")
}

func TestTwoReadingsAreOfferedAsButtonsWhereNoModelIsAsked(t *testing.T) {
	w := newWorld(t, withoutModel)
	asked := w.write(ana, general.ID, "", atChief+"remind me to run tomorrow at 8")
	choice := w.only(w.news())
	equal(t, "buttons", labelsOn(choice), "Wed 6 Jan 2027, 08:00 | Wed 6 Jan 2027, 20:00")
	has(t, w.only(w.click(ana, choice, "Wed 6 Jan 2027, 20:00")).Text, "Scheduled: run · Wed 6 Jan 2027, 20:00")
	has(t, w.only(w.click(ana, choice, "Wed 6 Jan 2027, 08:00")).Text, "already settled")
	w.exactly(0, w.travel("2027-01-06 18:00"))
	equal(t, "thread", w.only(w.travel("2027-01-06 19:00")).Thread, asked.TS)

	forBen := w.command(ana, "remind <@UBEN> next Friday to vote")
	has(t, w.only(w.click(ana, forBen, "Fri 15 Jan 2027, 09:00")).Text, "Approve this task?", "Goes to Ben")
}

func TestSnoozeOffersTomorrowNextWeekAndATimeOfOnesOwn(t *testing.T) {
	w := newWorld(t, withoutModel)
	w.dm(ana, "remind me in an hour to call Sam")
	reminder := w.only(w.travel("2027-01-05 10:00"))
	equal(t, "buttons", labelsOn(reminder), "Done | Snooze | Tomorrow | Next week | Pick a time")
	w.click(ana, reminder, "Tomorrow")
	has(t, w.now(reminder).Text, "Snoozed until Wed 6 Jan 2027, 09:00")
	reminder = w.only(w.travel("2027-01-06 08:00"))
	w.click(ana, reminder, "Next week")
	has(t, w.now(reminder).Text, "Snoozed until Mon 11 Jan 2027, 09:00")

	reminder = w.only(w.travel("2027-01-11 08:00"))
	w.click(ana, reminder, "Pick a time")
	w.await("the form", func() bool { return strings.Contains(w.slack.Modal(ana.ID).Text, "Until when?") })
	form := w.slack.Modal(ana.ID)
	has(t, w.slack.Submit(ana.ID, form, settings{"when": "Friday at 3"})["when"], "3am or 3pm")
	has(t, w.slack.Submit(ana.ID, form, settings{"when": "every Friday"})["when"], "repeats")
	equal(t, "problems", len(w.slack.Submit(ana.ID, form, settings{"when": "Friday at 3pm"})), 0)
	w.settle()
	has(t, w.now(reminder).Text, "Snoozed until Fri 15 Jan 2027, 15:00")
	has(t, w.only(w.travel("2027-01-15 14:00")).Text, "Reminder: call Sam")
}

func TestAChannelSeesTheModelsAnswerButNotAPlainReceipt(t *testing.T) {
	w := newWorld(t)
	receipt := w.mention(ana, general, "remind me to call Sam tomorrow")
	equal(t, "shown to", receipt.EphemeralTo, ana.ID)
	equal(t, "in a thread that does not exist yet", receipt.Thread, "")
	has(t, w.only(w.click(ana, receipt, "Undo")).Text, "Undone")

	w.script(call("schedule_task", `{"title": "Lease", "instructions": "Lease", "mode": "remind", "in": "1h"}`), say("Set."))
	answer := w.mention(ana, general, "nudge me about the lease in a bit")
	has(t, answer.Text, "Set.", "Scheduled: Lease")
	equal(t, "public, and in the thread", answer.EphemeralTo == "" && answer.Thread != "", true)
}

func TestAReminderArrivesWhereItWasAskedForAndAResultInItsThread(t *testing.T) {
	w := newWorld(t)
	w.schedule(ana, `{"title": "Legs", "instructions": "stretch", "mode": "remind", "in": "1h"}`)
	receipt, _ := w.schedule(ana, `{"title": "News", "instructions": "Read the news", "mode": "run", "in": "2h"}`)
	w.write(ana, "", receipt.Thread, "remind me in 3 hours to read it")
	w.only(w.news())
	equal(t, "a reminder from the top", w.only(w.travel("2027-01-05 10:00")).Thread, "")
	equal(t, "a result", w.only(w.travel("2027-01-05 11:00")).Thread, receipt.Thread)
	equal(t, "a reminder from a thread", w.only(w.travel("2027-01-05 12:01")).Thread, receipt.Thread)
}

func TestAHeldMailShowsItsMarkdownOnlyOnRequest(t *testing.T) {
	w := newWorld(t)
	const text = "## Plan\n\n**Ship** it, see [the notes](https://notes.example/n)."
	card, _ := w.use(ana, "send_email", mailToBob, text)
	has(t, card.Text, "Plan\n\nShip it, see the notes (https://notes.example/n).")
	lacks(t, card.Text, "##", "**")
	has(t, w.only(w.click(ana, card, "Details")).Text, text)
	w.click(ana, card, "Approve")
	has(t, w.mails(1)[0].Text, "Ship it, see the notes (https://notes.example/n).")
}

func TestAResultShowsItsQueryOnlyOnRequest(t *testing.T) {
	w := newWorld(t)
	const query = "SELECT sum(amount) AS total FROM source"
	upload := w.slack.Say(fakeslack.Post{User: ana.ID, Text: "keep this", Files: []fakeslack.File{{Name: "sales.csv", Data: []byte("region,amount\nNorth,2\nSouth,3\n")}}})
	w.news()
	w.script(call("transform_table", `{"files": [%q], "sql": %q}`, w.idIn("f", string(w.lastRequest().Raw)), query))
	w.write(ana, "", upload.TS, "add them up")
	posts := w.news()
	card := posts[len(posts)-1]
	lacks(t, transcript(posts), "SELECT")
	has(t, w.only(w.click(ana, card, "Details")).Text, query)
}

func TestAnEditReplacesAHeldReminderAChoiceAndWhatWasChosen(t *testing.T) {
	w := newWorld(t, withoutModel)
	m := w.write(ana, "", "", "remind <@UBEN> to vote tomorrow")
	held := w.only(w.news())
	choice := w.only(w.edited(m, "remind me to run tomorrow at 8"))
	equal(t, "buttons of the held one", labelsOn(w.now(held)), "")
	second := w.only(w.edited(m, "remind me to run tomorrow at 7"))
	equal(t, "buttons of the first choice", labelsOn(w.now(choice)), "")
	w.click(ana, second, "Wed 6 Jan 2027, 07:00")
	w.only(w.edited(m, "remind me to swim tomorrow at 6am"))
	has(t, w.only(w.travel("2027-01-06 20:00")).Text, "swim")
}
