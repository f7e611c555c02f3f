package web

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"chief/api"
	"chief/bot"
	"chief/storage"
)

const (
	// drawEvery gathers a burst of changes, or of pieces of text, into one event. After a pause, drawAfter does.
	drawEvery = 60 * time.Millisecond
	drawAfter = 15 * time.Millisecond
	// pingEvery keeps proxies from closing a quiet stream, and lets a client notice a dead one.
	pingEvery   = 20 * time.Second
	catchUpSize = 100
)

type watchInput struct {
	LastEventID string `header:"Last-Event-ID" pattern:"^[0-9]{0,18}$" doc:"Go on after this id. Without one, only what is new is sent."`
	After       string `query:"after" pattern:"^[0-9]{0,18}$" doc:"The same, for a client that cannot set the header."`
}

func (s *Server) addEvents(a api.API, _ *bot.Bot) {
	watch := streaming(a, api.Op("GET /events", "watch", "Watch all of your things"))
	watch.Description = "Each `message` in any of your chats is sent once, in order, also across reconnections. " +
		"`changed` means that tasks, todos, approvals, documents or cards may differ: read them again. It also follows each connection. " +
		"`draft`, `tool_call`, `tool_result`, `plan` and `usage` preview the answers that are being made.\n\n" +
		"The stream never ends, so try it with `curl -N`, not here."
	api.Handle(a, watch, s.watch)
}

func (s *Server) watch(ctx context.Context, c api.Caller, in *watchInput) (*huma.StreamResponse, error) {
	err := s.visitors.of(c.Person.ID).openStream(ctx)
	if err != nil {
		return nil, err
	}
	w := &watcher{listener: s.listen(ctx), drafts: map[int64]*draft{}}
	w.sent, err = storage.One[int64](s.Store.Read(ctx), `SELECT coalesce(max(id), 0) FROM messages WHERE person = $1`, c.Person.ID)
	if err != nil {
		return nil, err
	}
	if id, err := strconv.ParseInt(cmp.Or(in.LastEventID, in.After), 10, 64); err == nil {
		w.sent = min(w.sent, id) // One from before a restore may lie ahead.
	}
	return s.stream(ctx, func(out eventWriter) error {
		w.out = out
		return w.run(ctx)
	}), nil
}

// watcher is one open stream of all of a person's events.
type watcher struct {
	*listener
	out eventWriter
	// sent is the id of the last message that the client has.
	sent int64
	// stale is set while the client has yet to hear of a change.
	stale  bool
	drafts map[int64]*draft
}

// draft is the text that a run has written in its present step.
type draft struct {
	chat, text string
	drawn      bool
}

func (w *watcher) run(ctx context.Context) error {
	ping := time.NewTicker(pingEvery)
	defer ping.Stop()
	var due <-chan time.Time
	var drawn time.Time
	err := w.catchUp(ctx)
	w.Store.Publish(arrivals(w.caller.Person.ID), nil)
	for err == nil {
		select {
		case <-ctx.Done():
			return nil
		case signal, open := <-w.signals:
			if err = w.take(w.event(ctx, signal, open)); due == nil {
				due = time.After(max(drawAfter, drawEvery-time.Since(drawn)))
			}
		case drawn = <-due:
			due, err = nil, w.draw(ctx)
		case <-ping.C:
			if err = w.recheck(ctx); err == nil {
				err = w.out.send(Event{Kind: Alive})
			}
		}
	}
	return err
}

func (w *watcher) take(e Event) error {
	piece := e.Kind == Wrote || e.Kind == recapped
	switch d := w.drafts[e.Run]; {
	case e.Kind == Changed:
		w.stale = true
	case e.Kind == Withdrew, piece && e.Offset == 0:
		w.drafts[e.Run] = &draft{chat: e.Chat, text: e.Text}
	case !piece:
		return w.out.send(e)
	case d != nil && len(d.text) == e.Offset: // A text with a piece missing is better not shown.
		d.text, d.drawn = d.text+e.Text, false
	}
	return nil
}

func (w *watcher) draw(ctx context.Context) error {
	for run, d := range w.drafts {
		if d.drawn {
			continue
		}
		d.drawn = true
		html, err := api.Render(ctx, d.text)
		if err == nil {
			err = w.out.send(Event{Kind: Drafted, Chat: d.chat, Run: run, HTML: html})
		}
		if err != nil {
			return err
		}
	}
	if !w.stale {
		return nil
	}
	w.stale = false
	if err := w.recheck(ctx); err != nil {
		return err
	}
	return w.catchUp(ctx)
}

// catchUp sends the stored messages that the client lacks, and then has it read the rest again.
func (w *watcher) catchUp(ctx context.Context) error {
	r := w.Store.Read(ctx)
	for more := true; more; {
		// Ids are committed in order, so going on from the last misses none.
		messages, err := w.readMessages(r, `person = $1 AND id > $2 ORDER BY id LIMIT $3`, w.caller.Person.ID, w.sent, catchUpSize)
		if err != nil {
			return err
		}
		for _, m := range messages {
			if w.sent = m.ID; m.From == FromChief {
				delete(w.drafts, m.Run)
			}
			if err := w.out.sendAt(m.ID, messageEvent(m)); err != nil {
				return err
			}
		}
		more = len(messages) == catchUpSize
	}
	return w.out.sendAt(w.sent, Event{Kind: Changed})
}
