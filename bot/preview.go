package bot

import (
	"cmp"
	"context"
	"fmt"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/words"
)

// Previewer is a Source that can show an answer while it is being written.
type Previewer interface {
	// Preview goes on from run.Preview.
	Preview(ctx context.Context, run *ledger.Run, stage PreviewStore) Preview
}

// PreviewStore is what a Preview needs of storage.
type PreviewStore struct {
	// Save makes durable what a later attempt, or the answer, must know of the preview.
	Save func(ledger.Progress) error
	// Free reports whether all earlier messages have reached the run's place, so that a new one would be in order.
	Free func() (bool, error)
}

// Preview shows one attempt at a run. It is never the record: the answer's delivery is.
type Preview interface {
	// Show must not wait.
	Show(Signal)
	// Close returns what the answer's delivery goes on from.
	Close() ledger.Progress
}

// SignalKind is what a Signal reports.
type SignalKind string

// The kinds of signal.
const (
	Wrote    SignalKind = "text"        // Text is the next piece of the reply
	Withdrew SignalKind = "reset"       // the text so far is withdrawn
	Called   SignalKind = "tool_call"   // Text says what the call does
	Returned SignalKind = "tool_result" // the call has ended, and may have Failed
	Planned  SignalKind = "plan"
	Spent    SignalKind = "usage"
)

const maxResultShown = 500

// Signal is an event of a run, in words for people.
type Signal struct {
	Kind SignalKind `json:"kind"`
	Text string     `json:"text,omitempty"`
	// Call is the same for a call and its result, also across attempts.
	Call   string `json:"call,omitempty"`
	Tool   string `json:"tool,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	// Result is the beginning of what the call returned, or of why it failed. It is for the run's person alone.
	Result string      `json:"result,omitempty"`
	Plan   *core.Plan  `json:"plan,omitempty"`
	Usage  agent.Usage `json:"usage,omitzero"`
}

func signalOf(box *tools.Box, e agent.Event) (signal Signal, worthShowing bool) {
	switch e.Kind {

	case agent.Reset:
		return Signal{Kind: Withdrew}, true
	case agent.UsageReport:
		return Signal{Kind: Spent, Usage: e.Usage}, true
	case agent.ToolCall, agent.ToolResult:
		signal = Signal{Kind: Called, Text: box.Activity(*e.Call), Call: fmt.Sprintf("call-%d-%d", e.Step, e.CallIndex), Tool: e.Call.Name}
		if e.Result != nil {
			if plan := tools.EffectOf(*e.Result).Plan; plan != nil {
				return Signal{Kind: Planned, Plan: plan}, true
			}
			signal.Kind, signal.Failed = Returned, e.Result.Error != ""
			signal.Result = words.Cut(cmp.Or(e.Result.Error, string(e.Result.Output)), maxResultShown)
		}
		return signal, signal.Text != ""
	}
	return signal, false
}

// Step is a tool call.
type Step struct {
	Call   string      `json:"call" doc:"The same for a call and its result."`
	Tool   string      `json:"tool" example:"web_search"`
	Title  string      `json:"title" doc:"What the call does, in words."`
	Status core.Status `json:"status" enum:"in_progress,done,failed"`
	Result string      `json:"result,omitempty" doc:"The first 500 characters of what it returned, or of why it failed."`
}

// StepOf describes the call that a signal is about.
func StepOf(signal Signal) Step {
	step := Step{Call: signal.Call, Tool: signal.Tool, Title: signal.Text, Status: core.Complete, Result: signal.Result}
	switch {
	case signal.Kind == Called:
		step.Status = core.InProgress
	case signal.Failed:
		step.Status = core.Failed
	}
	return step
}

// Steps returns a run's stored calls, as far as they are worth showing, and its latest plan.
func (b *Bot) Steps(r storage.Reader, run *ledger.Run) (steps []Step, plan *core.Plan, err error) {
	turn, err := storedTurn(r, run)
	for n, stored := range turn.Steps {
		for i, call := range stored.Reply.Message.Calls() {
			signal, ok := signalOf(b.Tools, agent.Event{Kind: agent.ToolCall, Step: n, CallIndex: i, Call: &call, Result: stored.Results[i]})
			if signal.Kind == Called && !run.State.Open() {
				signal.Kind, signal.Failed, signal.Result = Returned, true, "The run ended before this did."
			}
			if ok && signal.Kind != Planned {
				steps = append(steps, StepOf(signal))
			}
		}
	}
	return steps, tools.OutcomeOf(turn.Steps).Plan, err
}
