package messages

import (
	"context"
	"slices"

	"chief/core"
	"chief/tools"
)

const maxMatches = 10

type findInput struct {
	Name string `json:"name"`
}

type findOutput struct {
	Matches []tools.Match `json:"matches"`
	More    int           `json:"more,omitempty"`
	Hint    string        `json:"what_next,omitempty"`
}

func find(ctx context.Context, s *tools.Session, in findInput) (tools.Commit, error) {
	matches, err := s.Directory.Find(ctx, s.Actor.Person.ID, in.Name)
	if err != nil {
		return nil, err
	}
	insiders, err := s.OnlyInsidersRead(ctx)
	if err != nil {
		return nil, err
	}
	matches = slices.DeleteFunc(matches, func(m tools.Match) bool {
		return m.Channel && m.ID != s.Actor.Room && (!insiders || m.Private && !s.Actor.Audience().Private())
	})
	if len(matches) == 0 {
		return nil, core.Refusef("No person or channel that can be named here fits %q.", in.Name)
	}
	shown := matches[:min(len(matches), maxMatches)]
	for i := 0; !insiders && i < len(shown); i++ {
		shown[i].Email, shown[i].Title = "", ""
	}
	found := findOutput{Matches: shown, More: len(matches) - len(shown)}
	if len(matches) > 1 {
		found.Hint, err = s.Prompts.Render("several_fit", nil)
	}
	return tools.Output(found), err
}
