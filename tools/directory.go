package tools

import (
	"context"
	"sync"
	"time"

	"chief/core"
	"chief/storage/ledger"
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
	// Members returns a channel that the asker can see, and the ids of the workspace's full members in it.
	Members(ctx context.Context, asker, id string) (Match, []string, error)
	// Transcript returns what was said in a channel since a time, up to a number of messages.
	Transcript(ctx context.Context, channel string, since time.Time, limit int) (Transcript, error)
	// Linked returns the thread of the message that a link leads to, up to a number of messages.
	Linked(ctx context.Context, viewers Viewers, link string, limit int) (Transcript, error)
	// ThreadIn returns the thread of the first message that a text links. It is zero if there is none that others can write in.
	ThreadIn(ctx context.Context, viewers Viewers, text string) (core.Place, error)
	// Replied reports whether a person has written the awaited reply in a thread. If that cannot be known, it fails.
	Replied(ctx context.Context, thread core.Place, awaited AwaitedPost) (bool, error)
	// Search returns the messages that best fit a query, each thread's together.
	Search(ctx context.Context, viewers Viewers, query string) (Transcript, error)
	// Named returns a text with names in place of the workspace's markup for people and channels, and those people's names by id.
	Named(text string) (named string, people map[string]string)
}

// Viewers are those who will see what a run reads.
type Viewers struct {
	Run *ledger.Run
	// Insiders reports whether all of them are full members.
	Insiders func() (bool, error)
}

// May refuses a channel that the asker can see, unless all the viewers can.
func (v Viewers) May(channel Match) error {
	if audience := v.Run.Audience(); audience.Private() || channel.ID == audience.Room {
		return nil
	}
	if !channel.Private {
		if insiders, err := v.Insiders(); err != nil || insiders {
			return err
		}
	}
	return core.Refusal("Not everyone who will read the answer may see that channel, so it can be read only in private.")
}

// Viewers returns those of the session's run.
func (s *Session) Viewers(ctx context.Context) Viewers {
	return Viewers{s.Run, sync.OnceValues(func() (bool, error) { return s.OnlyInsidersRead(ctx) })}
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
	// Copies say which messages those are, so that a deletion finds those who have read it.
	Copies []ledger.Copy
	// Cut is set if older messages were left out.
	Cut bool
	// Link opens the channel, if there is just one. Reach says how far a search looked, if not everywhere.
	Link, Reach string
}

// Said is one message of a transcript.
type Said struct {
	At              time.Time
	Author, Text    string
	Channel, Link   string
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
