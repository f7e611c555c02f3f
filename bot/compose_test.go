package bot

import (
	"strings"
	"testing"

	"chief/agent"
	"chief/core"
)

func TestOnlyTextThatSaysNothingMoreIsAnAnnouncement(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			"", "Sure!", "On it.", "One moment...", "Let me check.", "OK, I'll look that up.", "Got it. Let’s see.", "First I need to read the page.",
			"I'm checking your tasks.", "I am now searching the web.", "I'm going to look.", "Searching…", "Checking.", "Looking that up.",
			"Setting the reminder now.", "Checking if the shop is open.", "Here is what I will run:",
		},
		false: {
			"Paris is the capital of France.", "It costs $40. Let me save that.", "Sure, the meeting is at 4.", "Okayama is in Japan.", "Right now it is 14:00.",
			"Opening hours are 9 to 5.", "Checking accounts cost nothing there.", "Working from home is allowed on Fridays.",
			"I'm missing the figures for March.", "I'm seeing three overdue invoices.", "Voy a buscarlo.", "Let me " + strings.Repeat("really ", 40) + "check.",
		},
	} {
		for _, text := range texts {
			if announces(text) != want {
				t.Errorf("%q: want %t", text, want)
			}
		}
	}
}

func TestAllThatTheModelWroteForItsReadersIsKeptOnce(t *testing.T) {
	step := func(parts ...agent.Part) agent.Step {
		return agent.Step{Reply: agent.Reply{Message: agent.Message{Parts: parts}}}
	}
	says := func(text string) agent.Step { return step(agent.Part{Text: text}) }
	call := agent.Part{Call: &agent.Call{Name: "todo"}}
	calls := func(text string) agent.Step { return step(agent.Part{Text: text}, call) }
	refused := says("Done.")
	refused.Objection = "Nothing was stored."
	for name, c := range map[string]struct {
		steps  []agent.Step
		ending *core.Ending
		want   string
	}{
		"no steps":               {},
		"an answer":              {steps: []agent.Step{says("Four.")}, want: "Four."},
		"an announcement":        {steps: []agent.Step{calls("Let me check."), calls(""), says("Four.")}, want: "Four."},
		"a remark beside a call": {steps: []agent.Step{calls(" It is Paris.\n"), says("Added.")}, want: "It is Paris.\n\nAdded."},
		"a remark made twice":    {steps: []agent.Step{calls("It is Paris."), calls("It is Paris."), says("Added.")}, want: "It is Paris.\n\nAdded."},
		"a remark in the answer": {steps: []agent.Step{calls("It is Paris."), says("Added. It is Paris.")}, want: "Added. It is Paris."},
		"cut off at a remark":    {steps: []agent.Step{calls("It is Paris.")}, want: "It is Paris."},
		"cut off announcing":     {steps: []agent.Step{calls("Let me check.")}},
		"a thought":              {steps: []agent.Step{step(agent.Part{Text: "She seems rushed.", Thought: true}, call), says("Added.")}, want: "Added."},
		"a refused answer":       {steps: []agent.Step{refused, says("I could not.")}, want: "I could not."},
		"only a refused answer":  {steps: []agent.Step{refused}},
		"an ending":              {[]agent.Step{calls("Prices fell.")}, &core.Ending{Summary: "Buy now."}, "Prices fell.\n\nBuy now."},
	} {
		if got := written(c.steps, core.Outcome{Ending: c.ending}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
