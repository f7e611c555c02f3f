package storage

import (
	"errors"
	"time"

	"chief/core"
)

// Chat is a conversation in the web page, the API or the terminal. Everyone has
// one with the empty ID and no row: their inbox.
type Chat struct {
	ID        string    `db:"id"`
	Person    string    `db:"person"`
	Title     string    `db:"title"`
	Unread    int       `db:"unread"`
	UpdatedAt time.Time `db:"updated_at"`
}

// Place is where the chat's messages come from and go.
func (c Chat) Place() core.Place {
	return core.Place{Surface: core.Web, Person: c.Person, Thread: c.ID}
}

const selectChats = `SELECT id, person, title, updated_at,
	(SELECT count(*) FROM messages WHERE person = chats.person AND chat = chats.id AND unread) AS unread FROM chats WHERE `

// AddChat stores a chat and sets its ID.
func (tx *Tx) AddChat(c *Chat) (err error) {
	if c.ID, err = tx.newID("chats", 'c'); err != nil {
		return err
	}
	c.UpdatedAt = tx.Now
	return tx.exec(`INSERT INTO chats (id, person, title, latest, updated_at) VALUES ($1, $2, $3, 0, $4)`, c.ID, c.Person, c.Title, c.UpdatedAt)
}

// Chat returns a person's own chat, or ErrNotFound.
func (r Reader) Chat(person, id string) (Chat, error) {
	if id != "" {
		return one[Chat](r, selectChats+`person = $1 AND id = $2`, person, id)
	}
	unread, err := one[int](r, `SELECT count(*) FROM messages WHERE person = $1 AND chat = '' AND unread`, person)
	return Chat{Person: person, Title: "Inbox", Unread: unread}, err
}

// Chats lists a person's chats but for the inbox, the one with the latest message first.
func (r Reader) Chats(person string, offset, limit int) ([]Chat, error) {
	return many[Chat](r, selectChats+`person = $1 ORDER BY latest DESC LIMIT $2 OFFSET $3`, person, limit, offset)
}

// selectRunStanding leaves out a run's Input, which can hold megabytes of files.
const selectRunStanding = `SELECT id, person, state, reason, faults, prompt, created_at FROM runs WHERE `

// RunStanding returns what someone who waits for a run needs of it, or ErrNotFound.
func (r Reader) RunStanding(id int64) (Run, error) {
	return one[Run](r, selectRunStanding+`id = $1`, id)
}

// Unanswered is RunStanding for each message in a chat whose answer has yet to arrive.
func (r Reader) Unanswered(c Chat) ([]Run, error) {
	return many[Run](r, selectRunStanding+`kind = 'message' AND id IN (
		SELECT id FROM runs WHERE lane = $1 AND `+isOpen+` UNION
		SELECT run_id FROM deliveries WHERE lane = $1 AND `+isOpen+` AND purpose = 'answer'
			AND NOT EXISTS (SELECT 1 FROM messages WHERE key = deliveries.token)) ORDER BY id`, c.Place().Key())
}

// DeleteChat deletes a chat's messages and what the model knows of them. The inbox is only emptied.
func (tx *Tx) DeleteChat(c Chat) error {
	if open, err := tx.Unanswered(c); err != nil {
		return err
	} else if len(open) > 0 {
		return core.Refusal("chief is still at work in that chat. Stop it first.")
	}
	tx.Touch(c.Person)
	return errors.Join(
		tx.exec(`DELETE FROM chats WHERE id = $1`, c.ID),
		tx.exec(`DELETE FROM messages WHERE person = $1 AND chat = $2`, c.Person, c.ID),
		tx.exec(`DELETE FROM turns WHERE conversation = $1`, c.Place().Conversation()),
		tx.exec(`DELETE FROM plans WHERE scope = $1`, c.Place().Key()),
	)
}
