package e2e

import (
	"context"
	"regexp"
	"testing"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

func TestGeminisSpendingCapIsNamedWithItsFix(t *testing.T) {
	w := newWorld(t)
	w.script(fakegemini.OverSpendingCap())
	answer := w.dm(ana, "hi")
	has(t, answer.Text, "monthly spending cap", "ai.studio/spend")
	lacks(t, answer.Text, "in a minute")
}

func TestUseToolGetsItsArgumentsAsAnObjectOrAsJSONInAString(t *testing.T) {
	filed := make(chan string, 1)
	w := newTracker(t, "*", 60, func(_ context.Context, title string) { filed <- title })
	for _, arguments := range []string{`{"title": "Broken lift"}`, `"{\"title\": \"Broken lift\"}"`} {
		card, _ := w.use(ana, "use_tool", `{"name": "tracker__file", "arguments": %s}`, arguments)
		w.click(ana, card, "Approve")
		equal(t, "the title", <-filed, "Broken lift")
	}
	_, refused := w.use(ana, "use_tool", `{"name": "tracker__file", "arguments": "Broken lift"}`)
	has(t, refused.Error, "object")
}

func TestAChannelThatRefusesAStatusDoesNotStopTheOthers(t *testing.T) {
	w := newWorld(t)
	w.slack.AgentView(true)
	w.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
		if c.Method == "agents.sessions.setStatus" && c.Param("channel_id") == general.ID {
			return &fakeslack.Fault{Error: "not_authorized"}
		}
		return nil
	})
	w.mention(ana, general, "hi")
	w.await("the refusal", func() bool { return w.slack.Calls("agents.sessions.setStatus") > 0 })
	for _, answer := range []post{w.mention(ana, ops, "hi"), w.dm(ana, "hi")} {
		w.await("the status", func() bool { return w.slack.Status(answer.Channel, answer.Thread) == "active" })
	}
}

// withVerdict returns a mail with other lines in the place of the fake provider's Authentication-Results.
func withVerdict(raw []byte, lines string) []byte {
	return regexp.MustCompile(`Authentication-Results:.*\n(\t.*\n)*`).ReplaceAllLiteral(raw, []byte(lines+"\r\n"))
}

func TestAColleaguesReplyWithinAMicrosoftTenantIsAnswered(t *testing.T) {
	const unsigned = "Authentication-Results: dkim=none (message not signed) header.d=none;dmarc=none action=none header.from=team.example;\r\n"
	w := newMailWorld(t, settings{"IMAP_AUTH_SERVER": "mx.microsoft.com"})
	report := w.report()
	w.exactly(0, w.arrive(withVerdict(replyTo(report, ana.Email, "more").Raw(), unsigned+"X-MS-Exchange-Organization-AuthAs: Internal")))
	has(t, w.sent(1)[0].Text, "Result.")

	forged := replyTo(report, ana.Email, "more")
	forged.Headers = []string{"X-MS-Exchange-Organization-AuthAs: Internal"}
	has(t, w.only(w.arrive(withVerdict(forged.Raw(), unsigned+"X-MS-Exchange-Organization-AuthAs: Anonymous"))).Text, "nverified")
	w.sent(0)
}

func TestAReplyFromASubdomainIsAnsweredOnGmail(t *testing.T) {
	w := newMailWorld(t, settings{"IMAP_AUTH_SERVER": "mx.google.com"})
	eve := fakeslack.User{ID: "UEVE", Name: "Eve", Email: "eve@eu.team.example", Zone: "UTC"}
	w.slack.AddUser(eve)
	w.use(eve, "send_email", `{"subject": "Report", "markdown": "Prices fell."}`)
	w.script(say("Result."))
	w.arrive(withVerdict(replyTo(w.sent(1)[0], eve.Email, "more").Raw(),
		"Authentication-Results: mx.google.com; dmarc=pass (p=REJECT sp=REJECT dis=NONE) header.from=team.example"))
	has(t, w.sent(1)[0].Text, "Result.")
}
