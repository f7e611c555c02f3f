package ledger

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/queue"
)

// Turn is one finished exchange of a conversation.
type Turn struct {
	ID int64
	// RunID is the run whose message chief answered, or zero if chief spoke unasked.
	RunID int64 `db:"run_id"`
	// Owner may recall the turn in private. In a person's own place, that is always they.
	Owner string
	// Ref is the surface's id for the message that chief answered, if there was one.
	Ref      string
	Messages core.JSON
	// Author is set if the turn holds no text but that person's and chief's own. To anyone else it is outside text.
	Author string
	// Thread and CreatedAt are set when it is stored.
	Thread    string
	CreatedAt time.Time `db:"created_at"`
}

const selectTurns = `SELECT id, run_id, owner, thread, ref, messages, author, created_at FROM turns WHERE `

// AddTurn appends a turn to the conversation that the place belongs to.
func AddTurn(tx *storage.Tx, place core.Place, turn Turn) error {
	return tx.Exec(`INSERT INTO turns (conversation, thread, ref, messages, author, run_id, owner, room, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		tx.Surfaces.Conversation(place), place.Thread, turn.Ref, turn.Messages, turn.Author, turn.RunID, cmp.Or(place.Person, turn.Owner), place.Room(), tx.Now)
}

// ForgetRun removes a run's exchange from history, and so from all that recall searches. What it sent elsewhere stays, as does a fresh start.
func ForgetRun(tx *storage.Tx, runID int64) error {
	return tx.Exec(`DELETE FROM turns WHERE run_id = $1 AND run_id <> 0 AND messages <> $2`, runID, core.JSON(freshStart))
}

// Turns returns the latest turns that a message in the place follows on from, oldest first.
func Turns(r storage.Reader, place core.Place, limit int) ([]Turn, error) {
	return TurnsUpTo(r, place, math.MaxInt64, limit)
}

// TurnsUpTo is Turns as it was when the turn with the id was the latest. In an old thread of a DM,
// they are the thread's own and what came before it, not what has been said elsewhere since.
func TurnsUpTo(r storage.Reader, place core.Place, id int64, limit int) ([]Turn, error) {
	turns, err := storage.Many[Turn](r, selectTurns+`conversation = $1 AND id <= $4
		AND ($2 = '' OR thread = $2 OR id < coalesce((SELECT min(id) FROM turns WHERE conversation = $1 AND thread = $2), id + 1))
		ORDER BY id DESC LIMIT $3`, r.Surfaces.Conversation(place), place.Thread, limit, id)
	if i := slices.IndexFunc(turns, func(turn Turn) bool { return string(turn.Messages) == freshStart }); i >= 0 {
		turns = turns[:i+1]
	}
	slices.Reverse(turns)
	return turns, err
}

// TurnsLeft lists the ids, from first to last, of the turns that a place's conversation still has.
func TurnsLeft(r storage.Reader, place core.Place, first, last int64) ([]int64, error) {
	return storage.Many[int64](r, `SELECT id FROM turns WHERE conversation = $1 AND id BETWEEN $2 AND $3`, r.Surfaces.Conversation(place), first, last)
}

// freshStart is the Messages of a turn that hides those before it.
const freshStart = `[]`

// StartAfresh has a person's conversation go on from their command, without its earlier turns and its plan.
func StartAfresh(tx *storage.Tx, command *Run) error {
	return errors.Join(
		AddTurn(tx, command.Place, Turn{RunID: command.ID, Ref: command.Input.Ref, Messages: core.JSON(freshStart), Author: command.Person}),
		tx.Exec(`DELETE FROM plans WHERE scope = $1`, command.Place.Key()),
	)
}

// GetTurn returns a turn that the audience may see, or ErrNotFound.
func GetTurn(r storage.Reader, a core.Audience, id int64) (Turn, error) {
	visible, who := storage.Visible(a)
	return storage.One[Turn](r, selectTurns+visible+` AND id = $2`, who, id)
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
