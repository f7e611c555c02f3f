// Package agent runs a language model in a loop with tools, durably.
//
// Each reply is stored before its tools run, and each tool's writes are stored with its result.
// So a turn that was cut off anywhere can be resumed from its stored steps and repeats no effect.
// The loop never sleeps: waiting for a provider to recover is the caller's job.
package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Agent is a model with its instructions, tools and limits.
// Tx is the type of the transaction in which tools write.
type Agent[Tx any] struct {
	Model  Model
	System string
	Tools  []Tool[Tx]
	// Stop bounds the turn. Without it, the turn lasts until the model answers.
	Stop    Condition
	Journal Journal[Tx]
	Wording Wording
	// ToolTimeout bounds each tool's Run. Zero means one minute.
	ToolTimeout time.Duration
	// Review, if set, sees the steps with a would-be answer last, before that is saved.
	// An objection goes to the model, which carries on. A turn has at most one objection.
	Review func(ctx context.Context, steps []Step) (objection string, err error)
	// Shorten, if set, is told of a request that is too long. If it reports that Model will now send less, that is asked again.
	Shorten func(Request) bool
	// Assess, if set, gives each result its Effect before it is saved. A failed one comes with its mistake.
	Assess func(call Call, result Result, mistake error) any
	// OnEvent, if set, is called on the goroutine that called Run.
	OnEvent func(Event)
}

// Journal stores a turn's progress. n is the step's index in Turn.Steps.
// One Run never calls it concurrently.
type Journal[Tx any] interface {
	// SaveStep stores a step, without Results, before its tools run.
	SaveStep(ctx context.Context, n int, step Step) error
	// SaveResult calls produce and stores its result in one transaction.
	// If produce fails, SaveResult rolls back and returns that error.
	SaveResult(ctx context.Context, n, call int, produce func(Tx) (Result, error)) error
}

// Wording is what the loop itself says to the model. Details follow where noted.
type Wording struct {
	WrapUp       string // a limit is reached: answer now
	UnknownTool  string // followed by the names of the tools
	BadArguments string // followed by what is wrong
	TimedOut     string // followed by the time allowed
	Crashed      string // the tool panicked
	Interrupted  string // a call of an earlier turn never finished; see Wording.Messages
}

// ErrSuperseded is for a Model or a Journal to end Run with, because a message must be added to the turn first.
// The reply that was being written is withdrawn.
var ErrSuperseded = errors.New("a later message must be read first")

// Run continues the turn until the model answers or Stop ends it.
// It returns the turn as far as it is stored, also beside an error.
func (a *Agent[Tx]) Run(ctx context.Context, turn Turn) (Turn, error) {
	turn.Steps = slices.Clone(turn.Steps)
	if n := len(turn.Steps) - 1; n >= 0 && len(turn.Steps[n].unfinished()) > 0 {
		a.emit(Event{Kind: StepStart, Step: n})
		if err := a.finishStep(ctx, n, &turn.Steps[n]); err != nil {
			return turn, err
		}
	}
	for {
		verdict := a.verdict(turn.Steps)
		if verdict == End {
			return turn, nil
		}
		n := len(turn.Steps)
		a.emit(Event{Kind: StepStart, Step: n})
		step, err := a.nextStep(ctx, turn, verdict == WrapUp)
		if errors.Is(err, ErrSuperseded) {
			a.emit(Event{Kind: Reset, Step: n})
		}
		if err != nil {
			return turn, err
		}
		turn.Steps = append(turn.Steps, step)
		if err := a.finishStep(ctx, n, &turn.Steps[n]); err != nil {
			return turn, err
		}
	}
}

func (a *Agent[Tx]) verdict(steps []Step) Verdict {
	switch {
	case len(steps) == 0:
		return Continue
	case steps[len(steps)-1].Final():
		return End
	case a.Stop == nil:
		return Continue
	}
	return a.Stop(steps)
}

// nextStep asks the model, has an answer reviewed, and saves the step.
func (a *Agent[Tx]) nextStep(ctx context.Context, turn Turn, wrapUp bool) (Step, error) {
	n := len(turn.Steps)
	req, err := a.request(ctx, turn, wrapUp)
	if err != nil {
		return Step{}, err
	}
	reply, err := a.generate(ctx, n, req)
	if err != nil {
		return Step{}, err
	}
	step := Step{Reply: reply}
	if step.Objection, err = a.review(ctx, turn.Steps, step); err != nil {
		return Step{}, fmt.Errorf("review the answer: %w", err)
	}
	if step.Objection != "" {
		a.emit(Event{Kind: Reset, Step: n})
	}
	if err := a.Journal.SaveStep(ctx, n, step); err != nil {
		return Step{}, fmt.Errorf("save step %d: %w", n, err)
	}
	return step, nil
}

func (a *Agent[Tx]) review(ctx context.Context, earlier []Step, step Step) (string, error) {
	objected := slices.ContainsFunc(earlier, func(s Step) bool { return s.Objection != "" })
	if a.Review == nil || objected || !step.Final() {
		return "", nil
	}
	return a.Review(ctx, append(slices.Clip(earlier), step))
}

func (a *Agent[Tx]) finishStep(ctx context.Context, n int, step *Step) error {
	if err := a.runCalls(ctx, n, step); err != nil {
		return err
	}
	a.emit(Event{Kind: StepFinish, Step: n})
	return nil
}
