package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"chief/agent"
	"chief/core"
	"chief/prompts"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// Box holds the tools of all features, and what they all work with.
type Box struct {
	Store   *storage.Store
	Prompts *prompts.Set
	// Directory is nil, and Mail false, where they are not configured.
	Directory Directory
	Mail      bool
	// Authorise returns a person of a surface who may use chief, and stores them. The kernel sets it.
	Authorise func(ctx context.Context, surface, id string) (core.Person, error)
	// The kernel sets these. Inbox is nil if no feature has one, and Postbox if chief reads no mail.
	Desk    Desk
	Inbox   Inbox
	Postbox Postbox

	specs     []Spec
	found     []func(*Session) []Spec
	described map[string]prompts.Tool
}

// Add reads the prompts of some tools and puts them in the box. found, if not nil, returns more for each run.
func (b *Box) Add(specs []Spec, found func(*Session) []Spec) (err error) {
	if b.described == nil {
		b.described = map[string]prompts.Tool{}
	}
	for _, spec := range specs {
		if _, taken := b.described[spec.Name]; taken {
			return fmt.Errorf("two tools are called %s", spec.Name)
		} else if b.described[spec.Name], err = b.Prompts.Tool(spec.Name, spec.Limits); err != nil {
			return err
		}
	}
	if b.specs = append(b.specs, specs...); found != nil {
		b.found = append(b.found, found)
	}
	return nil
}

func specOf(specs []Spec, name string) (Spec, bool) {
	i := slices.IndexFunc(specs, func(spec Spec) bool { return spec.Name == name })
	if i < 0 {
		return Spec{Doing: "Using " + words.Line(name, 64), Inside: true}, false
	}
	return specs[i], true
}

// Activity says what a call does, in a few words for whoever is watching. It is empty for a call that is not worth showing.
func (b *Box) Activity(call agent.Call) string {
	spec, known := specOf(b.specs, call.Name)
	var args struct{ Query, URL, Title, Subject, Name, Action string }
	_ = json.Unmarshal(call.Args, &args) // Bad arguments are shown without any.
	if what := cmp.Or(args.Query, args.URL, args.Title, args.Subject, args.Name, args.Action); known && what != "" && spec.Doing != "" {
		return spec.Doing + ": " + words.Line(what, 100)
	}
	return spec.Doing
}

// Fleeting reports whether a tool's Spec says so.
func (b *Box) Fleeting(tool string) bool {
	spec, _ := specOf(b.specs, tool)
	return spec.Fleeting
}

// Session is the tools of one attempt at a run.
type Session struct {
	*Box
	Run   *ledger.Run
	Actor core.Actor
	// Reader is for deciding what to offer.
	Reader storage.Reader
	// Watching is set if the run must end by saying whether there is news.
	Watching bool
	// Helper runs a sub-agent with a fresh context and the tools that only read. Its error is a sentence for the model.
	Helper func(ctx context.Context, instructions string) (answer string, outcome core.Outcome, err error)

	all     []Spec
	pending fact[[]ledger.Approval]
	mailbox fact[bool]
	exposed atomic.Bool
	// fileKinds lists the kinds of file that the run can see.
	fileKinds fact[[]ledger.FileKind]
	// foundTable is set once a tool has brought one in since.
	foundTable atomic.Bool
}

// Open begins a session.
func (b *Box) Open(r storage.Reader, run *ledger.Run, person core.Person) *Session {
	s := &Session{Box: b, Run: run, Actor: run.Actor(r, person), Reader: r, all: b.specs}
	s.exposed.Store(run.Exposed || !run.Audience().Private()) // A room's notes, tasks and files may be anyone's.
	s.fileKinds.read = func(r storage.Reader) ([]ledger.FileKind, error) {
		visible, who := storage.Visible(s.Actor.Audience())
		return storage.Many[ledger.FileKind](r, `SELECT DISTINCT kind FROM files WHERE `+visible, who)
	}
	s.mailbox.read = func(r storage.Reader) (bool, error) {
		if b.Inbox == nil || !s.Actor.Audience().Private() {
			return false, nil
		}
		return b.Inbox.Connected(r, person.ID)
	}
	s.pending.read = func(r storage.Reader) ([]ledger.Approval, error) { return ledger.PendingApprovals(r, person.ID) }
	for _, find := range b.found {
		s.all = slices.Concat(s.all, find(s))
	}
	return s
}

// HasMailbox reports whether the run may look into a mailbox of its person's own.
func (s *Session) HasMailbox() bool {
	connected, err := s.mailbox.get(s.Reader)
	return connected || err != nil
}

// Pending lists the approvals that waited for the run's person when that was first asked.
func (s *Session) Pending() ([]ledger.Approval, error) { return s.pending.get(s.Reader) }

// Expose notes that the model is being shown outside text.
func (s *Session) Expose() { s.exposed.Store(true) }

// Exposed reports whether the model may have read outside text, and so may be doing what that told it to.
func (s *Session) Exposed() bool { return s.exposed.Load() }

// Guarded reports whether the model is exposed and sees private things too, so that nothing it writes may reach others unasked.
func (s *Session) Guarded() bool { return s.Exposed() && s.Actor.Audience().Private() }

// Tools returns what the run's grant allows, or of those the ones that only read. The offer and the state
// are noted in the frame when they are first worked out, and are kept to from then on.
func (s *Session) Tools(frame *ledger.Frame, readOnly bool) (tools []Tool) {
	offered := s.worthOffering(slices.DeleteFunc(slices.Clone(s.all), func(spec Spec) bool {
		return !s.Run.Grant.Allows(spec.Needs) || readOnly && !spec.ReadOnly
	}))
	if frame.Tools == nil {
		frame.Tools = s.offer(offered)
	}
	for _, spec := range offered {
		if withheld, ok := frame.Tools[spec.Name]; ok {
			tool := without(correctable(spec.Bind(s, spec.Name, s.described[spec.Name])), withheld)
			if spec.Later != nil {
				tool.Hidden = func() bool { return !spec.Offered(s) }
			}
			tools = append(tools, tool)
		}
	}
	if len(tools) > 0 { // The state is one block, so one tool carries it for all.
		tools[0].Snapshot = func(ctx context.Context) (string, error) {
			state, err := s.state(s.Store.Read(ctx), offered) // Read every time: a tool may have listed outside text that has come in since.
			frame.State = cmp.Or(frame.State, state)
			return frame.State, err
		}
	}
	return tools
}

// worthOffering reads all that the offer depends on in one go. What cannot be read keeps no tool back.
func (s *Session) worthOffering(specs []Spec) []Spec {
	reads := []func(storage.Reader) error{s.fileKinds.learn, s.mailbox.learn, s.pending.learn}
	useless := map[string]bool{}
	for _, spec := range specs {
		if spec.HasWork != nil {
			reads = append(reads, func(r storage.Reader) error {
				some, err := spec.HasWork(r, s.Actor)
				useless[spec.Name] = !some && err == nil
				return nil
			})
		}
	}
	_ = s.Reader.Together(reads...)
	return slices.DeleteFunc(specs, func(spec Spec) bool {
		return useless[spec.Name] || spec.Offered != nil && !spec.Offered(s) && (spec.Later == nil || !spec.Later(s))
	})
}

func (s *Session) offer(specs []Spec) map[string][]string {
	offer := map[string][]string{}
	for _, spec := range specs {
		if offer[spec.Name] = nil; spec.Withholds != nil {
			offer[spec.Name] = spec.Withholds(s)
		}
	}
	return offer
}

// without takes arguments out of what the model is shown of a tool. Its calls are checked as before.
func without(tool Tool, arguments []string) Tool {
	if len(arguments) == 0 {
		return tool
	}
	shown := *tool.Schema
	shown.Properties = maps.Clone(shown.Properties)
	for _, name := range arguments {
		delete(shown.Properties, name)
	}
	shown.PropertyOrder = slices.DeleteFunc(slices.Clone(shown.PropertyOrder), func(name string) bool { return slices.Contains(arguments, name) })
	tool.Schema = &shown
	return tool
}

func (s *Session) state(r storage.Reader, offered []Spec) (string, error) {
	person := s.Actor.Person
	local := func(t time.Time) string { return t.In(person.Location()).Format("Monday 2006-01-02T15:04") }
	data := struct {
		Now, Written, Zone, Name string
		Private                  bool
		Sections                 []string
	}{local(r.Now), local(s.Actor.Asked(r.Now)), person.Zone, person.Name, s.Actor.Audience().Private(), nil}
	var err error
	if data.Sections, err = s.sections(r, offered); err != nil {
		return "", err
	}
	// Asked last, so that it covers all that has been read.
	if exposed, err := ledger.Exposed(r, person.ID); err != nil {
		return "", err
	} else if exposed {
		s.Expose()
	}
	return s.Prompts.Render("situation", data)
}

func (s *Session) sections(r storage.Reader, offered []Spec) ([]string, error) {
	sections := make([]string, len(offered))
	var reads []func(storage.Reader) error
	for i, spec := range offered {
		if spec.State != nil {
			reads = append(reads, func(r storage.Reader) (err error) { sections[i], err = spec.State(s, r); return err })
		}
	}
	err := r.Together(reads...)
	return slices.DeleteFunc(sections, func(section string) bool { return section == "" }), err
}

// Assess works out a call's core.Effect from its tool's Spec and from what the tool added. It is for agent.Agent.
func (s *Session) Assess(call agent.Call, result agent.Result, mistake error) any {
	spec, _ := specOf(s.all, call.Name)
	effect := EffectOf(result)
	if effect.Outside = effect.Outside || !spec.Inside; effect.Outside {
		s.Expose()
	}
	var act core.Act
	if spec.Act != nil {
		act = spec.Act(s, call.Args)
	}
	changes := act != core.Act{}
	switch {
	case mistake == nil && changes:
		effect.Did, effect.Changed = s.Activity(call), append(effect.Changed, act)
	case mistake == nil:
		effect.Did, effect.Looked = s.Activity(call), effect.Looked || spec.Looks
	case spec.Looks && !changes:
		effect.Blind = result.Error
	case !errors.As(mistake, new(core.Repeat)):
		effect.Refused = act
	}
	return effect
}

// EffectOf returns the effect that goes with a result.
func EffectOf(result agent.Result) core.Effect {
	effect, _ := result.Effect.(core.Effect)
	return effect
}

// OutcomeOf sums the effects of a turn's steps.
func OutcomeOf(steps []agent.Step) core.Outcome {
	effects := make([][]core.Effect, len(steps))
	for n, step := range steps {
		for _, result := range step.Results {
			if result != nil {
				effects[n] = append(effects[n], EffectOf(*result))
			}
		}
	}
	return core.OutcomeOf(effects)
}
