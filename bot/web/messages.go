package web

import (
	"errors"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// messageRow is something that was said in a chat.
type messageRow struct {
	ID int64 `db:"id"`
	// Key is that of the person's run, or the token of chief's delivery.
	Key    string `db:"key"`
	Person string `db:"person"`
	Chat   string `db:"chat"`
	RunID  int64  `db:"run_id"`
	// DeliveryID is zero for what the person said. The delivery's cards are the message's.
	DeliveryID int64     `db:"delivery_id"`
	Content    core.JSON `db:"content"`
	Unread     bool      `db:"unread"`
	CreatedAt  time.Time `db:"created_at"`
}

// addMessage stores a message and completes m. If the key has been seen, m becomes the message that has it.
func addMessage(tx *storage.Tx, m *messageRow) error {
	if stored, err := storage.One[messageRow](tx.Reader, `SELECT * FROM messages WHERE key = $1`, m.Key); !errors.Is(err, storage.ErrNotFound) {
		*m = stored
		return err
	}
	id, err := storage.One[int64](tx.Reader, `INSERT INTO messages (key, person, chat, run_id, delivery_id, content, unread, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id`, m.Key, m.Person, m.Chat, m.RunID, m.DeliveryID, m.Content, m.Unread, tx.Now)
	if err != nil {
		return err
	}
	m.ID, m.CreatedAt = id, tx.Now
	tx.Touch(m.Person)
	return tx.Exec(`UPDATE chats SET latest = $2, updated_at = $3 WHERE id = $1`, m.Chat, m.ID, tx.Now)
}

// messagesBefore lists a chat's messages before the one with an id, newest first.
func messagesBefore(r storage.Reader, c chatRow, before int64, limit int) ([]messageRow, error) {
	return storage.Many[messageRow](r, `SELECT * FROM messages WHERE person = $1 AND chat = $2 AND id < $3 ORDER BY id DESC LIMIT $4`, c.Person, c.ID, before, limit)
}

// messagesAfter lists a person's messages after the one with an id, oldest
// first. Ids are committed in order, so a reader that goes on from the last misses none.
func messagesAfter(r storage.Reader, person string, after int64, limit int) ([]messageRow, error) {
	return storage.Many[messageRow](r, `SELECT * FROM messages WHERE person = $1 AND id > $2 ORDER BY id LIMIT $3`, person, after, limit)
}

// latestMessage returns the id of a person's newest message, or zero.
func latestMessage(r storage.Reader, person string) (int64, error) {
	return storage.One[int64](r, `SELECT coalesce(max(id), 0) FROM messages WHERE person = $1`, person)
}

// answersOf lists what chief has said in chats for a run, and reports whether more of its answer is on the way.
func answersOf(r storage.Reader, run *ledger.Run) (said []messageRow, more bool, err error) {
	more, err = storage.One[bool](r, `SELECT EXISTS (SELECT 1 FROM deliveries WHERE run_id = $1 AND purpose = 'answer' AND `+queue.IsOpen+`
		AND NOT EXISTS (SELECT 1 FROM messages WHERE key = deliveries.token))`, run.ID)
	if err != nil {
		return nil, false, err
	}
	said, err = storage.Many[messageRow](r, `SELECT * FROM messages WHERE run_id = $1 AND person = $2 AND delivery_id <> 0 ORDER BY id`, run.ID, run.Person)
	return said, more, err
}

// markRead marks a chat's messages as read, up to and including the one with an id.
func markRead(tx *storage.Tx, c chatRow, through int64) error {
	changed, err := tx.Changes(`UPDATE messages SET unread = FALSE WHERE person = $1 AND chat = $2 AND unread AND id <= $3`, c.Person, c.ID, through)
	if changed {
		tx.Touch(c.Person)
	}
	return err
}
