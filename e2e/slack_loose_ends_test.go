package e2e

import (
	"testing"
	"time"

	"chief/cli"
	"chief/core"
	"chief/e2e/fakeslack"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
)

// nextRequestOf returns all that the model is sent when Ana next writes somewhere.
func (w *world) nextRequestOf(channel, thread string) string {
	w.t.Helper()
	w.script(say("Hello."))
	w.asked(ana, channel, thread, atChief+"hi")
	return string(w.lastRequest().Raw)
}

func TestADeletedMessageLeavesEveryExchangeThatWasShownIt(t *testing.T) {
	for name, show := range map[string]func(*world, post){
		"linked": func(w *world, m post) { w.dm(ana, "see "+w.slack.Link(m)) },
		"forwarded": func(w *world, m post) {
			w.slack.Say(fakeslack.Post{User: ana.ID, Text: "see", Attachments: w.slack.Forwarded(m)})
			w.only(w.news())
		},
		"read by a tool": func(w *world, _ post) { w.use(ana, "read_slack", `{"channel": %q}`, ops.ID) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.dm(ana, "about apples")
			other := w.write(ben, general.ID, "", "nobody reads this")
			m := w.slack.Say(fakeslack.Post{User: ben.ID, Channel: ops.ID, Text: "we buy Zanzibar\n| site | price |\n|---|---|\n| north | 7 |\n| south | 8 |", Files: []file{{Name: "price.txt", Data: []byte("99")}}})
			show(w, m)
			w.deleted(other)
			has(t, w.nextRequestOf("", ""), "Zanzibar")

			w.exactly(0, w.deleted(m))
			request := w.nextRequestOf("", "")
			has(t, request, "about apples")
			lacks(t, request, "Zanzibar")
			equal(t, "its file or its table is kept", w.holdsRow(`files`), false)
		})
	}
}

func TestEditsDuringAnOutageAreReadBackOnce(t *testing.T) {
	w := newWorld(t)
	onTop := w.asked(ana, "", "", "remind me tomorrow at 9am to call Sam")
	thread := w.mention(ana, general, "hello").Thread
	reply := w.asked(ana, general.ID, thread, atChief+"remind me tomorrow at 9am to call Kim")
	w.clock.set(epoch.Add(time.Hour))
	w.restart()
	w.goDown()
	w.slack.Edit(onTop, "remind me tomorrow at 11am to call Sam")
	w.slack.Edit(reply, atChief+"remind me tomorrow at 11am to call Kim")
	for _, receipt := range w.exactly(2, w.comeBack("2027-01-05 12:00")) {
		has(t, receipt.Text, "11:00")
	}
	w.slack.Redeliver(onTop)
	w.slack.Redeliver(reply)
	w.exactly(0, w.travel("2027-01-06 09:59"))
	has(t, transcript(w.travel("2027-01-06 18:00")), "call Sam", "call Kim")
	equal(t, "reminders left", w.holdsRow(`tasks WHERE state = 'active'`), false)
}

func TestDeletionsDuringAnOutageAreReadBack(t *testing.T) {
	w := newWorld(t)
	kept := w.asked(ana, "", "", "about apples")
	linked := w.write(ben, ops.ID, "", "Zanzibar elsewhere")
	gone := []post{linked, w.asked(ana, "", "", "Zanzibar on top"), w.asked(ana, "", kept.TS, "Zanzibar in a thread")}
	w.dm(ana, "see "+w.slack.Link(linked))
	w.asked(ana, "", kept.TS, "about pears")
	thread := w.mention(ana, general, "find a venue").Thread
	gone = append(gone, w.slack.Say(fakeslack.Post{User: ben.ID, Channel: general.ID, Thread: thread, Text: "Zanzibar remarked", Files: []file{{Name: "price.txt", Data: []byte("99")}}}))
	w.asked(ana, general.ID, thread, atChief+"sum up")
	w.clock.set(epoch.Add(time.Hour))
	w.restart()
	w.goDown()
	for _, m := range gone {
		w.slack.Delete(m.Channel, m.TS)
	}
	w.exactly(0, w.comeBack("2027-01-05 12:00"))

	requests := w.nextRequestOf("", "") + w.nextRequestOf(general.ID, thread)
	has(t, requests, "about apples", "about pears", "find a venue")
	lacks(t, requests, "Zanzibar")
	equal(t, "a file is kept", w.holdsRow(`files WHERE name = 'price.txt'`), false)
}

func TestAThreadThatCannotBeReadBackLosesNothing(t *testing.T) {
	w := newWorld(t)
	w.asked(ana, "", w.dm(ana, "hello").Thread, "about pears")
	w.goDown()
	w.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
		if c.Method == "conversations.replies" {
			return &fakeslack.Fault{Error: "access_denied"}
		}
		return nil
	})
	w.comeBack("2027-01-05 12:00")
	has(t, w.nextRequestOf("", ""), "about pears")
}

func TestATaskIsPausedIfItsChannelWasClosedDuringAnOutage(t *testing.T) {
	for name, closed := range map[string]fakeslack.Channel{
		"archived": {ID: ops.ID, Name: ops.Name, Members: ops.Members, Archived: true},
		"left":     {ID: ops.ID, Name: ops.Name, Members: ops.Members, BotAbsent: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			deaf := w.listenTo(ops, "remind", "")
			w.listenTo(general, "remind", "")
			w.goDown()
			w.slack.UpdateChannel(closed)
			has(t, w.only(w.comeBack("2027-01-05 12:00")).Text, deaf, "paused", "no longer read #ops")
			w.slack.Alert(fakeslack.Alert{Channel: general.ID, Username: "Pager", Text: "SEV1 here"})
			has(t, w.only(w.news()).Text, "SEV1 here")
		})
	}
}

func TestNotingThatSlackIsHeardHoldsUpNobodysWrite(t *testing.T) {
	w := newWorld(t)
	if w.env["CHIEF_DATABASE_URL"] == "" {
		t.Skip("CHIEF_TEST_POSTGRES is not set")
	}
	w.caughtUp(epoch)
	// Had it to run alone, it would wait for this write, and all later ones for it. It may still be caught behind upkeep, so there are several tries.
	w.eventually("a note during another write", func() (noted bool) {
		w.must(w.app.Store.WriteIn(w.deadline(), storage.Scope{ana.ID}, func(tx *storage.Tx) error {
			heard, err := storage.One[time.Time](tx.Reader, `SELECT heard_at FROM slack_presence`)
			w.clock.set(w.clock.Now().Add(time.Second))
			w.slack.Disconnect("refresh_requested")
			for try := time.Now(); !noted && err == nil && time.Since(try) < 2*time.Second; {
				noted, err = tx.Exists(`slack_presence WHERE heard_at <> $1`, heard)
			}
			return err
		}))
		return noted
	})
}

func TestAnyReplicaCanSearchWithAMessagesToken(t *testing.T) {
	w := newWorld(t)
	replicas := []*cli.App{w.app, w.secondReplica()}
	w.slack.AddChannel(fakeslack.Channel{ID: "CSALES", Name: "sales", BotAbsent: true})
	w.write(ben, "CSALES", "", "pricing stays at 49")
	place := core.Place{Surface: core.Slack, Person: ana.ID, Channel: w.write(ana, "", "", "hi").Channel}
	viewers := tools.Viewers{Run: &ledger.Run{Person: ana.ID, Place: place, Grant: core.Attending(place)}}
	for _, replica := range replicas {
		w.eventually("Slack's own search", func() bool {
			found, err := replica.Slack.Search(w.deadline(), viewers, "pricing")
			return err == nil && len(found.Messages) == 1
		})
	}
}

func TestAReceiptFollowsItsTaskWhoeverPausesIt(t *testing.T) {
	for name, pause := range map[string]func(*world){
		"its owner":    func(w *world) { w.command(ana, "pause SEV1") },
		"with all":     func(w *world) { w.command(ana, "pause all") },
		"chief itself": func(w *world) { w.slack.UpdateChannel(fakeslack.Channel{ID: ops.ID, Name: ops.Name, Archived: true}) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			receipt, _ := w.schedule(ana, onSev1, "remind", ops.ID, "")
			pause(w)
			w.settle()
			has(t, w.now(receipt).Text, "Paused later.")
			equal(t, "its buttons", len(w.now(receipt).Buttons), 0)
		})
	}
}
