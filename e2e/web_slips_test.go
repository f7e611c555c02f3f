package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"chief/api"
	"chief/bot/web"
	"chief/features/todos"
	"chief/scheduler"
)

// One browser plays all of these, since starting one is what costs.
func TestSlipsLoseNothingAndDoubleNothingInTheBrowser(t *testing.T) {
	w := newWorld(t, withoutSlack)
	v := w.localOwner()
	b := w.browse(fetchJSON[web.Link](v, "POST /links", "").URL)
	for _, slip := range []func(tab, visitor){
		doubleClicksActOnce, theKeyboardKeepsItsPlace, typingOutlastsAReload, aLostAnswerIsFoundOut,
		todosWaitWhileSavesFail, resultsAndRevisionsCanBeRead, aDialogSaysWhatFailed, filesOutlastAReload, onlyWhatIsSeenIsRead, aPhoneIsServed,
	} {
		slip(b, v)
	}
}

func doubleClicksActOnce(b tab, v visitor) {
	for _, text := range []string{"first", "second", "third"} {
		v.gets(http.StatusCreated, "POST /todos", fmt.Sprintf(`{"text": %q}`, text))
	}
	b.press(".tick", "first")
	b.seesNo(".todo", "first")
	b.secondClick(".tick", "second")
	b.press(".toast button", "Dismiss")

	v.token()
	b.press(".nav a", "Settings")
	b.press("main button", "Revoke")
	b.secondClick("dialog form button", "Revoke")
	b.press("dialog button", "Cancel")

	task := fetchJSON[scheduler.TaskView](v, "POST /tasks", `{"instructions": "Stretch", "when": "every day at 3pm"}`)
	b.press("#upcoming a", "Stretch")
	b.sees("main button", "Skip the next")
	b.eval(fmt.Sprintf(`(e => (e.click(), e.click()))(`+findWithText+`)`, "main button", "Skip the next"))
	b.sees(".task", "Next: Wed 6 Jan")
	b.press(".toast button", "Undo")
	b.sees(".task", "Next: Tue 5 Jan")
	b.press("main button", "Pause")
	b.secondClick("main button", "Resume")

	b.press("main button", "Edit")
	b.retype("[name=when]", "11am")
	b.sees("dialog .times", "Next: Tue 5 Jan 2027, 11:00 · Wed 6 Jan 2027, 11:00")
	b.retype("[name=title]", "   \r")
	b.sees("[name=title] + [role=alert]", "Write something here.")
	b.press("dialog button", "Cancel")
	equal(b.t, "the task", fetchJSON[scheduler.TaskView](v, "GET /tasks/"+task.ID, "").State, scheduler.Paused)
	equal(b.t, "open todos", len(itemsOf[todos.TodoView](v, "/todos")), 2)
	equal(b.t, "tokens", len(itemsOf[web.Token](v, "/tokens")), 1)
	b.press("main button", "Resume")
}

func theKeyboardKeepsItsPlace(b tab, _ visitor) {
	focused := func(text string) { b.t.Helper(); b.sees(":focus", text) }
	b.eval(fmt.Sprintf(findWithText+".focus()", ".todo .what", "second"))
	b.do(chromedp.KeyEvent(kb.Enter))
	b.sees("dialog button", "Delete")
	b.eval(`window.ticks = [], window.setInterval = (tick) => ticks.push(tick)`) // The test decides when a toast's time is up.
	b.eval(fmt.Sprintf(findWithText+".focus()", "dialog button", "Delete"))
	b.do(chromedp.KeyEvent(kb.Enter))
	focused("Undo")
	b.seesNo(".todo", "second")
	b.expect(`ticks.length > 0 && ticks.map((tick) => tick())`)
	focused("Undo")
	b.do(chromedp.KeyEvent(kb.Tab))
	focused("third")
}

func typingOutlastsAReload(b tab, _ visitor) {
	b.retype("#todos input", "half a todo")
	b.press("main button", "Edit")
	b.retype("[name=instructions]", "half a task")
	b.reload()
	b.press("main button", "Edit")
	b.expect(`document.querySelector("[name=instructions]")?.value === "half a task" && document.querySelector("#todos input").value === "half a todo"`)
	b.press("dialog button", "Cancel")
	b.press(".nav a", "New chat")
	b.retype(".composer textarea", "!todo half a message")
	b.reload()
	b.expect(`document.querySelector("textarea")?.value === "!todo half a message"`)
}

// spoilPosts has the page's POSTs end in an expression, which may use send and the request's signal.
func (b tab) spoilPosts(how string) {
	b.eval(`window.realFetch ??= fetch, window.fetch = (url, init) => ((send, signal) => init.method === "POST" ? ` + how + ` : send())(() => realFetch(url, init), init.signal)`)
}

func aLostAnswerIsFoundOut(b tab, v visitor) {
	b.eval(`window.posts = 0, window.realTimeout = AbortSignal.timeout, AbortSignal.timeout = (ms) => realTimeout.call(AbortSignal, posts === 1 && ms < 60000 ? 1 : ms)`)
	b.spoilPosts(`[() => send().then(() => Promise.reject(new TypeError("lost"))), () => new Promise((_, fail) => signal.onabort = fail), send][Math.min(posts++, 2)]()`)
	b.enter("textarea", "")
	b.sees(".thread", "Todo added")
	b.expect(`document.querySelector("textarea").value === "" && posts >= 3`)
	b.seesNo(".toast.bad", "")
	equal(b.t, "chats, with the inbox", len(itemsOf[web.Chat](v, "/chats")), 2)
}

func todosWaitWhileSavesFail(b tab, v visitor) {
	for i := range 50 {
		v.gets(http.StatusCreated, "POST /todos", fmt.Sprintf(`{"text": "chore %d", "due": "tomorrow"}`, i))
	}
	b.spoilPosts(`Promise.resolve(new Response("{}", {status: 500}))`)
	b.retype("#todos input", "milk\r")
	b.enter("#todos input", "eggs")
	b.expect(`document.querySelectorAll(".unsaved [role=alert]").length === 2`)
	b.reload()
	b.sees(".todo:nth-child(-n+2)", "milk")
	b.sees(".todo:nth-child(-n+2)", "eggs")
	b.seesNo(".unsaved", "")
}

func resultsAndRevisionsCanBeRead(b tab, v visitor) {
	upload, transform := twelveRegions()
	v.script(transform)
	reply, _ := v.tell("", "per day, please", upload)
	v.script(mailOfTheResult(v))
	v.tell(reply.Chat, "mail it")
	b.press(".chats a", "per day")
	b.sees(".card td[align=right]", "2,412.7143")
	b.sees(".card.asks .file a", "sales: Region, daily")
	b.expect(`document.querySelector(".card.asks img")?.naturalWidth`)
	b.press(".card a", "Open the whole result")
	b.sees(".paper tr:last-child", "2,414.2857")
	b.eval(`import("/static/js/figures.js").then(({asFigures}) => window.set = asFigures(["48.85837012", "-1234", "", "-123.5"]).join(" "))`)
	b.expect(`window.set === "48.85837012 -1,234.00000000  -123.50000000"`)
	b.eval("history.back()")
	b.press(".you .file a", "sales.csv")
	b.sees(".paper td", "16900")

	v.script(call("create_document", `{"title": "Brief", "markdown": "At first."}`))
	v.tell(reply.Chat, "write")
	v.script(call("create_document", `{"title": "Brief", "markdown": "On reflection.", "id": %q}`, itemsOf[api.File](v, "/documents")[0].ID))
	v.tell(reply.Chat, "revise")
	b.press(".nav a", "Documents")
	b.press("main .file a", "Brief")
	b.sees(".paper", "On reflection.")
	b.press(".revisions a", "1")
	b.sees(".paper", "At first.")
}

func aDialogSaysWhatFailed(b tab, _ visitor) {
	b.press("#approvals button", "Sales")
	b.spoilPosts(`Promise.resolve(new Response('{"detail": "Not now."}', {status: 409}))`)
	b.press("dialog button", "Approve")
	b.expect(`(e => e?.innerText === "Not now." && (box => document.elementFromPoint(box.x + 20, box.y + 20))(e.getBoundingClientRect()) === e)(document.querySelector("dialog [role=alert]"))`)
	b.reload()
}

func filesOutlastAReload(b tab, v visitor) {
	const inStore = `new Promise((done) => indexedDB.open("chief").onsuccess = (e) => e.target.result.transaction("files", "readwrite").objectStore("files").%s().onsuccess = (e) => done(e.target.result))`
	awaitFiles := func(n int) {
		b.t.Helper()
		b.expect(`(`+inStore+`.then((n) => window.held = n), window.held === %d)`, "count", n)
	}
	b.press(".nav a", "New chat")
	b.sees(".welcome", "")
	b.drop(".welcome", "gone.txt", "lost")
	awaitFiles(1)
	b.eval(fmt.Sprintf(inStore, "clear"))
	awaitFiles(0)
	b.drop(".welcome", "notes.txt", "swordfish")
	awaitFiles(1)
	b.reload()
	b.press(".composer button", "Send")
	b.sees(".toast.bad", "Nothing was sent: gone.txt can no longer be read")
	b.press(".toast button", "Dismiss")
	b.press(".attached button", "Remove gone.txt")
	v.script(say("Read."))
	b.press(".composer button", "Send")
	b.sees(".message", "Read.")
	equal(b.t, "the model read the file", b.lastRequest().Contains("swordfish"), true)
	awaitFiles(0)

	// Neither someone else's file nor an old one outlasts the next visit.
	b.eval(`indexedDB.open("chief").onsuccess = (e) => [Date.now() + "-a/U0BEN", "1000-a/owner"].forEach((id) => e.target.result.transaction("files", "readwrite").objectStore("files").put("left", id))`)
	awaitFiles(2)
	b.reload()
	awaitFiles(0)
}

// drop lets a file fall on an element.
func (b tab) drop(selector, name, content string) {
	b.eval(fmt.Sprintf(`(files => (files.items.add(new File([%q], %q)), document.querySelector(%q).dispatchEvent(new DragEvent("drop", {dataTransfer: files, bubbles: true}))))(new DataTransfer())`,
		content, name, selector))
}

func onlyWhatIsSeenIsRead(b tab, v visitor) {
	const reminders = 64
	for i := range reminders {
		v.gets(http.StatusCreated, "POST /tasks", fmt.Sprintf(`{"instructions": "Note %d.", "when": "in %d sec"}`, i, 60+i))
	}
	v.travel("2027-01-05 09:10")
	var unread []web.Message
	for _, m := range itemsOf[web.Message](v, "/chats/inbox/messages?limit=200") {
		if m.Unread {
			unread = append(unread, m)
		}
	}
	b.sees(".nav .badge", fmt.Sprint(len(unread)))
	b.press(".nav a", "Inbox")
	b.seesNo(".nav .badge", fmt.Sprint(len(unread)))
	b.expect(`(top => top > 0 && top < 200)(document.querySelector('[data-id="%d"]').getBoundingClientRect().top)`, unread[len(unread)-1].ID)
	left := fetchJSON[web.Chat](v, "GET /chats/inbox", "").Unread
	b.eval(`document.querySelector(".scroll").scrollTo(0, 1e6)`)
	b.seesNo(".nav .badge", fmt.Sprint(left))
	if left = fetchJSON[web.Chat](v, "GET /chats/inbox", "").Unread; left < reminders-20 {
		b.t.Errorf("after a look at each end, only %d of %d are unread", left, reminders)
	}
}

func aPhoneIsServed(b tab, _ visitor) {
	b.press(".nav a", "Tasks")
	for _, width := range []int64{1280, 390} {
		b.do(chromedp.EmulateViewport(width, 800))
		b.expect(`innerWidth === %d && [...document.querySelectorAll(".mark small")].filter((time) => time.checkVisibility()).length === 7`, width)
	}
	b.press("button", "Menu")
	b.sees(".nav:focus", "")
	for range 12 {
		b.do(chromedp.KeyEvent(kb.Tab))
		equal(b.t, "in the drawer", b.eval(`!!document.activeElement.closest(".nav")`), "true")
	}
	b.eval(`location.hash = "/chats/inbox"`)
	b.sees(".thread", "Note")
	b.drop(".thread", strings.Repeat("a long name ", 10)+".txt", "x")
	b.expect(`(box => box?.height < 50 && box.right < innerWidth)(document.querySelector(".attached li")?.getBoundingClientRect())`)
}
