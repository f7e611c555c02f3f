package e2e

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"chief/accounts"
	"chief/bot/web"
	"chief/e2e/fakegemini"
	"chief/e2e/fakegoogle"
	"chief/e2e/fakeimap"
	"chief/e2e/fakemailbox"
	"chief/e2e/fakeoauth"
	"chief/e2e/fakeslack"
	"chief/e2e/fakesmtp"
	"chief/e2e/faketracker"
)

// The fixtures' secrets open only with these, so they must never change.
const (
	fixtureKey       = "the-key-of-the-fixtures-7Jd4"
	fixtureMailToken = "the-first-refresh-token"
)

// fixtureWorld has all the services that a fixture is written with and opened beside. chief is not yet started.
type fixtureWorld struct {
	*mailWorld
	google *fakegoogle.Server
	// firstTokenUses counts the sign-ins to the mail server with the refresh token of the settings, and not its stored successor.
	firstTokenUses atomic.Int32
}

func newFixtureWorld(t *testing.T, more settings) *fixtureWorld {
	w := &fixtureWorld{google: fakegoogle.New()}
	t.Cleanup(w.google.Close)
	issuer := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if r.FormValue("refresh_token") == fixtureMailToken {
			w.firstTokenUses.Add(1)
		}
		fakeoauth.JSON(rw, http.StatusOK, settings{"access_token": "mail-access", "refresh_token": "the-next-refresh-token"})
	}))
	t.Cleanup(issuer.Close)
	smtp := fakesmtp.New(fakesmtp.Options{Username: "chief", Token: "mail-access"})
	w.mailWorld = newIdleMailWorld(t, fakeimap.Options{Username: "chief", Password: "imap-password-38"}, settings{
		"CHIEF_SECRET_KEY": fixtureKey, "GOOGLE_CLIENT_ID": fakeoauth.ClientID, "GOOGLE_CLIENT_SECRET": fakeoauth.ClientSecret, "GOOGLE_API_URL": w.google.URL,
		"SMTP_PORT": strconv.Itoa(smtp.Port), "SMTP_PASSWORD": "", "SMTP_TLS": "none",
		"MAIL_OAUTH_TOKEN_URL": issuer.URL, "MAIL_OAUTH_CLIENT_ID": "id", "MAIL_OAUTH_REFRESH_TOKEN": fixtureMailToken,
	}, more)
	w.smtp.Close()
	w.smtp = smtp
	w.slack.AddUser(leadCy)
	w.slack.AddUser(inLondon)
	return w
}

// workWithColleagues leaves an ask that Cy has answered and Eve has not, and a todo that Eve has taken. Neither is due for weeks.
func (w *fixtureWorld) workWithColleagues() {
	w.script(say("At noon."))
	w.write(ana, ops.ID, w.write(ben, ops.ID, "", "When is lunch?").TS, atChief+"do you know?") // chief reads a thread that is not its own.
	w.only(w.news())
	w.command(ben, "hours 11 to 7pm")
	w.command(leadCy, "away 1 Feb to 5 Feb")
	w.slack.Command(ben.ID, general.ID, "mute <@UCY|cy>")
	w.news()
	asking := askWorld{w.world}
	questions := asking.ask(`{"people": ["UCY", "UEVE"], "question": "What is the fixture's status?", "due": "2027-01-29T15:00"}`)
	asking.reply(leadCy, asking.to(leadCy, questions), "The fixture is green")
	w.takeTodo(inLondon, "Check the fixture", "2027-03-01")
}

// listenAndWatch leaves a task that a post has started, and a watch that has read its page. The watch is not due before December, since the page will be gone.
func (w *fixtureWorld) listenAndWatch() {
	w.listenTo(ops, "run", "")
	w.pageOps("SEV1 in the fixture")
	w.only(w.afterAWait(time.Minute))

	shop := w.web.AddPage("/shop", "Shop", "<p>The fixture costs 40.</p>")
	w.script(call("schedule_task", `{"title": "Price", "instructions": "Watch %s", "mode": "watch", "cron": "0 8 1 12 *"}`, shop))
	w.dm(ana, "watch "+shop)
	w.script(call("read_page", `{"url": %q}`, shop), call("finish_task", `{"summary": "It costs 40."}`))
	w.slack.Command(ana.ID, general.ID, "run Price")
	w.news()
}

// connectAccounts gives Cy a calendar, a mailbox that a task listens to and that has been read, and a sign-in at a tracker.
func (w *fixtureWorld) connectAccounts() {
	cy, cloud := leadCy, &cloudWorld{world: w.world, google: w.google}
	cy.Email = "cy@team.example"
	cloud.connectAccount(cy, accounts.Google, accounts.Calendar)
	cloud.connectAccount(cy, accounts.Google, accounts.Mailbox)
	w.schedule(cy, onInvoices)
	w.google.Mailboxes.Put(cy.Email, fakemailbox.Mail{Raw: incoming{From: supplier, To: cy.Email, Subject: "Lunch", Text: "At noon?"}.Raw(), At: w.clock.Now()})
	w.use(cy, "inbox", `{"action": "search"}`)

	service := &signInWorld{w.world, faketracker.New(false)}
	w.t.Cleanup(func() { w.stop(); service.tracker.Close() })
	w.env["CHIEF_MCP_CONFIG"] = filepath.Join(w.t.TempDir(), "mcp.json")
	service.configure(service.tracker.URL, trackerForAll)
	service.signIn(cy)
}

// stopAmidWork leaves what is stored only while it is under way: a reminder that failed and was set aside, an outage
// that is still to be read back, a sign-in that has begun, and a message with a file behind one that waits for the model.
func (w *fixtureWorld) stopAmidWork() {
	page := w.member(ben)
	w.command(ben, "remind in 1 minute to mend the fixture")
	w.plantChange(`UPDATE tasks SET spec = '[' || spec WHERE owner = $1`, ben.ID) // Nothing that a person does makes a sweep fail.
	has(w.t, w.only(w.afterAWait(time.Minute)).Text, "will keep trying")
	w.plantChange(`UPDATE tasks SET spec = substr(spec, 2) WHERE owner = $1`, ben.ID)

	w.goDown()
	w.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
		if c.Method == "conversations.history" {
			return &fakeslack.Fault{Status: http.StatusServiceUnavailable}
		}
		return nil
	})
	w.clock.set(w.clock.Now().Add(time.Minute))
	w.start()
	w.until(0, `EXISTS (SELECT 1 FROM slack_unread WHERE source <> '*')`)
	w.signInLink(ben, accounts.Google, accounts.Calendar)

	w.script(say("Hello."))
	chat, _ := page.tell("", "hello")
	send := func(m web.NewMessage) {
		w.must(page.begin(inAPI("POST /messages/stream"), page.toJSON(m)).Body.Close())
	}
	w.script(fakegemini.RateLimited(time.Minute))
	send(web.NewMessage{Chat: chat.Chat, Text: "sum up the next file"})
	w.until(0, `EXISTS (SELECT 1 FROM runs WHERE state = 'delayed')`)
	send(web.NewMessage{Chat: chat.Chat, Text: "here it is", Files: []web.Upload{{Name: "late.txt", Type: "text/plain", Data: []byte("The fixture's file.")}}})
	w.until(0, `EXISTS (SELECT 1 FROM attachments)`)
	w.stop()
}

// finishWhatWasUnderWay carries on from stopAmidWork.
func (w *fixtureWorld) finishWhatWasUnderWay() {
	has(w.t, w.in(w.slack.DM(ben.ID), w.caughtUp(w.clock.Now())).Text, "Reminder: mend the fixture")
	has(w.t, strings.Join(w.outagePrompts(0), "\n"), "here it is")
	has(w.t, string(w.lastRequest().Raw), "The fixture's file.")
}

// useLaterFeatures carries on with all that the fixtures after format 4 hold besides.
func (w *fixtureWorld) useLaterFeatures() {
	t := w.t
	has(t, w.command(ben, "hours").Text, "11:00 to 19:00")
	has(t, w.command(ben, "mute").Text, "Muted: Cy")
	has(t, w.command(leadCy, "away").Text, "5 Feb")
	has(t, w.command(ana, "asks").Text, "fixture's status", "1 of 2 answered")
	has(t, w.command(inLondon, "todo").Text, "Check the fixture")
	has(t, w.command(ana, "show Price").Text, "nothing to report · started by you")
	w.pageOps("SEV1 once more")
	w.only(w.afterAWait(time.Minute))
	lacks(t, toldIn(w.lastRequest()), "SEV1 in the fixture")

	working := 0
	for _, a := range w.accountsOf(leadCy) {
		if a.Works {
			working++
		}
	}
	equal(t, "the accounts whose secrets open", working, 3)
	for tool, action := range map[string]string{"calendar": "agenda", "inbox": "search"} {
		_, result := w.use(leadCy, tool, `{"action": %q}`, action)
		equal(t, "the error of "+tool, result.Error, "")
	}
}
