package web

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// Person describes the local owner. Everyone else who signs in is vouched for by their own surface.
func (s *Server) Person(_ context.Context, id string) (core.Person, error) {
	if id != OwnerID {
		return core.Person{ID: id, Surface: core.Web}, nil
	}
	return s.owner(), nil
}

func (s *Server) owner() core.Person {
	c := s.Config
	return core.Person{ID: OwnerID, Surface: core.Web, Name: cmp.Or(c.OwnerName, "Owner"), Email: c.OwnerEmail, Zone: c.Zone.String(), Active: true}
}

// UpdateOwner brings a changed address or zone to the tasks that the local owner already has, before any of them fires.
func (s *Server) UpdateOwner(ctx context.Context) error {
	return s.Store.Write(ctx, func(tx *storage.Tx) error {
		if _, err := ledger.GetPerson(tx.Reader, OwnerID); errors.Is(err, storage.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		return s.Bot().UpdatePerson(tx, s.owner())
	})
}

// Read implements bot.Source. A message has no markup, and its files came with it.
func (s *Server) Read(_ context.Context, run *ledger.Run, _ string) (bot.Reading, error) {
	return bot.Reading{Text: run.Input.Text, Attachments: run.Input.Attachments}, nil
}

// Send implements bot.Sender. A delivery becomes a message, once, by its token.
func (s *Server) Send(ctx context.Context, p *bot.Parcel) error {
	if p.Purpose == ledger.Edit || p.Purpose == ledger.Overview {
		s.Store.Publish(p.Place.Person, nil)
		return nil
	}
	said, unread, err := s.contentOf(s.Store.Read(ctx), p)
	if err != nil {
		return err
	}
	return s.Store.WriteIn(ctx, p.Scope(), func(tx *storage.Tx) error {
		if err := checkChat(tx.Reader, p.Place); errors.Is(err, storage.ErrNotFound) {
			p.Place.Thread = "" // The chat has been deleted, but what was promised in it is still due.
		} else if err != nil {
			return err
		}
		id, err := addMessage(tx, messageRow{
			Key: p.Token, Person: p.Place.Person, Chat: p.Place.Thread, RunID: p.RunID, DeliveryID: p.ID,
			Content: said, Unread: unread,
		})
		if err == nil {
			p.Progress.Refs = []string{strconv.FormatInt(id, 10)}
		}
		return err
	})
}

// attentionSpan is how long someone may be taken to wait for an answer. One that took longer arrives unread.
const attentionSpan = 30 * time.Second

func (s *Server) contentOf(r storage.Reader, p *bot.Parcel) (c Content, unread bool, err error) {
	unread = p.Purpose != ledger.Answer
	c = Content{Text: p.Content.Plain, Markdown: p.Content.Markdown}
	for _, file := range p.Files {
		c.Files = append(c.Files, api.FileOf(file.FileInfo))
	}
	if p.Body.Answers != "" {
		run, err := ledger.RunStanding(r, p.RunID)
		if err != nil {
			return c, false, err
		}
		if c.Steps, _, err = s.Bot().Steps(r, &run); err != nil {
			return c, false, err
		}
		unread = r.Now.Sub(run.CreatedAt) > attentionSpan
	}
	return c, unread, nil
}
