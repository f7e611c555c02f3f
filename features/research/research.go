// Package research searches the web and reads pages, alone or with helpers.
package research

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"chief/bot"
	"chief/core"
	"chief/tools"
	"chief/tools/page"
	"chief/tools/search"
	"chief/words"
)

const maxFinding = 12_000

// Web is what research works with. Search is nil if no provider is configured.
type Web struct {
	Search *search.Engine
	Pages  *page.Reader
}

// Feature returns the feature.
func Feature(w Web) bot.Feature {
	return bot.Feature{Name: "research", Tools: []tools.Spec{
		{
			Name: "web_search", Doing: "Searching", Needs: core.AnyGrant, Looks: true, ReadOnly: true,
			Offered: func(*tools.Session) bool { return w.Search != nil }, Bind: tools.Typed(w.search),
		},
		{
			Name: "read_page", Doing: "Reading", Needs: core.AnyGrant, Looks: true, ReadOnly: true,
			Limits: struct{ MaxLinks int }{tools.MaxLinks}, Bind: tools.Typed(w.readPage),
		},
		{
			Name: "delegate", Doing: "Researching in parallel", Needs: core.AnyGrant,
			Limits: struct{ MaxHelpers int }{bot.MaxHelpers}, Bind: tools.Typed(delegate),
		},
	}}
}

type delegateInput struct {
	Tasks []string `json:"tasks"`
}

type finding struct {
	Findings string        `json:"findings,omitempty"`
	Error    string        `json:"error,omitempty"`
	Sources  []core.Source `json:"sources,omitempty"`
}

func delegate(ctx context.Context, s *tools.Session, in delegateInput) (tools.Commit, error) {
	if len(in.Tasks) == 0 || len(in.Tasks) > bot.MaxHelpers {
		return nil, core.Refusef("Give from 1 to %d tasks.", bot.MaxHelpers)
	}
	findings := make([]finding, len(in.Tasks))
	var helpers sync.WaitGroup
	for i, instructions := range in.Tasks {
		helpers.Go(func() { findings[i] = research(ctx, s, instructions) })
	}
	helpers.Wait()
	var effect core.Effect
	for _, found := range findings {
		effect.Blind, effect.Looked = cmp.Or(found.Error, effect.Blind), effect.Looked || found.Error == ""
		effect.Sources = append(effect.Sources, found.Sources...)
	}
	return tools.Output(tools.With(findings, effect)), ctx.Err()
}

func research(ctx context.Context, s *tools.Session, instructions string) finding {
	if strings.TrimSpace(instructions) == "" {
		return finding{Error: "The task was empty."}
	}
	answer, outcome, err := s.Helper(ctx, instructions)
	if err != nil {
		return finding{Error: err.Error()}
	}
	return finding{Findings: words.Cut(answer, maxFinding), Sources: outcome.Sources}
}
