package web

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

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
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Secret    string    `json:"secret,omitempty" doc:"Given once, when the token is made, and not to a repeat of that request."`
	CreatedAt time.Time `json:"created_at"`
	UsedAt    time.Time `json:"used_at,omitzero" required:"false" doc:"To within an hour."`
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

func tokenOf(c storage.Credential) Token {
	return Token{ID: c.ID, Name: c.Name, CreatedAt: c.CreatedAt, UsedAt: c.UsedAt}
}

type signedOut struct {
	Cookie http.Cookie `header:"Set-Cookie"`
}

func (a api) addAccount() {
	read(a, op("GET /me", "getMe", "See who you are and what chief can do for you"), a.getMe)
	read(a, op("GET /tokens", "listTokens", "List your tokens, newest first"), func(r storage.Reader, c caller, p *Paging) (Page[Token], error) {
		tokens, err := r.Tokens(c.ID, p.Cursor, p.fetch())
		if err != nil {
			return Page[Token]{}, err
		}
		return pageOf(*p, tokens, surely(tokenOf))
	})
	handle(a, created(op("POST /tokens", "createToken", "Make a token (not with a token)")), a.createToken)
	write(a, op("DELETE /tokens/{id}", "revokeToken", "Revoke a token"), func(tx *storage.Tx, c caller, in *Named) error {
		return orMissing(tx.EndCredential(c.ID, storage.APIToken, in.ID), "token")
	})
	handle(a, created(op("POST /links", "createLink", "Make a link that signs another browser in (not with a token)")), a.createLink)
	handle(a, op("DELETE /session", "signOut", "Sign this browser out"), a.signOut)
}

func (s *Server) getMe(r storage.Reader, c caller, _ *struct{}) (Me, error) {
	b := s.Bot()
	me := Me{
		ID: c.ID, Name: c.Name, Email: c.Email, Zone: c.Zone, Now: r.Now.In(c.Location()),
		Local: c.ID == OwnerID, Model: b.Model != nil, Mail: b.Tools.CanMail(c.Person) == nil,
	}
	if me.Local {
		me.Off = s.Config.Missing()
		if c.Email == "" {
			me.Off = append(me.Off, "You have no address: set CHIEF_OWNER_EMAIL to get reminders and reports by mail.")
		}
	}
	return me, nil
}

// issue makes a credential. A token may not, or revoking one that has leaked would not be enough.
// The secret stays out of what add returns, which is stored if the request has an idempotency key.
func issue[Out any](ctx context.Context, s *Server, c caller, what string, in any, add func(*storage.Tx) (Out, error)) (*response[Out], error) {
	if c.credential.Kind == storage.APIToken {
		return nil, huma.Error403Forbidden("A token cannot make a " + what + ". Use the page's settings, or `chief token`.")
	}
	var out response[Out]
	return &out, s.Store.Write(ctx, func(tx *storage.Tx) (err error) {
		out.Body, err = once(tx, c, what, in, func() (Out, error) { return add(tx) })
		return err
	})
}

func (s *Server) createToken(ctx context.Context, c caller, in *struct{ Body NewToken }) (*response[Token], error) {
	var secret string
	out, err := issue(ctx, s, c, "token", in, func(tx *storage.Tx) (_ Token, err error) {
		credential := storage.Credential{Person: c.ID, Kind: storage.APIToken, Name: in.Body.Name}
		secret, err = tx.AddCredential(&credential)
		return tokenOf(credential), err
	})
	if err == nil {
		out.Body.Secret = secret
	}
	return out, err
}

func (s *Server) createLink(ctx context.Context, c caller, _ *struct{}) (*response[Link], error) {
	var url string
	out, err := issue(ctx, s, c, "link", nil, func(tx *storage.Tx) (_ Link, err error) {
		url, err = s.addLink(tx, c.ID)
		return Link{ExpiresAt: tx.Now.Add(storage.SignInLinkLife)}, err
	})
	if err == nil {
		out.Body.URL = url
	}
	return out, err
}

func (s *Server) signOut(ctx context.Context, c caller, _ *struct{}) (*signedOut, error) {
	err := s.Store.Write(ctx, func(tx *storage.Tx) error { return tx.EndCredential(c.ID, storage.Session, c.credential.ID) })
	if errors.Is(err, storage.ErrNotFound) {
		err = core.Refusal("This request came with a token, which is ended by revoking it.")
	}
	return &signedOut{*s.cookie("", -1)}, err
}
