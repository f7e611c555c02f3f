// Package tools is the kit for declaring what the agent can do. A tool is a Spec in a feature, and a
// prompt of the same name. The packages below are the engines that tools work with.
//
// No tool sends anything. It does its slow work, and returns a commit whose
// writes, deliveries among them, are stored together with its result and its effect.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"time"

	"chief/agent"
	"chief/core"
	"chief/prompts"
	"chief/storage"
	"chief/when"
)

// Tool is a tool whose writes go to chief's storage.
type Tool = agent.Tool[*storage.Tx]

// Commit makes a tool's writes, and returns what the model is shown.
type Commit = agent.Commit[*storage.Tx]

// Output is the commit of a tool that writes nothing.
func Output(v any) Commit { return agent.Output[*storage.Tx](v) }

// With is an output whose call came to more than its Spec says.
func With(output any, effect core.Effect) any { return agent.Annotated{Output: output, Effect: effect} }

// Spec declares a tool. What it leaves out is the safe choice.
type Spec struct {
	Name string
	// Doing says what a call does, for whoever is watching. Without it, calls are not shown.
	Doing string
	// Needs is the grant without which a run does not get the tool. Offered, if set, must agree too.
	Needs   core.Need
	Offered func(*Session) bool
	// HasWork, if set, keeps the tool back while nothing is stored that it could work on.
	HasWork func(storage.Reader, core.Actor) (bool, error)
	// Later says whether Offered may come to agree while the run is under way. The tool joins the requests once it does.
	Later func(*Session) bool
	// Withholds names the arguments that are of no use in a run. The model is not shown them.
	Withholds func(*Session) []string
	// Act is what a call sets out to change, if anything. The person is told when that is refused.
	Act func(s *Session, args json.RawMessage) core.Act
	// Inside is set if no result can hold outside text.
	Inside bool
	// Fleeting is set if a result is for its own run alone: it enters neither history nor recall, and is not kept.
	Fleeting bool
	// Looks is set if the tool looks at the world, as a watch must. ReadOnly ones are also given to sub-agents.
	Looks, ReadOnly bool
	// State describes what the tool manages, as a run begins.
	State func(*Session, storage.Reader) (string, error)
	// Limits fill in the tool's prompt.
	Limits any
	Bind   Binder
}

// Binder makes a run's tool.
type Binder func(s *Session, name string, prompt prompts.Tool) Tool

// Does is the Spec.Act of a tool whose calls all do one thing, except those whose action only reads.
func Does(act core.Act, reading ...string) func(*Session, json.RawMessage) core.Act {
	return func(_ *Session, args json.RawMessage) core.Act {
		var in struct{ Action string }
		if json.Unmarshal(args, &in) == nil && slices.Contains(reading, in.Action) {
			return core.Act{}
		}
		return act
	}
}

// Unattended is the Spec.Withholds for arguments that need a person to be there.
func Unattended(arguments ...string) func(*Session) []string {
	return func(s *Session) []string {
		if s.Run.Attended() {
			return nil
		}
		return arguments
	}
}

// Typed makes a tool of a function whose last argument is the tool's input. In its texts, people have names and not ids.
func Typed[In any](run func(context.Context, *Session, In) (Commit, error)) Binder {
	return func(s *Session, name string, prompt prompts.Tool) Tool {
		tool := Verbatim(run)(s, name, prompt)
		call := tool.Run
		tool.Run = func(ctx context.Context, args json.RawMessage) (Commit, error) {
			return call(ctx, s.namedArguments(args))
		}
		return tool
	}
}

// Verbatim is Typed for a tool that needs its texts just as the model wrote them.
func Verbatim[In any](run func(context.Context, *Session, In) (Commit, error)) Binder {
	return func(s *Session, name string, prompt prompts.Tool) Tool {
		return lenient(agent.NewTool(name, prompt.Description, prompt.Arguments, func(ctx context.Context, in In) (Commit, error) {
			return run(ctx, s, in)
		}))
	}
}

// correctable hands the refusals of a tool's calls, and of their commits, back to the model.
func correctable(tool Tool) Tool {
	run := tool.Run
	tool.Run = func(ctx context.Context, args json.RawMessage) (Commit, error) {
		write, err := run(ctx, args)
		return func(tx *storage.Tx) (any, error) {
			output, err := write(tx)
			if err = forModel(err); err != nil && !agent.IsMistake(err) && !storage.IsOutage(err) && !errors.Is(err, context.Canceled) {
				slog.Error("a tool could not store its work", "error", err) // Trying again would not help.
				err = agent.Mistakef("Nothing was stored or sent, because of a fault in chief. Tell the person.")
			}
			return output, err
		}, forModel(err)
	}
	return tool
}

// forModel hands a refusal back to the model. Any other error ends the attempt, and the run is retried.
func forModel(err error) error {
	if core.IsRefusal(err) {
		return agent.Mistakef("%w", err)
	}
	return err
}

// lenient takes a lone string where a list is wanted. Its meaning is plain, and a correction would cost a step.
func lenient(tool Tool) Tool {
	run := tool.Run
	tool.Run = func(ctx context.Context, args json.RawMessage) (Commit, error) {
		var fields map[string]json.RawMessage
		if json.Unmarshal(args, &fields) != nil {
			return run(ctx, args)
		}
		for name, value := range fields {
			if want := tool.Schema.Properties[name]; want != nil && want.Type == "array" && value[0] == '"' && len(value) > 2 {
				fields[name] = slices.Concat([]byte("["), value, []byte("]"))
			}
		}
		args, err := json.Marshal(fields)
		if err != nil {
			return nil, err
		}
		return run(ctx, args)
	}
	return tool
}

// Refuse turns the error of an engine, which is written for its reader, into a refusal.
func Refuse(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	} else if errors.Is(err, when.ErrPast) {
		return core.Refusal(err.Error() + ". Do not pick another time: ask the person which they mean.")
	}
	return core.Refusal(err.Error())
}

// Timeout bounds one call of a tool. It is meant for sub-agents; the engines have shorter limits of their own.
const Timeout = 10 * time.Minute

// AwaitingApproval tells the model that its call is held.
const AwaitingApproval = "not in effect: waiting for the person's approval"

// Held is the output of a call that makes a message.
type Held struct {
	Status     string   `json:"status"`
	ApprovalID string   `json:"approval_id,omitempty"`
	Withdrawn  []string `json:"withdrawn_drafts,omitempty"`
}
