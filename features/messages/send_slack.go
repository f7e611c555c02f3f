package messages

import (
	"context"
	"maps"
	"slices"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/words"
)

const maxPostText = 20_000

type slackInput struct {
	To       string `json:"to"`
	Markdown string `json:"markdown"`
	Replaces string `json:"replaces,omitempty"`
}

func sendSlack(ctx context.Context, s *tools.Session, in slackInput) (tools.Commit, error) {
	if strings.TrimSpace(in.Markdown) == "" || len(in.Markdown) > maxPostText {
		return nil, core.Refusef("A message needs a text of at most %s bytes.", words.Number(maxPostText))
	}
	asker := s.Actor.Person
	place, err := s.Place(ctx, in.To)
	if err != nil {
		return nil, err
	}
	text, mentioned := s.Directory.Named(in.Markdown)
	body := ledger.Body{Title: postTitle(text), Markdown: text}
	face := core.Face{Lines: []string{"To: " + s.Actor.Label(place)}}
	if place.Person != asker.ID {
		back := asker.Home()
		if s.Actor.Here.Surface == core.Slack && s.Actor.Audience().Private() {
			back = s.Actor.Here
		}
		body.Plain = "On behalf of " + asker.Name + "."
		if body = body.Relayed(asker, back); len(mentioned) > 0 {
			body.Pings = mentioned
			face.Lines = append(face.Lines, notifying(mentioned))
		}
	}
	return func(tx *storage.Tx) (any, error) {
		return send(s, tx, draft{kind: "message", place: place, body: body, replaces: in.Replaces, face: face})
	}, nil
}

// notifying is the line of a card that says whom a post's mentions reach.
func notifying(people map[string]string) string {
	if len(people) == 0 {
		return ""
	}
	return "Notifies: " + strings.Join(slices.Sorted(maps.Values(people)), ", ")
}
