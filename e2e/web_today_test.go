package e2e

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"

	"chief/accounts"
)

func TestFollowingThroughInTheBrowser(t *testing.T) {
	w := newCloudWorld(t)
	w.slack.AddUser(inLondon)
	w.restart()
	_, venue := w.giveTodo(inLondon, "Book the venue", "Friday")
	w.giveTodo(inLondon, "Order the food", "Friday")
	w.giveTodo(inLondon, "Hire a band", "Friday")
	her := w.member(ana)
	ask := askThroughAPI(her, `{"people": ["UEVE", "UBEN"], "question": "How is the <b>launch</b>?", "within": "2d"}`)
	w.news()

	link, _ := w.linkIn(w.command(inLondon, "web").Text)
	b := w.browse(link)
	b.press(".nav a:has([aria-label='4 waiting for you'])", "Today")
	b.sees("#agenda", "No calendar is connected")
	b.sees("#on-me", "Hire a band")
	b.sees("#briefing", "Nothing else is due today.")
	has(t, w.member(inLondon).gets(http.StatusOK, "GET /briefing", ""), "Hire a band")
	answerWhatWaits(b)
	has(t, her.gets(http.StatusOK, "GET /todos/"+venue, ""), `"due_day":"2027-01-12"`, `"accepted":true`)
	keepHours(b)
	w.settle()
	w.news()

	link, _ = w.linkIn(w.command(ana, "web").Text)
	b.do(chromedp.Navigate(link))
	b.press(".nav a", "Today")
	b.sees("#on-others", "Order the food")
	b.press("#on-others a", "See the answers")
	b.sees(".firing", "On track")
	b.sees(".firing:has(.tag)", "Ben")
	b.press("main button", "Close")
	b.press("dialog button", "Send the digest")
	b.sees("main h2", "closed")
	has(t, her.gets(http.StatusOK, "GET /asks/"+ask, ""), `"finished"`)

	aNewAskKeepsWhatWasWritten(b)
	connectInSettings(w, b)
	w.settle()
	w.news()
	_, id := w.schedule(ana, `{"title": "Alerts", "instructions": "Look", "mode": "remind", "on_message": %q, "matching": "SEV1"}`, general.ID)
	b.press(".nav a", "Tasks")
	b.press("main a:has(.tag)", "Listening")
	b.press("main button", "Edit")
	b.expect(`document.querySelector("[name=matching]")?.value === "SEV1" && !document.querySelector("[name=when]")`)
	b.retype("[name=matching]", "SEV2\r")
	b.sees(".task", "SEV2")
	has(t, her.gets(http.StatusOK, "GET /tasks/"+id, ""), `"trigger":"on_message"`)
}

func answerWhatWaits(b tab) {
	b.pressIn("#on-me .card", "Order the food", "Accept")
	b.sees("#todos", "from Ana")
	b.pressIn("#on-me .card", "Hire a band", "Decline")
	b.seesNo("#on-me", "Hire a band")
	b.pressIn("#on-me .card", "Book the venue", "Move")
	b.enter("dialog [name=due]", "yesterday")
	b.sees("dialog [role=alert]", "has not passed")
	b.retype("dialog [name=due]", "12 Jan\r")
	b.sees("#todos", "Tue 12 Jan")

	b.press("#on-me button", "Answer")
	b.sees("dialog", "How is the <b>launch</b>?")
	b.enter("dialog textarea", "On track")
	b.press("dialog button", "Send")
	b.seesNo("#on-me", "launch")
}

func aNewAskKeepsWhatWasWritten(b tab) {
	b.press(".nav a", "New chat")
	b.retype(".composer textarea", "By Friday.")
	b.press(".suggestions button", "Research")
	b.press(".nav a", "Asks")
	b.press("main button", "New ask")
	b.expect(`document.querySelector("textarea")?.value === "By Friday.\nAsk these people, and gather their answers: "`)
}

func keepHours(b tab) {
	b.press(".nav a", "Settings")
	b.press("#hours button", "Change hours")
	b.retype("dialog input", "8:30 to 17:00 Mon to Thu\r")
	b.sees("#hours", "08:30")
	b.press("#hours button", "Add time away")
	b.enter("dialog input", "8 Feb to 12 Feb")
	b.sees("#hours", "Mon 8 Feb")
	b.press("#hours button", "Call off the next")
	b.sees("#hours", "Nothing is planned")
}

func connectInSettings(w *cloudWorld, b tab) {
	b.press(".nav a", "Settings")
	b.press("#accounts button", "Connect Google calendar")
	b.sees("dialog a", "Sign in")
	back, err := w.google.Consent(b.eval(`document.querySelector("dialog a").href`), ana.Email)
	w.must(err)
	b.enter("dialog [name=address]", back)
	b.sees("#accounts li", ana.Email)
	equal(w.t, "her account", w.accountsOf(ana)[0].Kind, accounts.Google)

	w.google.Calendars.Put(ana.Email, lasting("<i>Board</i> meeting", "2027-01-05 13:00", 90))
	b.press(".nav a", "Today")
	b.sees("#agenda li", "14:00–15:30")
	b.sees("#agenda li", "<i>Board</i> meeting")
	b.enter("#todos input", "Call the bank")
	b.press("#todos .what", "Call the bank")
	b.enter("dialog [name=due]", "today")
	b.sees("#briefing", "Call the bank")
	b.seesNo("#briefing", "Board")
	b.press(".nav a", "Settings")

	b.press("#accounts button", "Add CalDAV")
	b.retype("dialog [name=address]", "ftp://calendar.example")
	b.retype("dialog [name=username]", "ana")
	b.enter("dialog [type=password]", "swordfish")
	b.sees("dialog [role=alert]", "not a web address")
	lacks(w.t, b.eval("JSON.stringify(sessionStorage)"), "swordfish")
	b.press("dialog button", "Cancel")
	b.press("#accounts button", "Disconnect")
	b.press("dialog form button", "Disconnect")
	b.seesNo("#accounts li", "")
	b.eval(`document.querySelectorAll(".toast [aria-label=Dismiss]").forEach((e) => e.click())`)
	equal(w.t, "her accounts", len(w.accountsOf(ana)), 0)
}
