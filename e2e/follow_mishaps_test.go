package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"chief/colleagues"
	"chief/e2e/fakeslack"
	"chief/features/todos"
	"chief/storage"
)

// readBack is caughtUp for a start at a time, with what had been put off until then.
func (w *world) readBack(utc string) []post {
	w.t.Helper()
	posts := w.caughtUp(instant(utc))
	w.pass(colleagues.LookAgain)
	return append(posts, w.news()...)
}

// backUnread is comeBack with no thread read back until the returned function is called.
func (w *world) backUnread(utc string) (read func() []post) {
	released := make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	w.t.Cleanup(release)
	w.slack.AfterCall(func(c fakeslack.Call) {
		if c.Method == "conversations.history" {
			<-released
		}
	})
	w.clock.set(instant(utc))
	w.slack.GiveUp()
	w.start()
	return func() []post { release(); return w.readBack(utc) }
}

func TestNobodyIsTakenForSilentUntilAnOutageHasBeenReadBack(t *testing.T) {
	w := newAskWorld(t)
	due := w.exactly(2, w.ask(`{"people": ["UCY", "UGIL"], "question": "Due?", "within": "1h"}`))
	later := w.exactly(2, w.ask(`{"people": ["UELI", "UGIL"], "question": "Later?", "within": "4h"}`))
	offer, _ := w.takeTodo(leadEli, "print badges", "2027-01-05T11:45")
	w.goDown()
	w.write(leadCy, "", w.to(leadCy, due).TS, "In time")
	w.write(leadEli, "", w.to(leadEli, later).TS, "Fine")
	w.write(leadEli, "", offer.TS, "done")

	read := w.backUnread("2027-01-05 11:30")
	w.exactly(0, append(w.news(), w.travel("2027-01-05 11:35")...))
	posts := read()
	has(t, transcript(posts), "1 of 2 answered", "In time", "Eli has done")
	has(t, w.to(leadGil, posts).Text, "Reminder", "Later?")
	equal(t, "nudges", strings.Count(transcript(posts), "Reminder"), 1)
}

func TestNobodyIsReportedWhoFinishedDuringAnOutage(t *testing.T) {
	w := assigningWorld(t)
	offer, _ := w.takeTodo(inLondon, "print badges", "2027-01-06")
	for _, day := range []string{"06", "07", "08"} {
		w.onlyTo(inLondon, w.travel("2027-01-"+day+" 09:00"))
	}
	w.goDown()
	w.clock.set(instant("2027-01-11 08:00"))
	w.write(inLondon, "", offer.TS, "done")
	read := w.backUnread("2027-01-11 10:00")
	w.exactly(0, w.news())
	has(t, w.dmOf(ana, read()).Text, "Eve has done")
}

func TestTheTimeToAnswerDoesNotRunOutBeforeAnyoneIsAsked(t *testing.T) {
	w := newAskWorld(t)
	w.ask(`{"people": ["UCY"], "question": "Quick?", "at": "2027-01-05T11:00", "within": "20s"}`)
	for _, sweep := range w.app.Bot.Sweeps() {
		if sweep.Table != "asks" {
			continue
		}
		id := w.askID()
		w.must(w.app.Store.Write(w.deadline(), func(tx *storage.Tx) error { // The round begins, and chief then stalls for a minute.
			defer w.clock.set(instant("2027-01-05 10:01"))
			tx.Now = instant("2027-01-05 10:00")
			return sweep.Do(tx, id)
		}))
	}
	asked := w.to(leadCy, w.exactly(1, w.news()))
	has(t, asked.Text, "Quick?", "11:01")
	has(t, w.to(ana, w.reply(leadCy, asked, "Yes")).Text, "1 of 1 answered")
}

func TestAQuestionIsInItsNotification(t *testing.T) {
	w := newAskWorld(t)
	asked := w.only(w.ask(`{"people": ["UCY"], "question": "Lunch & <!here> when?", "within": "1h"}`))
	has(t, asked.Fallback, "Ana asks*\nLunch &amp; ")
	equal(t, "pings", len(asked.Pings), 0)
}

func TestARestoreRepeatsNoStepOfAChase(t *testing.T) {
	w := assigningWorld(t)
	w.takeTodo(inLondon, "print badges", "2027-01-06")
	w.command(inPune, "away today")
	card, _ := w.use(ana, "todo", `{"action": "add", "text": "order food", "due": "2027-02-01", "assignee": "UDEV"}`)
	has(t, w.onlyTo(ana, w.click(ana, card, "Approve")).Text, "Dev is away")
	backup := w.backup()
	var since []post
	for _, day := range []string{"06", "07", "08", "11"} {
		since = append(since, w.travel("2027-01-"+day+" 09:00")...)
	}
	has(t, transcript(since), "has a todo for you", "last reminder", "has not finished")

	w.stop()
	w.restore(backup, false)
	w.start()
	notices := w.exactly(2, w.news())
	for _, notice := range notices {
		has(t, w.onlyTo(ana, []post{notice}).Text, "restored from a backup")
	}
	has(t, transcript(notices), "Dev may not have been offered: order food", "Eve may still have: print badges")
	w.exactly(0, w.travel("2027-01-14 09:00"))
	w.button(w.onlyTo(inPune, w.travel("2027-02-01 09:00")).Buttons, "Accept")
}

func TestErasureTakesAColleagueOutOfTheAskersApprovalsAndReceipts(t *testing.T) {
	w := assigningWorld(t)
	w.slack.AddUser(fakeslack.User{ID: "UZED", Name: "Zqzed", Zone: "UTC"})
	zed := fakeslack.User{ID: "UZED"}
	_, id := w.giveTodo(zed, "order food", "2027-01-07")
	w.commanding(ana, "todo edit "+id+" order more food")
	w.commanding(zed, "todo delete "+id)
	card, _ := w.use(ana, "todo", `{"action": "share", "with": ["UZED"]}`)
	w.click(ana, card, "Reject")
	waiting, _ := w.use(ana, "ask_people", `{"people": ["UZED", "UEVE"], "question": "Status?", "within": "1h"}`)

	w.operator().succeeds("erase", zed.ID, "--yes")
	has(t, w.onlyTo(ana, w.news()).Text, "I have withdrawn a request")
	equal(t, "buttons on the request that waited", len(w.now(waiting).Buttons), 0)
	left := w.contents(w.location())
	lacks(t, fmt.Sprint(left["approvals"], left["cards"]), "Zqzed", zed.ID)
}

func TestAHeldTodoIsDueWhenItsCardSaid(t *testing.T) {
	w := newWorld(t)
	w.use(ana, "todo", `{"action": "add", "text": "book the hall", "list": "offsite"}`)
	card, _ := w.use(ana, "todo", `{"action": "share", "list": "offsite", "with": ["UBEN"]}`)
	w.click(ana, card, "Approve")
	her := w.member(ana)
	held := map[string]todos.TodoView{}
	for due, want := range map[string]string{"tomorrow": "2027-01-06 08:00", "in 2 hours": "2027-01-05 11:00"} {
		id := fetchJSON[todos.TodoView](her, "POST /todos", `{"text": "order food"}`).ID
		held[want] = fetchJSON[todos.TodoView](her, "PATCH /todos/"+id, her.toJSON(todos.TodoFields{List: "offsite", Due: due}))
	}
	w.travel("2027-01-06 07:00")
	for want, todo := range held {
		her.gets(http.StatusOK, "POST /approvals/"+todo.Held+"/approve", "")
		equal(t, "due", fetchJSON[todos.TodoView](her, "GET /todos/"+todo.ID, "").DueAt.UTC().Format("2006-01-02 15:04"), want)
	}
}

func TestARepeatedRequestToAssignAsksForApprovalOnce(t *testing.T) {
	w := newWorld(t)
	her := w.member(ana)
	route, keyed := "POST /todos/"+fetchJSON[todos.TodoView](her, "POST /todos", `{"text": "send the deck"}`).ID+"/assign", her.sending("Idempotency-Key", "once")
	first := fetchJSON[todos.TodoView](keyed, route, `{"assignee": "UBEN"}`).Held
	equal(t, "the approval", fetchJSON[todos.TodoView](keyed, route, `{"assignee": "UBEN"}`).Held, first)
	her.gets(http.StatusOK, "POST /approvals/"+first+"/approve", "")
}
