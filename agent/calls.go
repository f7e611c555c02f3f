package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

const (
	maxParallelCalls   = 8
	defaultToolTimeout = time.Minute
)

// outcome is what a tool's Run returned.
type outcome[Tx any] struct {
	commit Commit[Tx]
	err    error
}

// runCalls runs the step's unfinished calls in parallel and commits them in call order,
// so that their effects do not depend on which was fastest.
func (a *Agent[Tx]) runCalls(ctx context.Context, n int, step *Step) error {
	calls, unfinished := step.Reply.Message.Calls(), step.unfinished()
	if len(unfinished) == 0 {
		return nil
	}
	results := make([]*Result, len(calls))
	copy(results, step.Results)
	step.Results = results

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	slots := make(chan struct{}, maxParallelCalls)
	outcomes := make([]chan outcome[Tx], len(calls))
	for _, i := range unfinished {
		a.emit(Event{Kind: ToolCall, Step: n, CallIndex: i, Call: &calls[i]})
		outcomes[i] = make(chan outcome[Tx], 1)
		go func() {
			slots <- struct{}{}
			outcomes[i] <- a.runCall(ctx, calls[i])
			<-slots
		}()
	}
	for _, i := range unfinished {
		result, err := a.save(ctx, n, i, calls[i], <-outcomes[i])
		if err != nil {
			return fmt.Errorf("tool %s: %w", calls[i].Name, err)
		}
		results[i] = &result
		a.emit(Event{Kind: ToolResult, Step: n, CallIndex: i, Call: &calls[i], Result: &result})
	}
	return nil
}

// runCall runs a call's tool. One that outlasts its time is abandoned, which is safe because
// its Commit never runs.
func (a *Agent[Tx]) runCall(ctx context.Context, call Call) outcome[Tx] {
	if err := ctx.Err(); err != nil {
		return outcome[Tx]{err: err}
	}
	i := slices.IndexFunc(a.Tools, func(tool Tool[Tx]) bool { return tool.Name == call.Name })
	if i < 0 {
		return outcome[Tx]{err: Mistakef("%s %s", a.Wording.UnknownTool, a.toolNames())}
	}

	// A timer rather than a deadline: the Commit may still use ctx after waiting for its turn.
	timeout := cmp.Or(a.ToolTimeout, defaultToolTimeout)
	timedOut := Mistakef("%s (%s)", a.Wording.TimedOut, timeout)
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(timeout, func() { cancel(timedOut) })

	done := make(chan outcome[Tx], 1)
	go func() {
		var out outcome[Tx]
		defer func() { done <- out }()
		defer a.contain(ctx, call, &out.err)
		out.commit, out.err = a.Tools[i].Run(ctx, call.Args)
	}()
	var out outcome[Tx]
	select {
	case out = <-done:
	case <-ctx.Done():
		out.err = ctx.Err()
	}
	if !timer.Stop() {
		return outcome[Tx]{err: timedOut}
	}
	return out
}

// save stores a call's result: the output of its Commit, or the mistake that it made.
func (a *Agent[Tx]) save(ctx context.Context, n, i int, call Call, out outcome[Tx]) (Result, error) {
	var result Result
	err := out.err
	if err == nil && ctx.Err() == nil {
		err = a.Journal.SaveResult(ctx, n, i, func(tx Tx) (Result, error) {
			result, out.err = a.commit(ctx, call, out.commit, tx)
			return result, out.err
		})
		if err == nil {
			return result, nil
		}
	}
	// Whatever a tool makes of being cancelled is not its result: it runs again on resume.
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if !IsMistake(out.err) {
		return Result{}, err
	}
	result = a.assessed(call, call.failed(a.explain(out.err)), out.err)
	return result, a.Journal.SaveResult(ctx, n, i, func(Tx) (Result, error) { return result, nil })
}

func (a *Agent[Tx]) commit(ctx context.Context, call Call, commit Commit[Tx], tx Tx) (_ Result, err error) {
	defer a.contain(ctx, call, &err)
	output, err := commit(tx)
	if err != nil {
		return Result{}, err
	}
	annotated, ok := output.(Annotated)
	if ok {
		output = annotated.Output
	}
	encoded, err := json.Marshal(output)
	return a.assessed(call, Result{ID: call.ID, Name: call.Name, Output: encoded, Effect: annotated.Effect}, nil), err
}

func (a *Agent[Tx]) assessed(call Call, result Result, mistake error) Result {
	if a.Assess != nil {
		result.Effect = a.Assess(call, result, mistake)
	}
	return result
}

// contain, when deferred, turns a tool's panic into a mistake. The cause goes to the log alone.
func (a *Agent[Tx]) contain(ctx context.Context, call Call, err *error) {
	if cause := recover(); cause != nil {
		slog.ErrorContext(ctx, "tool panicked", "tool", call.Name, "cause", cause, "stack", string(debug.Stack()))
		*err = Mistakef("%s (%s)", a.Wording.Crashed, call.Name)
	}
}

func (a *Agent[Tx]) explain(mistake error) string {
	if errors.As(mistake, new(argumentError)) {
		return a.Wording.BadArguments + " " + mistake.Error()
	}
	return mistake.Error()
}

func (a *Agent[Tx]) toolNames() string {
	names := make([]string, len(a.Tools))
	for i, tool := range a.Tools {
		names[i] = tool.Name
	}
	return strings.Join(names, ", ")
}
