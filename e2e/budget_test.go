package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"chief/bot/web"
	"chief/e2e/fakeimap"
	"chief/e2e/fakeslack"
	"chief/memory"
	"chief/storage"
)

// spendMemory takes all of the budget for a use but what is kept for shares of some 100 kB, as much large work would.
func (w *world) spendMemory(use memory.Use) (giveBack func()) {
	w.t.Helper()
	budget := w.app.Memory
	w.awaitMemory("an unused budget", func(taken, _ int) bool { return taken == 0 })
	ctx := memory.With(w.deadline(), budget)
	_, all, err := memory.Take(ctx, use, memory.All)
	w.must(err)
	shares := []*memory.Share{all}
	main, _ := budget.Load()
	for reserve := main / 4; ; { // It gives up to half of what it has left.
		taken, _ := budget.Load()
		left := main + reserve - taken
		if left < 256<<10 {
			break
		}
		_, share, err := memory.Take(ctx, use, left/3)
		w.must(err)
		shares = append(shares, share)
	}
	return func() {
		for _, share := range shares {
			share.Release()
		}
	}
}

func (w *world) awaitMemory(what string, cond func(taken, waiting int) bool) {
	w.t.Helper()
	deadline, pulse := w.deadline(), time.Tick(5*time.Millisecond)
	for !cond(w.app.Memory.Load()) {
		select {
		case <-pulse:
		case <-deadline.Done():
			taken, waiting := w.app.Memory.Load()
			w.t.Fatalf("waiting for %s: %d bytes are taken, and %d wait; posts: %s", what, taken, waiting, transcript(w.slack.Posts()))
		}
	}
}

func (w *world) awaitWaiters(n int) {
	w.t.Helper()
	w.awaitMemory(fmt.Sprint(n, " to wait for memory"), func(_, waiting int) bool { return waiting == n })
}

// memoryCrowd has n new people send the same.
func (w *world) memoryCrowd(n int, text string, files ...file) {
	for i := range n {
		id := fmt.Sprint("UCROWD", i)
		w.slack.AddUser(fakeslack.User{ID: id, Name: "Person", Email: id + "@team.example", Zone: "UTC"})
		w.slack.Say(fakeslack.Post{User: id, Text: text, Files: files})
	}
}

func (w *world) awaitPosts(n int, text string) {
	w.t.Helper()
	w.await(text, func() bool { return strings.Count(transcript(w.slack.Posts()), text) == n })
}

func largePicture() file {
	return file{Name: "scan.png", MIME: "image/png", Data: []byte(strings.Repeat("picture ", 40_000))}
}

func TestLargeAttachmentsWaitUnloadedWhileSmallOnesAreAnswered(t *testing.T) {
	w, scan := newWorld(t), largePicture()
	w.gemini.Script(func(r request) reply {
		return say(map[bool]string{true: "A scan.", false: "A photo."}[sent(r, string(scan.Data))])
	})
	giveBack := w.spendMemory(memory.Content)
	w.memoryCrowd(12, "look", scan)
	w.awaitWaiters(12)
	equal(t, "downloads", w.slack.Calls("download"), 0)
	w.slack.Say(fakeslack.Post{User: ben.ID, Text: "look", Files: []file{{Name: "photo.png", MIME: "image/png", Data: []byte("small")}}})
	w.awaitPosts(1, "A photo.")
	giveBack()
	w.awaitPosts(12, "A scan.")
	w.awaitMemory("all to be given back", func(taken, _ int) bool { return taken == 0 })
}

func TestLargePagesQueueWhileSmallOnesAreRead(t *testing.T) {
	w := newWorld(t)
	large, small := w.web.AddPage("/large", "L", strings.Repeat("<p>Much to say. ", 10_000)), w.web.AddPage("/small", "S", "<p>Little to say.")
	w.gemini.Script(func(r request) reply {
		if r.Step() == 0 {
			return call("read_page", `{"url": %q}`, strings.TrimSpace(r.Prompt()[strings.LastIndex(r.Prompt(), "http"):]))
		}
		return say(fmt.Sprintf("Much: %t. Little: %t.", r.Contains("Much to say"), r.Contains("Little to say")))
	})
	giveBack := w.spendMemory(memory.Parsing)
	w.memoryCrowd(6, "read "+large)
	w.awaitWaiters(6)
	w.write(ben, "", "", "read "+small)
	w.awaitPosts(1, "Little: true")
	giveBack()
	w.awaitPosts(6, "Much: true")
	w.awaitMemory("all to be given back", func(taken, _ int) bool { return taken == 0 })
}

func TestStopEndsAWaitForMemory(t *testing.T) {
	for use, attached := range map[memory.Use]file{memory.Content: largePicture(), memory.Parsing: {Name: "a.csv", Data: []byte("a,b\n1,2\n")}} {
		t.Run(attached.Name, func(t *testing.T) {
			w := newWorld(t)
			w.spendMemory(use)
			w.slack.Say(fakeslack.Post{User: ana.ID, Text: "look", Files: []file{attached}})
			w.awaitWaiters(1)
			w.write(ana, "", "", "stop")
			has(t, transcript(w.news()), "Stopped.")
			w.awaitWaiters(0)
			equal(t, "model calls", len(w.gemini.Requests()), 0)
		})
	}
}

func TestMediaWaitsForMemoryAtEveryCallOfTheModel(t *testing.T) {
	w, scan := newWorld(t), largePicture()
	w.only(w.attach(ana, "look", scan))
	giveBack := w.spendMemory(memory.Content)
	w.write(ana, "", "", "look again")
	w.awaitWaiters(1)
	equal(t, "model calls", len(w.gemini.Requests()), 1)
	giveBack()
	w.only(w.news())
	equal(t, "the file was sent again", sent(w.lastRequest(), string(scan.Data)), true)
}

func TestALargeFileWaitsForMemoryBeforeItIsDelivered(t *testing.T) {
	w := newWorld(t)
	w.script(call("create_document", `{"title": "Long", "markdown": %q}`, strings.Repeat("Many words. ", 10_000)), say("Written."))
	giveBack := w.spendMemory(memory.Content)
	w.write(ana, "", "", "write")
	w.awaitWaiters(1)
	equal(t, "uploads", w.slack.Calls("files.getUploadURLExternal"), 0)
	giveBack()
	w.settle()
	equal(t, "uploads", w.slack.Calls("files.completeUploadExternal"), 1)
}

func TestALargeMailWaitsForMemory(t *testing.T) {
	w, scan := newMailWorld(t), largePicture()
	mail := replyTo(w.report(), ana.Email, "look")
	mail.Attachments = []fakeimap.Attachment{{Name: scan.Name, MIME: scan.MIME, Data: scan.Data}}
	giveBack := w.spendMemory(memory.Content)
	w.imap.Deliver(mail.Raw())
	w.awaitWaiters(1)
	equal(t, "it was taken in", w.imap.CaughtUp(), false)
	giveBack()
	w.catchUp()
	w.sent(1)
	equal(t, "the file was sent", sent(w.lastRequest(), string(scan.Data)), true)
}

func TestAnUploadIsKeptOutOfItsRunAndOnlyUntilItIsTakenIn(t *testing.T) {
	w, scan := newWorld(t), largePicture()
	me := w.localOwner()
	count := func(query string) int {
		n, err := storage.One[int](w.app.Store.Read(t.Context()), query)
		w.must(err)
		return n
	}
	giveBack := w.spendMemory(memory.Parsing)
	files := []web.Upload{{Name: "a.csv", Data: []byte("a,b\n1,2\n")}, {Name: "empty.txt", Data: []byte{}}, {Name: scan.Name, Data: scan.Data}}
	me.listen("POST /messages/stream", me.toJSON(web.NewMessage{Text: "look", Files: files})).upTo(web.Accepted)
	w.awaitWaiters(1)
	equal(t, "the run's row is small", count(`SELECT max(length(input)) FROM runs`) < 1000, true)
	equal(t, "files kept", count(`SELECT count(*) FROM attachments`), 2)
	giveBack()
	w.settle()
	equal(t, "the file was sent", sent(w.lastRequest(), string(scan.Data)), true)
	equal(t, "files kept afterwards", count(`SELECT count(*) FROM attachments`), 0)
}

func TestThousandsOfSmallTablesGetOneSentence(t *testing.T) {
	w := newWorld(t)
	answer := w.only(w.attach(ana, "look", file{Name: "log.txt", Data: []byte(strings.Repeat("Next:\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n", 2000))}))
	equal(t, "complaints", strings.Count(answer.Text, "I could not read"), 1)
	has(t, answer.Text, "I could not read 1,991 of the files and tables")
}
