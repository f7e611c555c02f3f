package ledger

import (
	"cmp"
	"errors"
	"slices"

	"chief/core"
	"chief/storage"
	"chief/storage/queue"
)

// Turn is one finished exchange of a conversation.
type Turn struct {
	// RunID is the run whose message chief answered, or zero if chief spoke unasked.
	RunID int64 `db:"run_id"`
	// Owner may recall the turn in private. In a person's own place, that is always they.
	Owner string
	// Ref is the surface's id for the message that chief answered, if there was one.
	Ref      string
	Messages core.JSON
	// Author is set if the turn holds no text but that person's and chief's own. To anyone else it is outside text.
	Author string
}

// AddTurn appends a turn to the conversation that the place belongs to.
func AddTurn(tx *storage.Tx, place core.Place, turn Turn) error {
	return tx.Exec(`INSERT INTO turns (conversation, thread, ref, messages, author, run_id, owner, room, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		tx.Surfaces.Conversation(place), place.Thread, turn.Ref, turn.Messages, turn.Author, turn.RunID, cmp.Or(place.Person, turn.Owner), place.Room(), tx.Now)
}

// ForgetRun removes a run's exchange from history, and so from all that recall searches. What it sent elsewhere stays.
func ForgetRun(tx *storage.Tx, runID int64) error {
	return tx.Exec(`DELETE FROM turns WHERE run_id = $1 AND run_id <> 0`, runID)
}

// Turns returns the latest turns that a message in the place follows on from,
// oldest first. In an old thread of a DM, those are the thread's own and what
// came before it, not what has been said elsewhere since.
func Turns(r storage.Reader, place core.Place, limit int) ([]Turn, error) {
	turns, err := storage.Many[Turn](r, `SELECT run_id, owner, ref, messages, author FROM turns WHERE conversation = $1
		AND ($2 = '' OR thread = $2 OR id < coalesce((SELECT min(id) FROM turns WHERE conversation = $1 AND thread = $2), id + 1))
		ORDER BY id DESC LIMIT $3`, r.Surfaces.Conversation(place), place.Thread, limit)
	slices.Reverse(turns)
	return turns, err
}

// InConversation reports whether chief has spoken in the place's conversation, or is about to.
func InConversation(r storage.Reader, place core.Place) (bool, error) {
	return storage.One[bool](r, `SELECT EXISTS (SELECT 1 FROM turns WHERE conversation = $1)
		OR EXISTS (SELECT 1 FROM runs WHERE lane = $1 AND `+queue.IsOpen+`)`, r.Surfaces.Conversation(place))
}

// planScope keeps a plan with its thread, so that a later message can take it up; a task's stays with its run.
func (run *Run) planScope() string {
	if !run.Attended() {
		return run.ownScope()
	}
	return run.Place.Key()
}

// SavePlan stores the plan of the run's thread.
func SavePlan(tx *storage.Tx, run *Run, plan core.JSON) error {
	return tx.Exec(`INSERT INTO plans (scope, body) VALUES ($1, $2) ON CONFLICT (scope) DO UPDATE SET body = $2`, run.planScope(), plan)
}

// GetPlan returns the plan of the run's thread, or ErrNotFound.
func GetPlan(r storage.Reader, run *Run) (core.JSON, error) {
	return storage.One[core.JSON](r, `SELECT body FROM plans WHERE scope = $1`, run.planScope())
}

// Forget deletes what the model knows of a conversation.
func Forget(tx *storage.Tx, place core.Place) error {
	return errors.Join(tx.Exec(`DELETE FROM turns WHERE conversation = $1`, tx.Surfaces.Conversation(place)), tx.Exec(`DELETE FROM plans WHERE scope = $1`, place.Key()))
}
