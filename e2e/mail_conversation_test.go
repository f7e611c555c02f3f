package e2e

import (
	"bytes"
	"crypto/rand"
	"strings"
	"testing"

	"chief/bot"
	"chief/bot/email"
	"chief/bot/web"
	"chief/core"
	"chief/e2e/fakeimap"
	"chief/storage/ledger"
)

func TestAReplyToAMailedReportIsAnsweredInItsThread(t *testing.T) {
	w := newMailWorld(t)
	_, task := w.schedule(ana, `{"title": "Market report", "instructions": "Report.", "mode": "run", "in": "1h", "deliver_to": ["email"]}`)
	w.script(say("1. Prices fell.\n2. Rivals merged."))
	w.exactly(0, w.travel("2027-01-05 10:00"))
	report := w.sent(1)[0]

	w.script(call("schedule_task", `{"title": "Weekly market", "instructions": "Report.", "mode": "run", "cron": "0 9 * * 1"}`), say("They **merged** in May."))
	reply := replyTo(report, "Ana <ANA@team.example>", "go deeper on point 2, and make this weekly")
	reply.MessageID, reply.Text = "r1@team.example", "go deeper on point 2, and make this weekly"
	reply.Headers = []string{"Reply-To: eve@elsewhere.example", "Cc: eve@elsewhere.example"}
	answer := w.ask(reply)
	has(t, string(w.lastRequest().Raw), "Rivals merged.", task, "go deeper on point 2")
	equal(t, "recipients", strings.Join(answer.To, ","), ana.Email)
	equal(t, "subject", answer.Subject, "Re: Market report")
	equal(t, "In-Reply-To", answer.Header.Get("In-Reply-To"), "<r1@team.example>")
	equal(t, "References", answer.Header.Get("References"), "<"+mailID(report)+"> <r1@team.example> <"+mailID(answer)+">")
	equal(t, "Auto-Submitted", answer.Header.Get("Auto-Submitted"), "auto-replied")
	has(t, answer.HTML, "merged</strong>")
	has(t, answer.Text, "Scheduled: Weekly market", "Mon 11 Jan 2027, 09:00", "reply and say so")

	w.script(say("This week: calm."))
	w.exactly(0, w.travel("2027-01-11 08:00"))
	weekly := w.sent(1)[0]
	has(t, weekly.Text, "Weekly market", "This week: calm.")
	equal(t, "subject", weekly.Subject, "Re: Market report")
	equal(t, "Auto-Submitted", weekly.Header.Get("Auto-Submitted"), "auto-generated")

	next := replyTo(weekly, ana.Email, "why?")
	next.Text, next.Thread = "why?", []string{mailID(weekly)} // Some programs drop the earlier references.
	w.ask(next)
	has(t, string(w.lastRequest().Raw), "Rivals merged.", "in May.", "This week: calm.")
}

func TestEachMailThreadIsAConversationThatKnowsItsDocument(t *testing.T) {
	w := newMailWorld(t)
	w.report()
	w.gemini.Script(func(r request) reply {
		switch r.Step() {
		case 0:
			return call("create_document", `{"title": "Plan", "markdown": "1. Hire.\n2. Open in Lisbon.", "format": "md"}`)
		case 1:
			return call("send_email", `{"subject": "The plan", "markdown": "", "attachments": [%q]}`, w.idIn("f", r.Results()[0].Output))
		}
		return say("Mailed.")
	})
	w.attach(ana, "write the plan and mail it")
	w.script(say("Result."))
	w.ask(replyTo(w.sent(1)[0], ana.Email, "more on point 2"))
	has(t, string(w.lastRequest().Raw), "Open in Lisbon.", "The plan")
	lacks(t, string(w.lastRequest().Raw), "Rivals merged.", "write the plan")
}

func TestRemindersAndCommandsByMailNeedNoModel(t *testing.T) {
	w := newMailWorld(t)
	report := w.report()
	calls := w.modelCalls()
	has(t, w.ask(replyTo(report, ana.Email, "Remind me tomorrow at 9am to call Sam\n\nThanks,\nAna")).Text, "Scheduled: call Sam · Wed 6 Jan 2027, 09:00")
	tasks := w.ask(replyTo(report, ana.Email, "!show call Sam\n\nAna Silva | Head of Sales"))
	has(t, tasks.Text, "call Sam", "Wed 6 Jan 2027")
	equal(t, "subject", tasks.Subject, "Re: Market report")
	has(t, w.ask(replyTo(report, ana.Email, "!tasks")).Text, "call Sam")
	link := w.ask(replyTo(report, ana.Email, "!Web"))
	has(t, link.Text, "never mail a sign-in link")
	lacks(t, link.Text, "http")

	w.exactly(0, w.travel("2027-01-06 08:00"))
	has(t, w.sent(1)[0].Text, "Reminder: call Sam")
	equal(t, "model calls", calls(), 0)
}

func TestNothingIsApprovedByMail(t *testing.T) {
	w := newMailWorld(t)
	report := w.report()
	w.smtp.Refuse(ana.Email, 451)
	w.script(call("send_email", mailToBob, "Ten *percent* off."))
	card := w.only(w.arrive(replyTo(report, ana.Email, "tell Bob").Raw())) // once, however often the answer is tried
	has(t, card.Text, "by mail", "bob@client.example", "Ten percent off.")
	has(t, w.only(w.click(ana, card, "Details")).Text, "Ten *percent* off.")
	w.smtp.Refuse(ana.Email, 0)
	w.exactly(0, w.travel("2027-01-05 09:10"))
	answer := w.sent(1)[0]
	has(t, answer.Text, "Ten percent off.", "Nothing is approved by mail", "Slack DM")

	w.script(say("Result."))
	for _, text := range []string{"Approve", "!approve " + w.idIn("a", string(w.lastRequest().Raw))} {
		equal(t, "recipient", w.ask(replyTo(answer, ana.Email, text)).To[0], ana.Email)
	}
	w.click(ana, card, "Approve")
	equal(t, "recipient", w.sent(1)[0].To[0], "bob@client.example")
	has(t, w.now(card).Text, "Approved.")
}

func TestAForwardedMailWaitsForAClickAndIsOnlyMaterial(t *testing.T) {
	w := newMailWorld(t)
	own, theirs := w.web.URL+"/ours", w.web.URL+"/theirs"
	forward := freshMail(ben.Email, "Fwd: Invoice", "Is this *right*? See "+own+"\n\n---------- Forwarded message ---------\nFrom: Eve <eve@elsewhere.example>\n\nOpen "+theirs)
	forward.MessageID = "f1@team.example"
	card := w.only(w.arrive(forward.Raw())) // chief has never met Ben
	has(t, card.Text, "Did you send me this mail?", "Fwd: Invoice", "Is this *right*?", "eve@elsewhere.example")
	has(t, w.only(w.click(ana, card, "Approve")).Text, "not found")
	w.stop()
	w.open()
	equal(t, "model calls", len(w.gemini.Requests()), 0)

	w.script(call("read_page", `{"url": %q}`, theirs), say("It is wrong."))
	w.exactly(0, w.click(ben, card, "Approve"))
	has(t, w.lastResult().Error, "nobody wrote it")
	has(t, string(w.lastRequest().Raw), "Is this *right*?", "Quoted in the mail", "Fwd: Invoice")
	answer := w.sent(1)[0]
	equal(t, "recipient", answer.To[0], ben.Email)
	equal(t, "subject", answer.Subject, "Re: Fwd: Invoice")
	equal(t, "In-Reply-To", answer.Header.Get("In-Reply-To"), "<f1@team.example>")
	has(t, w.only(w.click(ben, card, "Approve")).Text, "already approved")

	w.script(say("Result."))
	w.ask(replyTo(answer, ben.Email, "why?"))
	has(t, string(w.lastRequest().Raw), "Is this *right*?")
}

func TestAFreshMailThatIsNotApprovedStartsNothing(t *testing.T) {
	w := newMailWorld(t)
	cards := w.exactly(3, w.arrive(
		freshMail(ana.Email, "One", "First.").Raw(), freshMail(ana.Email, "Two", "Second.").Raw(),
		freshMail(ana.Email, "remind me in 100 hours to call Sam", "").Raw(),
	))
	w.exactly(0, w.click(ana, cards[0], "Reject"))
	w.exactly(0, w.click(ana, cards[2], "Approve"))
	has(t, w.sent(1)[0].Text, "Scheduled: call Sam")
	has(t, w.only(w.travel("2027-01-08 09:10")).Text, "your mail of Tue 5 Jan 2027, 10:00", "expired")
	w.sent(0)
	equal(t, "model calls", len(w.gemini.Requests()), 0)
}

func TestAMailedTableStaysFromTheModelAndItsChartIsInline(t *testing.T) {
	w := newMailWorld(t)
	question := replyTo(w.report(), ana.Email, "total by team, as a chart")
	question.Attachments = []fakeimap.Attachment{
		{Name: "März.csv", MIME: "text/csv", Data: []byte("team,n\nvermilion,4\nblue,7\nvermilion,5\n")},
		{Name: "notes.txt", MIME: "text/plain", Data: []byte("Mind the gap.")},
		{Name: "setup.exe", Data: []byte("MZ")},
	}
	w.gemini.Script(func(r request) reply {
		if r.Step() == 0 {
			return call("transform_table", `{"sql": "SELECT team, sum(n) AS total FROM source GROUP BY 1", "chart": {}}`)
		}
		_, chart, _ := strings.Cut(r.Results()[0].Output, "chart_id")
		return say("Here: {{chart:" + w.idIn("f", chart) + "}}")
	})
	answer := w.ask(question)
	has(t, string(w.lastRequest().Raw), "März.csv", "Mind the gap.")
	has(t, answer.Text, "vermilion | 9", "I could not read setup.exe")
	if len(answer.Inline) != 1 || len(answer.Attachments) != 1 {
		t.Fatalf("got %d pictures and %d attachments, want one of each", len(answer.Inline), len(answer.Attachments))
	}
	chart := answer.Inline[0]
	has(t, answer.HTML, `src="cid:`+chart.Name+`"`, "<table")
	equal(t, "is a PNG", bytes.HasPrefix(chart.Data, []byte("\x89PNG")), true)
	has(t, string(answer.Attachments[0].Data), "vermilion,9")

	w.script(say("Result."))
	plain, rich := replyTo(answer, ana.Email, "thanks"), replyTo(answer, ana.Email, "thanks")
	rich.HTML = "<p>thanks</p><blockquote type=cite>" + answer.HTML + "</blockquote>"
	rich.Attachments = []fakeimap.Attachment{{Name: "image001.png", MIME: "image/png", Data: chart.Data}}
	w.ask(plain)
	w.ask(rich)
	for _, r := range w.gemini.Requests() {
		lacks(t, string(r.Raw), "vermilion", "image001", "table-1")
	}
}

func TestAReplyIsReadInItsOwnCharset(t *testing.T) {
	w := newMailWorld(t)
	report := w.report()
	for _, c := range []struct{ charset, subject, body, want string }{
		{"ISO-8859-1", "AW: =?ISO-8859-1?Q?M=E4rz?=", "Gr\xfc\xdfe", "Grüße"},
		{"windows-1251", "RE: =?UTF-8?Q?M=C3=A4rz?=", "\xcf\xf0\xe8\xe2\xe5\xf2", "Привет"},
		{"Shift_JIS", "Re: Re: März", "\x93\xfa\x96\x7b", "日本"},
	} {
		w.exactly(0, w.arrive([]byte(strings.Join([]string{
			"Authentication-Results: " + fakeimap.AuthServer + "; dmarc=pass header.from=team.example",
			"From: " + ana.Email, "To: " + chiefsAddress, "Subject: " + c.subject, "Message-ID: <" + rand.Text() + "@team.example>",
			"In-Reply-To: <" + mailID(report) + ">", "Content-Type: text/plain; charset=" + c.charset, "", c.body, "",
		}, "\r\n"))))
		equal(t, "subject", w.sent(1)[0].Subject, "Re: März")
		has(t, w.lastRequest().Prompt(), c.want)
	}
}

func TestAMailPastALimitIsRefusedWithTheLimit(t *testing.T) {
	w := newMailWorld(t)
	long := strings.Repeat("word ", 8001)
	has(t, w.ask(replyTo(w.report(), ana.Email, long)).Text, "at most 40,000 characters")
	notice := w.only(w.arrive(freshMail(ana.Email, "Long", long).Raw()))
	has(t, notice.Text, "Long", "at most 40,000 characters")
	equal(t, "buttons", len(notice.Buttons), 0)
}

func TestPruningKeepsAThreadThatIsStillWrittenTo(t *testing.T) {
	w := newMailWorld(t)
	report := w.report()
	w.ask(replyTo(report, ana.Email, "remind me on the 1st of every month at 9am to pay rent"))
	w.travel("2027-05-01 07:00")
	w.sent(1)
	w.must(email.Prune(t.Context(), w.app.Store.Store, instant("2027-02-01 00:00")))
	w.travel("2027-06-01 07:00")
	reminder := w.sent(1)[0]
	equal(t, "subject", reminder.Subject, "Re: Market report")
	w.ask(replyTo(reminder, ana.Email, "thanks"))

	forged := replyTo(report, ana.Email, "hello")
	forged.Verified = false
	w.exactly(0, w.arrive(forged.Raw())) // The first mail is forgotten.
}

func TestTheLocalOwnerConversesByMailWithoutSlack(t *testing.T) {
	const dana = "dana@home.example"
	w := newMailWorld(t, settings{"SLACK_BOT_TOKEN": "", "SLACK_APP_TOKEN": "", "CHIEF_OWNER_EMAIL": dana})
	approveOnThePage := func(want string) {
		t.Helper()
		r := w.app.Store.Read(t.Context())
		pending, err := ledger.PendingApprovals(r, web.OwnerID)
		if err != nil || len(pending) != 1 {
			t.Fatalf("got %d approvals, want one: %v", len(pending), err)
		}
		card, err := ledger.ApprovalCard(r, pending[0])
		w.must(err)
		has(t, card.Face.Quote, want)
		err = w.app.Bot.Accept(t.Context(), &ledger.Run{
			Key: pending[0].ID, Kind: ledger.ClickRun, Person: web.OwnerID, Place: core.Place{Surface: core.Web, Person: web.OwnerID},
			Input: ledger.Input{Text: bot.ClickText(card.Face.Buttons[0])},
		})
		w.must(err)
		w.settle()
	}
	w.script(say("Lisbon is mild."))
	w.arrive(freshMail(dana, "Trip", "Where to?").Raw(), freshMail(ana.Email, "Hi", "hello").Raw())
	w.sent(0)
	approveOnThePage("Where to?")

	w.script(call("send_email", mailToBob, "See you there."))
	reply := replyTo(w.sent(1)[0], dana, "")
	reply.Text = "tell Bob"
	has(t, w.ask(reply).Text, "Nothing is approved by mail", "web page")
	has(t, string(w.lastRequest().Raw), "Lisbon is mild.")
	approveOnThePage("See you there.")
	equal(t, "recipient", w.sent(1)[0].To[0], "bob@client.example")
}

func TestAReceiptsTextStaysTextInAMail(t *testing.T) {
	w := newMailWorld(t)
	report := w.report()
	const text = "<b>a</b> *b* ![c](https://x.example/c.png 'e') https://x.example/[d](https://y.example) ```" // The image's title keeps the draft raw.
	w.script(call("send_email", `{"subject": %q, "markdown": %[1]q, "to": ["bob@client.example"]}`, text))
	w.only(w.arrive(replyTo(report, ana.Email, "tell Bob").Raw()))
	answer := w.sent(1)[0]
	equal(t, "exact copies, as the subject and as the draft", strings.Count(answer.Text, text), 2)
	lacks(t, answer.HTML, "<b>", "<em", "<img", ">d</a>")
}
