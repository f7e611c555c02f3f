package bot

import (
	"cmp"
	"context"
	"encoding/json"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
)

// journal stores a run's steps as the agent takes them. Once a message waits to join the run, it lets nothing more be chosen or changed.
type journal struct{ *tools.Session }

func (j journal) SaveStep(ctx context.Context, n int, step agent.Step) error {
	if step.Final() && j.Run.Kind == ledger.MessageRun { // It is stored with the run's end, which spares a commit.
		return superseded(j.Store.Read(ctx), j.Run)
	}
	body, err := json.Marshal(step)
	if err != nil {
		return err
	}
	return j.Store.WriteIn(ctx, j.Run.Scope(), func(tx *storage.Tx) error {
		if err := superseded(tx.Reader, j.Run); err != nil {
			return err
		}
		return ledger.SaveStep(tx, j.Run, n, body, j.Exposed())
	})
}

func (j journal) SaveResult(ctx context.Context, n, call int, produce func(*storage.Tx) (agent.Result, error)) error {
	return j.Store.WriteIn(ctx, j.Run.Scope(), func(tx *storage.Tx) error {
		if err := ledger.CheckStop(tx, j.Run); err != nil {
			return err
		}
		result, err := produce(tx)
		if err != nil {
			return err
		}
		stored := ledger.StoredResult{Step: n, Call: call, Effect: tools.EffectOf(result)}
		if result.Error == "" && j.Fleeting(result.Name) {
			if stored.Remains, err = json.Marshal(agent.Result{ID: result.ID, Name: result.Name}); err != nil {
				return err
			}
		}
		if e := stored.Effect; len(e.Changed) > 0 || e.Moved || e.Ending != nil { // What was only read is worth keeping.
			if err := superseded(tx.Reader, j.Run); err != nil {
				return err
			}
		}
		if stored.Body, err = json.Marshal(result); err == nil && j.Exposed() && len(stored.Effect.Changed) > 0 {
			err = ledger.Expose(tx, j.Run.Person)
		}
		return cmp.Or(err, ledger.SaveResult(tx, j.Run, stored))
	})
}

// withLastReply calls save with the step that the journal has left to the end of a message's run, if there is one.
func withLastReply(turn agent.Turn, save func(n int, step core.JSON) error) error {
	n := len(turn.Steps) - 1
	if !turn.Steps[n].Final() {
		return nil
	}
	body, err := json.Marshal(turn.Steps[n])
	return cmp.Or(err, save(n, body))
}

// storedTurn reads back a run's prompt, if it has one yet, and what the journal has stored.
func storedTurn(r storage.Reader, run *ledger.Run) (turn agent.Turn, err error) {
	if len(run.Prompt) == 0 {
		return turn, nil
	}
	stored, err := ledger.Steps(r, run.ID)
	err = cmp.Or(err, json.Unmarshal(run.Prompt, &turn.Prompt))
	turn.Steps = make([]agent.Step, len(stored))
	for n, s := range stored {
		step := &turn.Steps[n]
		if err := json.Unmarshal(s.Body, step); err != nil {
			return turn, err
		}
		step.Results = make([]*agent.Result, len(step.Reply.Message.Calls()))
		for _, result := range s.Results {
			step.Results[result.Call] = &agent.Result{Effect: result.Effect}
			err = cmp.Or(err, json.Unmarshal(result.Body, step.Results[result.Call]))
		}
	}
	return turn, err
}
