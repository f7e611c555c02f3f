package web

import (
	"context"
	"encoding/json"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// lookEvery is how soon follow notices an end that changed nothing of its person's, and so sent no signal.
const lookEvery = 500 * time.Millisecond

// listener hears a person's signals until their request ends, even after being cut off for slowness.
type listener struct {
	*Server
	caller  visit
	signals <-chan core.JSON
}

// listen comes before whatever it is to hear of, so that nothing is missed.
func (s *Server) listen(ctx context.Context) *listener {
	l := &listener{Server: s, caller: visitOf(ctx)}
	l.subscribe(ctx)
	return l
}

func (l *listener) subscribe(ctx context.Context) {
	var cancel func()
	l.signals, cancel = l.Store.Subscribe(l.caller.Person.ID)
	context.AfterFunc(ctx, cancel)
}

// event reads what came from signals. Anything but a run's event means that stored things may have changed.
func (l *listener) event(ctx context.Context, signal core.JSON, open bool) (e Event) {
	if !open {
		l.subscribe(ctx)
	}
	if json.Unmarshal(signal, &e) != nil {
		return Event{Kind: Changed}
	}
	return e
}

// recheck fails once a caller who is still connected would no longer be let in.
func (l *listener) recheck(ctx context.Context) error {
	_, err := l.authenticate(ctx, l.caller.credential.Kind, l.caller.secret)
	return err
}

// follow shows a run's events until its answer is stored, and returns that.
func (l *listener) follow(ctx context.Context, reply Reply, show func(Event) error) (Reply, error) {
	look, ping := time.Tick(lookEvery), time.Tick(pingEvery)
	for stale, err := true, error(nil); ; {
		if stale && len(l.signals) == 0 { // The last of the preview goes before the answer.
			if ended, err := l.look(ctx, &reply); err != nil || ended {
				return reply, err
			}
			stale = false
		}
		select {
		case <-ctx.Done():
			return reply, ctx.Err()
		case <-look:
			stale = true
		case <-ping:
			err = show(Event{Kind: Alive})
		case signal, open := <-l.signals:
			e := l.event(ctx, signal, open)
			if stale = stale || e.Kind == Changed; e.Run == reply.Run && e.Kind != recapped {
				err = show(e)
			}
		}
		if err != nil {
			return reply, err
		}
	}
}

// look completes a reply if its run has ended and all of its answer has arrived.
func (l *listener) look(ctx context.Context, reply *Reply) (ended bool, err error) {
	if err := l.recheck(ctx); err != nil {
		return false, err
	}
	return l.complete(l.Store.Read(ctx), reply)
}

func (s *Server) complete(r storage.Reader, reply *Reply) (ended bool, err error) {
	run, err := ledger.RunStanding(r, reply.Run)
	if err == nil && run.Host != 0 { // The message has joined another, whose answer is its own.
		reply.Run = run.Host
		run, err = ledger.RunStanding(r, reply.Run)
	}
	if err != nil || run.State.Open() {
		return false, err
	}
	if more, err := r.Exists(answersOnTheWay+` AND run_id = $1`, run.ID); err != nil || more {
		return false, err
	}
	reply.State, reply.Reason = run.State, run.Reason
	reply.Messages, err = s.readMessages(r, `run_id = $1 AND person = $2 AND delivery_id <> 0 ORDER BY id`, run.ID, run.Person)
	return err == nil, err
}
