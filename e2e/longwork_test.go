package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"chief/e2e/fakegemini"
)

func planned(first, second, title string) reply {
	return call("plan", `{"goal": "Offsite", "steps": [{"title": "Find venues", "status": %q}, {"title": %q, "status": %q}]}`, first, title, second)
}

func TestAPlanIsTickedOffAndSurvivesARestart(t *testing.T) {
	w := newWorld(t)
	steps := []reply{
		planned("in_progress", "pending", "Ask for prices"), planned("done", "failed", "Ask for prices"),
		planned("done", "done", "Read price lists"), call("finish_task", `{"summary": "The barn is best."}`),
	}
	reached, _ := w.hold(2, func(r request) reply { return steps[r.Step()].WithTokens(100) })
	w.write(ana, "", "", "plan the offsite")
	w.waitFor(reached)
	w.flow("the steps", func() bool { return len(w.slack.Posts()) > 0 && len(w.slack.Posts()[0].Cards) == 3 })
	equal(t, "cards", cards(w.slack.Posts()[0]), "Plan: Offsite = complete\nFind venues = complete\nAsk for prices = error")

	w.stop()
	w.gemini.Script(func(r request) reply {
		if r.Step() == 2 && !strings.Contains(r.Results()[0].Output, `{"status":"failed","title":"Ask for prices"}`) {
			t.Error("the stored plan is not in the request")
		}
		return steps[r.Step()].WithTokens(100)
	})
	w.start()
	has(t, w.finished().Text, "The barn is best.", "✓ Find venues", "✓ Read price lists")
	has(t, w.command(ana, "usage").Text, "400 tokens in 4 model calls")
}

func isHelper(r request) bool { return strings.Contains(r.System, "You research one question") }

func TestHelpersWorkInParallelAndOneFailureLosesNothing(t *testing.T) {
	w := newWorld(t)
	w.dm(ana, "my secret is hunter2")
	var together sync.WaitGroup
	together.Add(5)
	w.gemini.Script(func(r request) reply {
		switch {
		case !isHelper(r) && r.Step() == 0:
			return call("delegate", `{"tasks": ["a", "b", "c", "d", "e"]}`).WithTokens(10)
		case !isHelper(r):
			return say("Summary.").WithTokens(10)
		case r.Step() > 0:
			return say("found " + r.Prompt() + ": " + r.Results()[0].Error).WithTokens(10)
		}
		together.Done()
		together.Wait()
		if r.Contains("hunter2") || slices.ContainsFunc(r.Tools, func(name string) bool {
			return !slices.Contains([]string{"web_search", "read_page", "find", "read_slack", "recall"}, name)
		}) {
			t.Errorf("a helper got too much: %v", r.Tools)
		}
		if r.Prompt() == "c" {
			return fakegemini.Fail(400, "no")
		}
		return call("delegate", `{"tasks": ["deeper"]}`).WithTokens(10)
	})
	equal(t, "the answer", w.dm(ana, "research").Text, "Summary.")
	has(t, w.lastResult().Output, "found a: That tool is not available", "found b", "found d", "found e", `"error"`)
	has(t, w.command(ana, "usage").Text, "11 model calls")

	_, result := w.use(ana, "delegate", `{"tasks": ["1", "2", "3", "4", "5", "6"]}`)
	has(t, result.Error, "1 to 5")
}

func TestHelpersStopWithTheirParent(t *testing.T) {
	w := newWorld(t)
	var started, ended sync.WaitGroup
	started.Add(2)
	ended.Add(2)
	w.gemini.Script(func(r request) reply {
		if isHelper(r) {
			started.Done()
			<-r.Context.Done()
			ended.Done()
		}
		return call("delegate", `{"tasks": ["a", "b"]}`)
	})
	w.write(ana, "", "", "research")
	started.Wait()
	w.write(ana, "", "", "stop")
	has(t, w.finished().Text, "Stopped.")
	ended.Wait()
}

func TestHelpersSpendTheAskersBudget(t *testing.T) {
	w := newWorld(t, settings{"CHIEF_DAILY_TOKENS": "1000"})
	w.gemini.Script(func(r request) reply {
		if isHelper(r) {
			return call("recall", `{"query": %q}`, fmt.Sprint("q", r.Step())).WithTokens(600)
		}
		return call("delegate", `{"tasks": ["a"]}`).WithTokens(10)
	})
	has(t, w.dm(ana, "research").Text, "today's budget")
	equal(t, "model calls", len(w.gemini.Requests()), 3)
}
