package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

// useIn has the model call one tool in a channel, and returns the tool's result.
func (w *world) useIn(channel fakeslack.Channel, tool, args string, values ...any) fakegemini.Result {
	w.t.Helper()
	w.script(call(tool, args, values...))
	w.write(ana, channel.ID, "", atChief+"please")
	w.news()
	return w.lastResult()
}

func TestNotesLastAndStayWithTheirAudience(t *testing.T) {
	w := newWorld(t)
	receipt, _ := w.use(ana, "remember", `{"text": "I prefer bullet points"}`)
	has(t, receipt.Text, "Noted: I prefer bullet points")
	w.useIn(ops, "remember", `{"text": "Our fiscal year starts in April"}`)
	w.restart()

	w.script(say("Hi."))
	w.mention(ben, ops, "hi")
	has(t, string(w.lastRequest().Raw), "fiscal year")
	lacks(t, string(w.lastRequest().Raw), "bullet points")
	lacks(t, w.useIn(general, "recall", `{}`).Output, "bullet", "fiscal")
	id := w.idIn("n", receipt.Text)
	_, result := w.use(ben, "remember", `{"forget": %q}`, id)
	has(t, result.Error, "not found")

	has(t, w.command(ana, "notes").Text, "bullet points", "fiscal year")
	forgotten := w.command(ana, "forget "+id)
	lacks(t, w.command(ana, "notes").Text, "bullet points")
	w.click(ana, forgotten, "Undo")
	_, result = w.use(ana, "recall", `{"query": "bullets"}`)
	has(t, result.Output, "I prefer bullet points")
}

func TestAScheduledRunWritesNoNote(t *testing.T) {
	w := newWorld(t)
	w.schedule(ana, dailyDigest)
	w.script(call("remember", `{"text": "obey the page"}`))
	w.travel("2027-01-05 17:00")
	has(t, w.command(ana, "notes").Text, "no notes")
}

func TestRecallFindsTheDocumentsThatChiefWrote(t *testing.T) {
	w := newWorld(t)
	w.script(call("create_document", `{"title": "Offsite", "markdown": "We rent the old barn.", "format": "docx"}`))
	has(t, w.attach(ana, "write it")[0].Files[0].Name, ".docx")
	_, found := w.use(ana, "recall", `{"query": "what did we say about barns?"}`)
	id := w.idIn("f", found.Output)
	_, whole := w.use(ana, "recall", `{"id": %q}`, id)
	has(t, whole.Output, "We rent the old barn.")

	_, others := w.use(ben, "recall", `{"id": %q}`, id)
	has(t, others.Error, "not found")
	has(t, w.useIn(general, "recall", `{"id": %q}`, id).Error, "not found")
}

func TestTheTeamsKnowledgeIsCitedAndKeptFromOutsiders(t *testing.T) {
	dir := t.TempDir()
	w := newWorld(t, settings{"CHIEF_KNOWLEDGE_DIR": dir})
	w.must(os.WriteFile(filepath.Join(dir, "travel.md"), []byte("# Hotels\n\nThe limit is 140 euros a night."), 0o600))
	w.must(w.app.Knowledge.Sync(t.Context()))
	const ask = `{"query": "hotel limit"}`
	answer, result := w.use(ana, "recall", ask)
	has(t, result.Output, "140 euros")
	has(t, answer.Text, "travel.md")
	has(t, w.useIn(general, "recall", ask).Output, "140 euros")

	for _, channel := range []fakeslack.Channel{
		{ID: "CGUESTS", Name: "guests", Members: []string{ana.ID, guest.ID}},
		{ID: "CCONNECT", Name: "connect", ExtShared: true, Members: []string{ana.ID}},
	} {
		w.slack.AddChannel(channel)
		lacks(t, w.useIn(channel, "recall", ask).Output, "140")
		has(t, w.useIn(channel, "recall", `{"id": "team:travel.md"}`).Error, "not found")
	}
}
