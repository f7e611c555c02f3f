package e2e

import (
	"regexp"
	"testing"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeimap"
	"chief/e2e/fakeslack"
	"chief/e2e/fakesmtp"
)

const draftForOps = `{"to": "COPS", "markdown": "Offer"}`

var draftLine = regexp.MustCompile(`- a[2-9]\w+ · [^\\]*`)

// draftState asks a question in the DM, and returns what the model then reads of the newest draft. The clock stays where it is.
func (w *world) draftState() string {
	w.t.Helper()
	w.script(say("Let me see."))
	w.write(ana, "", "", "did it go out?")
	w.draftNews()
	return draftLine.FindString(string(w.lastRequest().Raw))
}

// draftNews is news without the wait for retries.
func (w *world) draftNews() []post {
	w.t.Helper()
	w.settleWithin(0)
	return w.unread()
}

func (w *world) draftApproved(card post) {
	w.t.Helper()
	w.slack.Click(ana.ID, card, w.button(card.Buttons, "Approve"))
	w.draftNews()
}

// draftSays expects the card and the model's state to say the same.
func (w *world) draftSays(card post, wants ...string) {
	w.t.Helper()
	has(w.t, w.draftState(), wants...)
	has(w.t, w.now(card).Text, wants...)
}

// draftWithdrawn has the model withdraw a draft in the DM, with no wait for retries.
func (w *world) draftWithdrawn(user fakeslack.User, id string) (post, fakegemini.Result) {
	w.t.Helper()
	w.script(call("withdraw_draft", `{"id": %q}`, id))
	w.write(user, "", "", "don't send it after all")
	answer := w.only(w.draftNews())
	return answer, w.lastResult()
}

func TestADraftWaitsAndThenIsSent(t *testing.T) {
	for tool, args := range map[string]string{"send_email": `{"to": ["bob@client.example"], "subject": "Offer", "markdown": "Hi."}`, "send_slack": draftForOps} {
		t.Run(tool, func(t *testing.T) {
			w := newWorld(t)
			card, _ := w.use(ana, tool, "%s", args)
			has(t, w.draftState(), "Offer", "Waiting for the person's approval.")
			w.click(ana, card, "Approve")
			w.draftSays(card, "Sent.")
		})
	}
}

func TestARefusedDraftIsNotSentAndSaysWhy(t *testing.T) {
	w := newWorld(t)
	w.smtp.Refuse("bob@client.example", 550)
	card, _ := w.use(ana, "send_email", mailToBob, "Hello.")
	w.click(ana, card, "Approve")
	w.draftSays(card, "Not sent: ", "550")

	card, _ = w.use(ana, "send_slack", draftForOps)
	archived := ops
	archived.Archived = true
	w.slack.AddChannel(archived)
	w.click(ana, card, "Approve")
	w.draftSays(card, "Not sent: ", "archived")
}

func TestADraftIsStillTryingUntilItsServerIsBack(t *testing.T) {
	w := newWorld(t)
	w.smtp.Refuse("bob@client.example", 451)
	card, _ := w.use(ana, "send_email", mailToBob, "Hello.")
	w.draftApproved(card)
	w.draftSays(card, "Still trying: ", "451")
	w.smtp.Refuse("bob@client.example", 0)
	w.news()
	w.draftSays(card, "Sent.")
	lacks(t, w.now(card).Text, "Still trying")
	w.mails(1)

	card, _ = w.use(ana, "send_slack", draftForOps)
	w.slack.FailNext("chat.postMessage", fakeslack.Fault{Status: 503})
	w.draftApproved(card)
	w.draftSays(card, "Still trying: ")
	w.in(ops.ID, w.news())
	w.draftSays(card, "Sent.")
}

func TestMailToOneselfSaysWhatBecameOfIt(t *testing.T) {
	w := newWorld(t)
	w.smtp.Refuse(ana.Email, 451)
	w.script(call("send_email", mailToMe))
	w.write(ana, "", "", "mail me")
	receipt := w.only(w.draftNews())
	w.draftSays(receipt, "Still trying: ", "451")
	w.smtp.Refuse(ana.Email, 550)
	w.news()
	w.draftSays(receipt, "Not sent: ", "550")

	w.smtp.Refuse(ana.Email, 0)
	receipt, _ = w.use(ana, "send_email", mailToMe)
	w.draftSays(receipt, "Sent.")
	lacks(t, w.now(receipt).Text, "Approved")
}

func TestADraftThatBouncesIsNoLongerCalledSent(t *testing.T) {
	w := newMailWorld(t)
	card, _ := w.use(ana, "send_email", mailToBob, "Hello.")
	w.click(ana, card, "Approve")
	w.arrive(fakeimap.Bounce(chiefsAddress, "bob@client.example", mailID(w.sent(1)[0])))
	w.draftSays(card, "Not sent: ", "No such user")
}

func TestADraftThatBouncesForOneRecipientIsNotCalledUnsent(t *testing.T) {
	w := newMailWorld(t)
	card, _ := w.use(ana, "send_email", `{"to": ["bob@client.example", "cy@client.example", "di@client.example"], "subject": "Offer", "markdown": "Hi."}`)
	w.click(ana, card, "Approve")
	id := mailID(w.sent(1)[0])
	w.arrive(fakeimap.Bounce(chiefsAddress, "cy@client.example", id))
	w.draftSays(card, "Not sent in full: ", "cy@client.example came back")
	w.arrive(fakeimap.Bounce(chiefsAddress, "di@client.example", id))
	w.draftSays(card, "Not sent in full: ", "cy@client.example came back", "di@client.example came back")
}

func TestADraftWhoseOutcomeIsUnknownSaysSo(t *testing.T) {
	w := newWorld(t)
	card, _ := w.use(ana, "send_email", mailToBob, "Hello.")
	w.smtp.FailNext(fakesmtp.DropAfterAccept)
	w.click(ana, card, "Approve")
	w.draftSays(card, "I do not know whether it was sent.")
}

func TestAReviewedResultSaysWhatBecameOfIt(t *testing.T) {
	w := newWorld(t)
	task, _ := w.schedule(ana, `{"title": "Update", "instructions": "update", "mode": "run", "cron": "0 11 * * *", "deliver_to": ["bob@client.example"]}`)
	w.click(ana, task, "Approve")
	card := w.only(w.travel("2027-01-05 10:00"))
	has(t, w.draftState(), "Update", "Waiting")
	w.smtp.Refuse("bob@client.example", 451)
	w.draftApproved(card)
	w.draftSays(card, "Still trying: ", "451")
	w.smtp.Refuse("bob@client.example", 0)
	w.news()
	w.draftSays(card, "Sent.")

	w.smtp.Refuse("bob@client.example", 550)
	card = w.only(w.travel("2027-01-06 10:00"))
	w.click(ana, card, "Approve")
	w.draftSays(card, "Not sent: ", "550")
}

func TestANewDraftMustSayWhatItReplacesWhileAnotherWaits(t *testing.T) {
	for name, c := range map[string]struct{ tool, args string }{
		"a revision":        {"send_email", `{"to": ["bob@client.example"], "cc": ["cy@client.example"], "subject": "Offer", "markdown": "Hello."}`},
		"an unrelated mail": {"send_email", `{"to": ["bob@client.example"], "subject": "Lunch", "markdown": "Noon?"}`},
		"a made-up id":      {"send_email", `{"to": ["bob@client.example"], "subject": "Offer", "markdown": "Hi.", "replaces": "a2222"}`},
		"a post instead":    {"send_slack", draftForOps},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			first, held := w.use(ana, "send_email", mailToBob, "Hello.")
			answer, result := w.use(ana, c.tool, "%s", c.args)
			has(t, result.Error, w.idIn("a", held.Output), "`replaces`")
			equal(t, "buttons of the second", len(answer.Buttons), 0)
			w.click(ana, w.now(first), "Approve")
			equal(t, "subject", w.mails(1)[0].Subject, "Offer")
		})
	}
}

func TestAnUnrelatedMailToTheSameAddressLeavesTheFirstStanding(t *testing.T) {
	w := newWorld(t)
	first, _ := w.use(ana, "send_email", mailToBob, "Hello.")
	w.script(call("send_email", mailToBob, "Another matter."),
		call("send_email", `{"to": ["bob@client.example"], "subject": "Offer", "markdown": "Another matter.", "replaces": "none"}`))
	second := w.dm(ana, "write to Bob about the other matter")
	lacks(t, second.Text, "No mail was sent", "refused")
	w.click(ana, w.now(first), "Approve")
	w.click(ana, second, "Approve")
	w.mails(2)
}

func TestAWaitingDraftCanBeWithdrawn(t *testing.T) {
	w := newWorld(t)
	card, held := w.use(ana, "send_email", mailToBob, "Hello.")
	answer, _ := w.draftWithdrawn(ana, w.idIn("a", held.Output))
	has(t, answer.Text, "Withdrawn: the mail “Offer” to bob@client.example")
	has(t, w.now(card).Text, "Withdrawn.")
	has(t, w.draftState(), "Not sent: withdrawn.")
	has(t, w.only(w.click(ana, card, "Approve")).Text, "already withdrawn")
	w.mails(0)
}

func TestADraftThatIsStillTryingCanBeWithdrawn(t *testing.T) {
	w := newWorld(t)
	w.smtp.Refuse("bob@client.example", 451)
	card, held := w.use(ana, "send_email", mailToBob, "Hello.")
	id := w.idIn("a", held.Output)
	w.draftApproved(card)
	answer, _ := w.draftWithdrawn(ana, id)
	has(t, answer.Text, "Withdrawn: the mail")
	w.smtp.Refuse("bob@client.example", 0)
	w.exactly(0, w.travel("2027-01-05 11:00"))
	w.mails(0)
	w.draftSays(card, "Not sent: ", "withdrew")

	_, again := w.draftWithdrawn(ana, id)
	has(t, again.Error, "Not sent")
	lacks(t, again.Error, "too late")
}

func TestItIsTooLateToWithdrawWhatHasLeft(t *testing.T) {
	w := newWorld(t)
	card, held := w.use(ana, "send_email", mailToBob, "Hello.")
	w.click(ana, card, "Approve")
	answer, result := w.draftWithdrawn(ana, w.idIn("a", held.Output))
	has(t, result.Error, "too late", "Sent.")
	has(t, answer.Text, "Nothing was withdrawn.")
	w.draftSays(card, "Sent.")
}

func TestNobodyWithdrawsAnotherPersonsDraft(t *testing.T) {
	w := newWorld(t)
	card, held := w.use(ana, "send_email", mailToBob, "Hello.")
	id := w.idIn("a", held.Output)
	w.use(ben, "send_email", mailToBob, "Ben's own.")
	lacks(t, string(w.lastRequest().Raw), id+" · ")
	answer, result := w.draftWithdrawn(ben, id)
	has(t, result.Error, "not found")
	has(t, answer.Text, "Nothing was withdrawn.")
	w.click(ana, card, "Approve")
	w.mails(1)
}

func TestAChannelSeesAndWithdrawsOnlyTheDraftsOfItsThread(t *testing.T) {
	w := newWorld(t)
	private, held := w.use(ana, "send_email", `{"to": ["doc@clinic.example"], "subject": "Diagnosis", "markdown": "Hi."}`)
	privateID := w.idIn("a", held.Output)
	w.script(call("send_email", mailToBob, "Hello."))
	card := w.mention(ana, general, "mail Bob")
	id := w.idIn("a", w.lastResult().Output)
	withdraw := func(user fakeslack.User, id string) string {
		w.script(call("withdraw_draft", `{"id": %q}`, id))
		w.write(user, general.ID, card.Thread, atChief+"take it back")
		return w.only(w.news()).Text
	}
	has(t, withdraw(ana, privateID), "Nothing was withdrawn.")
	lacks(t, string(w.lastRequest().Raw), "Diagnosis")
	has(t, withdraw(ben, id), "Nothing was withdrawn.")
	has(t, withdraw(ana, id), "Withdrawn: the mail “Offer”")
	has(t, w.now(card).Text, "Withdrawn.")
	w.click(ana, w.now(private), "Approve")
	equal(t, "subject", w.mails(1)[0].Subject, "Diagnosis")
}
