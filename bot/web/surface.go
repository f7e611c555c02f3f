package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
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
		if _, err := readChat(tx.Reader, p.Place.Person, p.Place.Thread); errors.Is(err, storage.ErrNotFound) {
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

func (s *Server) contentOf(r storage.Reader, p *bot.Parcel) (said core.JSON, unread bool, err error) {
	unread = p.Purpose != ledger.Answer
	c := content{Text: p.Content.Plain, Markdown: p.Content.Markdown}
	for _, file := range p.Files {
		c.Files = append(c.Files, api.FileOf(file.FileInfo))
	}
	if p.Body.Answers != "" {
		run, err := ledger.RunStanding(r, p.RunID)
		if err != nil {
			return nil, false, err
		}
		if c.Steps, _, err = s.Bot().Steps(r, &run); err != nil {
			return nil, false, err
		}
		unread = r.Now.Sub(run.CreatedAt) > attentionSpan
	}
	said, err = json.Marshal(c)
	return said, unread, err
}

// A signal must fit a PostgreSQL notification, though JSON can make six bytes of one character.
const (
	maxSignal      = 7000
	maxPiece       = 1000
	shortStepTitle = 40
)

// Preview implements bot.Previewer. It publishes a run's events to whoever is watching, and stores nothing.
func (s *Server) Preview(_ context.Context, run *ledger.Run, _ bot.PreviewStore) bot.Preview {
	p := &preview{store: s.Store, person: run.Person, chat: chatID(run.Place.Thread), run: run.ID}
	if run.Attempt > 1 {
		p.Show(bot.Signal{Kind: bot.Withdrew})
	}
	return p
}

type preview struct {
	store        *storage.Store
	person, chat string
	run          int64
	// written is how many bytes of the present step's text have been published.
	written int
}

func (p *preview) Show(signal bot.Signal) {
	e := Event{Kind: EventKind(signal.Kind)}
	switch signal.Kind {
	case bot.Wrote:
		for piece := range slices.Chunk([]rune(signal.Text), maxPiece) {
			e.Text, e.Offset = string(piece), p.written
			p.publish(e)
			p.written += len(e.Text)
		}
		return
	case bot.Spent:
		e.Usage = &signal.Usage
		p.publish(e)
		return
	case bot.Called, bot.Returned:
		e.Step = new(bot.StepOf(signal))
	case bot.Planned:
		e.Plan = signal.Plan
	}
	p.written = 0
	p.publish(e)
}

func (p *preview) publish(e Event) {
	e.Chat, e.Run = p.chat, p.run
	signal, _ := json.Marshal(e) // An Event has nothing that could fail.
	if len(signal) > maxSignal && e.Plan != nil {
		e.Plan = shortened(*e.Plan)
		signal, _ = json.Marshal(e)
	}
	p.store.Publish(p.person, signal)
}

func shortened(plan core.Plan) *core.Plan {
	plan.Steps = slices.Clone(plan.Steps)
	for i, step := range plan.Steps {
		plan.Steps[i].Title = words.Cut(step.Title, shortStepTitle)
	}
	return &plan
}

func (p *preview) Close() ledger.Progress { return ledger.Progress{} }
