package bot

import (
	"context"
	"errors"
	"time"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/tools"
)

// The limits on one run. At the first three the model must answer with what it has.
const (
	maxSteps     = 24
	maxPlanSteps = 60 // in place of maxSteps, once there is a plan
	maxRunTokens = 600_000
	maxRepeats   = 3
	maxAttempt   = 30 * time.Minute
)

var errNoModel = &agent.Error{Kind: agent.Lasting, Message: "No model is set up; whoever runs chief can add one with GEMINI_API_KEY. " +
	"Commands and plain reminders, such as “remind me tomorrow at 9am to call Sam”, work without it."}

// think runs the agent from the run's last stored step until it has an answer.
func (b *Bot) think(ctx context.Context, run *storage.Run, person core.Person, history []agent.Message) (agent.Turn, error) {
	if b.Model == nil {
		return agent.Turn{}, errNoModel
	}
	turn, err := storedTurn(b.Store.Read(ctx), run)
	if err != nil {
		return turn, err
	}
	turn.History = history
	if err := b.attachMedia(ctx, run, &turn); err != nil {
		return turn, err
	}
	show, endPreview := b.preview(ctx, run)
	defer endPreview()
	loop := agent.Agent[*storage.Tx]{
		Model:       meter{b, run, person},
		System:      b.system,
		Tools:       b.Tools.Open(run, person, b.helper(run, person)),
		Stop:        agent.Any(tools.Ends, stepLimit, agent.MaxTokens(maxRunTokens), agent.Repeated(maxRepeats)),
		Journal:     journal{b.Store, run},
		Wording:     b.wording,
		ToolTimeout: tools.Timeout,
		Review: func(ctx context.Context, steps []agent.Step) (string, error) {
			return b.review(ctx, run, agent.Turn{Prompt: turn.Prompt, Steps: steps})
		},
		OnEvent: func(e agent.Event) { b.logEvent(run, e); show(e) },
	}
	ctx, cancel := context.WithTimeout(ctx, maxAttempt)
	defer cancel()
	turn, err = loop.Run(ctx, turn)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = core.Refusef("It took more than %.0f minutes.", maxAttempt.Minutes())
	}
	return turn, err
}

func stepLimit(steps []agent.Step) agent.Verdict {
	if tools.Planned(steps) {
		return agent.MaxSteps(maxPlanSteps)(steps)
	}
	return agent.MaxSteps(maxSteps)(steps)
}

// review objects to an answer that would break chief's promise.
func (b *Bot) review(ctx context.Context, run *storage.Run, turn agent.Turn) (string, error) {
	if run.Firing.Spec.Mode == storage.Watch {
		return b.Prompts.Render("unfinished_watch", nil)
	}
	if claims, err := falseClaim(b.Store.Read(ctx), run, turn, tools.OutcomeOf(turn.Steps)); err != nil || !claims {
		return "", err
	}
	return b.Prompts.Render("nothing_scheduled", nil)
}

// logEvent records what was refused, but not why: the reason can quote the person.
func (b *Bot) logEvent(run *storage.Run, e agent.Event) {
	if e.Kind == agent.ToolResult && e.Result.Error != "" {
		b.Log.Info("a tool call was refused or failed", "run", run.ID, "task", run.TaskID, "tool", e.Result.Name)
	}
}
