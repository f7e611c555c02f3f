package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"chief/bot/web"
	"chief/e2e/fakeslack"
	"chief/features/messages"
)

const offerToBob = `{"to": ["bob@client.example"], "cc": ["cy@client.example"], "subject": "Our offer", "markdown": "It is 900 euros."}`

// openDraft clicks the first Edit of a post, and returns the dialog.
func (w *world) openDraft(user fakeslack.User, on post) fakeslack.View {
	w.t.Helper()
	before := w.slack.Modal(user.ID).ID
	w.slack.Click(user.ID, on, w.button(on.Buttons, "Edit"))
	w.await("the editor", func() bool {
		view := w.slack.Modal(user.ID)
		return view.ID != "" && view.ID != before && !strings.Contains(view.Text, "One moment")
	})
	return w.slack.Modal(user.ID)
}

// editDraft saves a change to a post's first draft, and returns the card that takes its place.
func (w *world) editDraft(on post, values settings) post {
	w.t.Helper()
	if problems := w.slack.Submit(ana.ID, w.openDraft(ana, on), values); len(problems) > 0 {
		w.t.Fatal(problems)
	}
	return w.only(w.news())
}

func TestTheEditedWordsOfAMailAreWhatIsApproved(t *testing.T) {
	w := newWorld(t)
	first, _ := w.use(ana, "send_email", offerToBob)
	editor := w.openDraft(ana, first)
	equal(t, "the dialog", editor.Inputs[0].Initial+" / "+editor.Inputs[1].Initial, "Our offer / It is 900 euros.")
	calls := w.modelCalls()
	second := w.editDraft(first, settings{"subject": "Our new offer", "markdown": "It is 950 euros.\nBest, Ana"})
	has(t, second.Text, "To: bob@client.example", "Cc: cy@client.example", "Subject: Our new offer", "It is 950 euros.\nBest, Ana")
	equal(t, "its thread", second.Thread, first.Thread)
	has(t, w.now(first).Text, "900 euros", "Replaced by your edit.")
	equal(t, "model calls", calls(), 0)

	has(t, w.only(w.click(ana, first, "Approve")).Text, "already withdrawn")
	has(t, fmt.Sprint(w.slack.Submit(ana.ID, editor, settings{"markdown": "From a stale dialog."})), "already withdrawn")
	w.mails(0)

	w.script(say("It says 950."))
	w.dm(ana, "what does it say now?")
	has(t, string(w.lastRequest().Raw), "Our new offer", "It is 950 euros.")

	w.click(ana, second, "Approve")
	mail := w.mails(1)[0]
	has(t, mail.Subject+mail.Text+strings.Join(mail.To, " "), "Our new offer", "It is 950 euros.\nBest, Ana", "bob@", "cy@")
	lacks(t, mail.Text+mail.HTML, "900")
	has(t, w.now(second).Text, "Approved. Sent.")
	has(t, w.openDraft(ana, second).Text, "already approved")
}

func TestADraftIsEditedOnlyByItsOwnerAndOnlyIntoSomethingThatCanBeSent(t *testing.T) {
	w := newWorld(t)
	w.script(call("send_slack", `{"to": "COPS", "markdown": "Lunch at noon, <@UBEN> and <@UANA>."}`))
	card := w.mention(ana, general, "tell ops")
	has(t, w.openDraft(ben, card).Text, "not found")
	editor := w.openDraft(ana, card)
	has(t, fmt.Sprint(w.slack.Submit(ben.ID, editor, settings{"markdown": "Ben's words."})), "not found")
	has(t, w.slack.Submit(ana.ID, editor, settings{"markdown": "  "})["markdown"], "Write something")
	equal(t, "problems with no change", len(w.slack.Submit(ana.ID, editor, nil)), 0)
	w.exactly(0, w.news())

	edited := w.editDraft(card, settings{"markdown": "Lunch at one, @Ben and <!channel>."})
	has(t, edited.Text, "Notifies: @Ben\n")
	posted := w.in(ops.ID, w.click(ana, edited, "Approve"))
	has(t, posted.Text, "On behalf of Ana", "Lunch at one, <@UBEN>")
	lacks(t, posted.Text, "noon", "<!channel>", "UANA")
}

func TestApproveAllDoesNotSendAnEditThatItsCardNeverShowed(t *testing.T) {
	w := newWorld(t)
	w.script(batchOfMails("One", "Two"))
	card := w.dm(ana, "mail both")
	edited := w.editDraft(card, settings{"markdown": "Second thoughts."})
	w.click(ana, card, "Approve all")
	equal(t, "subject", w.mails(1)[0].Subject, "Two")
	w.click(ana, edited, "Approve")
	has(t, w.mails(2)[1].Text, "Second thoughts.")
}

func TestALongDraftIsEditedInSlackWithoutLosingACharacter(t *testing.T) {
	w := newWorld(t)
	anas, dice := w.member(ana), rand.New(rand.NewPCG(1, 1))
	for _, gaps := range [][]string{{" ", " ", " ", "\n", "\n\n"}, {" ", "\n"}, {" "}, {""}} {
		var text strings.Builder
		for text.Len() < 9000 {
			text.WriteString(leakPick(dice, "Grüße", "日本語", "word") + leakPick(dice, gaps...))
		}
		text.WriteString("end")
		w.script(call("send_email", `{"to": ["bob@client.example"], "subject": "Long", "markdown": %q, "replaces": "none"}`, text.String()))
		posts := w.attach(ana, "mail it")
		editor := w.openDraft(ana, posts[len(posts)-1])
		last := editor.Inputs[len(editor.Inputs)-1]
		equal(t, "problems", len(w.slack.Submit(ana.ID, editor, settings{last.BlockID: last.Initial + " PS"})), 0)
		w.news()
		id := itemsOf[web.Approval](anas, "/approvals")[0].ID
		equal(t, "the text", fetchJSON[messages.Draft](anas, "GET /approvals/"+id+"/draft", "").Markdown, text.String()+" PS")
		anas.gets(http.StatusOK, "POST /approvals/"+id+"/reject", "")
	}
}

func TestAnEditKeepsCellsFromTheModelAndTakesAChartAlongOnlyIfItIsStillThere(t *testing.T) {
	w := newWorld(t)
	w.script(call("transform_table", `{"sql": %q, "chart": {}}`, byRegion))
	w.attach(ana, "chart it", sales)
	output := w.lastResult().Output
	_, afterID, _ := strings.Cut(output, `"id"`)
	_, afterChartID, _ := strings.Cut(output, "chart_id")
	table, chart := "{{table:"+w.idIn("f", afterID)+"}}", "{{chart:"+w.idIn("f", afterChartID)+"}}"
	card, _ := w.use(ana, "send_slack", `{"to": "COPS", "markdown": "See %s %s"}`, table, chart)
	card = w.editDraft(card, settings{"markdown": "Look " + table + chart})
	has(t, card.Text, "QZsouth", "chart is attached")
	card = w.editDraft(card, settings{"markdown": "Account\tAmount\nQZacme\t73910\nQZbolt\t73911\n\nNo chart. " + table})
	w.script(say("Fine."))
	w.dm(ana, "and now?")
	has(t, string(w.lastRequest().Raw), "No chart. "+table)
	w.noCellReachedTheModel()
	has(t, w.in(ops.ID, w.click(ana, card, "Approve")).Text, "No chart.", "QZsouth", "QZacme")
}

func TestAResultUnderReviewIsEditedForAllItsReaders(t *testing.T) {
	w := newWorld(t)
	card, _ := w.schedule(ana, `{"title": "News", "instructions": "news", "mode": "run", "cron": "0 18 * * *", "deliver_to": ["COPS", "bob@client.example"], "review": true}`)
	w.click(ana, card, "Approve")
	edited := w.editDraft(w.only(w.travel("2027-01-05 17:00")), settings{"markdown": "Better words."})
	has(t, w.in(ops.ID, w.click(ana, edited, "Approve")).Text, "News, on behalf of Ana", "Better words.")
	mail := w.mails(1)[0]
	has(t, mail.Subject+" "+mail.Text, "News", "Better words.")
	lacks(t, mail.Text, "Result.")
}

func TestADraftIsEditedThroughTheAPI(t *testing.T) {
	w := newWorld(t)
	anas, bens := w.member(ana), w.member(ben)
	w.news()
	w.script(call("create_document", `{"title": "Terms", "markdown": "Net 30."}`))
	w.attach(ana, "write the terms")
	w.script(call("send_email", `{"to": ["bob@client.example"], "subject": "Terms", "markdown": "Enclosed.", "attachments": [%q]}`, w.idIn("f", w.lastResult().Output)))
	anas.tell("", "mail them")
	old := "/approvals/" + itemsOf[web.Approval](anas, "/approvals")[0].ID
	bens.gets(http.StatusNotFound, "GET "+old+"/draft", "")
	bens.gets(http.StatusNotFound, "POST "+old+"/edit", `{"markdown": "Ben's."}`)
	has(t, anas.gets(http.StatusUnprocessableEntity, "POST "+old+"/edit", `{"subject": " "}`), "needs a subject")
	has(t, anas.gets(http.StatusUnprocessableEntity, "POST "+old+"/edit", fmt.Sprintf(`{"markdown": %q}`, strings.Repeat("x", 100_001))), "100,000")

	draft := fetchJSON[messages.Draft](anas, "POST "+old+"/edit", `{"subject": "Terms\r\nBcc: eve@evil.example"}`)
	equal(t, "the text", draft.Markdown, "Enclosed.")
	anas.gets(http.StatusConflict, "POST "+old+"/approve", "")
	anas.gets(http.StatusConflict, "POST "+old+"/edit", `{"markdown": "Again."}`)
	anas.gets(http.StatusOK, "POST /approvals/"+draft.ID+"/approve", "")
	w.settle()
	mail := w.mails(1)[0]
	equal(t, "the mail", fmt.Sprint(mail.To, mail.Subject, len(mail.Attachments)), fmt.Sprint([]string{"bob@client.example"}, "Terms Bcc: eve@evil.example", 1))
}

func TestADraftIsEditedInTheBrowser(t *testing.T) {
	w := newWorld(t, withoutSlack)
	link, _ := w.printedLink()
	b := w.browse(link)
	w.script(call("send_email", offerToBob))
	b.enter("textarea", "mail Bob")
	retype := func(was, text string) {
		b.expect(`document.querySelector("dialog textarea")?.value === %q`, was)
		b.eval(fmt.Sprintf(`document.querySelector("dialog textarea").value = %q`, text))
		b.press("dialog form button", "Save")
	}
	b.press(".card button", "Edit")
	retype("It is 900 euros.", "It is 950 euros.")
	b.sees(".card .status", "Replaced by your edit.")
	b.sees(".card.asks", "It is 950 euros.")

	b.press("#approvals button", "Review")
	b.press("dialog .card button", "Edit")
	retype("It is 950 euros.", "It is 990 euros.")
	b.sees("dialog .card.asks blockquote", "It is 990 euros.")
	w.mails(0)
	b.press("dialog .card button", "Approve")
	b.sees(".card .status", "Approved. Sent.")
	has(t, w.mails(1)[0].Text, "It is 990 euros.")
}

func TestADraftAskedForByMailIsEditedWhereItsButtonsWork(t *testing.T) {
	w := newMailWorld(t)
	report := w.report()
	w.script(call("send_email", offerToBob))
	card := w.only(w.arrive(replyTo(report, ana.Email, "mail Bob").Raw()))
	w.sent(1)
	w.click(ana, w.editDraft(card, settings{"markdown": "It is 950 euros."}), "Approve")
	has(t, w.sent(1)[0].Text, "950 euros")
}

func TestADraftThatIsEditedBeforeItsAnswerHasComeIsShownWithThat(t *testing.T) {
	w := newWorld(t)
	anas := w.member(ana)
	w.news()
	reached, release := w.hold(1, func(r request) reply { return []reply{call("send_email", offerToBob), say("Drafted.")}[r.Step()] })
	w.write(ana, "", "", "mail Bob")
	w.waitFor(reached)
	anas.gets(http.StatusOK, "POST /approvals/"+itemsOf[web.Approval](anas, "/approvals")[0].ID+"/edit", `{"markdown": "It is 950 euros."}`)
	release()
	w.click(ana, w.only(w.news()), "Approve")
	has(t, w.mails(1)[0].Text, "950 euros")
}
