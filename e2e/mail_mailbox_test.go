package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"chief/bot/email"
	"chief/cli"
	"chief/config"
	"chief/e2e/fakeimap"
	"chief/e2e/fakeslack"
	"chief/e2e/fakesmtp"
)

func TestMailFromBeforeTheFirstStartIsNeverAnswered(t *testing.T) {
	w := newIdleMailWorld(t, fakeimap.Options{Username: "chief", Password: "imap-password-38"})
	w.imap.Deliver(freshMail(ana.Email, "Old", "From last year.").Raw())
	w.open()
	w.exactly(0, w.unread())
	w.imap.Renumber()
	has(t, w.only(w.arrive(freshMail(ana.Email, "New", "From today.").Raw())).Text, "From today.")
	equal(t, "unread mails", w.imap.Unseen(), 2)
}

func TestMailThatComesWhileChiefIsDownIsAnsweredOnceAndInOrder(t *testing.T) {
	w := newMailWorld(t)
	report := w.report()
	w.ask(replyTo(report, ana.Email, "before"))
	w.stop()
	for _, word := range []string{"first", "second"} {
		mail := replyTo(report, ana.Email, "")
		mail.Text, mail.MessageID = word, word+"@team.example"
		w.imap.Deliver(mail.Raw())
	}
	w.gemini.Script(func(r request) reply { return say(fmt.Sprint("Saw second: ", r.Contains("second"))) })
	w.open()
	for _, answer := range w.sent(2) {
		has(t, answer.Text, fmt.Sprint("Saw second: ", answer.Header.Get("In-Reply-To") == "<second@team.example>"))
	}
	w.stop()
	w.open()
	w.sent(0)
}

func TestARunThatARestartCutsOffIsAnsweredOnce(t *testing.T) {
	w := newMailWorld(t)
	report := w.report()
	reached, release := w.hold(0, func(request) reply { return say("Result.") })
	w.imap.Deliver(replyTo(report, ana.Email, "more").Raw())
	w.waitFor(reached)
	w.stop()
	release()
	w.open()
	has(t, w.sent(1)[0].Text, "Result.")
}

func TestARenumberedMailboxLosesAndRepeatsNothing(t *testing.T) {
	w := newMailWorld(t)
	offer, report := w.offer(fmt.Sprintf(mailToBob, "Hello.")), w.report()
	w.exactly(3, w.arrive(
		replyTo(report, ana.Email, "before").Raw(), freshMail(ana.Email, "Hi", "hello").Raw(),
		replyTo(offer, "bob@client.example", "Yes.").Raw(), fakeimap.Bounce(chiefsAddress, "bob@client.example", mailID(offer)),
	))
	w.sent(1)
	w.stop()
	w.imap.Deliver(replyTo(report, ana.Email, "meanwhile").Raw())
	w.imap.Renumber()
	w.open()
	w.exactly(0, w.unread())
	w.sent(1)
	has(t, w.lastRequest().Prompt(), "meanwhile")
}

func TestAMailboxThatCannotBeReadMakesChiefUnready(t *testing.T) {
	w := newMailWorld(t)
	report := w.report()
	readiness := func() int {
		response, err := http.Get("http://" + w.app.Addr.String() + "/readyz")
		w.must(err)
		defer response.Body.Close()
		return response.StatusCode
	}
	equal(t, "/readyz", readiness(), http.StatusOK)
	w.imap.SetDown(true)
	w.imap.Deliver(replyTo(report, ana.Email, "during the outage").Raw())
	w.must(w.imap.Wait(w.deadline(), func() bool { return readiness() == http.StatusServiceUnavailable }))
	w.imap.SetDown(false)
	w.catchUp()
	w.sent(1)
	equal(t, "/readyz", readiness(), http.StatusOK)
}

func TestBothMailServersSignInWithOAuth(t *testing.T) {
	const token = "access-token-52"
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.FormValue("refresh_token") != "refresh-token-17" {
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
			return
		}
		fmt.Fprintf(w, `{"access_token": %q, "expires_in": 3600}`, token)
	}))
	t.Cleanup(issuer.Close)
	w := newIdleMailWorld(t, fakeimap.Options{Username: "chief", Token: token}, settings{
		"SMTP_PASSWORD": "", "MAIL_OAUTH_TOKEN_URL": issuer.URL, "MAIL_OAUTH_CLIENT_ID": "id", "MAIL_OAUTH_REFRESH_TOKEN": "refresh-token-17",
	})
	w.smtp.Close()
	w.smtp = fakesmtp.New(fakesmtp.Options{TLS: "starttls", Username: "chief", Token: token})
	w.env["SMTP_PORT"] = strconv.Itoa(w.smtp.Port)

	cfg, err := config.Parse(w.env)
	w.must(err)
	servers := email.NewServers(cfg, w.smtp.Roots(), cli.NewLog(cfg, w.log))
	w.must(servers.SMTP.Check(t.Context()))
	w.must(servers.IMAP.Check(t.Context()))
	w.sent(0)

	w.open()
	has(t, w.ask(replyTo(w.report(), ana.Email, "more")).Text, "Result.")
	lacks(t, w.log.String(), token, "refresh-token-17")
}

func TestAFreshMailOutlastsASlackOutage(t *testing.T) {
	w := newMailWorld(t)
	w.slack.FailNext("users.lookupByEmail", fakeslack.Fault{Status: http.StatusServiceUnavailable})
	has(t, w.only(w.arrive(freshMail(ana.Email, "Hi", "hello").Raw())).Text, "hello")
	equal(t, "look-ups", w.slack.Calls("users.lookupByEmail"), 2)
}

func TestAMailWhoseSenderSlackCannotNameHoldsUpNoOther(t *testing.T) {
	w := newMailWorld(t)
	report := w.report()
	w.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
		if c.Method == "users.lookupByEmail" {
			return &fakeslack.Fault{Status: http.StatusServiceUnavailable}
		}
		return nil
	})
	w.exactly(0, w.arrive(freshMail(ben.Email, "Hi", "hello").Raw()))
	has(t, w.ask(replyTo(report, ana.Email, "more")).Text, "Result.")
	w.stop()
	w.imap.Renumber()
	w.open()
	w.stop()
	w.slack.Intercept(func(fakeslack.Call) *fakeslack.Fault { return nil })
	w.open()
	has(t, w.only(w.unread()).Text, "hello")
	w.sent(0)
}
