package e2e

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"chief/bot/web"
)

// replica returns a second chief on the same database and services, not yet started.
func (w *world) replica() *world {
	w.t.Helper()
	if w.env["CHIEF_DATABASE_URL"] == "" {
		w.t.Skip("CHIEF_TEST_POSTGRES is not set")
	}
	same := *w.services
	same.env = maps.Clone(w.env)
	same.env["CHIEF_DATA_DIR"] = w.t.TempDir()
	other := &world{services: &same, clock: w.clock, read: w.read, stop: func() {}}
	w.t.Cleanup(func() { other.stop() })
	return other
}

func TestThePageWorksWhicheverReplicaARequestReaches(t *testing.T) {
	first := newIdleWorld(t, withoutSlack)
	second := first.replica()
	first.start()
	second.start()
	_, path := first.printedLink()
	there := second.signInAt(path)
	here := visitor{first, there.header}
	equal(t, "a second use of the link", first.stranger().fetch("GET "+path, "").header.Get("Set-Cookie"), "")

	// Whichever replica works the run, one of the streams is on the other.
	streams := []*eventStream{here.listen("GET /events", ""), there.listen("GET /events", "")}
	first.script(
		call("create_document", `{"title": "Offer", "markdown": "Ten apples."}`),
		call("send_email", `{"to": ["x@elsewhere.example"], "subject": "Offer", "markdown": "Ten."}`),
		say("Drafted."),
	)
	reply, _ := here.tell("", "offer ten")
	for _, stream := range streams {
		equal(t, "the first call", stream.upTo(web.Called).Step.Tool, "create_document")
		for stream.upTo(web.Said).Message.Markdown != "Drafted." {
			continue
		}
		stream.upTo(web.Changed)
	}
	for _, v := range []visitor{here, there} {
		has(t, v.fetch("GET "+reply.Messages[0].Files[0].URL, "").body, "Ten apples.")
	}

	approve := "POST /approvals/" + itemsOf[web.Approval](here, "/approvals")[0].ID + "/approve"
	there.gets(http.StatusOK, approve, "")
	here.gets(http.StatusConflict, approve, "")
	first.settleTogether()
	first.mails(1)

	here.gets(http.StatusNoContent, "DELETE /session", "")
	streams[1].ends()
	there.gets(http.StatusUnauthorized, "GET /me", "")
}

// settleTogether waits until no replica has work left. Another's commits give no signal, so settle would miss them.
func (w *world) settleTogether() {
	w.t.Helper()
	count, look := (&host{services: w.services}).counter(), time.Tick(50*time.Millisecond)
	for ctx := w.deadline(); count(unfinished) > 0; <-look {
		if ctx.Err() != nil {
			w.t.Fatalf("%d pieces of work are unfinished", count(unfinished))
		}
		// An edit that overtakes its message waits a second, which the test's clock must let pass.
		if count(`count(*) FROM deliveries WHERE state = 'delayed' AND purpose = 'edit' AND faults = 0`) > 0 {
			w.clock.set(w.clock.Now().Add(time.Second))
		}
	}
}
