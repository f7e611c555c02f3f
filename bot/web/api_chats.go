package web

import (
	"cmp"
	"math"
	"slices"
	"time"

	"chief/core"
	"chief/storage"
)

// Inbox is the id of the chat that everyone has.
const Inbox = "inbox"

func chatID(thread string) string { return cmp.Or(thread, Inbox) }

func findChat(r storage.Reader, c caller, id string) (storage.Chat, error) {
	if id == Inbox {
		id = ""
	}
	chat, err := r.Chat(c.ID, id)
	return chat, orMissing(err, "chat")
}

// Chat is a conversation.
type Chat struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Unread    int       `json:"unread"`
	UpdatedAt time.Time `json:"updated_at,omitzero" required:"false"`
	Working   []Work    `json:"working,omitempty" doc:"The messages that have yet to be answered. Lists leave this out."`
}

// Work is how far chief has got with an answer.
type Work struct {
	Run     int64      `json:"run"`
	Steps   []Step     `json:"steps,omitempty"`
	Plan    *core.Plan `json:"plan,omitempty"`
	Trouble string     `json:"trouble,omitempty" doc:"Why chief is waiting to try again."`
}

func chatOf(c storage.Chat) Chat {
	return Chat{ID: chatID(c.ID), Title: c.Title, Unread: c.Unread, UpdatedAt: c.UpdatedAt}
}

// Seen is how far a person has read.
type Seen struct {
	Through int64 `json:"through" doc:"The id of the last message that was read."`
}

type messagesInput struct {
	Named
	Paging
}

type seenInput struct {
	Named
	Body Seen
}

func (a api) addChats() {
	read(a, op("GET /chats", "listChats", "List your chats: the inbox, then the latest first"), listChats)
	read(a, op("GET /chats/{id}", "getChat", "Get a chat, and what chief is working on in it"), getChat)
	read(a, op("GET /chats/{id}/messages", "listMessages", "List a chat's messages, newest first"), listMessages)
	write(a, op("POST /chats/{id}/read", "markRead", "Mark a chat's messages as read"), func(tx *storage.Tx, c caller, in *seenInput) error {
		return inChat(tx, c, in.ID, func(chat storage.Chat) error { return tx.MarkRead(chat, in.Body.Through) })
	})
	write(a, op("POST /chats/{id}/stop", "stop", "Stop what chief is doing in a chat"), func(tx *storage.Tx, c caller, in *Named) error {
		return inChat(tx, c, in.ID, func(chat storage.Chat) error {
			_, err := accept(tx, chat, storage.StopRun, storage.Input{})
			return err
		})
	})
	remove := op("DELETE /chats/{id}", "deleteChat", "Delete a chat, or empty the inbox")
	remove.Description = "Tasks, todos and documents that were made in it stay. What a task would have posted there goes to the inbox."
	write(a, remove, func(tx *storage.Tx, c caller, in *Named) error { return inChat(tx, c, in.ID, tx.DeleteChat) })
}

func inChat(tx *storage.Tx, c caller, id string, do func(storage.Chat) error) error {
	chat, err := findChat(tx.Reader, c, id)
	if err != nil {
		return err
	}
	return do(chat)
}

func listChats(r storage.Reader, c caller, p *Paging) (Page[Chat], error) {
	chats, err := r.Chats(c.ID, max(p.Cursor-1, 0), p.fetch())
	if err == nil && p.Cursor == 0 {
		var inbox storage.Chat
		inbox, err = r.Chat(c.ID, "")
		chats = slices.Insert(chats, 0, inbox)
	}
	if err != nil {
		return Page[Chat]{}, err
	}
	return pageOf(*p, chats, surely(chatOf))
}

func getChat(r storage.Reader, c caller, in *Named) (Chat, error) {
	stored, err := findChat(r, c, in.ID)
	if err != nil {
		return Chat{}, err
	}
	chat := chatOf(stored)
	runs, err := r.Unanswered(stored)
	for _, run := range runs {
		work := Work{Run: run.ID}
		if work.Steps, work.Plan, err = stepsOf(r, &run); err != nil {
			return chat, err
		}
		if run.Faults > 0 && run.State.Open() {
			work.Trouble = run.Reason
		}
		chat.Working = append(chat.Working, work)
	}
	return chat, err
}

// listMessages pages by id, so that what arrives meanwhile shifts nothing.
func listMessages(r storage.Reader, c caller, in *messagesInput) (page Page[Message], err error) {
	chat, err := findChat(r, c, in.ID)
	if err != nil {
		return page, err
	}
	rows, err := r.Messages(chat, cmp.Or(int64(in.Cursor), math.MaxInt64), in.fetch())
	if err != nil {
		return page, err
	}
	page, err = pageOf(in.Paging, rows, func(row storage.Message) (Message, error) { return messageOf(r, row) })
	if page.Next != 0 {
		page.Next = int(rows[in.Limit-1].ID)
	}
	return page, err
}
