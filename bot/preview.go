package bot

import (
	"cmp"
	"context"
	"fmt"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/tools"
	"chief/words"
)

// Previewer is a Source that can show an answer while it is being written.
type Previewer interface {
	// Preview goes on from run.Preview.
	Preview(ctx context.Context, run *storage.Run, stage Stage) Preview
}

// Stage is what a Preview needs of storage.
type Stage struct {
	// Save makes durable what a later attempt, or the answer, must know of the preview.
	Save func(storage.Progress) error
	// Free reports whether all earlier messages have reached the run's place, so that a new one would be in order.
	Free func() (bool, error)
}

// Preview shows one attempt at a run. It is never the record: the answer's delivery is.
type Preview interface {
	// Show must not wait.
	Show(Signal)
	// Close returns what the answer's delivery goes on from.
	Close() storage.Progress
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

// preview starts showing a run where its surface can. The caller must call end before it ends the run.
func (b *Bot) preview(ctx context.Context, run *storage.Run) (show func(agent.Event), end func()) {
	surface, ok := b.Sources[run.Place.Surface].(Previewer)
	if !ok || run.Kind != storage.MessageRun {
		return func(agent.Event) {}, func() {}
	}
	lasting, place := context.WithoutCancel(ctx), run.Place
	preview := surface.Preview(ctx, run, Stage{
		Save: func(shown storage.Progress) error {
			return b.Store.Write(lasting, func(tx *storage.Tx) error { return tx.SavePreview(run, shown) })
		},
		Free: func() (bool, error) {
			sending, err := b.Store.Read(lasting).Sending(place)
			return !sending, err
		},
	})
	show = func(e agent.Event) {
		if signal, ok := signalOf(e); ok {
			preview.Show(signal)
		}
	}
	return show, func() { run.Preview = preview.Close() }
}

func signalOf(e agent.Event) (signal Signal, worthShowing bool) {
	switch e.Kind {
	case agent.TextDelta:
		return Signal{Kind: Wrote, Text: e.Text}, true
	case agent.Reset:
		return Signal{Kind: Withdrew}, true
	case agent.UsageReport:
		return Signal{Kind: Spent, Usage: e.Usage}, true
	case agent.ToolCall, agent.ToolResult:
		signal = Signal{Kind: Called, Text: tools.Activity(*e.Call), Call: fmt.Sprintf("call-%d-%d", e.Step, e.CallIndex), Tool: e.Call.Name}
		if e.Result != nil {
			if plan, ok := tools.PlanIn(*e.Result); ok {
				return Signal{Kind: Planned, Plan: &plan}, true
			}
			signal.Kind, signal.Failed = Returned, e.Result.Error != ""
			signal.Result = words.Cut(cmp.Or(e.Result.Error, string(e.Result.Output)), maxResultShown)
		}
		return signal, signal.Text != ""
	}
	return signal, false
}

// Trace tells from a run's stored steps what it has done: for each call that is worth showing, its latest signal.
func Trace(r storage.Reader, run *storage.Run) ([]Signal, error) {
	if len(run.Prompt) == 0 {
		return nil, nil
	}
	turn, err := storedTurn(r, run)
	if err != nil {
		return nil, err
	}
	var signals []Signal
	for n, step := range turn.Steps {
		for i, call := range step.Reply.Message.Calls() {
			if signal, ok := signalOf(agent.Event{Kind: agent.ToolCall, Step: n, CallIndex: i, Call: &call, Result: step.Results[i]}); ok {
				signals = append(signals, signal)
			}
		}
	}
	return signals, nil
}
