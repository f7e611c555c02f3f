package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"chief/bot"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

const cookieName = "chief_session"

// linkPending is the answer to /chief web as it is stored. WithLinks swaps it
// for a link on the way out, so that the link is never in the database.
const linkPending = "To sign in to the web page, type /chief web in Slack, make a link under Settings where you are signed in, " +
	"or run `chief token --link` where chief runs."

func offerLink(o bot.Request, _ string) (string, error) {
	o.Answer.SignIn = true
	return linkPending, nil
}

// WithLinks makes a sender that may be trusted with sign-in links answer /chief web with one.
func (s *Server) WithLinks(sender bot.Sender) bot.Sender { return linker{s, sender} }

type linker struct {
	server *Server
	next   bot.Sender
}

func (l linker) Send(ctx context.Context, p *bot.Parcel) error {
	if p.Content.SignIn && p.Purpose == ledger.Answer && p.Place.Person == p.Owner {
		link, err := l.server.Link(ctx, p.Owner)
		if err != nil {
			return err
		}
		p.Content.Linked = true
		p.Content.Plain = words.Lines(fmt.Sprintf("This link signs you in to your things. It works once, within %.0f minutes, so keep it to yourself:",
			SignInLinkLife.Minutes()), link)
		if l.server.Config.PublicURL == "" {
			p.Content.Plain += "\nIf it does not open from where you are, whoever runs chief needs to set CHIEF_PUBLIC_URL."
		}
	}
	return l.next.Send(ctx, p)
}

// Link returns an address that signs a person in, once.
func (s *Server) Link(ctx context.Context, person string) (link string, err error) {
	err = s.Store.Write(ctx, func(tx *storage.Tx) error {
		link, err = s.addLink(tx, person)
		return err
	})
	return link, err
}

func (s *Server) addLink(tx *storage.Tx, person string) (string, error) {
	code, err := AddCredential(tx, &Credential{Person: person, Kind: SignInLink})
	return s.url() + "/signin?code=" + code, err
}

// signIn trades a link for a session. Either way it leads to the page, which says what to do if there is none.
func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodHead {
		return // A link checker must not use the link up.
	}
	session, err := s.redeem(r.Context(), r.URL.Query().Get("code"))
	if err == nil {
		http.SetCookie(w, s.cookie(session, int(SessionLife.Seconds())))
		http.Redirect(w, r, "/", http.StatusSeeOther)
	} else if problem := s.problem(r.Context(), err); statusOf(problem) == http.StatusUnauthorized {
		http.Redirect(w, r, "/#/expired", http.StatusSeeOther)
	} else {
		writeProblem(w, problem)
	}
}

func (s *Server) redeem(ctx context.Context, code string) (session string, err error) {
	c, err := s.authenticate(ctx, SignInLink, code)
	if err != nil {
		return "", err
	}
	err = s.Store.Write(ctx, func(tx *storage.Tx) error {
		if err := endCredential(tx, c.Person.ID, SignInLink, c.credential.ID); err != nil {
			return err
		}
		session, err = AddCredential(tx, &Credential{Person: c.Person.ID, Kind: Session})
		return err
	})
	if errors.Is(err, storage.ErrNotFound) {
		err = errUnknown() // Another request was quicker.
	}
	return session, err
}

func (s *Server) cookie(value string, seconds int) *http.Cookie {
	return &http.Cookie{
		Name: cookieName, Value: value, Path: "/", MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: strings.HasPrefix(s.Config.PublicURL, "https:"),
	}
}
