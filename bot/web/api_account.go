package web

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
)

// Me is the person whom a request is from.
type Me struct {
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	Email string    `json:"email,omitempty"`
	Zone  string    `json:"zone" example:"Europe/Berlin"`
	Now   time.Time `json:"now" doc:"By chief's clock."`
	Local bool      `json:"local" doc:"Whether this is the local owner, and not a member of the Slack workspace."`
	Model bool      `json:"model" doc:"Whether a model is set up."`
	Mail  bool      `json:"mail" doc:"Whether chief can send you mail."`
	// Off is the owner's business alone.
	Off []string `json:"off,omitempty" doc:"For the local owner: what is turned off, and the setting that would turn it on."`
}

// Token is an API token.
type Token struct {
	ID        string    `json:"id" db:"id"`
	Name      string    `json:"name" db:"name"`
	Secret    string    `json:"secret,omitempty" doc:"Given once, when the token is made, and not to a repeat of that request."`
	CreatedAt time.Time `json:"created_at" db:"created_at"`
	UsedAt    time.Time `json:"used_at,omitzero" db:"used_at" required:"false" doc:"To within an hour."`
}

// NewToken names a token.
type NewToken struct {
	Name string `json:"name" minLength:"1" maxLength:"60" pattern:"^[^\\x00-\\x1f]*$" patternDescription:"one line" example:"My script"`
}

// Link signs a browser in.
type Link struct {
	URL       string    `json:"url,omitempty" doc:"Given once, and not to a repeat of the request."`
	ExpiresAt time.Time `json:"expires_at"`
}

type overviewInput struct {
	Page int `query:"page" minimum:"1" maximum:"10000" default:"1"`
}

type signedOut struct {
	Cookie http.Cookie `header:"Set-Cookie"`
}

func (s *Server) addAccount(a api.API, _ *bot.Bot) {
	api.Read(a, api.Op("GET /me", "getMe", "See who you are and what chief can do for you"), s.getMe)
	api.Read(a, api.Op("GET /overview", "getOverview", "See your things at a glance, as App Home shows them"), func(r storage.Reader, c api.Caller, in *overviewInput) (bot.Overview, error) {
		return s.Bot().Overview(r, c.Person, in.Page)
	})
	api.Read(a, api.Op("GET /usage", "getUsage", "See the tokens that you have used, by day"), s.getUsage)
	api.Read(a, api.Op("GET /usage/team", "getTeamUsage", "See what the team has spent in a month (for admins)"), s.getTeamUsage)
	api.Read(a, api.Op("GET /tokens", "listTokens", "List your tokens, newest first"), func(r storage.Reader, c api.Caller, p *api.Paging) (api.Page[Token], error) {
		tokens, err := storage.Many[Token](r, `SELECT id, name, created_at, used_at FROM credentials WHERE person = $1 AND kind = 'token'
			ORDER BY created_at DESC, id LIMIT $2 OFFSET $3`, c.Person.ID, p.Fetch(), p.Cursor)
		return api.Cut(*p, tokens), err
	})
	api.Handle(a, api.Created(api.Op("POST /tokens", "createToken", "Make a token (not with a token)")), s.createToken)
	api.Write(a, api.Op("DELETE /tokens/{id}", "revokeToken", "Revoke a token"), func(tx *storage.Tx, c api.Caller, in *api.Named) error {
		return api.OrMissing(endCredential(tx, c.Person.ID, APIToken, in.ID), "token")
	})
	api.Handle(a, api.Created(api.Op("POST /links", "createLink", "Make a link that signs another browser in (not with a token)")), s.createLink)
	api.Handle(a, api.Op("DELETE /session", "signOut", "Sign this browser out"), s.signOut)
}

func (s *Server) getMe(r storage.Reader, c api.Caller, _ *struct{}) (Me, error) {
	b := s.Bot()
	_, noMail := b.Tools.OwnMailbox(c.Person)
	me := Me{
		ID: c.Person.ID, Name: c.Person.Name, Email: c.Person.Email, Zone: c.Person.Zone, Now: r.Now.In(c.Person.Location()),
		Local: c.Person.ID == OwnerID, Model: b.Model != nil, Mail: noMail == nil,
	}
	if me.Local {
		me.Off = s.Config.Missing()
		if c.Person.Email == "" {
			me.Off = append(me.Off, "You have no address: set CHIEF_OWNER_EMAIL to get reminders and reports by mail.")
		}
	}
	return me, nil
}

// issue makes a credential. A token may not, or revoking one that has leaked would not be enough.
// The secret stays out of what add returns, which is stored if the request has an idempotency key.
func issue[Out any](ctx context.Context, s *Server, c api.Caller, what string, in any, add func(*storage.Tx) (Out, error)) (*api.Response[Out], error) {
	if visitOf(ctx).credential.Kind == APIToken {
		return nil, huma.Error403Forbidden("A token cannot make a " + what + ". Use the page's settings, or `chief token`.")
	}
	body, err := api.WriteOnce(ctx, s.Store, c, what, in, add)
	return &api.Response[Out]{Body: body}, err
}

func (s *Server) createToken(ctx context.Context, c api.Caller, in *struct{ Body NewToken }) (*api.Response[Token], error) {
	if strings.TrimSpace(in.Body.Name) == "" {
		return nil, api.Invalid("body.name", "A token needs a name.")
	}
	var secret string
	out, err := issue(ctx, s, c, "token", in, func(tx *storage.Tx) (_ Token, err error) {
		credential := Credential{Person: c.Person.ID, Kind: APIToken, Name: in.Body.Name}
		secret, err = AddCredential(tx, &credential)
		return Token{ID: credential.ID, Name: credential.Name, CreatedAt: tx.Now}, err
	})
	if err == nil {
		out.Body.Secret = secret
	}
	return out, err
}

func (s *Server) createLink(ctx context.Context, c api.Caller, _ *struct{}) (*api.Response[Link], error) {
	var url string
	out, err := issue(ctx, s, c, "link", nil, func(tx *storage.Tx) (_ Link, err error) {
		url, err = s.addLink(tx, c.Person.ID)
		return Link{ExpiresAt: tx.Now.Add(SignInLinkLife)}, err
	})
	if err == nil {
		out.Body.URL = url
	}
	return out, err
}

func (s *Server) signOut(ctx context.Context, c api.Caller, _ *struct{}) (*signedOut, error) {
	err := s.Store.Write(ctx, func(tx *storage.Tx) error { return endCredential(tx, c.Person.ID, Session, visitOf(ctx).credential.ID) })
	if errors.Is(err, storage.ErrNotFound) {
		err = core.Refusal("This request came with a token, which is ended by revoking it.")
	}
	return &signedOut{*s.cookie("", -1)}, err
}
