package messages

import (
	"context"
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
	body := ledger.Body{Title: words.Line(in.Markdown, 60), Markdown: in.Markdown}
	if place.Person != asker.ID {
		back := asker.Home()
		if s.Actor.Here.Surface == core.Slack && s.Actor.Audience().Private() {
			back = s.Actor.Here
		}
		body.Plain = "On behalf of " + asker.Name + "."
		body = body.Relayed(asker, back)
	}
	return func(tx *storage.Tx) (any, error) {
		return send(s, tx, draft{kind: "message", place: place, body: body, replaces: in.Replaces, face: core.Face{Lines: []string{"To: " + s.Actor.Label(place)}}})
	}, nil
}
