package storage

import (
	"slices"

	"chief/core"
)

// Turn is one finished exchange of a conversation.
type Turn struct {
	// Ref is the surface's id for the message that chief answered, if there was one.
	Ref      string
	Messages core.JSON
}

// AddTurn appends a turn to the conversation that the place belongs to.
func (tx *Tx) AddTurn(place core.Place, turn Turn) error {
	return tx.exec(`INSERT INTO turns (conversation, thread, ref, messages, created_at) VALUES ($1, $2, $3, $4, $5)`,
		place.Conversation(), place.Thread, turn.Ref, turn.Messages, tx.Now)
}

// Turns returns the latest turns that a message in the place follows on from,
// oldest first. In an old thread of a DM, those are the thread's own and what
// came before it, not what has been said elsewhere since.
func (r Reader) Turns(place core.Place, limit int) ([]Turn, error) {
	turns, err := many[Turn](r, `SELECT ref, messages FROM turns WHERE conversation = $1
		AND ($2 = '' OR thread = $2 OR id < coalesce((SELECT min(id) FROM turns WHERE conversation = $1 AND thread = $2), id + 1))
		ORDER BY id DESC LIMIT $3`, place.Conversation(), place.Thread, limit)
	slices.Reverse(turns)
	return turns, err
}

// InConversation reports whether chief has spoken in the place's conversation, or is about to.
func (r Reader) InConversation(place core.Place) (bool, error) {
	return one[bool](r, `SELECT EXISTS (SELECT 1 FROM turns WHERE conversation = $1)
		OR EXISTS (SELECT 1 FROM runs WHERE lane = $1 AND `+isOpen+`)`, place.Conversation())
}
