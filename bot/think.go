package bot

import (
	"cmp"
	"context"
	"errors"
	"time"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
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

// Think runs the agent from the run's last stored step until it has an answer. If the
// run must end with finish_task, unfinished is the prompt that objects to any other end.
func (b *Bot) Think(ctx context.Context, run *ledger.Run, person core.Person, history []ledger.Turn, unfinished string) (agent.Turn, error) {
	if b.Model == nil {
		return agent.Turn{}, errNoModel
	}
	var turn agent.Turn
	r := b.Store.Read(ctx)
	err := r.Together(
		func(r storage.Reader) error { return b.awaitModel(r, run) },
		func(r storage.Reader) (err error) { turn, err = storedTurn(r, run); return err },
	)
	if err != nil {
		return turn, err
	}
	model, err := b.modelFor(ctx, run, person, history, turn)
	if err != nil {
		return turn, err
	}
	session := b.Tools.Open(r, run, person)
	session.Helper, session.Watching = b.helper(session), unfinished != ""
	view := b.watch(ctx, session)
	defer view.close()
	record := framing{journal{session}, session, model.frame}
	loop := agent.Agent[*storage.Tx]{
		Model:       model,
		Shorten:     model.shorten,
		System:      b.system,
		Tools:       session.Tools(model.frame, false),
		Stop:        agent.Any(steered, agent.MaxTokens(maxRunTokens), agent.Repeated(maxRepeats)),
		Journal:     record,
		Assess:      session.Assess,
		Wording:     b.wording,
		ToolTimeout: tools.Timeout,
		Review: func(ctx context.Context, steps []agent.Step) (string, error) {
			claim, err := b.unfounded(b.Store.Read(ctx), run, agent.Turn{Prompt: turn.Prompt, Steps: steps})
			if objection := cmp.Or(unfinished, claim.Objection); err == nil && objection != "" {
				return b.Prompts.Render(objection, nil)
			}
			return "", err
		},
		OnEvent: func(e agent.Event) { b.logEvent(run, e); view.show(e) },
	}
	if err := b.attend(r, run, &loop); err != nil {
		return turn, err
	}
	ctx, cancel := context.WithTimeout(ctx, maxAttempt)
	defer cancel()
	turn, err = loop.Run(ctx, turn)
	switch run.Exposed = session.Exposed(); {
	case err == nil:
		return turn, nil
	case errors.Is(err, agent.ErrSuperseded):
		err = cmp.Or(record.saveFrame(ctx), err)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = core.Refusef("It took more than %.0f minutes.", maxAttempt.Minutes())
	}
	return turn, cutOff{err, view.text.String()}
}

// modelFor returns the model as one attempt at a run uses it.
func (b *Bot) modelFor(ctx context.Context, run *ledger.Run, person core.Person, turns []ledger.Turn, turn agent.Turn) (m fitted, err error) {
	m = fitted{bot: b, frame: new(run.Frame), place: run.Place}
	if n := len(turn.Steps); n > 0 && turn.Steps[n-1].Added != nil {
		m.frame.Tools = nil // The message may bring a table, or take back a draft.
	}
	if len(turns) > 0 {
		m.frame.LastTurn = turns[len(turns)-1].ID
	}
	if m.history, err = exchanges(turns, run.Place.Thread); err != nil {
		return m, err
	} else if m.history, err = b.thin(m.history, threadBytes); err != nil {
		return m, err
	}
	turn.History = flatten(m.history)
	media, err := b.chooseMedia(ctx, run, &turn)
	m.Model = withMedia{meter{b, run, person}, b.Store, media}
	return m, err
}

// steered ends a run that a tool has ended, and gives one with a plan more steps.
func steered(steps []agent.Step) agent.Verdict {
	switch outcome := tools.OutcomeOf(steps); {
	case outcome.Ending != nil || outcome.Moved:
		return agent.End
	case outcome.Plan != nil:
		return agent.MaxSteps(maxPlanSteps)(steps)
	}
	return agent.MaxSteps(maxSteps)(steps)
}

// logEvent records what was refused, but not why: the reason can quote the person.
func (b *Bot) logEvent(run *ledger.Run, e agent.Event) {
	if e.Kind == agent.ToolResult && e.Result.Error != "" {
		b.Log.Info("a tool call was refused or failed", "run", run.ID, "task", run.TaskID, "tool", e.Result.Name)
	}
}
