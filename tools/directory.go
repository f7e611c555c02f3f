package tools

import (
	"context"
	"time"

	"chief/core"
)

// Directory is the team's workspace, as tools need it. What cannot be done for the asker is a core.Refusal.
type Directory interface {
	// Place returns the channel or the person's DM with the given id, if the asker can have chief post there.
	Place(ctx context.Context, asker, id string) (core.Place, error)
	// Find returns the people and channels that fit a name, among those that the asker can see.
	Find(ctx context.Context, asker, name string) ([]Match, error)
	// Insiders reports whether everyone who reads a place is a full member of the workspace.
	Insiders(ctx context.Context, place core.Place) (bool, error)
	// Membership returns a channel that the asker is in.
	Membership(ctx context.Context, asker, id string) (Match, error)
	// Transcript returns what was said in a channel since a time, up to a number of messages.
	Transcript(ctx context.Context, channel string, since time.Time, limit int) (Transcript, error)
}

// Match is a person or a channel.
type Match struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Title   string `json:"title,omitempty"`
	Email   string `json:"email,omitempty"`
	Guest   bool   `json:"guest,omitempty"`
	Channel bool   `json:"-"`
	Private bool   `json:"private,omitempty"`
}

// Transcript is a channel's messages, oldest first, each followed by its replies.
type Transcript struct {
	Messages []Said
	// Cut is set if older messages were left out.
	Cut bool
}

// Said is one message of a transcript.
type Said struct {
	At              time.Time
	Author, Text    string
	Reply, ByPerson bool
}

// InWorkspace reports whether the run's person is someone whom the directory knows.
func (s *Session) InWorkspace() bool {
	return s.Directory != nil && s.Actor.Surfaces.Of(s.Actor.Person.Home()).Members
}

// OnlyInsidersRead reports whether the run's output stays among full members.
// Where it does not, the team's knowledge and other channels do not exist.
func (s *Session) OnlyInsidersRead(ctx context.Context) (bool, error) {
	if s.Actor.Audience().Private() {
		return true, nil
	}
	for _, place := range s.Run.Grant.Places {
		if place.Person == s.Actor.Person.ID {
			continue
		}
		if !s.Actor.Surfaces.Of(place).Members || s.Directory == nil {
			return false, nil
		}
		if inside, err := s.Directory.Insiders(ctx, place); err != nil || !inside {
			return false, err
		}
	}
	return true, nil
}
