package tools

import (
	"context"

	"chief/notes"
	"chief/storage"
)

const notesInState = 30

// Scheduled runs have no remember: nobody is there to see what a page talked them into.
var remember = spec{name: "remember", doing: "Taking a note", offered: (*Session).live, bind: typed((*Session).remember)}

type rememberInput struct {
	Text   string `json:"text,omitempty"`
	Forget string `json:"forget,omitempty"`
}

func (s *Session) remember(_ context.Context, in rememberInput) (commit, error) {
	return func(tx *storage.Tx) (any, error) {
		if in.Forget != "" {
			if err := notes.Forget(tx, s.actor, in.Forget); err != nil || in.Text == "" {
				return "forgotten", err
			}
		}
		note, err := notes.Remember(tx, s.actor, in.Text)
		return "noted as " + note.ID, err
	}, nil
}

func (s *Session) notesSnapshot(r storage.Reader) (string, error) {
	all, err := r.Notes(s.actor.Audience())
	if err != nil {
		return "", err
	}
	shown := all[:min(len(all), notesInState)]
	return s.Prompts.Render("notes", struct {
		Notes []storage.Note
		More  int
	}{shown, len(all) - len(shown)})
}
