package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/jmoiron/sqlx"

	"chief/e2e/fakeslack"
	"chief/storage"
)

// releasedWorld starts chief on the format-4 fixture. Slack holds the given posts of Ana's DM again, under new timestamps.
func releasedWorld(t *testing.T, timestamps ...string) (*world, []post) {
	t.Helper()
	w := newIdleWorld(t)
	w.clock.set(instant("2027-01-05 12:00"))
	old := storage.Location{Dir: w.env["CHIEF_DATA_DIR"]}.String()
	w.unpack(filepath.Join(fixtures, "format-4.db.gz"), old)
	db := sqlx.MustOpen("sqlite3", old)
	for _, was := range timestamps {
		form := url.Values{"token": {fakeslack.BotToken}, "channel": {w.slack.DM(ana.ID)}, "text": {"As it was posted."}}
		resp, err := http.PostForm(w.slack.APIURL()+"chat.postMessage", form)
		w.must(err)
		var posted struct{ TS string }
		w.must(json.NewDecoder(resp.Body).Decode(&posted))
		w.must(resp.Body.Close())
		db.MustExec(`UPDATE deliveries SET progress = replace(progress, $1, $2)`, was, posted.TS)
	}
	w.must(db.Close())
	if w.location().URL != "" {
		w.restore(old, true)
	}
	posts := w.exactly(len(timestamps), w.unread())
	w.start()
	return w, posts
}

// releasedClick presses a button as format 4 wrote it: the verb is its action, and the target its value.
func (w *world) releasedClick(on post, verb, target string) []post {
	w.t.Helper()
	w.slack.Click(ana.ID, on, fakeslack.Button{Label: verb, ActionID: verb, Value: target})
	return w.news()
}

func TestAReleasedApproveButtonStillWorks(t *testing.T) {
	w, posts := releasedWorld(t, "1799139602.000000", "1799139601.000004")
	w.exactly(0, w.releasedClick(posts[0], "Approve", "a76kh"))
	equal(t, "subject", w.mails(1)[0].Subject, "fixture offer")
	has(t, w.now(posts[0]).Text, "bob@else.example", "Approved. Sent.")
	has(t, w.only(w.releasedClick(posts[1], "Approve", "a5ckh")).Text, "already approved")
}

func TestAReleasedRejectButtonStillWorks(t *testing.T) {
	w, posts := releasedWorld(t, "1799139602.000000")
	w.exactly(0, w.releasedClick(posts[0], "Reject", "a76kh"))
	has(t, w.now(posts[0]).Text, "Rejected.")
	w.mails(0)
}

func TestReleasedUndoButtonsStillWork(t *testing.T) {
	w, posts := releasedWorld(t, "1799139600.000002")
	for _, c := range []struct{ card, command, thing string }{
		{"2", "notes", "prefers bullets"}, {"3", "todo", "fixture taxes"}, {"4", "tasks", "fixture briefing"},
	} {
		has(t, w.command(ana, c.command).Text, c.thing)
		w.exactly(0, w.releasedClick(posts[0], "Undo", c.card))
		lacks(t, w.command(ana, c.command).Text, c.thing)
	}
	has(t, w.now(posts[0]).Text, "Undone", "Subject: fixture report", "Sent.")
	equal(t, "buttons left", len(w.now(posts[0]).Buttons), 0)
}

func TestAReleasedShareButtonStillWorks(t *testing.T) {
	w, posts := releasedWorld(t, "1799139604.000000")
	w.dm(ana, "what stands out?")
	lacks(t, string(w.lastRequest().Raw), "fixturecell")
	w.exactly(0, w.releasedClick(posts[0], "Share with the model", "10"))
	w.dm(ana, "and now?")
	has(t, string(w.lastRequest().Raw), "fixturecell")
}
