package bot

import (
	"cmp"
	"context"
	"encoding/json"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// MaxMessage is how many characters a message can have.
const MaxMessage = 40_000

// A request carries the latest turns of its conversation, up to both of these.
const (
	historyTurns = 40
	historyBytes = 160_000
)

// converse answers a person's message.
func converse(ctx context.Context, b *Bot, run *ledger.Run, person core.Person) error {
	turns, err := ledger.Turns(b.Store.Read(ctx), run.Place, historyTurns)
	if err != nil {
		return err
	}
	if len(run.Prompt) == 0 {
		if done, err := b.open(ctx, run, person, turns); err != nil || done {
			return err
		}
	}
	history := make([][]agent.Message, len(turns))
	for i, turn := range turns {
		if err := json.Unmarshal(turn.Messages, &history[i]); err != nil {
			return err
		}
		run.Exposed = run.Exposed || turn.Author != person.ID
	}
	turn, err := b.Think(ctx, run, person, agent.Trim(history, historyBytes), "")
	if err != nil {
		return err
	}
	body, err := b.Compose(b.Store.Read(ctx), run, turn)
	if err != nil {
		return err
	}
	return b.Store.WriteIn(ctx, run.Scope(), func(tx *storage.Tx) error {
		if err := ledger.CheckStop(tx.Reader, run); err != nil {
			return err
		}
		return b.conclude(tx, run, queue.Done, body)
	})
}

func (b *Bot) failMessage(tx *storage.Tx, run *ledger.Run, t Trouble) error {
	body := ledger.Body{Plain: "I could not finish this. " + t.Reason}
	if !t.Until.IsZero() {
		body.Plain = cmp.Or(t.Reason, "I cannot take this on before midnight.")
	}
	if err := enclose(tx.Reader, run, &body); err != nil {
		return err
	}
	return b.conclude(tx, run, queue.Failed, body)
}

// conclude ends a message's run: the answer goes out, and the exchange joins the conversation's history.
func (b *Bot) conclude(tx *storage.Tx, run *ledger.Run, state queue.State, body ledger.Body) error {
	if len(run.Prompt) > 0 {
		if err := b.record(tx, run, state, body); err != nil {
			return err
		}
	}
	return answer(tx, run, state, body)
}
