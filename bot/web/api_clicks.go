package web

import (
	"context"

	"chief/bot"
	"chief/core"
	"chief/storage"
)

// Click is a press of a card's button.
type Click struct {
	Verb   core.Verb `json:"verb" maxLength:"40" example:"Snooze"`
	Target string    `json:"target" pattern:"^[a-z0-9]{1,32}$" patternDescription:"an id"`
	Chat   string    `json:"chat,omitempty" pattern:"^[a-z0-9]{0,32}$" patternDescription:"an id" doc:"Where chief says whatever there is to say. By default the inbox."`
}

type clickInput struct {
	Waiting
	Body Click
}

func (a api) addClicks() {
	handle(a, op("POST /clicks", "click", "Press a button of a card"), func(ctx context.Context, c caller, in *clickInput) (*replyResponse, error) {
		return a.respond(ctx, c, in.Waiting, func() (Reply, error) { return a.acceptClick(ctx, c, in.Body) })
	})
}

func (s *Server) acceptClick(ctx context.Context, c caller, click Click) (Reply, error) {
	return s.acceptOnce(ctx, c, "click", click, func(tx *storage.Tx) (Reply, error) {
		chat, err := findChat(tx.Reader, c, chatID(click.Chat))
		if err != nil {
			return Reply{}, err
		}
		// With a Ref, the card itself shows the outcome.
		return accept(tx, chat, storage.ClickRun, storage.Input{Text: bot.ClickText(core.Button{Verb: click.Verb, Target: click.Target}), Ref: "card"})
	})
}
