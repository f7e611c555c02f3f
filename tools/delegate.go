package tools

import (
	"context"
	"strings"
	"sync"

	"chief/agent"
	"chief/core"
	"chief/words"
)

const (
	delegateName = "delegate"
	maxHelpers   = 5
	maxFinding   = 12_000
)

var delegate = spec{name: delegateName, doing: "Researching in parallel", bind: typed((*Session).delegate)}

// Helper runs a sub-agent with a fresh context and the given tools. Its error is a sentence for the model.
type Helper func(ctx context.Context, instructions string, tools []Tool) (agent.Turn, error)

type delegateInput struct {
	Tasks []string `json:"tasks"`
}

type finding struct {
	Findings string        `json:"findings,omitempty"`
	Error    string        `json:"error,omitempty"`
	Sources  []core.Source `json:"sources,omitempty"`
}

func (s *Session) delegate(ctx context.Context, in delegateInput) (commit, error) {
	if len(in.Tasks) == 0 || len(in.Tasks) > maxHelpers {
		return nil, core.Refusef("Give from 1 to %d tasks.", maxHelpers)
	}
	findings := make([]finding, len(in.Tasks))
	var helpers sync.WaitGroup
	for i, instructions := range in.Tasks {
		helpers.Go(func() { findings[i] = s.research(ctx, instructions) })
	}
	helpers.Wait()
	return output(findings), ctx.Err()
}

func (s *Session) research(ctx context.Context, instructions string) finding {
	if strings.TrimSpace(instructions) == "" {
		return finding{Error: "The task was empty."}
	}
	select { // Several calls in one step share the limit.
	case s.helpersAtWork <- struct{}{}:
		defer func() { <-s.helpersAtWork }()
	case <-ctx.Done():
		return finding{}
	}
	turn, err := s.helper(ctx, instructions, s.tools(func(tool spec) bool { return tool.readOnly }))
	found := finding{Sources: OutcomeOf(turn.Steps).Sources}
	if err != nil {
		found.Error = err.Error()
	} else {
		found.Findings = words.Cut(turn.Answer(), maxFinding)
	}
	return found
}
