package web

import (
	"context"
	"encoding/json"
	"slices"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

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
