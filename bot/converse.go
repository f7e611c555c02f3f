package bot

import (
	"context"
	"encoding/json"

	"chief/agent"
	"chief/core"
	"chief/storage"
)

// MaxMessage is how many characters a message can have.
const MaxMessage = 40_000

// A request carries the latest turns of its conversation, up to both of these.
const (
	historyTurns = 40
	historyBytes = 160_000
)

// converse answers a person's message.
func (b *Bot) converse(ctx context.Context, run *storage.Run, person core.Person) error {
	turns, err := b.Store.Read(ctx).Turns(run.Place, historyTurns)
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
	}
	turn, err := b.think(ctx, run, person, agent.Trim(history, historyBytes))
	if err != nil {
		return err
	}
	body := compose(turn)
	return b.Store.Write(ctx, func(tx *storage.Tx) error {
		added, err := corrections(tx.Reader, run, turn)
		if err != nil {
			return err
		}
		for _, sentence := range added {
			body.Markdown += "\n\n" + sentence
		}
		return b.conclude(tx, run, storage.Done, body)
	})
}

// conclude ends a message's run: the answer goes out with the files that were
// made, and the exchange joins the conversation's history.
func (b *Bot) conclude(tx *storage.Tx, run *storage.Run, state storage.State, body storage.Body) error {
	if err := enclose(tx.Reader, run, &body); err != nil {
		return err
	}
	if len(run.Prompt) > 0 {
		if err := b.record(tx, run, state, body); err != nil {
			return err
		}
	}
	return answer(tx, run, state, body)
}
