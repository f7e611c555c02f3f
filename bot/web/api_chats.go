package web

import (
	"cmp"
	"math"
	"slices"
	"time"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// Inbox is the id of the chat that everyone has.
const Inbox = "inbox"

func chatID(thread string) string { return cmp.Or(thread, Inbox) }

func findChat(r storage.Reader, c api.Caller, id string) (chatRow, error) {
	if id == Inbox {
		id = ""
	}
	chat, err := readChat(r, c.Person.ID, id)
	return chat, api.OrMissing(err, "chat")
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
	Steps   []bot.Step `json:"steps,omitempty"`
	Plan    *core.Plan `json:"plan,omitempty"`
	Trouble string     `json:"trouble,omitempty" doc:"Why chief is waiting to try again."`
}

func chatOf(c chatRow) Chat {
	return Chat{ID: chatID(c.ID), Title: c.Title, Unread: c.Unread, UpdatedAt: c.UpdatedAt}
}

// Seen is how far a person has read.
type Seen struct {
	Through int64 `json:"through" doc:"The id of the last message that was read."`
}

type messagesInput struct {
	api.Named
	api.Paging
}

type seenInput struct {
	api.Named
	Body Seen
}

func (s *Server) addChats(a api.API, _ *bot.Bot) {
	api.Read(a, api.Op("GET /chats", "listChats", "List your chats: the inbox, then the latest first"), listChats)
	api.Read(a, api.Op("GET /chats/{id}", "getChat", "Get a chat, and what chief is working on in it"), s.getChat)
	api.Read(a, api.Op("GET /chats/{id}/messages", "listMessages", "List a chat's messages, newest first"), listMessages)
	api.Write(a, api.Op("POST /chats/{id}/read", "markRead", "Mark a chat's messages as read"), func(tx *storage.Tx, c api.Caller, in *seenInput) error {
		return inChat(tx, c, in.ID, func(chat chatRow) error { return markRead(tx, chat, in.Body.Through) })
	})
	api.Write(a, api.Op("POST /chats/{id}/stop", "stop", "Stop what chief is doing in a chat"), func(tx *storage.Tx, c api.Caller, in *api.Named) error {
		return inChat(tx, c, in.ID, func(chat chatRow) error {
			_, err := s.accept(tx, chat, ledger.StopRun, ledger.Input{})
			return err
		})
	})
	remove := api.Op("DELETE /chats/{id}", "deleteChat", "Delete a chat, or empty the inbox")
	remove.Description = "Tasks, todos and documents that were made in it stay. What a task would have posted there goes to the inbox."
	api.Write(a, remove, func(tx *storage.Tx, c api.Caller, in *api.Named) error {
		return inChat(tx, c, in.ID, func(chat chatRow) error { return deleteChat(tx, chat) })
	})
}

func inChat(tx *storage.Tx, c api.Caller, id string, do func(chatRow) error) error {
	chat, err := findChat(tx.Reader, c, id)
	if err != nil {
		return err
	}
	return do(chat)
}

func listChats(r storage.Reader, c api.Caller, p *api.Paging) (api.Page[Chat], error) {
	chats, err := readChats(r, c.Person.ID, max(p.Cursor-1, 0), p.Fetch())
	if err == nil && p.Cursor == 0 {
		var inbox chatRow
		inbox, err = readChat(r, c.Person.ID, "")
		chats = slices.Insert(chats, 0, inbox)
	}
	if err != nil {
		return api.Page[Chat]{}, err
	}
	return api.PageOf(*p, chats, api.Surely(chatOf))
}

func (s *Server) getChat(r storage.Reader, c api.Caller, in *api.Named) (Chat, error) {
	stored, err := findChat(r, c, in.ID)
	if err != nil {
		return Chat{}, err
	}
	chat := chatOf(stored)
	runs, err := unanswered(r, stored)
	for _, run := range runs {
		work := Work{Run: run.ID}
		if work.Steps, work.Plan, err = s.Bot().Steps(r, &run); err != nil {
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
func listMessages(r storage.Reader, c api.Caller, in *messagesInput) (page api.Page[Message], err error) {
	chat, err := findChat(r, c, in.ID)
	if err != nil {
		return page, err
	}
	rows, err := messagesBefore(r, chat, cmp.Or(int64(in.Cursor), math.MaxInt64), in.Fetch())
	if err != nil {
		return page, err
	}
	page, err = api.PageOf(in.Paging, rows, func(row messageRow) (Message, error) { return messageOf(r, row) })
	if page.Next != 0 {
		page.Next = int(rows[in.Limit-1].ID)
	}
	return page, err
}
