package e2e

import (
	"strings"
	"testing"

	"chief/memory"
)

func TestALongTextWaitsForMemoryBeforeItIsRenderedWhileAShortOneGoesOut(t *testing.T) {
	for tool, sentOut := range map[string]func(*world) int{
		"create_document": func(w *world) int { return w.slack.Calls("files.completeUploadExternal") },
		"send_email":      func(w *world) int { return len(w.smtp.Mails()) },
	} {
		t.Run(tool, func(t *testing.T) {
			w := newWorld(t)
			named := map[string]string{"create_document": "title", "send_email": "subject"}[tool]
			w.gemini.Script(func(r request) reply {
				if r.Step() > 0 {
					return say("Done.")
				}
				return call(tool, `{%q: "Notes", "markdown": %q}`, named, strings.Repeat("Words. ", map[string]int{"long": 2000, "short": 1}[r.Prompt()]))
			})
			giveBack := w.spendMemory(memory.Parsing)
			w.write(ana, "", "", "long")
			w.awaitWaiters(1)
			w.write(ben, "", "", "short")
			w.eventually("the short one", func() bool { return sentOut(w) == 1 })
			w.awaitWaiters(1)
			giveBack()
			w.settle()
			equal(t, "sent out", sentOut(w), 2)
		})
	}
}
