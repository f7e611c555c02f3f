package agent_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"chief/agent"
)

// The Gemini SDK starts a goroutine as it loads, before any test.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m, goleak.IgnoreCurrent()) }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestTurnRunsToolsThenAnswers(t *testing.T) {
	f := newFixture(calls("note", `{"text":"a"}`), say("done"))
	turn := f.mustRun(t)

	equal(t, "answer", turn.Answer(), "done")
	equal(t, "writes", f.journal.writes, []string{"a"})
	equal(t, "result", *f.lastMessage(1).Parts[0].Result, agent.Result{ID: "c0", Name: "note", Output: []byte(`"a"`)})
	var events []string
	for _, e := range f.events {
		events = append(events, fmt.Sprint(e.Step, " ", e.Kind))
	}
	equal(t, "events", events, []string{
		"0 step_start", "0 usage", "0 tool_call", "0 tool_result", "0 step_finish",
		"1 step_start", "1 text_delta", "1 usage", "1 step_finish",
	})

	equal(t, "answer of a finished turn", f.mustRun(t).Answer(), "done")
	equal(t, "requests", len(f.requests), 2)
}

func TestCrashAtAnyWriteRepeatsAndLosesNoEffect(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		var script []answer
		var want []string
		for range 1 + random.IntN(4) {
			var pairs []string
			for range 1 + random.IntN(12) {
				want = append(want, fmt.Sprint(len(want)))
				pairs = append(pairs, "note", fmt.Sprintf(`{"text":%q}`, want[len(want)-1]))
			}
			script = append(script, calls(pairs...))
		}
		script = append(script, say("done"))

		f := newFixture(script...)
		f.journal.failAt = 1 + random.IntN(len(want)+len(script))
		if _, err := f.resume(t.Context()); !errors.Is(err, errCrash) {
			t.Fatalf("first run: %v, want the crash", err)
		}
		f.script = script[len(f.journal.steps):]
		equal(t, "answer", f.mustRun(t).Answer(), "done")
		equal(t, "writes", f.journal.writes, want)
	}
}

func TestOnlyTheLatestSnapshotIsSent(t *testing.T) {
	f := newFixture(calls("note", `{"text":"a"}`), say("done"))
	f.Tools = append(f.Tools, tool{}, tool{Snapshot: func(context.Context) (string, error) { return "noon", nil }})
	f.Tools[0].Snapshot = func(context.Context) (string, error) { return fmt.Sprint(f.journal.writes), nil }
	turn := f.mustRun(t)

	equal(t, "first prompt", f.requests[0].Messages[0].Parts, []agent.Part{{Text: "[]\n\nnoon"}, {Text: "hello"}})
	equal(t, "second prompt", f.requests[1].Messages[0].Parts, []agent.Part{{Text: "[a]\n\nnoon"}, {Text: "hello"}})
	equal(t, "kept prompt", agent.Wording{}.Messages(turn)[0], agent.Text(agent.User, "hello"))
}

func TestLimitsMakeTheModelAnswer(t *testing.T) {
	for name, limit := range map[string]agent.Condition{
		"steps":    agent.MaxSteps(2),
		"tokens":   agent.MaxTokens(20),
		"repeated": agent.Any(agent.MaxSteps(9), agent.Repeated(2)),
	} {
		t.Run(name, func(t *testing.T) {
			disobedient := calls("note", `{"text":"never"}`)
			chatty := answer{parts: append(say("so far").parts, disobedient.parts...)}
			f := newFixture(calls("note", `{"text":"a"}`), calls("note", `{"x":null, "text": "a"}`), disobedient, chatty)
			f.Stop = limit
			turn := f.mustRun(t)

			equal(t, "answer", turn.Steps[2].Reply.Message, agent.Text(agent.Assistant, "so far"))
			equal(t, "writes", f.journal.writes, []string{"a", "a"})
			equal(t, "NoCalls", []bool{f.requests[1].NoCalls, f.requests[2].NoCalls}, []bool{false, true})
			equal(t, "parts", len(f.lastMessage(2).Parts), 1)
			equal(t, "note", f.lastMessage(2).Parts[0].Result.Note, "WRAP")
			equal(t, "kept note", turn.Steps[1].Results[0].Note, "")
		})
	}
}

func TestTurnEndsOnceAConditionSaysSo(t *testing.T) {
	f := newFixture(calls("note", `{}`), calls("note", `{"text":"a"}`))
	noted := func(steps []agent.Step) agent.Verdict {
		if steps[len(steps)-1].Results[0].Error == "" {
			return agent.End
		}
		return agent.Continue
	}
	f.Stop = agent.Any(noted, agent.MaxSteps(2))
	equal(t, "steps", len(f.mustRun(t).Steps), 2)
	equal(t, "steps after resuming", len(f.mustRun(t).Steps), 2)
}

func TestGarbledRepliesAreDiscarded(t *testing.T) {
	onlyThoughts := answer{parts: []agent.Part{{Text: "hm", Thought: true}}}
	f := newFixture(failWith(agent.Garbled), onlyThoughts, say("done"))
	turn := f.mustRun(t)

	equal(t, "stored steps", len(f.journal.steps), 1)
	equal(t, "retried request", f.requests[2], f.requests[0])
	equal(t, "resets", f.count(agent.Reset), 2)
	equal(t, "tokens", turn.Steps[0].Reply.Usage.Total(), 30)
}

func TestModelFailuresEndTheRun(t *testing.T) {
	for kind, requests := range map[agent.Kind]int{agent.Garbled: 3, agent.Passing: 1, agent.Blocked: 1, agent.Quota: 1, agent.Lasting: 1} {
		f := newFixture(failWith(kind), failWith(kind), failWith(kind), say("too late"))
		_, err := f.resume(t.Context())
		if failure, ok := errors.AsType[*agent.Error](err); !ok || failure.Kind != kind {
			t.Errorf("got %v, want a %s error", err, kind)
		}
		equal(t, "requests", len(f.requests), requests)
		equal(t, "usage reports", f.count(agent.UsageReport), requests)
		equal(t, "stored steps", len(f.journal.steps), 0)
	}
}

func TestReviewObjectsOnceEvenAcrossARestart(t *testing.T) {
	f := newFixture(say("noted"), failWith(agent.Passing), calls("note", `{"text":"a"}`), say("now noted"))
	var reviewed []string
	f.Review = func(_ context.Context, steps []agent.Step) (string, error) {
		reviewed = append(reviewed, agent.Turn{Steps: steps}.Answer())
		return "nothing was stored", nil
	}
	cut, err := f.resume(t.Context())
	if err == nil || cut.Answer() != "" {
		t.Fatalf("got answer %q and error %v, want only an error", cut.Answer(), err)
	}
	turn := f.mustRun(t)

	equal(t, "reviewed", reviewed, []string{"noted"})
	equal(t, "objection", f.lastMessage(2), agent.Text(agent.User, "nothing was stored"))
	equal(t, "resets", f.count(agent.Reset), 1)
	equal(t, "answer", turn.Answer(), "now noted")
	equal(t, "history without the refused answer", len(agent.Wording{}.Messages(turn)), 4)
}

func TestWrapUpFollowsAnObjection(t *testing.T) {
	f := newFixture(say("noted"), say("not noted"))
	f.Stop = agent.MaxSteps(1)
	f.Review = func(context.Context, []agent.Step) (string, error) { return "untrue", nil }
	equal(t, "answer", f.mustRun(t).Answer(), "not noted")
	equal(t, "last message", f.lastMessage(1).Text(), "untrue\n\nWRAP")
}
