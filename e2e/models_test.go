package e2e

import (
	"maps"
	"testing"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeopenai"
)

func TestAConversationGoesOnAfterAChangeOfProvider(t *testing.T) {
	other := fakeopenai.New()
	t.Cleanup(other.Close)
	other.Script(func(r fakeopenai.Request) fakeopenai.Reply {
		if r.Step() == 0 && r.Contains("milk") {
			return fakeopenai.Calls(fakeopenai.Call("todo", `{"action": "add", "text": "eggs"}`), fakeopenai.Call("todo", `{"action": "add", "text": "flour"}`))
		}
		return fakeopenai.Say("Added.")
	})
	w := newWorld(t, settings{"OPENAI_BASE_URL": other.URL, "OPENAI_MODEL": fakeopenai.Model, "OPENAI_API_KEY": fakeopenai.Key})
	w.use(ana, "todo", `{"action": "add", "text": "milk"}`)
	equal(t, "requests caused by stray settings", len(other.Requests()), 0)

	maps.Copy(w.env, settings{"CHIEF_PROVIDER": "openai"})
	w.restart()
	has(t, w.dm(ana, "and the rest").Text, "Added.", "eggs", "flour")
	equal(t, "violations", len(other.Violations()), 0)

	delete(w.env, "CHIEF_PROVIDER")
	w.restart()
	w.script(say("Back."))
	equal(t, "the answer", w.dm(ana, "thanks").Text, "Back.")
	has(t, string(w.lastRequest().Raw), "and the rest")
}

func TestAnOverloadedModelFallsBackAndTheHistorySaysSo(t *testing.T) {
	w := newWorld(t)
	_, id := w.schedule(ana, dailyDigest)
	w.gemini.Script(func(r request) reply {
		switch {
		case r.Step() == 0:
			return call("todo", `{"action": "list"}`)
		case r.Model == fakegemini.Model:
			return fakegemini.Overloaded()
		}
		return say("Result.")
	})
	has(t, w.only(w.travel("2027-01-05 17:00")).Text, "Result.")
	has(t, w.command(ana, "show "+id).Text, "on time", fakegemini.FallbackModel)
}
