package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"

	"chief/agent"
)

var errCrash = errors.New("crash")

// tx collects the writes of one transaction.
type tx struct{ writes []string }

type (
	tool   = agent.Tool[*tx]
	commit = agent.Commit[*tx]
)

// journal keeps a turn as JSON, as a database would. Its failAt-th write fails.
type journal struct {
	steps          []agent.Step
	writes         []string
	writeN, failAt int
}

func (j *journal) crashes() bool {
	j.writeN++
	return j.writeN == j.failAt
}

func (j *journal) SaveStep(_ context.Context, n int, step agent.Step) error {
	if n != len(j.steps) || len(step.Results) > 0 {
		return fmt.Errorf("step %d with %d results saved after %d steps", n, len(step.Results), len(j.steps))
	}
	if j.crashes() {
		return errCrash
	}
	step.Results = make([]*agent.Result, len(step.Reply.Message.Calls()))
	j.steps = append(j.steps, viaJSON(step))
	return nil
}

func (j *journal) SaveResult(_ context.Context, n, call int, produce func(*tx) (agent.Result, error)) error {
	var t tx
	result, err := produce(&t)
	if err != nil {
		return fmt.Errorf("rolled back: %w", err)
	}
	if j.crashes() {
		return errCrash
	}
	j.steps[n].Results[call] = viaJSON(&result)
	j.writes = append(j.writes, t.writes...)
	return nil
}

func viaJSON[T any](v T) T {
	var copied T
	data, err := json.Marshal(v)
	if err = errors.Join(err, json.Unmarshal(data, &copied)); err != nil {
		panic(err)
	}
	return copied
}

// answer is a scripted outcome of one request.
type answer struct {
	parts []agent.Part
	err   error
}

func say(text string) answer { return answer{parts: []agent.Part{{Text: text}}} }

// calls takes pairs of a tool's name and its arguments.
func calls(pairs ...string) answer {
	var a answer
	for pair := range slices.Chunk(pairs, 2) {
		call := agent.Call{ID: fmt.Sprint("c", len(a.parts)), Name: pair[0], Args: json.RawMessage(pair[1])}
		a.parts = append(a.parts, agent.Part{Call: &call})
	}
	return a
}

func failWith(kind agent.Kind) answer { return answer{err: &agent.Error{Kind: kind, Message: "no"}} }

// fixture is an agent whose model gives the scripted answers in turn, for 10 tokens each.
type fixture struct {
	agent.Agent[*tx]
	journal  *journal
	script   []answer
	requests []agent.Request
	events   []agent.Event
}

func newFixture(script ...answer) *fixture {
	f := &fixture{journal: &journal{}, script: script}
	f.Agent = agent.Agent[*tx]{
		Model: f, Journal: f.journal, Tools: []tool{noteTool()},
		OnEvent: func(e agent.Event) { f.events = append(f.events, e) },
		Wording: agent.Wording{
			WrapUp: "WRAP", UnknownTool: "UNKNOWN", BadArguments: "BAD",
			TimedOut: "SLOW", Crashed: "CRASHED", Interrupted: "CUT",
		},
	}
	return f
}

func (f *fixture) Generate(_ context.Context, req agent.Request, onText func(string)) (agent.Reply, error) {
	f.requests = append(f.requests, req)
	if len(f.script) == 0 {
		return agent.Reply{}, errors.New("unexpected request")
	}
	next := f.script[0]
	f.script = f.script[1:]
	message := agent.Message{Role: agent.Assistant, Parts: next.parts}
	if text := message.Text(); text != "" {
		onText(text)
	}
	return agent.Reply{Message: message, Usage: agent.Usage{Input: 7, Output: 3}}, next.err
}

// resume runs the turn from whatever the journal holds.
func (f *fixture) resume(ctx context.Context) (agent.Turn, error) {
	return f.Run(ctx, agent.Turn{Prompt: agent.Text(agent.User, "hello"), Steps: viaJSON(f.journal.steps)})
}

func (f *fixture) mustRun(t *testing.T) agent.Turn {
	t.Helper()
	turn, err := f.resume(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return turn
}

func (f *fixture) count(kind agent.EventKind) int {
	return len(slices.DeleteFunc(slices.Clone(f.events), func(e agent.Event) bool { return e.Kind != kind }))
}

func (f *fixture) lastMessage(request int) agent.Message {
	messages := f.requests[request].Messages
	return messages[len(messages)-1]
}

type note struct {
	Text string `json:"text"`
}

func noteTool() tool {
	return agent.NewTool("note", "", nil, func(_ context.Context, in note) (commit, error) { return write(in.Text), nil })
}

func write(text string) commit {
	return func(t *tx) (any, error) {
		t.writes = append(t.writes, text)
		return text, nil
	}
}

// plainTool returns a tool without arguments.
func plainTool(name string, run func(context.Context) (commit, error)) tool {
	return agent.NewTool(name, "", nil, func(ctx context.Context, _ struct{}) (commit, error) { return run(ctx) })
}
