package bot

import (
	"context"
	"encoding/json"

	"chief/agent"
	"chief/storage"
)

// journal stores a run's steps as the agent takes them.
type journal struct {
	store *storage.Store
	run   *storage.Run
}

func (j journal) SaveStep(ctx context.Context, n int, step agent.Step) error {
	body, err := json.Marshal(step)
	if err != nil {
		return err
	}
	return j.store.Write(ctx, func(tx *storage.Tx) error { return tx.SaveStep(j.run, n, body) })
}

func (j journal) SaveResult(ctx context.Context, n, call int, produce func(*storage.Tx) (agent.Result, error)) error {
	return j.store.Write(ctx, func(tx *storage.Tx) error {
		result, err := produce(tx)
		if err != nil {
			return err
		}
		body, err := json.Marshal(result)
		if err != nil {
			return err
		}
		return tx.SaveResult(j.run, n, call, body)
	})
}

// storedTurn reads back a run's prompt and what the journal has stored.
func storedTurn(r storage.Reader, run *storage.Run) (agent.Turn, error) {
	var turn agent.Turn
	if err := json.Unmarshal(run.Prompt, &turn.Prompt); err != nil {
		return turn, err
	}
	stored, err := r.Steps(run.ID)
	if err != nil {
		return turn, err
	}
	turn.Steps = make([]agent.Step, len(stored))
	for n, s := range stored {
		step := &turn.Steps[n]
		if err := json.Unmarshal(s.Body, step); err != nil {
			return turn, err
		}
		step.Results = make([]*agent.Result, len(step.Reply.Message.Calls()))
		for call, body := range s.Results {
			if err := json.Unmarshal(body, &step.Results[call]); err != nil {
				return turn, err
			}
		}
	}
	return turn, nil
}
