package bot

import (
	"context"
	"errors"
	"time"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
)

// The limits on sub-agents. The time of one is within the tools' own limit, so that a slow one cannot lose the others' findings.
const (
	// MaxHelpers is how many work at once for one run.
	MaxHelpers      = 5
	maxHelperSteps  = 10
	maxHelperTokens = 200_000
	maxHelperTime   = tools.Timeout - 2*time.Minute
)

// helper returns how a run's sub-agents work. They spend the run's budget, and end with its context.
func (b *Bot) helper(s *tools.Session) func(context.Context, string) (string, core.Outcome, error) {
	atWork, door := make(chan struct{}, MaxHelpers), make(chan struct{}, 1)
	return func(ctx context.Context, instructions string) (string, core.Outcome, error) {
		select { // Several calls in one step share the limit.
		case atWork <- struct{}{}:
			defer func() { <-atWork }()
		case <-ctx.Done():
			return "", core.Outcome{}, ctx.Err()
		}
		model := fitted{Model: patient{meter{b, s.Run, s.Actor.Person}, door}, bot: b, frame: &ledger.Frame{}}
		loop := agent.Agent[*storage.Tx]{
			Model:       model,
			Shorten:     model.shorten,
			System:      b.helperSystem,
			Tools:       s.Tools(model.frame, true),
			Assess:      s.Assess,
			Stop:        agent.Any(agent.MaxSteps(maxHelperSteps), agent.MaxTokens(maxHelperTokens), agent.Repeated(maxRepeats)),
			Journal:     scratch{s},
			Wording:     b.wording,
			ToolTimeout: maxHelperTime,
		}
		ctx, cancel := context.WithTimeout(ctx, maxHelperTime)
		defer cancel()
		turn := agent.Turn{Prompt: agent.Text(agent.User, instructions)}
		err := core.Contain(func() (err error) {
			turn, err = loop.Run(ctx, turn)
			return err
		})
		switch _, spent := errors.AsType[*budgetSpent](err); {
		case err == nil, spent:
		case ctx.Err() != nil:
			err = core.Refusal("The helper ran out of time.")
		default:
			b.Log.Warn("a sub-agent failed", "run", s.Run.ID, "error", err)
			err = core.Refusal(diagnose(err).Reason)
		}
		return turn.Answer(), tools.OutcomeOf(turn.Steps), err
	}
}

// scratch is the journal of a sub-agent. It keeps no steps: a sub-agent only
// reads, so after a crash it can start again. What its tools learn about addresses is stored.
type scratch struct{ *tools.Session }

func (scratch) SaveStep(context.Context, int, agent.Step) error { return nil }

func (s scratch) SaveResult(ctx context.Context, _, _ int, produce func(*storage.Tx) (agent.Result, error)) error {
	return s.Store.WriteIn(ctx, s.Run.Scope(), func(tx *storage.Tx) error {
		_, err := produce(tx)
		return err
	})
}
