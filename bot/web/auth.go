package web

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

const (
	// vouchFor is how long a surface's word on a person stands, so that a page's requests cost Slack one call between them.
	vouchFor = 10 * time.Second
	// usedWithin is how exactly a token's last use is known.
	usedWithin = time.Hour
	// local is the kind of the Server's own key, which is not stored.
	local CredentialKind = "local"
)

// visit is who made a request, and with what.
type visit struct {
	Person     core.Person
	credential Credential
	secret     string
	// bodyStored makes room for the next upload.
	bodyStored func()
}

type visitKey struct{}

func visitOf(ctx context.Context) visit { return ctx.Value(visitKey{}).(visit) }

func errUnknown() error {
	return huma.ErrorWithHeaders(
		huma.Error401Unauthorized("Sign in, or send a token as “Authorization: Bearer TOKEN”. `chief token` prints one."),
		http.Header{"Www-Authenticate": {"Bearer"}})
}

// authenticated stands before the whole API, so that no route can forget it.
func (s *Server) authenticated(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		kind, secret := s.presented(r)
		c, err := s.authenticate(r.Context(), kind, secret)
		if err == nil {
			err = requestRate.take(s.visitors.of(c.Person.ID).requests)
		}
		if err == nil {
			c.bodyStored, err = awaitRoom(w, r)
		}
		if err != nil {
			writeProblem(w, s.problem(r.Context(), err))
			return
		}
		defer c.bodyStored()
		caller := api.Caller{Actor: core.Actor{Person: c.Person, Here: placeOf(c.Person.ID, Inbox), Surfaces: s.Store.Surfaces}}
		if r.Method == http.MethodPost {
			caller.IdempotencyKey = r.Header.Get(api.IdempotencyHeader)
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(api.WithCaller(r.Context(), caller), visitKey{}, c)))
	})
}

// presented returns a request's token or, failing that, its cookie.
func (s *Server) presented(r *http.Request) (kind CredentialKind, secret string) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		if token = strings.TrimSpace(token); subtle.ConstantTimeCompare([]byte(token), []byte(s.localKey)) == 1 {
			return local, token
		}
		return APIToken, token
	}
	if cookie, err := r.Cookie(cookieName); err == nil {
		secret = cookie.Value
	}
	return Session, secret
}

func (s *Server) authenticate(ctx context.Context, kind CredentialKind, secret string) (c visit, err error) {
	r := s.Store.Read(ctx)
	c = visit{credential: Credential{Person: OwnerID, Kind: local}, secret: secret}
	if kind != local {
		c.credential, err = storage.One[Credential](r, `SELECT id, person, kind, used_at FROM credentials
			WHERE hash = $1 AND kind = $2 AND (kind = 'token' OR expires_at > $3)`, hashOf(secret), kind, r.Now)
	}
	if err == nil {
		c.Person, err = s.vouch(ctx, c.credential.Person)
	}
	switch {
	case errors.Is(err, bot.ErrNotAllowed):
		if err := s.Store.Write(ctx, func(tx *storage.Tx) error { return endCredentials(tx, c.credential.Person) }); err != nil {
			return c, err
		}
		return c, errUnknown()
	case errors.Is(err, storage.ErrNotFound):
		return c, errUnknown()
	case err == nil && kind == APIToken && r.Now.Sub(c.credential.UsedAt) > usedWithin:
		err = s.Store.Write(ctx, func(tx *storage.Tx) error {
			return tx.Exec(`UPDATE credentials SET used_at = $2 WHERE id = $1`, c.credential.ID, tx.Now)
		})
	}
	return c, err
}

// vouch returns a person who may use chief. What chief has been told of them since their surface was last asked counts at once.
func (s *Server) vouch(ctx context.Context, id string) (core.Person, error) {
	v, r := s.visitors.of(id), s.Store.Read(ctx)
	v.asking.Lock()
	defer v.asking.Unlock()
	if r.Now.Sub(v.vouchedAt) < vouchFor {
		if person, err := ledger.GetPerson(r, id); err == nil && person.Active {
			return person, nil
		}
	}
	person, err := s.Bot().Authorise(ctx, core.Web, id)
	if err == nil {
		v.vouchedAt = r.Now
	}
	return person, err
}
