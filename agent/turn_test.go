package agent_test

import (
	"slices"
	"testing"

	"chief/agent"
)

// cutTurn has three calls: one done, one timed out and one never finished.
func cutTurn(prompt string) agent.Turn {
	parts := slices.Concat(say("looking").parts, calls("a", "{}", "b", "{}", "c", "{}").parts)
	parts[1].Signature = []byte("signature")
	return agent.Turn{Prompt: agent.Text(agent.User, prompt), Steps: []agent.Step{{
		Reply:   agent.Reply{Message: agent.Message{Role: agent.Assistant, Parts: parts}},
		Results: []*agent.Result{{ID: "c0", Name: "a", Output: []byte("1")}, {ID: "c1", Name: "b", Error: "slow"}},
	}}}
}

func TestHistoryAnswersEveryCall(t *testing.T) {
	turn := cutTurn("go")
	equal(t, "fallback", *agent.Wording{}.Messages(turn)[2].Parts[2].Result, agent.Result{ID: "c2", Name: "c", Error: "interrupted"})
	equal(t, "worded", agent.Wording{Interrupted: "CUT"}.Messages(turn)[2].Parts[2].Result.Error, "CUT")
}
