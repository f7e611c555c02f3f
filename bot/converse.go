package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// MaxMessage is how many characters a message can have.
const MaxMessage = 40_000

// converse answers a person's message.
func converse(ctx context.Context, b *Bot, run *ledger.Run, person core.Person) error {
	turns, err := earlierTurns(b.Store.Read(ctx), run)
	if err != nil {
		return err
	}
	seen := ""
	for _, turn := range turns {
		seen = max(seen, turn.Ref)
	}
	if len(run.Prompt) == 0 {
		if done, err := b.open(ctx, run, person, seen); err != nil || done {
			return err
		}
	}
	for _, turn := range turns {
		run.Exposed = run.Exposed || turn.Author != person.ID
	}
	turn, err := b.thinkAlong(ctx, run, person, turns, seen)
	if errors.Is(err, errSilent) {
		return b.Store.WriteIn(ctx, run.Scope(), func(tx *storage.Tx) error { return keepQuiet(tx, run, queue.Done) })
	} else if err != nil {
		return err
	}
	if err = b.reply(ctx, run, turn); err != nil {
		// A stop shows the last reply, and another attempt need not pay for it again. This fails if it is stored already.
		_ = b.Store.InsistIn(ctx, run.Scope(), func(tx *storage.Tx) error {
			return withLastReply(turn, func(n int, step core.JSON) error { return ledger.SaveStep(tx, run, n, step, run.Exposed) })
		})
	}
	return err
}

// reply ends a run with its turn's answer.
func (b *Bot) reply(ctx context.Context, run *ledger.Run, turn agent.Turn) error {
	body, err := b.Compose(b.Store.Read(ctx), run, turn)
	if err != nil {
		return err
	}
	return b.Store.WriteIn(ctx, run.Scope(), func(tx *storage.Tx) error {
		save := func(n int, step core.JSON) error { return ledger.SaveAnswer(tx, run, n, step) }
		if err := cmp.Or(ledger.CheckStop(tx, run), withLastReply(turn, save)); err != nil {
			return err
		}
		return b.conclude(tx, run, queue.Done, body)
	})
}

// thinkAlong is Think, which reads each message that joins the run and goes on.
func (b *Bot) thinkAlong(ctx context.Context, run *ledger.Run, person core.Person, history []ledger.Turn, seen string) (agent.Turn, error) {
	for {
		turn, err := b.Think(ctx, run, person, history, "")
		if !errors.Is(err, agent.ErrSuperseded) {
			return turn, err
		} else if steered(turn.Steps) == agent.End { // No model would read the message here, so it gets a turn of its own.
			return turn, nil
		} else if err := b.takeIn(ctx, run, person, seen, len(turn.Steps)); err != nil {
			return turn, err
		}
	}
}

// attend fits the loop of a message's run to its conversation: it can be interrupted, may keep quiet, and repeats nothing for an edit.
func (b *Bot) attend(r storage.Reader, run *ledger.Run, loop *agent.Agent[*storage.Tx]) error {
	if run.Kind != ledger.MessageRun {
		return nil
	}
	messages, err := ledger.Joined(r, run)
	messages = append(messages, *run)
	optional := !slices.ContainsFunc(messages, func(m ledger.Run) bool { return !m.Input.Optional })
	loop.Model = interruptible{discreet{loop.Model, b.Store, run.ID, optional}, b, run}
	done, readErr := deedsBefore(r, messages)
	for i := 0; len(done.calls) > 0 && i < len(loop.Tools); i++ {
		loop.Tools[i] = done.once(loop.Tools[i], run.ID)
	}
	return cmp.Or(err, readErr)
}

func (b *Bot) failMessage(tx *storage.Tx, run *ledger.Run, t Trouble) error {
	body := ledger.Body{Plain: "I could not finish this. " + t.Reason}
	if !t.Until.IsZero() {
		body.Plain = cmp.Or(t.Reason, "I cannot take this on before midnight.")
	}
	if err := enclose(tx.Reader, run, &body); err != nil {
		return err
	}
	if begun, err := tx.Exists(`steps WHERE run_id = $1`, run.ID); err != nil {
		return err
	} else if run.Input.Overheard && !begun { // It may never have been meant for chief.
		privately := ledger.Delivery{Purpose: ledger.Answer, Owner: run.Person, RunID: run.ID, Place: aside(run), Body: body}
		return cmp.Or(ledger.Deliver(tx, &privately), keepQuiet(tx, run, queue.Failed))
	}
	return b.conclude(tx, run, queue.Failed, body)
}

// conclude ends a message's run: the answer goes out, and the exchange joins the conversation's history.
func (b *Bot) conclude(tx *storage.Tx, run *ledger.Run, state queue.State, body ledger.Body) error {
	return cmp.Or(b.remember(tx, run, state, body), answer(tx, run, state, body))
}

func (b *Bot) remember(tx *storage.Tx, run *ledger.Run, state queue.State, body ledger.Body) error {
	latest := *run
	var turn agent.Turn
	var forgotten bool
	err := tx.Together(
		func(r storage.Reader) (err error) { forgotten, err = ledger.IsForgotten(r, run); return err },
		func(r storage.Reader) (err error) { latest.Input.Ref, err = ledger.LastRef(r, run); return err },
		func(r storage.Reader) (err error) { turn, err = storedTurn(r, run); return err },
	)
	if err == nil && len(run.Prompt) > 0 && !forgotten {
		err = b.record(tx, &latest, turn, state, body)
	}
	return cmp.Or(err, noteAnswered(tx, &latest))
}
