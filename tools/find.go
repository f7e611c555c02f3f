package tools

import (
	"context"
	"slices"

	"chief/core"
)

const maxMatches = 10

var find = spec{name: "find", doing: "Looking up", readOnly: true, offered: (*Session).inWorkspace, bind: typed((*Session).find)}

type findInput struct {
	Name string `json:"name"`
}

type findOutput struct {
	Matches []Match `json:"matches"`
	More    int     `json:"more,omitempty"`
	Hint    string  `json:"what_next,omitempty"`
}

func (s *Session) find(ctx context.Context, in findInput) (commit, error) {
	matches, err := s.Directory.Find(ctx, s.actor.Person.ID, in.Name)
	if err != nil {
		return nil, err
	}
	insiders, err := s.onlyInsidersRead(ctx)
	if err != nil {
		return nil, err
	}
	matches = slices.DeleteFunc(matches, func(m Match) bool {
		return m.Channel && m.ID != s.actor.Room && (!insiders || m.Private && !s.actor.Audience().Private())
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
		found.Hint = "Several fit. Unless the request shows which is meant, send nothing and ask the person which."
	}
	return output(found), nil
}
