package e2e

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"chief/bot/web"
	"chief/features/todos"
)

// offsiteWorld has Ana's list "offsite" shared with Ben, who has a private todo. It returns Ben, and that todo's path.
func offsiteWorld(t *testing.T) (visitor, string) {
	t.Helper()
	w := newWorld(t)
	w.member(ana).gets(http.StatusCreated, "POST /todos", `{"text": "book venue", "list": "offsite"}`)
	card, _ := w.use(ana, "todo", `{"action": "share", "list": "offsite", "with": ["UBEN"]}`)
	w.click(ana, card, "Approve")
	v := w.member(ben)
	return v, "/todos/" + fetchJSON[todos.TodoView](v, "POST /todos", `{"text": "see the doctor"}`).ID
}

// offsiteAsAnaSeesIt is her list of todos.
func offsiteAsAnaSeesIt(w *world) string {
	w.news()
	return w.command(ana, "todo").Text
}

func TestMovingATodoToASharedListWaitsForApproval(t *testing.T) {
	v, path := offsiteWorld(t)
	todo := fetchJSON[todos.TodoView](v, "PATCH "+path, `{"list": "offsite", "priority": "high"}`)
	equal(t, "list", todo.List, "todos")
	equal(t, "priority", todo.Priority, "normal")
	equal(t, "shared", todo.Shared, false)
	has(t, v.only(v.news()).Text, "Put this on")
	lacks(t, offsiteAsAnaSeesIt(v.world), "doctor")
	card := fetchJSON[web.Approval](v, "GET /approvals/"+todo.Held, "").Card
	has(t, card.Title, "Ana's offsite (shared)")
	equal(t, "the words", card.Quote, "see the doctor")

	v.gets(http.StatusOK, "POST /approvals/"+todo.Held+"/approve", "")
	todo = fetchJSON[todos.TodoView](v, "GET "+path, "")
	equal(t, "priority", todo.Priority, "high")
	equal(t, "shared", todo.Shared, true)
	has(t, offsiteAsAnaSeesIt(v.world), "doctor")
}

func TestMovingATodoBetweenPrivateListsAsksNothing(t *testing.T) {
	v, path := offsiteWorld(t)
	v.gets(http.StatusCreated, "POST /todos", `{"text": "buy milk", "list": "errands"}`)
	for _, list := range []string{"errands", "health"} {
		todo := fetchJSON[todos.TodoView](v, "PATCH "+path, v.toJSON(todos.TodoFields{List: list}))
		equal(t, "held", todo.Held, "")
		equal(t, "list", todo.List, list)
	}
}

func TestANewTodoReachesAColleaguesListOnlyByItsFullName(t *testing.T) {
	v, _ := offsiteWorld(t)
	has(t, v.gets(http.StatusUnprocessableEntity, "POST /todos", `{"text": "my secret", "list": " Offsite "}`), "body.list", "Ana's offsite")
	equal(t, "shared", fetchJSON[todos.TodoView](v, "POST /todos", `{"text": "order food", "list": "Ana's offsite"}`).Shared, true)
	seen := offsiteAsAnaSeesIt(v.world)
	has(t, seen, "order food")
	lacks(t, seen, "my secret")
}

func TestATodoIsSharedOnlyAfterAskingInTheBrowser(t *testing.T) {
	const question = `dialog[aria-label="Others will read this"]`
	v, _ := offsiteWorld(t)
	v.news()
	link, _ := v.linkIn(v.command(ben, "web").Text)
	b := v.browse(link)
	b.sees(".todo:has(.shared)", "book venue")
	b.sees(".todo:not(:has(.shared))", "see the doctor")

	b.press(".todo .what", "see the doctor")
	b.sees("dialog", "Edit the todo")
	b.eval(`document.querySelector("[name=list]").value = ""`)
	b.enter("dialog [name=list]", "offsite")
	for _, decline := range []func(){
		func() { b.press(question+" button", "Don't share") },
		func() { b.do(chromedp.KeyEvent(kb.Escape)) },
		func() { b.do(chromedp.KeyEvent(kb.Enter)) },
	} {
		b.sees(question, "Ana's offsite (shared)")
		b.sees(question+" blockquote", "see the doctor")
		decline()
		b.seesNo(question, "")
		b.sees("dialog [role=alert]", "Nothing was saved or shared")
		equal(t, "requests left waiting", len(itemsOf[web.Approval](v, "/approvals")), 0)
		lacks(t, offsiteAsAnaSeesIt(v.world), "doctor")
		b.press("dialog button", "Save")
	}

	b.sees(question, "see the doctor")
	b.press(question+" button", "Share it")
	b.seesNo("dialog", "")
	b.sees(".todo:has(.shared)", "see the doctor")
	has(t, offsiteAsAnaSeesIt(v.world), "doctor")
	b.press(".todo .what", "see the doctor")
	b.sees("dialog", "This list is shared")
}
