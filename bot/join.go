package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

const (
	// joinWithin is how soon after their last a person's message at the top of a DM joins it.
	joinWithin = 30 * time.Second
	// maxJoined is how many messages can join one run. The next is a request of its own.
	maxJoined = 20
	// maxUnderway bounds the search for a run to join.
	maxUnderway = 100
)

// lineUpMessage gives a message the lane of its thread, or of the run that it may join.
func (b *Bot) lineUpMessage(r storage.Reader, run *ledger.Run) error {
	if run.Lane = run.Place.Key(); r.Surfaces.Of(run.Place).Letters {
		return nil // Each letter has a reply of its own.
	}
	var plain bool
	var underway []ledger.Run
	err := r.Together(
		func(r storage.Reader) error { plain = b.plain(r, run); return nil },
		func(r storage.Reader) (err error) {
			underway, err = ledger.Underway(r, run.Person, run.Place, maxUnderway)
			return err
		},
	)
	if err == nil && plain && (run.Origin == "" || run.Input.Replaces) {
		busy, err := ledger.Busy(r, run.Place)
		if busy { // "In two minutes" cannot wait behind half an hour of research.
			run.Lane = ownLane(run)
		}
		return err
	}
	written := cmp.Or(run.Input.WrittenAt, r.Now)
	i := slices.IndexFunc(underway, func(earlier ledger.Run) bool { return earlier.Place.Key() == run.Place.Key() })
	onTop := run.Place.Room() == "" && run.Place.Thread == run.Input.Ref && run.Origin == ""
	if onTop && len(underway) > 0 && underway[0].Input.Ref != "" && written.Sub(underway[0].Written()).Abs() <= joinWithin {
		i = 0
	}
	switch {
	case i >= 0:
		run.Lane = underway[i].Lane
		run.Follows = utf8.RuneCountInString(run.Input.Text) <= MaxMessage && hasRoom(underway, i)
	case run.Origin == "" && r.Now.Sub(written) > lateAfter:
		run.Lane = r.Surfaces.Conversation(run.Place) // Its writer could not wait for the answer to the one before.
	default:
		run.Input.Alongside = len(underway) > 0
	}
	return err
}

// hasRoom reports whether a message can follow one that is underway: that is its person's last in its lane, and not the last of too many.
func hasRoom(underway []ledger.Run, i int) bool {
	last := underway[i]
	inLane := slices.DeleteFunc(slices.Clone(underway), func(m ledger.Run) bool { return m.Lane != last.Lane })
	joined := slices.IndexFunc(append(inLane, ledger.Run{}), func(m ledger.Run) bool { return !m.Follows })
	return inLane[0].ID == last.ID && !last.Stop && joined < maxJoined
}

// superseded fails if a message waits to join a run, which must then read that before it does any more.
func superseded(r storage.Reader, run *ledger.Run) error {
	next, err := ledger.Follower(r, run)
	if next != nil {
		return agent.ErrSuperseded
	}
	return err
}

// takeIn makes the nth step of a run out of the next message that waits to join it.
func (b *Bot) takeIn(ctx context.Context, run *ledger.Run, person core.Person, seen string, n int) error {
	r := b.Store.Read(ctx)
	next, err := ledger.Follower(r, run)
	since, refErr := ledger.LastRef(r, run)
	if err := cmp.Or(err, refErr); err != nil || next == nil {
		return err
	}
	return b.read(ctx, next, person, max(seen, since), func(ctx context.Context, reading Reading, attachments []attached) error {
		return b.storeJoined(ctx, run, *next, person, n, reading, attachments)
	})
}

func (b *Bot) storeJoined(ctx context.Context, run *ledger.Run, next ledger.Run, person core.Person, n int, reading Reading, attachments []attached) error {
	exposed := run.Exposed || len(attachments) > 0 || len(reading.Earlier) > 0
	next.Host = run.ID
	err := b.Store.WriteIn(ctx, run.Scope(), func(tx *storage.Tx) error {
		if err := ledger.CheckStop(tx, run); err != nil {
			return err
		} else if deleted, err := tx.Exists(`runs WHERE id = $1 AND stop`, next.ID); err != nil {
			return err
		} else if deleted {
			return passOver(tx, run)
		}
		actor := run.Actor(tx.Reader, person)
		if err := cmp.Or(store(tx, actor, attachments), reading.note(tx, run, attachments), b.hear(tx, actor, &next)); err != nil {
			return err
		}
		prompt, err := b.prompt(actor, &next, reading, attachments)
		step := agent.Step{Added: new(agent.Message)}
		if err := cmp.Or(err, json.Unmarshal(prompt, step.Added)); err != nil {
			return err
		}
		body, err := json.Marshal(step)
		return cmp.Or(err, ledger.SaveStep(tx, run, n, body, exposed), ledger.TakeIn(tx, run, &next))
	})
	run.Exposed = exposed
	return err
}

// passOver has a run answer for the stopped messages that wait to join it, without reading them.
func passOver(tx *storage.Tx, run *ledger.Run) error {
	for {
		next, err := ledger.Follower(tx.Reader, run)
		if next == nil || !next.Stop {
			return err
		} else if err := ledger.TakeIn(tx, run, next); err != nil {
			return err
		}
	}
}

// interruptible is a model whose reply is broken off when a message comes to join its run.
type interruptible struct {
	agent.Model
	bot *Bot
	run *ledger.Run
}

func (m interruptible) Generate(ctx context.Context, req agent.Request, onText func(string)) (agent.Reply, error) {
	asking, breakOff := context.WithCancelCause(ctx)
	defer breakOff(nil)
	look := func() {
		if err := superseded(m.bot.Store.Read(ctx), m.run); errors.Is(err, agent.ErrSuperseded) {
			breakOff(err) // If the look fails, storing the reply looks again.
		}
	}
	m.bot.asking.Store(m.run.Lane, &look)
	defer m.bot.asking.CompareAndDelete(m.run.Lane, &look)
	if look(); asking.Err() != nil {
		return agent.Reply{}, context.Cause(asking)
	}
	reply, err := m.Model.Generate(asking, req, onText)
	if cause := context.Cause(asking); errors.Is(cause, agent.ErrSuperseded) {
		err = cause
	}
	return reply, err
}

// interrupt breaks off this process's calls to the model for the runs that a message waits to join.
func (b *Bot) interrupt(ctx context.Context) error {
	lanes, err := ledger.FollowedLanes(b.Store.Read(ctx))
	for _, lane := range lanes {
		if look, ok := b.asking.Load(lane); ok {
			(*look.(*func()))()
		}
	}
	return err
}
