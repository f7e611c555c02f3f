package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"chief/agent"
	"chief/agent/gemini"
	"chief/agent/openai"
	"chief/e2e/fakegemini"
	"chief/e2e/fakeopenai"
)

// move is a reply that either fake can give.
type move struct {
	text   string
	deltas []string
	hold   chan struct{} // after the first of the deltas
	notes  []string      // the arguments of calls of the note tool
	fault  string
}

// seen is a request as either fake read it.
type seen struct {
	system   string
	tools    []string
	noCalls  bool
	results  []fakegemini.Result
	contains func(string) bool
}

// provider is an adapter whose fake makes the move of each step in turn.
type provider struct {
	agent.Model
	name     string
	requests func() []seen
	close    func()
}

type connector func(t *testing.T, moves ...move) provider

var adapters = map[string]connector{"gemini": connectGemini, "openai": connectOpenAI, "responses": connectResponses}

func (m move) wait(ctx context.Context) func(int) {
	return func(int) {
		select {
		case <-m.hold:
		case <-ctx.Done():
		}
	}
}

func (m move) forGemini(ctx context.Context) fakegemini.Reply {
	var calls []fakegemini.FunctionCall
	for _, args := range m.notes {
		calls = append(calls, fakegemini.Call("note", args))
	}
	reply := fakegemini.Calls(calls...).WithText(m.text).WithTokens(500)
	if m.deltas != nil {
		reply = fakegemini.Stream(m.deltas, m.wait(ctx))
	}
	return map[string]fakegemini.Reply{
		"": reply, "cut": reply.Cut(), "overloaded": fakegemini.Overloaded(), "limited": fakegemini.RateLimited(7 * time.Second),
		"quota": fakegemini.OutOfQuota(), "filtered": fakegemini.Finish("SAFETY"), "long": fakegemini.Finish("MAX_TOKENS").WithText(m.text),
		"denied": fakegemini.Fail(403, "Not for "+fakegemini.Key), "overflow": fakegemini.TooLong(),
	}[m.fault]
}

func (m move) forOpenAI(ctx context.Context) fakeopenai.Reply {
	var calls []fakeopenai.FunctionCall
	for _, args := range m.notes {
		calls = append(calls, fakeopenai.Call("note", args))
	}
	reply := fakeopenai.Calls(calls...).WithText(m.text).WithTokens(500)
	if m.deltas != nil {
		reply = fakeopenai.Stream(m.deltas, m.wait(ctx))
	}
	return map[string]fakeopenai.Reply{
		"": reply, "cut": reply.Cut(), "overloaded": fakeopenai.Overloaded(), "limited": fakeopenai.RateLimited(7 * time.Second),
		"quota": fakeopenai.OutOfQuota(), "filtered": fakeopenai.Finish("content_filter"), "long": fakeopenai.Finish("length").WithText(m.text),
		"denied": fakeopenai.Fail(403, "Not for "+fakeopenai.Key), "overflow": fakeopenai.TooLong(),
	}[m.fault]
}

func connectGemini(t *testing.T, moves ...move) provider {
	t.Helper()
	server := fakegemini.New()
	t.Cleanup(func() { server.Close(); equal(t, "violations", server.Violations(), nil) })
	server.Script(func(r fakegemini.Request) fakegemini.Reply { return moves[r.Step()].forGemini(r.Context) })
	model, err := gemini.New(t.Context(), gemini.Config{APIKey: fakegemini.Key, Model: fakegemini.Model, BaseURL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return provider{model, fakegemini.Model, func() (all []seen) {
		for _, r := range server.Requests() {
			all = append(all, seen{r.System, r.Tools, r.NoCalls, r.Results(), r.Contains})
		}
		return all
	}, server.Close}
}

func connectOpenAI(t *testing.T, moves ...move) provider {
	t.Helper()
	return connectService(t, fakeopenai.Service{}, "", moves)
}

func connectResponses(t *testing.T, moves ...move) provider {
	t.Helper()
	return connectService(t, fakeopenai.OpenAI, "/responses", moves)
}

func connectService(t *testing.T, service fakeopenai.Service, route string, moves []move) provider {
	t.Helper()
	server := fakeopenai.NewAs(service)
	t.Cleanup(func() { server.Close(); equal(t, "violations", server.Violations(), nil) })
	server.Script(func(r fakeopenai.Request) fakeopenai.Reply { return moves[r.Step()].forOpenAI(r.Context) })
	model := openai.New(openai.Config{APIKey: fakeopenai.Key, Model: fakeopenai.Model, BaseURL: server.URL + route})
	return provider{model, fakeopenai.Model, func() (all []seen) {
		for _, r := range server.Requests() {
			var results []fakegemini.Result
			for _, result := range r.Results() {
				results = append(results, fakegemini.Result(result))
			}
			all = append(all, seen{r.System, r.Tools, r.NoCalls, results, r.Contains})
		}
		return all
	}, server.Close}
}

func hello() agent.Request {
	return agent.Request{Messages: []agent.Message{agent.Text(agent.User, "hello")}}
}

var twoNotes = move{text: "Noting.", notes: []string{`{"text":"Zoë & 李"}`, `{"text":7}`}}

func TestEveryAdapter(t *testing.T) {
	for name, scenario := range map[string]func(*testing.T, connector){
		"streams text":                streamsText,
		"runs parallel calls":         runsParallelCalls,
		"sends files":                 sendsFiles("image/png", "application/pdf"),
		"sends audio":                 sendsFiles("audio/mpeg", "audio/wav"),
		"keeps truncated text":        keepsTruncatedText,
		"classifies failures":         classifiesFailures,
		"stops when cancelled":        stopsWhenCancelled,
		"takes over from any other":   takesOver,
		"reads an untidy history":     readsUntidyHistory,
		"survives a server that left": survivesNoServer,
	} {
		for adapter, connect := range adapters {
			if adapter == "responses" && name == "sends audio" {
				continue // That API takes none.
			}
			t.Run(adapter+" "+name, func(t *testing.T) { scenario(t, connect) })
		}
	}
}

func streamsText(t *testing.T, connect connector) {
	hold := make(chan struct{})
	p := connect(t, move{deltas: []string{"Hel", "lo"}, hold: hold})
	var deltas []string
	reply, err := p.Generate(t.Context(), hello(), func(delta string) {
		if deltas = append(deltas, delta); len(deltas) == 1 {
			close(hold)
		}
	})
	equal(t, "error", err, nil)
	equal(t, "deltas", deltas, []string{"Hel", "lo"})
	equal(t, "text", reply.Message.Text(), "Hello")
	equal(t, "model", reply.Model, p.name)
}

func runsParallelCalls(t *testing.T, connect connector) {
	p, f := connect(t, twoNotes, move{text: "Done."}), newFixture()
	f.Model, f.System, f.Stop = p, "Be brief.", agent.MaxSteps(1)
	turn := f.mustRun(t)
	equal(t, "answer", turn.Answer(), "Done.")
	equal(t, "writes", f.journal.writes, []string{"Zoë & 李"})
	equal(t, "usage", turn.Steps[0].Reply.Usage, agent.Usage{Input: 450, Output: 50})

	last := p.requests()[1]
	equal(t, "system", last.system, "Be brief.")
	equal(t, "tools", last.tools, []string{"note"})
	equal(t, "told to answer", last.noCalls && last.contains("WRAP"), true)
	equal(t, "outcomes", []bool{last.results[0].Output != "", strings.HasPrefix(last.results[1].Error, "BAD")}, []bool{true, true})
}

func sendsFiles(kinds ...string) func(*testing.T, connector) {
	return func(t *testing.T, connect connector) {
		for _, kind := range kinds {
			p, req := connect(t, move{text: "Seen."}), hello()
			req.Messages[0].Parts = append(req.Messages[0].Parts, agent.Part{File: &agent.File{MIME: kind, Data: []byte("data!!")}})
			_, err := p.Generate(t.Context(), req, nil)
			equal(t, "error", err, nil)
			equal(t, kind+" sent", p.requests()[0].contains("ZGF0YSEh"), true)
		}
	}
}

func keepsTruncatedText(t *testing.T, connect connector) {
	reply, err := connect(t, move{text: "Once upon", fault: "long"}).Generate(t.Context(), hello(), nil)
	if err != nil || !reply.Truncated || reply.Message.Text() != "Once upon" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func modelFailure(t *testing.T, err error) *agent.Error {
	t.Helper()
	failure, ok := errors.AsType[*agent.Error](err)
	if !ok {
		t.Fatalf("got %v, want an *agent.Error", err)
	}
	return failure
}

func classifiesFailures(t *testing.T, connect connector) {
	for fault, kind := range map[string]agent.Kind{
		"": agent.Garbled, "long": agent.Garbled, "cut": agent.Passing, "overloaded": agent.Passing, "limited": agent.Passing,
		"quota": agent.Quota, "filtered": agent.Blocked, "denied": agent.Lasting, "overflow": agent.TooLong,
	} {
		_, err := connect(t, move{fault: fault}).Generate(t.Context(), hello(), nil)
		failure := modelFailure(t, err)
		equal(t, "kind of "+fault, failure.Kind, kind)
		equal(t, "delay of "+fault, failure.RetryAfter, map[string]time.Duration{"limited": 7 * time.Second}[fault])
		equal(t, "key in "+fault, strings.Contains(err.Error(), "-key-"), false)
	}
}

func stopsWhenCancelled(t *testing.T, connect connector) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := connect(t, move{deltas: []string{"a", "b"}}).Generate(ctx, hello(), func(string) { cancel() })
	equal(t, "cancelled", errors.Is(err, context.Canceled), true)
}

// takesOver changes the provider in the middle of a turn, and back for the next turn.
func takesOver(t *testing.T, connect connector) {
	for name, other := range adapters {
		before := other(t, twoNotes, move{fault: "quota"})
		after := connect(t, move{}, twoNotes, move{text: "Done."})
		if before.name == after.name {
			continue
		}
		f := newFixture()
		f.Model, f.Stop = before, agent.MaxSteps(2)
		_, err := f.resume(t.Context())
		equal(t, "failure of "+name, modelFailure(t, err).Kind, agent.Quota)

		f.Model = after
		turn := f.mustRun(t)
		equal(t, "answer", turn.Answer(), "Done.")
		equal(t, "requests", len(after.requests()), 2)
		equal(t, "results carried over", len(after.requests()[0].results), 2)
		equal(t, "told to answer", after.requests()[1].contains("WRAP"), true)

		reply, err := before.Generate(t.Context(), agent.Request{Messages: append(viaJSON(agent.Wording{}.Messages(turn)), hello().Messages...)}, nil)
		equal(t, "error on the way back", err, nil)
		equal(t, "calls on the way back", len(reply.Message.Calls()), 2)
	}
}

func readsUntidyHistory(t *testing.T, connect connector) {
	call := agent.Part{Call: &agent.Call{Name: "note"}}
	result := agent.Part{Result: &agent.Result{Name: "note", Output: json.RawMessage(`"https://a.test/?b\u0026c"`)}}
	p := connect(t, move{}, move{text: "Fine."})
	reply, err := p.Generate(t.Context(), agent.Request{NoCalls: true, Messages: []agent.Message{
		agent.Text(agent.User, "one"), agent.Text(agent.Assistant, ""), agent.Text(agent.User, "two"),
		agent.Text(agent.Assistant, "a report"), agent.Text(agent.Assistant, "another"), agent.Text(agent.User, "three"),
		{Role: agent.Assistant, Model: "retired", Parts: []agent.Part{{Text: "musing", Thought: true, Signature: []byte("old")}, call, call}},
		{Role: agent.User, Parts: []agent.Part{result, result}},
	}}, nil)
	equal(t, "error", err, nil)
	equal(t, "answer", reply.Message.Text(), "Fine.")
	sent := p.requests()[0]
	equal(t, "result", sent.results[1], fakegemini.Result{Name: "note", Output: `"https://a.test/?b&c"`})
	equal(t, "kept, and dropped", []bool{sent.contains("one"), sent.contains("a report"), sent.contains("musing")}, []bool{true, true, false})
}

func survivesNoServer(t *testing.T, connect connector) {
	p := connect(t)
	p.close()
	_, err := p.Generate(t.Context(), hello(), nil)
	equal(t, "kind", modelFailure(t, err).Kind, agent.Passing)
}
