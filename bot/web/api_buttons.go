package web

import (
	"context"
	"strings"

	"github.com/danielgtaylor/huma/v2"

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
	return api.WriteOnce(ctx, s.Store, c, "click", click, func(tx *storage.Tx) (Reply, error) {
		chat, err := findChat(tx.Reader, c, click.Chat)
		if err != nil {
			return Reply{}, err
		}
		// With a Ref, the card itself shows the outcome.
		return s.accept(tx, chat, ledger.ClickRun, ledger.Input{Text: bot.ClickText(core.Button{Verb: click.Verb, Target: click.Target}), Ref: "card"})
	})
}

// Form is what a button such as Edit, Move or Answer asks for.
type Form struct {
	Title  string      `json:"title"`
	Fields []bot.Field `json:"fields" nullable:"false"`
}

type formInput struct {
	api.Named
	Body map[string]string `doc:"The value of each field, by its name."`
}

func addForms(a api.API, b *bot.Bot) {
	api.Read(a, api.Op("GET /forms/{id}", "getForm", "Get the form that a button opens, by its target"), func(r storage.Reader, c api.Caller, in *api.Named) (Form, error) {
		form, fields, err := openForm(b, r, c, in.ID)
		return Form{form.Title, fields}, err
	})
	// It is no api.Change, which would remember the request: a form may hold a password.
	api.Handle(a, api.Op("PUT /forms/{id}", "saveForm", "Fill in a form"), func(ctx context.Context, c api.Caller, in *formInput) (*struct{}, error) {
		form, _, err := openForm(b, a.Store.Read(ctx), c, in.ID)
		if err != nil {
			return nil, err
		}
		for name, value := range in.Body {
			in.Body[name] = strings.ReplaceAll(value, "\x00", "")
		}
		return nil, b.Do(ctx, c.Person, func(tx *storage.Tx, actor core.Actor) error { return form.Save(tx, actor, in.ID, in.Body) })
	})
}

// openForm finds none for what is gone, settled or someone else's, and says why as Slack would.
func openForm(b *bot.Bot, r storage.Reader, c api.Caller, id string) (form bot.Form, fields []bot.Field, err error) {
	if form, err = b.FormFor(id); err == nil {
		fields, err = form.Fields(r, c.Actor, id)
	}
	if core.IsRefusal(err) {
		err = huma.Error404NotFound(bot.Explain(err))
	}
	return form, fields, err
}
