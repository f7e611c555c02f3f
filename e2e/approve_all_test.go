package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"chief/bot/web"
	"chief/e2e/fakegemini"
)

// batchOfMails is a step that drafts a mail with each subject.
func batchOfMails(subjects ...string) reply {
	var calls []fakegemini.FunctionCall
	for _, subject := range subjects {
		calls = append(calls, fakegemini.Call("send_email", fmt.Sprintf(`{"to": ["bob@client.example"], "subject": %q, "markdown": "All about %s."}`, subject, subject)))
	}
	return fakegemini.Calls(calls...)
}

func TestApproveAllSendsEachOnceHoweverOftenItIsClicked(t *testing.T) {
	w := newWorld(t)
	w.script(batchOfMails("One", "Two", "Three"))
	card := w.dm(ana, "mail all three")
	has(t, card.Text, "All about One.", "All about Two.", "All about Three.")
	equal(t, "the last button", card.Buttons[len(card.Buttons)-1].Label, "Approve all")
	w.slack.Click(ana.ID, card, w.button(card.Buttons, "Approve all"))
	has(t, w.only(w.click(ana, card, "Approve all")).Text, "already", "Approved 3 requests.")
	w.mails(3)
	equal(t, "cards that say Sent", strings.Count(w.now(card).Text, "Approved. Sent."), 3)
	equal(t, "buttons left", len(w.now(card).Buttons), 0)
}

func TestOneRequestHasNoApproveAll(t *testing.T) {
	w := newWorld(t)
	w.script(batchOfMails("One"), call("send_email", mailToMe))
	equal(t, "buttons", len(w.dm(ana, "mail Bob and me").Buttons), 3)
}

func TestApproveAllLeavesAloneWhatIsDecidedOrFromAnotherAnswer(t *testing.T) {
	w := newWorld(t)
	w.script(batchOfMails("One", "Two", "Three"))
	card := w.dm(ana, "mail all three")
	later, _ := w.use(ana, "send_email", `{"to": ["bob@client.example"], "subject": "Later", "markdown": "Hi.", "replaces": "none"}`)
	w.click(ana, card, "Reject")
	w.click(ana, w.now(card), "Approve")
	w.exactly(0, w.click(ana, w.now(card), "Approve all"))
	mails := w.mails(2)
	equal(t, "subjects", mails[0].Subject+" "+mails[1].Subject, "Two Three")
	has(t, w.now(card).Text, "Rejected.", "Approved 1 request.")
	equal(t, "buttons of the later draft", len(w.now(later).Buttons), 3)
}

func TestApproveAllGoesOnceNothingWaits(t *testing.T) {
	w := newWorld(t)
	w.script(batchOfMails("One", "Two"))
	card := w.dm(ana, "mail both")
	w.click(ana, card, "Reject")
	w.travel("2027-01-08 09:05")
	equal(t, "buttons left", len(w.now(card).Buttons), 0)
	has(t, w.only(w.click(ana, card, "Approve all")).Text, "None of these waits")
	w.mails(0)
}

func TestOnlyItsOwnerCanApproveAll(t *testing.T) {
	w := newWorld(t)
	w.script(batchOfMails("One", "Two"))
	card := w.mention(ana, general, "mail both")
	refusal := w.only(w.click(ben, card, "Approve all"))
	equal(t, "who sees the refusal", refusal.EphemeralTo, ben.ID)
	has(t, refusal.Text, "someone else's")
	has(t, w.only(w.click(ben, card, "Approve")).Text, "someone else's")
	w.mails(0)
	w.click(ana, w.now(card), "Approve all")
	w.mails(2)
}

func TestWhatIsAskedForByMailIsApprovedAllAtOnceInTheDM(t *testing.T) {
	w := newMailWorld(t)
	report := w.report()
	w.script(batchOfMails("One", "Two"))
	card := w.only(w.arrive(replyTo(report, ana.Email, "tell Bob both").Raw()))
	has(t, card.Text, "All about One.", "All about Two.")
	answer := w.sent(1)[0].Text
	has(t, answer, "Nothing is approved by mail")
	lacks(t, answer, "Approve all")
	w.click(ana, card, "Approve all")
	w.sent(2)
	equal(t, "buttons left", len(w.now(card).Buttons), 0)
}

func TestApproveAllWorksOverTheAPI(t *testing.T) {
	w := newWorld(t)
	her, him := w.member(ana), w.member(ben)
	w.script(batchOfMails("One", "Two"))
	reply, answer := her.tell("", "mail both")
	button := her.toJSON(answer.Cards[2].Buttons[0])
	has(t, button, "Approve all")
	has(t, him.fetch(inAPI("POST /clicks"), button).body, "not found")
	w.settle()
	w.mails(0)
	her.gets(http.StatusOK, "POST /clicks", button)
	has(t, her.fetch(inAPI("POST /clicks"), button).body, "already")
	w.settle()
	w.mails(2)
	var outcomes []string
	for _, card := range itemsOf[web.Message](her, "/chats/"+reply.Chat+"/messages")[0].Cards {
		outcomes = append(outcomes, card.Outcome)
	}
	equal(t, "outcomes", strings.Join(outcomes, " | "), "Approved. Sent. | Approved. Sent. | Approved 2 requests.")
}

func TestApproveAllApprovesNothingIfOneCannotBeAndNamesIt(t *testing.T) {
	w := newWorld(t)
	w.listSharedBy(ben, ana)
	w.script(batchOfMails("One", "Two"), call("todo", `{"action": "add", "text": "order food", "list": "offsite"}`))
	card := w.dm(ana, "mail both and note the food")
	w.use(ben, "todo", `{"action": "unshare", "list": "offsite"}`)
	refusal := w.only(w.click(ana, card, "Approve all")).Text
	has(t, refusal, "Nothing was approved", "order food", "no longer shared")
	w.mails(0)

	w.slack.Click(ana.ID, card, card.Buttons[7]) // The todo's Reject.
	w.click(ana, w.now(card), "Approve all")
	w.mails(2)
}
