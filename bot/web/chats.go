package web

import (
	"errors"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// chatRow is a conversation in the web page, the API or the terminal. Everyone has
// one with the empty ID and no row: their inbox.
type chatRow struct {
	ID        string    `db:"id"`
	Person    string    `db:"person"`
	Title     string    `db:"title"`
	Unread    int       `db:"unread"`
	UpdatedAt time.Time `db:"updated_at"`
}

// Place is where the chat's messages come from and go.
func (c chatRow) Place() core.Place {
	return core.Place{Surface: core.Web, Person: c.Person, Thread: c.ID}
}

const selectChats = `SELECT id, person, title, updated_at,
	(SELECT count(*) FROM messages WHERE person = chats.person AND chat = chats.id AND unread) AS unread FROM chats WHERE `

// addChat stores a chat and sets its ID.
func addChat(tx *storage.Tx, c *chatRow) (err error) {
	if c.ID, err = tx.NewID("chats", 'c'); err != nil {
		return err
	}
	c.UpdatedAt = tx.Now
	return tx.Exec(`INSERT INTO chats (id, person, title, latest, updated_at) VALUES ($1, $2, $3, 0, $4)`, c.ID, c.Person, c.Title, c.UpdatedAt)
}

// readChat returns a person's own chat, or ErrNotFound.
func readChat(r storage.Reader, person, id string) (chatRow, error) {
	if id != "" {
		return storage.One[chatRow](r, selectChats+`person = $1 AND id = $2`, person, id)
	}
	unread, err := storage.One[int](r, `SELECT count(*) FROM messages WHERE person = $1 AND chat = '' AND unread`, person)
	return chatRow{Person: person, Title: "Inbox", Unread: unread}, err
}

// readChats lists a person's chats but for the inbox, the one with the latest message first.
func readChats(r storage.Reader, person string, offset, limit int) ([]chatRow, error) {
	return storage.Many[chatRow](r, selectChats+`person = $1 ORDER BY latest DESC LIMIT $2 OFFSET $3`, person, limit, offset)
}

// unanswered is RunStanding for each message in a chat whose answer has yet to arrive.
func unanswered(r storage.Reader, c chatRow) ([]ledger.Run, error) {
	return storage.Many[ledger.Run](r, ledger.SelectRunStanding+`kind = 'message' AND id IN (
		SELECT id FROM runs WHERE lane = $1 AND `+queue.IsOpen+` UNION
		SELECT run_id FROM deliveries WHERE lane = $1 AND `+queue.IsOpen+` AND purpose = 'answer'
			AND NOT EXISTS (SELECT 1 FROM messages WHERE key = deliveries.token)) ORDER BY id`, c.Place().Key())
}

// deleteChat deletes a chat's messages and what the model knows of them. The inbox is only emptied.
func deleteChat(tx *storage.Tx, c chatRow) error {
	if open, err := unanswered(tx.Reader, c); err != nil {
		return err
	} else if len(open) > 0 {
		return core.Refusal("chief is still at work in that chat. Stop it first.")
	}
	tx.Touch(c.Person)
	return errors.Join(
		tx.Exec(`DELETE FROM chats WHERE id = $1`, c.ID),
		tx.Exec(`DELETE FROM messages WHERE person = $1 AND chat = $2`, c.Person, c.ID),
		ledger.Forget(tx, c.Place()),
	)
}
