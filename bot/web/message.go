package web

import (
	"encoding/json"
	"time"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// Who a Message can be from.
const (
	FromPerson = "you"
	FromChief  = "chief"
)

// Message is something that was said in a chat.
type Message struct {
	ID        int64      `json:"id"`
	Chat      string     `json:"chat"`
	Run       int64      `json:"run,omitempty" doc:"The same for a message and its answer."`
	From      string     `json:"from" enum:"you,chief"`
	Text      string     `json:"text,omitempty" doc:"Plain text: your words, a reminder, a notice or a command's answer. It goes before the Markdown."`
	Markdown  string     `json:"markdown,omitempty" doc:"What the model wrote."`
	HTML      string     `json:"html,omitempty" doc:"The Markdown, with no script and no remote image."`
	Files     []api.File `json:"files,omitempty"`
	Cards     []Card     `json:"cards,omitempty" doc:"Receipts and requests for approval, built from what is stored."`
	Steps     []bot.Step `json:"steps,omitempty"`
	Unread    bool       `json:"unread"`
	CreatedAt time.Time  `json:"created_at"`
}

// Card is a receipt, a request for approval or a reminder's buttons. All of it is plain text.
type Card struct {
	core.Face
	Outcome string `json:"outcome,omitempty" doc:"How the matter was settled. The card then has no buttons."`
}

func messageOf(r storage.Reader, row messageRow) (Message, error) {
	var c content
	if err := json.Unmarshal(row.Content, &c); err != nil {
		return Message{}, err
	}
	m := Message{
		ID: row.ID, Chat: chatID(row.Chat), Run: row.RunID, From: FromPerson, Unread: row.Unread, CreatedAt: row.CreatedAt,
		Text: c.Text, Markdown: c.Markdown, HTML: api.Render(c.Markdown), Files: c.Files, Steps: c.Steps,
	}
	if row.DeliveryID == 0 {
		return m, nil
	}
	m.From = FromChief
	cards, err := ledger.Cards(r, row.DeliveryID)
	for _, card := range cards {
		if card.Outcome != "" {
			card.Face.Status, card.Face.Buttons = "", nil
		}
		m.Cards = append(m.Cards, Card{card.Face, card.Outcome})
	}
	return m, err
}
