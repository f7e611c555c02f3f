package e2e

import (
	"encoding/json"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"

	"chief/bot/slack"
	"chief/config"
	"chief/core"
	"chief/e2e/fakeslack"
)

// firstManifest is what the first release asked for, and so all that an app which was never updated has.
const firstManifest = `{
	"features": {"app_home": {"home_tab_enabled": true}},
	"oauth_config": {"scopes": {"bot": [
		"app_mentions:read", "assistant:write", "channels:history", "channels:read", "chat:write", "commands", "files:read", "files:write",
		"groups:history", "groups:read", "im:history", "im:write", "mpim:history", "mpim:read", "reactions:write", "users:read", "users:read.email"
	]}},
	"settings": {"socket_mode_enabled": true, "event_subscriptions": {"bot_events": [
		"agent_session_stopped", "app_home_opened", "app_mention", "message.channels", "message.groups", "message.im", "message.mpim", "user_change"
	]}}
}`

func TestAnAppFromTheFirstManifestGoesOnWorking(t *testing.T) {
	w := newIdleWorld(t)
	w.must(w.slack.Install(json.RawMessage(firstManifest)))
	w.start()
	cfg, err := config.Parse(w.env)
	w.must(err)
	_, err = slack.CheckBotToken(w.deadline(), cfg.Slack)
	w.must(err)

	has(t, w.command(ana, "remind in 1 hour to stretch").Text, "stretch")
	w.slack.Join(dana)
	w.slack.UpdateChannel(fakeslack.Channel{ID: "CLAUNCH", Name: "launch", Members: []string{dana.ID}})
	_, found := w.use(dana, "find", `{"name": "launch"}`)
	has(t, found.Output, "CLAUNCH")
	card, _ := w.use(dana, "send_slack", `{"to": "CLAUNCH", "markdown": "We are live."}`)
	has(t, w.in("CLAUNCH", w.click(dana, card, "Approve")).Text, "We are live.")
	w.script(call("create_document", `{"title": "Digest", "markdown": "News."}`))
	has(t, uploaded(w.attach(ana, "sum this up", fakeslack.File{Name: "a.txt", Data: []byte("text")}), ".md"), "News.")

	w.gemini.Script(turnsEcho)
	w.goDown()
	newcomer := numbered(1)
	w.slack.Join(newcomer)
	w.write(newcomer, "", "", "newcomer")
	w.write(ben, "", "", "stranger")
	w.write(ana, general.ID, "", atChief+"mention")
	listings := w.slackCalls("users.list")
	has(t, transcript(w.exactly(4, w.comeBack("2027-01-05 10:30"))), "Answer to newcomer.", "Answer to stranger.", "Answer to mention.", "Reminder: stretch")
	equal(t, "listings of the people", listings(), 1)
	lacks(t, w.log.String(), "lacks scopes", "missing_scope")
}

func TestReadingBackAsksNothingAboutMembersWhoHaveNoDM(t *testing.T) {
	w := newWorld(t)
	w.goDown()
	for i := range 5000 {
		w.slack.AddUser(numbered(i))
	}
	w.write(numbered(4999), "", "", "my first message ever")
	calls := w.slackCalls("conversations.open")
	has(t, w.only(w.comeBack("2027-01-05 10:00")).Text, "this is late")
	atMost(t, "DMs looked for", calls(), 2)
}

func TestAGuestWhoseDemotionWentUnheardIsSeenInAChannelAtOnce(t *testing.T) {
	w := newWorld(t)
	w.slack.AddUser(asGuest(ben))
	insiders, err := w.app.Slack.Insiders(t.Context(), core.Place{Surface: core.Slack, Channel: general.ID})
	w.must(err)
	equal(t, "only members read it", insiders, false)
}

// missThree writes to chief in two DMs and a channel, and has Slack give up on telling it.
func (s *services) missThree() {
	s.gemini.Script(turnsEcho)
	s.write(ana, "", "", "one")
	s.write(ben, "", "", "two")
	s.write(ana, ops.ID, "", atChief+"three")
	s.slack.GiveUp()
}

func (s *services) threeAreAnsweredOnce() {
	s.t.Helper()
	has(s.t, transcript(s.exactly(3, s.slack.Posts())), "Answer to one.", "Answer to two.", "Answer to three.")
}

func TestReplicasThatComeBackTogetherAnswerEachMissedMessageOnce(t *testing.T) {
	w := newWorld(t)
	if w.env["CHIEF_DATABASE_URL"] == "" {
		t.Skip("CHIEF_TEST_POSTGRES is not set")
	}
	w.goDown()
	w.missThree()
	w.clock.set(instant("2027-01-05 10:00"))
	bothRead := make(chan struct{})
	arrivals := make(chan struct{}, 100)
	w.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
		if c.Method == "conversations.history" {
			arrivals <- struct{}{}
			<-bothRead
		}
		return nil
	})
	w.start()
	w.waitFor(arrivals)
	w.secondReplica()
	w.waitFor(arrivals) // The first is still held, so this is the second.
	close(bothRead)
	w.until(time.Second, unfinished+` + (SELECT count(*) FROM slack_unread) = 0`) // Settling would hear only one replica's commits.
	w.threeAreAnsweredOnce()
}

func TestAKillInTheMiddleOfReadingBackLosesAndDoublesNothing(t *testing.T) {
	h := newHost(t)
	h.start()
	count := h.counter()
	h.eventually("chief to hear Slack", func() bool { return count(`count(*) FROM slack_presence WHERE heard_at <> began_at`) == 1 })
	h.kill()
	h.backdatePresence(time.Hour)
	h.missThree()
	reached, bensDM := make(chan struct{}), h.slack.DM(ben.ID)
	var hung atomic.Bool
	h.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
		if c.Method == "conversations.history" && c.Param("channel") == bensDM && !hung.Swap(true) {
			close(reached)
			<-t.Context().Done()
		}
		return nil
	})
	h.start()
	h.waitFor(reached)
	h.kill()
	h.start()
	h.eventually("the rest to be read", func() bool { return count(`count(*) FROM slack_unread`) == 0 })
	h.drain()
	h.threeAreAnsweredOnce()
}

// backdatePresence makes it seem that a stopped chief last heard Slack a while ago. The binary's clock cannot be moved.
func (h *host) backdatePresence(by time.Duration) {
	driver, address := "sqlite3", filepath.Join(h.env["CHIEF_DATA_DIR"], "chief.db")
	if url := h.env["CHIEF_DATABASE_URL"]; url != "" {
		driver, address = "pgx", url
	}
	db := sqlx.MustOpen(driver, address)
	db.MustExec(`UPDATE slack_presence SET began_at = $1, heard_at = $1`, time.Now().Add(-by).UTC())
	h.must(db.Close())
}
