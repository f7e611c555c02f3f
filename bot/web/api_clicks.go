package web

import (
	"context"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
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

func (s *Server) addClicks(a api.API, _ *bot.Bot) {
	api.Handle(a, api.Op("POST /clicks", "click", "Press a button of a card"), func(ctx context.Context, c api.Caller, in *clickInput) (*replyResponse, error) {
		return s.respond(ctx, in.Waiting, func() (Reply, error) { return s.acceptClick(ctx, c, in.Body) })
	})
}

func (s *Server) acceptClick(ctx context.Context, c api.Caller, click Click) (Reply, error) {
	return s.acceptOnce(ctx, c, "click", click, func(tx *storage.Tx) (Reply, error) {
		chat, err := findChat(tx.Reader, c, chatID(click.Chat))
		if err != nil {
			return Reply{}, err
		}
		// With a Ref, the card itself shows the outcome.
		return s.accept(tx, chat, ledger.ClickRun, ledger.Input{Text: bot.ClickText(core.Button{Verb: click.Verb, Target: click.Target}), Ref: "card"})
	})
}
