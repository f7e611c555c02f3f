// Package tools is what the agent can do. A tool is a file here, a prompt of
// the same name, and a line in the list below.
//
// No tool sends anything. It does its slow work, and returns a commit whose
// writes, deliveries among them, are stored together with its result.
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
	"chief/tools/knowledge"
	"chief/tools/mcp"
	"chief/tools/page"
	"chief/tools/search"
)

// registry is filled by init because delegate, which is in it, also reads it.
var registry []spec

func init() {
	registry = []spec{
		webSearch,
		readPage,
		createDocument,
		sendEmail,
		sendSlack,
		find,
		readSlack,
		scheduleTask,
		manageTask,
		todos,
		remember,
		recall,
		transformTable,
		findTools,
		useTool,
		plan,
		delegate,
		continuePrivately,
		finishTask,
	}
}

// Tool is a tool whose writes go to chief's storage.
type Tool = agent.Tool[*storage.Tx]

type commit = agent.Commit[*storage.Tx]

// output is the commit of a tool that writes nothing.
func output(v any) commit { return agent.Output[*storage.Tx](v) }

// spec declares a tool.
type spec struct {
	name string
	// doing says what a call does, for whoever is watching.
	doing string
	// readOnly tools are also given to sub-agents.
	readOnly bool
	// offered says whether a run gets the tool. Nil means always.
	offered func(*Session) bool
	// snapshot describes the state that the tool manages, if any.
	snapshot func(*Session, storage.Reader) (string, error)
	bind     binder
}

type binder func(s *Session, name string, prompt prompts.Tool) Tool

// Box holds what tools work with.
type Box struct {
	Store   *storage.Store
	Prompts *prompts.Set
	Pages   *page.Reader
	// The rest are nil or false where they are not configured.
	Search    *search.Engine
	Knowledge *knowledge.Index
	Connected *mcp.Servers
	Directory Directory
	Mail      bool

	described map[string]prompts.Tool
}

// Prepare reads the tools' prompts. It must be called once, before Open.
func (b *Box) Prepare() (err error) {
	limits := struct{ MaxLinks, MaxHelpers int }{maxLinks, maxHelpers}
	b.described = map[string]prompts.Tool{}
	for _, tool := range registry {
		if b.described[tool.name], err = b.Prompts.Tool(tool.name, limits); err != nil {
			return err
		}
	}
	return nil
}

// Session is the tools of one run.
type Session struct {
	*Box
	run   *storage.Run
	actor core.Actor

	helper        Helper
	helpersAtWork chan struct{}
}

// Open returns the tools that a run may use. One that is not configured or not allowed is absent.
func (b *Box) Open(run *storage.Run, person core.Person, helper Helper) []Tool {
	s := b.session(run, person)
	s.helper, s.helpersAtWork = helper, make(chan struct{}, maxHelpers)
	return append(s.tools(func(spec) bool { return true }), s.fewConnected()...)
}

func (b *Box) session(run *storage.Run, person core.Person) *Session {
	return &Session{Box: b, run: run, actor: run.Actor(person)}
}

func (s *Session) tools(wanted func(spec) bool) []Tool {
	var offered []spec
	var tools []Tool
	for _, tool := range registry {
		if wanted(tool) && (tool.offered == nil || tool.offered(s)) {
			offered = append(offered, tool)
			tools = append(tools, tool.bind(s, tool.name, s.described[tool.name]))
		}
	}
	// The state is one block, so one tool carries it for all.
	tools[0].Snapshot = func(ctx context.Context) (string, error) { return s.state(s.Store.Read(ctx), offered) }
	return tools
}

func (s *Session) state(r storage.Reader, offered []spec) (string, error) {
	person := s.actor.Person
	data := struct {
		Now, Zone, Name string
		Private         bool
		Sections        []string
	}{r.Now.In(person.Location()).Format("Monday 2006-01-02T15:04"), person.Zone, person.Name, s.actor.Audience().Private(), nil}
	for _, tool := range offered {
		if tool.snapshot == nil {
			continue
		}
		section, err := tool.snapshot(s, r)
		if err != nil {
			return "", err
		} else if section != "" {
			data.Sections = append(data.Sections, section)
		}
	}
	return s.Prompts.Render("situation", data)
}

// live reports whether a person asked just now, as opposed to a task falling due.
func (s *Session) live() bool { return s.run.Kind != storage.TaskRun }

// typed makes a tool of a method whose argument is the tool's input.
func typed[In any](run func(*Session, context.Context, In) (commit, error)) binder {
	return func(s *Session, name string, prompt prompts.Tool) Tool {
		return lenient(agent.NewTool(name, prompt.Description, prompt.Arguments, func(ctx context.Context, in In) (commit, error) {
			return correctable(run(s, ctx, in))
		}))
	}
}

// correctable hands the refusals of a call, and of its commit, back to the model.
func correctable(write commit, err error) (commit, error) {
	if err != nil {
		return nil, forModel(err)
	}
	return func(tx *storage.Tx) (any, error) {
		output, err := write(tx)
		if err = forModel(err); err != nil && !agent.IsMistake(err) && !storage.IsOutage(err) {
			slog.Error("a tool could not store its work", "error", err) // Trying again would not help.
			err = agent.Mistakef("Nothing was stored or sent, because of a fault in chief. Tell the person.")
		}
		return output, err
	}, nil
}

// lenient takes a lone string where a list is wanted. Its meaning is plain, and a correction would cost a step.
func lenient(tool Tool) Tool {
	run := tool.Run
	tool.Run = func(ctx context.Context, args json.RawMessage) (commit, error) {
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

// forModel hands a refusal back to the model. Any other error ends the attempt, and the run is retried.
func forModel(err error) error {
	if refusal, ok := errors.AsType[core.Refusal](err); ok {
		return agent.Mistakef("%s", refusal)
	}
	return err
}

// refuse turns the error of an engine, which is written for its reader, into a refusal.
func refuse(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return core.Refusal(err.Error())
}

// Timeout bounds one call of a tool. It is meant for sub-agents; the engines have shorter limits of their own.
const Timeout = 10 * time.Minute
