package e2e

import (
	"strings"
	"testing"

	"chief/e2e/fakegemini"
)

const mailToBob = `{"to": ["bob@client.example"], "subject": "Offer", "markdown": %q}`

func TestMailToOthersWaitsForApprovalOfItsExactContent(t *testing.T) {
	w := newWorld(t)
	w.script(call("create_document", `{"title": "Offer", "markdown": "Price: 100"}`))
	w.write(ana, "", "", "write an offer")
	w.news()
	document := w.idIn("f", w.lastResult().Output)
	text := "See [the terms](https://example.org/?hidden=1).\n\n" + strings.Repeat("A long line of the offer.\n", 200) + "The end."
	card, result := w.use(ana, "send_email", `{"to": ["bob@client.example"], "cc": ["Cy <cy@client.example>"], "subject": "Offer", "markdown": %q, "attachments": [%q]}`, text, document)
	has(t, result.Output, "not sent")
	has(t, card.Text, "To: bob@client.example", "Cc: cy@client.example", "Subject: Offer", "(revision 1)", "https://example.org/?hidden=1", "The end.")

	w.script(call("create_document", `{"id": %q, "title": "Offer", "markdown": "Price: 1"}`, document))
	w.write(ana, "", "", "change the price")
	w.news()
	has(t, w.only(w.click(ben, card, "Approve")).Text, "not found")
	w.restart()
	w.mails(0)

	w.exactly(0, w.click(ana, card, "Approve"))
	has(t, w.only(w.click(ana, card, "Approve")).Text, "already approved")
	has(t, w.only(w.click(ana, card, "Reject")).Text, "already approved")
	mail := w.mails(1)[0]
	equal(t, "recipients", strings.Join(mail.To, " "), "bob@client.example cy@client.example")
	has(t, mail.Header.Get("Reply-To"), ana.Email)
	has(t, string(mail.Attachments[0].Data), "Price: 100")
	has(t, w.now(card).Text, "Approved.")
	equal(t, "buttons left", len(w.now(card).Buttons), 0)
	has(t, w.log.String(), "decision=approved")
}

func TestMailToOneselfWithOthersInCopyIsHeld(t *testing.T) {
	w := newWorld(t)
	w.use(ana, "send_email", `{"to": ["ANA@team.example"], "subject": "S", "markdown": "m"}`)
	w.mails(1)
	card, _ := w.use(ana, "send_email", `{"cc": ["bob@client.example"], "subject": "S", "markdown": "m"}`)
	w.click(ana, card, "Reject")
	has(t, w.only(w.click(ana, card, "Approve")).Text, "already rejected")
	w.mails(1)
}

func TestANewDraftWithdrawsTheOneThatItReplaces(t *testing.T) {
	w := newWorld(t)
	first, result := w.use(ana, "send_email", mailToBob, "Long.")
	unrelated, _ := w.use(ana, "send_email", `{"to": ["cy@client.example"], "subject": "Offer", "markdown": "For Cy.", "replaces": "none"}`)
	second, result := w.use(ana, "send_email", `{"to": ["bob@client.example"], "subject": "Offer", "markdown": "Short.", "replaces": %q}`, w.idIn("a", result.Output))
	has(t, w.now(first).Text, "Withdrawn")
	has(t, w.only(w.click(ana, first, "Approve")).Text, "already withdrawn")
	third, _ := w.use(ana, "send_email", `{"to": ["dee@client.example"], "subject": "Offer", "markdown": "For Dee.", "replaces": %q}`, w.idIn("a", result.Output))
	for _, card := range []post{second, third, unrelated} {
		w.click(ana, card, "Approve")
	}
	mails := w.mails(2)
	has(t, mails[0].Text+mails[1].Text, "For Dee.", "For Cy.")
}

func TestTwoMailsToOnePersonInOneRequestBothStand(t *testing.T) {
	w := newWorld(t)
	w.script(fakegemini.Calls(
		fakegemini.Call("send_email", `{"to": ["bob@client.example"], "subject": "One", "markdown": "1"}`),
		fakegemini.Call("send_email", `{"to": ["bob@client.example"], "subject": "Two", "markdown": "2"}`)))
	w.click(ana, w.now(w.dm(ana, "mail both")), "Approve")
	w.click(ana, w.slack.Posts()[0], "Approve")
	w.mails(2)
}

func TestAnApprovalExpiresAndItsOwnerIsTold(t *testing.T) {
	w := newWorld(t)
	card, _ := w.use(ana, "send_email", mailToBob, "Hello.")
	has(t, w.only(w.travel("2027-01-08 09:05")).Text, "did not go ahead", "bob@client.example")
	has(t, w.only(w.click(ana, card, "Approve")).Text, "expired")
	w.mails(0)
}

func TestATaskThatReachesOthersNeedsApprovalAgainWhenItChanges(t *testing.T) {
	w := newWorld(t)
	card, id := w.schedule(ana, `{"title": "Status", "instructions": "Report the status.", "mode": "run", "cron": "0 11 * * *", "deliver_to": ["COPS", "UBEN"]}`)
	has(t, card.Text, "Report the status.", "#ops, Ben", "every day at 11:00")
	has(t, w.command(ana, "run "+id).Text, "waiting for your approval")
	has(t, w.command(ana, "resume "+id).Text, "waiting for your approval")
	w.exactly(0, w.travel("2027-01-05 10:00"))

	w.click(ana, card, "Approve")
	posts := w.exactly(2, w.travel("2027-01-06 10:00"))
	has(t, w.in(ops.ID, posts).Text, "on behalf of Ana", "Result.")
	has(t, w.in(w.slack.DM(ben.ID), posts).Text, "on behalf of Ana", "Result.")

	change, result := w.use(ana, "manage_task", `{"action": "edit", "id": %q, "instructions": "Report secrets."}`, id)
	has(t, result.Output, "waiting")
	w.script(say("Result."))
	w.exactly(2, w.travel("2027-01-07 10:00"))
	equal(t, "instructions before approval", w.lastRequest().Prompt(), "Report the status.")
	w.click(ana, change, "Approve")
	w.exactly(2, w.travel("2027-01-08 10:00"))
	equal(t, "instructions after approval", w.lastRequest().Prompt(), "Report secrets.")
}

func TestARejectedTaskIsGone(t *testing.T) {
	w := newWorld(t)
	card, _ := w.schedule(ana, `{"title": "Ping", "instructions": "ping", "mode": "remind", "in": "1h", "deliver_to": ["UBEN"]}`)
	w.click(ana, card, "Reject")
	has(t, w.command(ana, "tasks").Text, "no tasks")
	w.exactly(0, w.travel("2027-01-05 12:00"))
}

func TestEachResultForAnOutsideAddressIsReviewed(t *testing.T) {
	w := newWorld(t)
	card, _ := w.schedule(ana, `{"title": "Update", "instructions": "update", "mode": "run", "cron": "0 11 * * *", "deliver_to": ["bob@client.example"]}`)
	has(t, card.Text, "after you approve each result")
	w.click(ana, card, "Approve")
	monday, tuesday := w.only(w.travel("2027-01-05 10:00")), w.only(w.travel("2027-01-06 10:00"))
	has(t, monday.Text, "bob@client.example", "Result.")
	w.mails(0)
	w.click(ana, monday, "Reject")
	w.click(ana, tuesday, "Approve")
	mail := w.mails(1)[0]
	equal(t, "subject", mail.Subject, "Update")
	has(t, mail.Header.Get("Reply-To"), ana.Email)
	has(t, w.command(ana, "show update").Text, "not sent: rejected", "delivered")
}
