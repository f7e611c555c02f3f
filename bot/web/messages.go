package web

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

// Who a Message can be from.
const (
	FromPerson = "you"
	FromChief  = "chief"
)

// Message is something that was said in a chat.
type Message struct {
	ID   int64  `json:"id"`
	Chat string `json:"chat"`
	Run  int64  `json:"run,omitempty" doc:"The same for a message and its answer."`
	From string `json:"from" enum:"you,chief"`
	Content
	HTML      string    `json:"html,omitempty" doc:"The Markdown, with no script and no remote image."`
	Cards     []Card    `json:"cards,omitempty" doc:"Receipts and requests for approval, built from what is stored."`
	Unread    bool      `json:"unread"`
	CreatedAt time.Time `json:"created_at"`
}

// Content is what is stored of a message. Its cards are not: they change, and are read when it is shown.
type Content struct {
	Text     string     `json:"text,omitempty" doc:"Plain text: your words, a reminder, a notice or a command's answer. It goes before the Markdown."`
	Markdown string     `json:"markdown,omitempty" doc:"What the model wrote."`
	Files    []api.File `json:"files,omitempty"`
	Steps    []bot.Step `json:"steps,omitempty"`
}

// Scan implements sql.Scanner.
func (c *Content) Scan(src any) error { return core.ScanJSON(c, src) }

// Card is a receipt, a request for approval or a reminder's buttons.
type Card = api.Card

func (s *Server) messageOf(r storage.Reader, row messageRow) (m Message, err error) {
	m = Message{ID: row.ID, Chat: chatID(row.Chat), Run: row.RunID, From: FromPerson, Content: row.Content, Unread: row.Unread, CreatedAt: row.CreatedAt}
	if row.DeliveryID == 0 {
		return m, findUploads(r, row.RunID, m.Files)
	}
	m.From = FromChief
	if m.HTML, err = api.Render(r.Context(), m.Markdown); err != nil {
		return m, err
	}
	cards, err := ledger.Cards(r, row.DeliveryID)
	for _, stored := range cards {
		card, failure := s.followers.Show(r, stored)
		m.Cards, err = append(m.Cards, card), cmp.Or(err, failure)
	}
	return m, err
}

// readMessages shows the messages that a condition selects.
func (s *Server) readMessages(r storage.Reader, where string, args ...any) ([]Message, error) {
	rows, err := storage.Many[messageRow](r, `SELECT * FROM messages WHERE `+where, args...)
	messages := make([]Message, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		messages[i], err = s.messageOf(r, rows[i])
	}
	return messages, err
}

// findUploads swaps the files of a person's message for those that its run has kept, which can be opened.
func findUploads(r storage.Reader, runID int64, sent []api.File) error {
	if len(sent) == 0 {
		return nil
	}
	kept, err := storage.Many[ledger.FileInfo](r, `SELECT id, revision, kind, title, name, mime, size, created_at FROM files
		WHERE run_id = $1 AND kind IN ('upload', 'table') ORDER BY seq`, runID)
	for i, file := range sent {
		same := func(f ledger.FileInfo) bool { return f.Size == file.Size && f.Name == words.Line(file.Name, 200) }
		if at := slices.IndexFunc(kept, same); at >= 0 {
			sent[i] = api.FileOf(kept[at])
			kept = slices.Delete(kept, at, at+1)
		}
	}
	return err
}

// messageRow is something that was said in a chat.
type messageRow struct {
	ID int64 `db:"id"`
	// Key is the Input.Ref of the person's run, or the token of chief's delivery.
	Key    string `db:"key"`
	Person string `db:"person"`
	Chat   string `db:"chat"`
	RunID  int64  `db:"run_id"`
	// DeliveryID is zero for what the person said. The delivery's cards are the message's.
	DeliveryID int64     `db:"delivery_id"`
	Content    Content   `db:"content"`
	Unread     bool      `db:"unread"`
	CreatedAt  time.Time `db:"created_at"`
}

// answersOnTheWay are the deliveries of answers that have yet to become messages, as a query from its FROM on.
const answersOnTheWay = `deliveries WHERE purpose = 'answer' AND ` + queue.IsOpen + `
	AND NOT EXISTS (SELECT 1 FROM messages WHERE key = deliveries.token)`

// addMessage stores a message and returns its id. If the key has been seen, that is the id of the message that has it.
func addMessage(tx *storage.Tx, m messageRow) (int64, error) {
	if id, err := storage.One[int64](tx.Reader, `SELECT id FROM messages WHERE key = $1`, m.Key); !errors.Is(err, storage.ErrNotFound) {
		return id, err
	}
	id, err := storage.One[int64](tx.Reader, `INSERT INTO messages (key, person, chat, run_id, delivery_id, content, unread, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id`, m.Key, m.Person, m.Chat, m.RunID, m.DeliveryID, storage.AsJSON(m.Content), m.Unread, tx.Now)
	if err != nil {
		return 0, err
	}
	tx.Touch(m.Person)
	return id, tx.Exec(`UPDATE chats SET latest = $2, updated_at = $3 WHERE id = $1`, m.Chat, id, tx.Now)
}
