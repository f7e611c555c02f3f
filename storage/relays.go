package storage

import "chief/core"

// Relay ties the thread of a post that chief made for someone to where its replies are passed back.
type Relay struct {
	Back  core.Place
	Title string
}

// Relayed returns the body with its replies going back to a place, and saying so.
func (b Body) Relayed(asker core.Person, back core.Place) Body {
	b.RepliesTo = back
	b.Note += "\nReplies in this thread are passed back to " + asker.Name + "."
	return b
}

// AddRelay starts passing on the replies in a thread.
func (tx *Tx) AddRelay(thread core.Place, relay Relay) error {
	return tx.exec(`INSERT INTO relays (place, back, title) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, thread.Key(), asJSON(relay.Back), relay.Title)
}

// Relay returns the relay of a thread, or ErrNotFound.
func (r Reader) Relay(thread core.Place) (Relay, error) {
	return one[Relay](r, `SELECT back, title FROM relays WHERE place = $1`, thread.Key())
}
