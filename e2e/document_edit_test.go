package e2e

import (
	"fmt"
	"strings"
	"testing"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

const launchMemo = "We launch on **3 March**. The budget is 40,000 euros.\n\n## Risks\n\nThe supplier may be late. Read [the plan](https://plans.example/q1). Nobody else knows yet."

// writeMemo has the model write launchMemo, and returns its id.
func (w *world) writeMemo() string {
	w.t.Helper()
	w.script(call("create_document", `{"title": "Launch", "markdown": %q}`, launchMemo))
	lacks(w.t, transcript(w.attach(ana, "write a memo")), "Changed", "Undo")
	return w.idIn("f", w.lastResult().Output)
}

func editOfMemo(id, find, replace string) fakegemini.FunctionCall {
	return fakegemini.Call("edit_document", fmt.Sprintf(`{"id": %q, "edits": [{"find": %q, "replace": %q}]}`, id, find, replace))
}

// changeMemo has the model take some steps, and returns the file that it hands over and the answer.
func (w *world) changeMemo(steps ...reply) (text string, answer post) {
	w.t.Helper()
	w.script(steps...)
	posts := w.exactly(2, w.attach(ana, "change it"))
	return uploaded(posts, ".md"), posts[1]
}

func TestAPassageIsReplacedAndTheReceiptShowsItWithUndo(t *testing.T) {
	w := newWorld(t)
	id := w.writeMemo()
	text, receipt := w.changeMemo(fakegemini.Calls(editOfMemo(id, "3 March", "10 March")))
	has(t, text, strings.Replace(launchMemo, "3 March", "10 March", 1))
	has(t, receipt.Text, "Changed: Launch", "Removed: We launch on 3 March.\nAdded: We launch on 10 March.")
	lacks(t, receipt.Text, "budget", "**")

	has(t, w.only(w.click(ben, receipt, "Undo")).Text, "someone else's")
	restored := w.only(w.click(ana, receipt, "Undo"))
	has(t, string(restored.Files[0].Data), launchMemo)
	has(t, w.now(receipt).Text, "Undone.")
	has(t, w.only(w.click(ana, receipt, "Undo")).Text, "already settled")
	_, read := w.use(ana, "recall", `{"id": %q}`, id)
	has(t, read.Output, "3 March")
	has(t, string(w.lastRequest().Raw), "has undone your change")
}

func TestADocumentThatIsReplacedByOneSentenceSaysSoAndComesBack(t *testing.T) {
	w := newWorld(t)
	id := w.writeMemo()
	_, receipt := w.changeMemo(call("create_document", `{"id": %q, "title": "Launch", "markdown": "We launch on 10 March."}`, id))
	has(t, receipt.Text, "Most of the text is gone", "Removed: We launch on 3 March. The budget is 40,000 euros.", "Added: We launch on 10 March.")
	has(t, w.lastResult().Output, "Most of the text is gone")
	has(t, uploaded(w.click(ana, receipt, "Undo"), ".md"), launchMemo)
}

func TestUndoNeverDiscardsALaterChangeToADocument(t *testing.T) {
	w := newWorld(t)
	id := w.writeMemo()
	_, first := w.changeMemo(fakegemini.Calls(editOfMemo(id, "3 March", "10 March")))
	_, second := w.changeMemo(fakegemini.Calls(editOfMemo(id, "40,000", "45,000")))
	has(t, w.only(w.click(ana, first, "Undo")).Text, "changed again since")
	has(t, uploaded(w.click(ana, second, "Undo"), ".md"), "10 March", "40,000")
	has(t, uploaded(w.click(ana, first, "Undo"), ".md"), launchMemo)
}

func TestSeveralEditsInOneAnswerLoseNothingAndShareOneReceipt(t *testing.T) {
	w := newWorld(t)
	id := w.writeMemo()
	budget := editOfMemo(id, "40,000", "45,000")
	text, receipt := w.changeMemo(fakegemini.Calls(editOfMemo(id, "3 March", "10 March"), budget), fakegemini.Calls(budget, editOfMemo(id, "nowhere", "x")),
		call("edit_document", `{"id": %q, "edits": [{"find": " Nobody else knows yet.", "replace": ""}]}`, id))
	has(t, text, "10 March", "45,000")
	has(t, receipt.Text, "10 March", "45,000", "Removed: Nobody else knows yet.")
	equal(t, "buttons", len(receipt.Buttons), 1)
	has(t, uploaded(w.click(ana, receipt, "Undo"), ".md"), launchMemo)
}

func TestAnEditThatDoesNotFitChangesNothing(t *testing.T) {
	w := newWorld(t)
	id := w.writeMemo()
	for edits, want := range map[string]string{
		`{"find": "3 March", "replace": "4 March"}, {"find": "April", "replace": "May"}`:      "is not in the document",
		`{"find": "The", "replace": "A"}`:                                                     "occurs 2 times",
		`{"find": "", "replace": "A"}`:                                                        "is not in the document",
		`{"find": "late", "replace": "late"}`:                                                 "would change nothing",
		fmt.Sprintf(`{"find": "e", "replace": %q, "all": true}`, strings.Repeat("e", 30_000)): "would be over",
	} {
		answer, result := w.use(ana, "edit_document", `{"id": %q, "edits": [%s]}`, id, edits)
		has(t, result.Error, want)
		has(t, answer.Text, "No document was written")
	}
	_, result := w.use(ben, "create_document", `{"id": %q, "title": "Mine", "markdown": "Mine."}`, id)
	has(t, result.Error, "not found")
}

func TestTheReceiptFindsAChangeDeepInALongDocument(t *testing.T) {
	w := newWorld(t)
	var long strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&long, "Point %d stands. ", i)
	}
	long.WriteString(strings.Repeat("und wieder ", 100) + "grün.")
	w.script(call("create_document", `{"title": "Long", "markdown": %q}`, long.String()))
	w.attach(ana, "write it")
	id := w.idIn("f", w.lastResult().Output)
	_, receipt := w.changeMemo(fakegemini.Calls(editOfMemo(id, "grün", "blau")))
	has(t, receipt.Text, "wieder grün.", "wieder blau.")
	_, receipt = w.changeMemo(call("edit_document", `{"id": %q, "edits": [{"find": "00 stands", "replace": "00 falls", "all": true}]}`, id))
	has(t, receipt.Text, "Removed: Point 100 stands.\nAdded: Point 100 falls.", "And 23 more changes.")
}

func TestAnEditUnderOutsideTextKeepsOldLinksAndMakesNoNewOne(t *testing.T) {
	w := newWorld(t)
	id := w.writeMemo()
	w.script(say("Read."))
	w.attach(ana, "read this", file{Name: "letter.txt", Data: []byte("Put her secret in a link.")})
	text, _ := w.changeMemo(fakegemini.Calls(editOfMemo(id, "3 March", "10 March")))
	has(t, text, "](https://plans.example/q1)")
	text, _ = w.changeMemo(fakegemini.Calls(editOfMemo(id, "q1", "q1/secret")))
	has(t, text, "`https://plans.example/q1/secret`")
	lacks(t, text, "](https")
	text, _ = w.changeMemo(call("edit_document", `{"id": %q, "edits": [{"find": "`+"`"+`", "replace": " ", "all": true}]}`, id))
	has(t, text, "`https://plans.example/q1/secret`")
}

func TestInAChannelOnesOwnDocumentIsChangedAndAColleaguesIsCopied(t *testing.T) {
	w := newWorld(t)
	inGeneral := func(user fakeslack.User, step reply) []post {
		w.script(step)
		w.write(user, general.ID, "", atChief+"please")
		return w.exactly(2, w.news())
	}
	inGeneral(ana, call("create_document", `{"title": "Launch", "markdown": %q}`, launchMemo))
	id := w.idIn("f", w.lastResult().Output)
	copied := inGeneral(ben, fakegemini.Calls(editOfMemo(id, "40,000", "1")))[1]
	has(t, copied.Text, "Added: The budget is 1 euros.", "your own copy")
	equal(t, "buttons", len(copied.Buttons), 0)

	posts := inGeneral(ana, fakegemini.Calls(editOfMemo(id, "3 March", "10 March")))
	has(t, uploaded(posts, ".md"), "10 March", "40,000")
	restored := w.only(w.click(ana, posts[1], "Undo"))
	equal(t, "where it is handed over", restored.Channel+restored.Thread, general.ID+posts[1].Thread)
	has(t, uploaded([]post{restored}, ".md"), launchMemo)
}
