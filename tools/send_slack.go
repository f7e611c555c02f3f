package tools

import (
	"context"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/words"
)

const maxPostText = 20_000

var sendSlack = spec{
	name: "send_slack", doing: "Preparing a message",
	offered: func(s *Session) bool { return s.inWorkspace() && s.live() },
	bind:    typed((*Session).sendSlack),
}

type slackInput struct {
	To       string `json:"to"`
	Markdown string `json:"markdown"`
	Replaces string `json:"replaces,omitempty"`
}

func (s *Session) sendSlack(ctx context.Context, in slackInput) (commit, error) {
	if strings.TrimSpace(in.Markdown) == "" || len(in.Markdown) > maxPostText {
		return nil, core.Refusef("A message needs a text of at most %s bytes.", words.Number(maxPostText))
	}
	asker := s.actor.Person
	place, err := s.place(ctx, in.To)
	if err != nil {
		return nil, err
	}
	body := storage.Body{Title: words.Line(in.Markdown, 60), Markdown: in.Markdown}
	if place.Person != asker.ID {
		back := asker.Home()
		if s.actor.Here.Surface == core.Slack && s.actor.Audience().Private() {
			back = s.actor.Here
		}
		body.Note = "On behalf of " + asker.Name + "."
		body = body.Relayed(asker, back)
	}
	return func(tx *storage.Tx) (any, error) {
		return s.send(tx, draft{kind: "message", place: place, body: body, replaces: in.Replaces, face: core.Face{Lines: []string{"To: " + s.actor.Label(place)}}})
	}, nil
}

// place looks up where to post. Its name will be shown, so from a channel no other private one can be named.
func (s *Session) place(ctx context.Context, id string) (core.Place, error) {
	if !s.inWorkspace() {
		return core.Place{}, core.Refusef("%q is no destination. Use here, dm, email or a mail address.", id)
	}
	place, err := s.Directory.Place(ctx, s.actor.Person.ID, strings.TrimSpace(id))
	if err != nil || place.Room() == "" || place.Room() == s.actor.Room || s.actor.Audience().Private() {
		return place, err
	}
	if channel, err := s.Directory.Membership(ctx, s.actor.Person.ID, place.Channel); err == nil && channel.Private {
		place.Name = "a private channel (" + place.Channel + ")"
	}
	return place, nil
}
