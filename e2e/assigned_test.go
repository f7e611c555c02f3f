package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"chief/colleagues"
	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
	"chief/features/todos"
	"chief/storage/ledger"
)

// Working hours in UTC: Ana's are 08:00 to 17:00, Ben's 17:00 to 02:00, and these three have never used chief.
var (
	inTokyo  = fakeslack.User{ID: "UCHIE", Name: "Chie", Zone: "Asia/Tokyo"}  // 00:00 to 09:00
	inPune   = fakeslack.User{ID: "UDEV", Name: "Dev", Zone: "Asia/Kolkata"}  // 03:30 to 12:30
	inLondon = fakeslack.User{ID: "UEVE", Name: "Eve", Zone: "Europe/London"} // 09:00 to 18:00
)

func assigningWorld(t *testing.T) *world {
	t.Helper()
	w := newIdleWorld(t)
	for _, user := range []fakeslack.User{inTokyo, inPune, inLondon} {
		w.slack.AddUser(user)
	}
	w.start()
	return w
}

func todoFor(to fakeslack.User, text, due string) fakegemini.FunctionCall {
	return fakegemini.Call("todo", fmt.Sprintf(`{"action": "add", "text": %q, "due": %q, "assignee": %q}`, text, due, to.ID))
}

// giveTodo has Ana assign a todo, and returns the offer and the todo's id.
func (w *world) giveTodo(to fakeslack.User, text, due string) (post, string) {
	w.t.Helper()
	w.script(fakegemini.Calls(todoFor(to, text, due)))
	offer := w.onlyTo(to, w.click(ana, w.dm(ana, "please"), "Approve"))
	return offer, w.button(offer.Buttons, "Accept").Value
}

// takeTodo is giveTodo for one that is accepted.
func (w *world) takeTodo(to fakeslack.User, text, due string) (post, string) {
	w.t.Helper()
	offer, id := w.giveTodo(to, text, due)
	w.onlyTo(ana, w.click(to, offer, "Accept"))
	return w.now(offer), id
}

// onlyTo returns the one post, which must be in a person's DM.
func (w *world) onlyTo(user fakeslack.User, posts []post) post {
	w.t.Helper()
	return w.dmOf(user, w.exactly(1, posts))
}

func (w *world) dmOf(user fakeslack.User, posts []post) post {
	w.t.Helper()
	return w.in(w.slack.DM(user.ID), posts)
}

// commanding returns all that a command leads to.
func (w *world) commanding(user fakeslack.User, text string) []post {
	w.slack.Command(user.ID, general.ID, text)
	return w.news()
}

func (w *world) replyUnder(user fakeslack.User, root post, text string) []post {
	w.write(user, root.Channel, root.TS, text)
	return w.news()
}

func (w *world) moveDialog(user fakeslack.User, on post) fakeslack.View {
	w.slack.Click(user.ID, on, w.button(on.Buttons, "Move"))
	w.await("the dialog", func() bool { return len(w.slack.Modal(user.ID).Inputs) > 0 })
	return w.slack.Modal(user.ID)
}

func (w *world) openLoops(user fakeslack.User) (text string) {
	r := w.app.Store.Read(w.deadline())
	person, err := w.app.Bot.Admit(w.deadline(), "slack", user.ID)
	w.must(err)
	loops, err := todos.Feature(nil).Loops(r, r.Actor(person))
	w.must(err)
	for _, loop := range loops {
		text += fmt.Sprintln("on me:", loop.OnMe, loop.With, loop.Face.Lines)
	}
	return text
}

func TestActionItemsAreGivenOutAndChasedThroughAWeek(t *testing.T) {
	w := assigningWorld(t)
	fay := fakeslack.User{ID: "UFAY", Name: "Fay", Zone: "UTC"}
	w.slack.Join(fay)
	w.script(fakegemini.Calls(
		todoFor(ben, "send the deck", "2027-01-07"), todoFor(inTokyo, "book the hall", "2027-01-07T08:00"), todoFor(inPune, "order food", "2027-01-07"),
		todoFor(inLondon, "print badges", "2027-01-06"), todoFor(fay, "hire a band", "2027-01-12"),
	))
	request := w.write(ana, general.ID, "", atChief+"give everyone their action items, and chase them")
	approvals := w.only(w.news())
	has(t, approvals.Text, "Give this to Ben?", "send the deck", "Give this to Fay?")
	has(t, w.only(w.click(ben, approvals, "Approve all")).Text, "someone else's")
	calls := w.modelCalls()
	offers := w.exactly(5, w.click(ana, approvals, "Approve all"))
	has(t, w.only(w.click(ana, approvals, "Approve all")).Text, "already settled")
	has(t, w.dmOf(inTokyo, offers).Text, "Ana has a todo for you", "book the hall", "due Thu 7 Jan 2027, 16:00", "so do those who share", "/archives/CGENERAL/p"+strings.Replace(request.TS, ".", "", 1))
	w.slack.Delete(general.ID, approvals.TS)
	w.slack.Delete(general.ID, request.TS)
	closed := general
	closed.Archived = true
	w.slack.UpdateChannel(closed)

	lacks(t, w.command(inTokyo, "todo").Text, "book the hall")
	has(t, w.onlyTo(ana, w.click(inTokyo, w.dmOf(inTokyo, offers), "Accept")).Text, "Chie accepted: book the hall", "Thu 7 Jan 2027, 08:00")
	has(t, w.only(w.click(inTokyo, w.dmOf(inTokyo, offers), "Accept")).Text, "already accepted")
	has(t, w.command(inTokyo, "todo").Text, "book the hall · from Ana")
	has(t, w.onlyTo(ana, w.click(inPune, w.dmOf(inPune, offers), "Decline")).Text, "Dev declined: order food", "back with you")
	has(t, w.only(w.click(inPune, w.dmOf(inPune, offers), "Accept")).Text, "not with you")
	dialog := w.moveDialog(inLondon, w.dmOf(inLondon, offers))
	has(t, w.slack.Submit(inLondon.ID, dialog, settings{"due": "2027-01-01"})["due"], "has not passed")
	equal(t, "problems", len(w.slack.Submit(inLondon.ID, dialog, settings{"due": "Friday"})), 0)
	has(t, w.onlyTo(ana, w.news()).Text, "Eve moved: print badges", "Fri 8 Jan")
	has(t, w.now(w.dmOf(inLondon, offers)).Text, "Accepted · due Fri 8 Jan")
	has(t, w.openLoops(ana), "false [UBEN]", "for Ben · due Thu 7 Jan 2027 · not accepted yet")
	has(t, w.openLoops(ben), "true [UANA]", "send the deck")
	lacks(t, w.openLoops(ana)+w.openLoops(inPune), "order food")

	w.chaseThroughTheWeek(fay)
	equal(t, "model calls", calls(), 0)
}

func (w *world) chaseThroughTheWeek(fay fakeslack.User) {
	t := w.t
	w.exactly(0, w.travel("2027-01-07 06:59"))
	nudge := w.onlyTo(inTokyo, w.travel("2027-01-07 07:00"))
	told := w.exactly(2, w.replyUnder(inTokyo, nudge, "Done, thanks!"))
	has(t, w.dmOf(ana, told).Text, "Chie has done: book the hall")
	lacks(t, w.command(ana, "todo").Text+w.command(inTokyo, "todo").Text, "book the hall")
	equal(t, "buttons left", len(w.now(nudge).Buttons), 0)

	w.exactly(0, w.travel("2027-01-07 16:59"))
	first := w.onlyTo(ben, w.travel("2027-01-07 17:00"))
	w.slack.Delete(first.Channel, first.TS)
	fay.Deleted = true
	w.slack.UpdateUser(fay)
	has(t, w.onlyTo(ana, w.news()).Text, "Fay no longer has access to chief: hire a band")
	w.restart()
	nudge = w.onlyTo(inLondon, w.travel("2027-01-08 09:00"))
	has(t, w.dmOf(ana, w.click(inLondon, nudge, "Done")).Text, "Eve has done: print badges")
	has(t, w.onlyTo(ben, w.travel("2027-01-08 17:00")).Text, "Reminder", "overdue")
	w.exactly(0, w.travel("2027-01-11 16:59")) // It is his weekend.
	has(t, w.onlyTo(ben, w.travel("2027-01-11 17:00")).Text, "last reminder")
	has(t, w.onlyTo(ana, w.travel("2027-01-12 17:00")).Text, "Ben has not answered: send the deck", "3 times")
	w.exactly(0, w.travel("2027-02-01 17:00"))
	has(t, w.dmOf(ana, w.commanding(ben, "done deck")).Text, "Ben has done: send the deck")
	equal(t, "open loops", w.openLoops(ana)+w.openLoops(ben), "")
}

func TestWhatAnAssigneeHasNotAgreedToIsOfferedAnew(t *testing.T) {
	w := assigningWorld(t)
	stale, id := w.giveTodo(ben, "send the deck", "2027-01-07")
	lacks(t, stale.Text, "/archives/") // He could not open her DM.
	has(t, w.command(ana, "todo").Text, "/archives/D")
	card, _ := w.use(ana, "todo", `{"action": "edit", "id": %q, "text": "send both decks"}`, id)
	lacks(t, w.openLoops(ben), "both")
	offer := w.onlyTo(ben, w.click(ana, card, "Approve"))
	w.script(say("Noted."))
	w.replyUnder(ben, offer, "not done yet, what is this?")
	has(t, string(w.lastRequest().Raw), "message about: assigned:"+id)
	has(t, w.now(stale).Text, "Ana has changed this.")
	has(t, w.only(w.click(ben, stale, "Accept")).Text, "changed since")
	w.onlyTo(ana, w.click(ben, offer, "Accept"))

	w.use(ana, "todo", `{"action": "edit", "id": %q, "priority": "high"}`, id)
	has(t, w.command(ben, "todo edit "+id+" relax").Text, "Only Ana can change that")
	_, result := w.use(ben, "todo", `{"action": "edit", "id": %q, "assignee": "UEVE"}`, id)
	has(t, result.Error, "Only Ana")
	has(t, w.command(inLondon, "done "+id).Text, "not found")

	deleted := w.exactly(2, w.commanding(ana, "todo delete "+id))
	has(t, w.dmOf(ben, deleted).Text, "Ana withdrew: send both decks")
	lacks(t, w.command(ben, "todo").Text, "decks")
	offer = w.dmOf(ben, w.click(ana, w.in(general.ID, deleted), "Undo"))
	w.onlyTo(ana, w.click(ben, offer, "Accept"))

	card, _ = w.use(ana, "todo", `{"action": "edit", "id": %q, "assignee": "UEVE"}`, id)
	passed := w.exactly(2, w.click(ana, card, "Approve"))
	has(t, w.dmOf(ben, passed).Text, "Ana withdrew")
	has(t, w.dmOf(inLondon, passed).Text, "send both decks")
	w.use(ana, "todo", `{"action": "edit", "id": %q, "assignee": "none"}`, id)
	has(t, w.now(w.dmOf(inLondon, passed)).Text, "Ana withdrew this.")
	w.exactly(0, w.travel("2027-01-20 17:00"))
}

func TestNothingReachesAnAssigneeUnapproved(t *testing.T) {
	w := assigningWorld(t)
	for id, why := range map[string]string{guest.ID: "full members", fakeslack.BotUser: "No person", general.ID: "a channel", "Ben": "not the id"} {
		_, result := w.use(ana, "todo", `{"action": "add", "text": "x", "assignee": %q}`, id)
		has(t, result.Error, why)
	}
	own, _ := w.use(ana, "todo", `{"action": "add", "text": "my own", "assignee": "UANA"}`)
	has(t, own.Text, "Todo added: my own")
	card, _ := w.use(ana, "todo", `{"action": "add", "text": "never mind", "assignee": "UBEN"}`)
	w.exactly(0, w.click(ana, card, "Reject"))

	offer, id := w.takeTodo(ben, "send the deck", "")
	w.script(say("Hi."))
	w.dm(ben, "hi")
	has(t, string(w.lastRequest().Raw), "send the deck")
	exposed, err := ledger.Exposed(w.app.Store.Read(w.deadline()), ben.ID)
	w.must(err)
	equal(t, "her words count as outside text", exposed, true)
	w.schedule(ana, `{"title": "tidy", "mode": "run", "instructions": "tidy up", "in": "1h"}`)
	w.script(call("todo", `{"action": "add", "text": "by night", "assignee": "UBEN"}`), call("todo", `{"action": "complete", "id": %q}`, id))
	w.onlyTo(ana, w.travel("2027-01-05 10:01"))
	w.exactly(0, w.travel("2027-02-05 17:00")) // It has no date.
	w.dmOf(ana, w.click(ben, offer, "Done"))
	card, _ = w.use(ana, "todo", `{"action": "reopen", "id": %q, "assignee": "none"}`, id)
	has(t, card.Text, "Give this to Ben?")
	equal(t, "his loops", w.openLoops(ben), "")
}

func TestNudgesThatAreDueTogetherAreOneMessageAndDoneAsksWhich(t *testing.T) {
	w := assigningWorld(t)
	w.takeTodo(ben, "send the deck", "2027-01-07")
	w.takeTodo(ben, "book the hall", "2027-01-07")
	w.giveTodo(ben, "order food", "")
	w.exactly(0, w.travel("2027-01-05 17:00"))
	w.onlyTo(ben, w.travel("2027-01-06 17:00")) // An offer with no date is chased from his next day.
	has(t, w.command(ben, "hours 11 to 7pm").Text, "11:00 to 19:00 on weekdays")
	w.exactly(0, w.travel("2027-01-07 17:00"))
	moved := ben
	moved.Zone = "America/New_York"
	w.slack.UpdateUser(moved)
	gathered := w.onlyTo(ben, w.news())
	has(t, gathered.Text, "3 things", "send the deck", "book the hall", "order food")
	which := w.only(w.replyUnder(ben, gathered, "done"))
	has(t, which.Text, "Which is done?")
	w.slack.Click(ben.ID, which, which.Buttons[1])
	title := strings.Split(strings.Split(which.Text, "*")[3], "\n")[0]
	has(t, w.dmOf(ana, w.news()).Text, "Ben has done: "+title)
	equal(t, "his loops", strings.Count(w.openLoops(ben), "\n"), 2)
}

func TestADeadlineAtNightIsShownAndKept(t *testing.T) {
	w := assigningWorld(t)
	card, _ := w.use(ana, "todo", `{"action": "add", "text": "restart it", "due": "in 5 minutes", "assignee": "UBEN"}`)
	has(t, card.Text, "outside Ben's working hours")
	has(t, w.onlyTo(ben, w.click(ana, card, "Approve")).Text, "Tue 5 Jan 2027, 01:05")
	has(t, w.onlyTo(ben, w.travel("2027-01-05 09:06")).Text, "Reminder")
	w.exactly(0, w.travel("2027-01-06 16:59"))
	w.onlyTo(ben, w.travel("2027-01-06 17:00"))
}

func TestBeingAwayHoldsNudgesAndCanPauseRecurringTasks(t *testing.T) {
	w := assigningWorld(t)
	w.takeTodo(inLondon, "print badges", "2027-01-07")
	w.command(inLondon, "remind every day at midnight to stretch")
	w.command(inLondon, "remind on 8 Jan at 10am to call home")
	away := w.command(inLondon, "away Thursday to 12 Jan")
	has(t, away.Text, "Away from Thu 7 Jan 2027 to the end of Tue 12 Jan 2027")
	has(t, w.only(w.click(inLondon, away, "Pause")).Text, "paused while you are away")
	has(t, w.only(w.travel("2027-01-06 00:00")).Text, "stretch")
	w.exactly(0, w.travel("2027-01-07 00:00"))
	w.exactly(0, w.travel("2027-01-07 09:00"))
	has(t, w.openLoops(ana), "Eve is away until Wed 13 Jan")
	has(t, w.onlyTo(ana, w.travel("2027-01-08 00:00")).Text, "Eve is away: print badges", "Wed 13 Jan 2027, 10:00")
	has(t, w.only(w.travel("2027-01-08 10:00")).Text, "call home")
	card, _ := w.use(ana, "todo", `{"action": "add", "text": "order food", "assignee": "UEVE"}`)
	has(t, card.Text, "Away until Wed 13 Jan")
	w.onlyTo(ana, w.click(ana, card, "Approve"))

	w.exactly(0, w.travel("2027-01-11 06:00"))
	has(t, w.command(inLondon, "back").Text, "You are not away.", "Resumed 1 task.")
	has(t, w.onlyTo(inLondon, w.travel("2027-01-11 09:00")).Text, "print badges", "order food")
	has(t, w.only(w.travel("2027-01-12 00:00")).Text, "stretch")
	w.click(inLondon, w.in(general.ID, w.commanding(inLondon, "away until Thursday")), "Pause")
	w.exactly(0, w.travel("2027-01-13 00:00"))
	has(t, w.dmOf(inLondon, w.travel("2027-01-14 00:00")).Text, "stretch")
}

func TestAMutedAskerIsToldAndReachesNobody(t *testing.T) {
	w := assigningWorld(t)
	w.takeTodo(ben, "send the deck", "2027-01-06")
	has(t, w.dmOf(ana, w.exactly(2, w.commanding(ben, "mute <@UANA|ana>"))).Text, "Ben has muted you")
	w.command(ben, "mute Ana") // She is told once.
	has(t, w.command(ben, "mute").Text, "Muted: Ana")
	has(t, w.command(ben, "mute nobody").Text, "cannot tell who")
	_, result := w.use(ana, "todo", `{"action": "add", "text": "more", "assignee": "UBEN"}`)
	has(t, result.Error, "Ben takes no todos from you")
	has(t, w.onlyTo(ana, w.travel("2027-01-06 17:00")).Text, "send the deck", "no nudges")
	has(t, w.dmOf(ana, w.commanding(ben, "unmute @ana")).Text, "Ben has unmuted you")
	w.giveTodo(ben, "more", "")
}

func TestNobodyGetsMoreThanTheDailyCap(t *testing.T) {
	w := assigningWorld(t)
	var steps []reply
	for i := range (colleagues.DailyCap + 1) / 7 {
		var some []fakegemini.FunctionCall
		for n := range 7 {
			some = append(some, todoFor(inLondon, fmt.Sprintf("chore %d.%d", i, n), "2027-02-01"))
		}
		steps = append(steps, fakegemini.Calls(some...))
	}
	w.script(steps...)
	w.write(ana, "", "", "please")
	cards := w.news()
	offers := 0
	posts := w.click(ana, cards[len(cards)-1], "Approve all")
	for _, p := range posts {
		if p.Channel == w.slack.DM(inLondon.ID) {
			offers += strings.Count(p.Text, "chore ")
		}
	}
	equal(t, "offers", offers, colleagues.DailyCap)
	has(t, w.dmOf(ana, posts).Text, "enough messages for today", "Wed 6 Jan 2027, 10:00")
	w.exactly(0, w.travel("2027-01-06 08:59"))
	has(t, w.onlyTo(inLondon, w.travel("2027-01-06 09:00")).Text, "chore 2.6")
}

func TestAnOfferThatCannotBePostedGoesBack(t *testing.T) {
	w := assigningWorld(t)
	card, _ := w.use(ana, "todo", `{"action": "add", "text": "print badges", "assignee": "UEVE"}`)
	w.slack.FailNext("chat.postMessage", fakeslack.Fault{Error: "user_disabled"})
	has(t, w.onlyTo(ana, w.click(ana, card, "Approve")).Text, "Eve cannot be reached: print badges", "back with you")
}

func TestAssigningAndTheDiaryOverTheAPI(t *testing.T) {
	w := assigningWorld(t)
	her, him := w.member(ana), w.member(ben)
	path := "/todos/" + fetchJSON[todos.TodoView](her, "POST /todos", `{"text": "send the deck", "list": "secret plans"}`).ID
	held := fetchJSON[todos.TodoView](her, "POST "+path+"/assign", `{"assignee": "UBEN"}`).Held
	him.gets(http.StatusNotFound, "POST "+path+"/accept", "")
	her.gets(http.StatusOK, "POST /approvals/"+held+"/approve", "")
	lacks(t, him.gets(http.StatusOK, "POST "+path+"/accept", "")+him.gets(http.StatusOK, "GET /todos", ""), "secret")
	him.gets(http.StatusOK, "PATCH "+path, `{"due": "2027-01-08"}`)
	todo := fetchJSON[todos.TodoView](her, "GET "+path, "")
	equal(t, "her view", fmt.Sprint(todo.Asker, todo.Assignee, todo.Accepted, todo.DueDay), fmt.Sprint(ana.ID, ben.ID, true, "2027-01-08"))
	him.gets(http.StatusOK, "DELETE "+path, "")
	has(t, her.gets(http.StatusOK, "GET "+path, ""), `"open"`)
	him.gets(http.StatusNotFound, "GET "+path, "")

	has(t, him.gets(http.StatusOK, "PUT /diary/hours", `{"when": "8-4"}`), "08:00 to 16:00")
	equal(t, "absences", len(fetchJSON[colleagues.DiaryView](him, "POST /diary/away", `{"when": "tomorrow"}`).Away), 1)
	equal(t, "absences", len(fetchJSON[colleagues.DiaryView](him, "DELETE /diary/away", "").Away), 0)
}

func TestExportAndErasureCoverBothSidesOfATodo(t *testing.T) {
	w := assigningWorld(t)
	offer, _ := w.takeTodo(inTokyo, "zqhall", "2027-01-07")
	w.takeTodo(inPune, "zqfood", "2027-01-07")
	w.click(inTokyo, offer, "Done")
	has(t, w.operator().succeeds("export", inPune.ID), "zqfood")

	w.operator().succeeds("erase", inPune.ID, "--yes")
	has(t, w.onlyTo(ana, w.news()).Text, "Back with you: zqfood")
	left := w.contents(w.location())
	lacks(t, fmt.Sprint(left["todos"], left["approaches"], left["people"]), inPune.ID)
	lacks(t, fmt.Sprint(left["cards"]), "Dev accepted")
	w.exactly(0, w.travel("2027-01-08 05:00"))

	w.operator().succeeds("erase", ana.ID, "--yes")
	lacks(t, fmt.Sprint(w.contents(w.location())), "zqhall", "zqfood", ana.ID)
}

func TestAQuestionAndANudgeShareAMessageAndEachReplyFindsItsOwn(t *testing.T) {
	w := assigningWorld(t)
	w.takeTodo(ben, "send the deck", "2027-01-06")
	w.travel("2027-01-06 09:00")
	card, _ := w.use(ana, "ask_people", `{"people": ["UBEN"], "question": "Is the site up?", "within": "90s"}`)
	has(t, card.Text, "outside their working hours")
	urgent := w.dmOf(ben, w.click(ana, card, "Approve"))
	has(t, w.dmOf(ana, w.replyUnder(ben, urgent, "done")).Text, "Is the site up?", "done")
	card, _ = w.use(ana, "ask_people", `{"people": ["UBEN"], "question": "How is the hall?", "within": "2d"}`)
	w.exactly(0, w.click(ana, card, "Approve"))

	both := w.onlyTo(ben, w.travel("2027-01-06 17:00"))
	has(t, both.Text, "send the deck", "How is the hall?")
	has(t, w.dmOf(ana, w.click(ben, w.only(w.replyUnder(ben, both, "done")), "Done")).Text, "Ben has done: send the deck")
	has(t, w.dmOf(ana, w.click(ben, w.only(w.replyUnder(ben, both, "Roomy.")), "Send as answer")).Text, "Roomy.")
}
