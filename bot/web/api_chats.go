package web

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// Inbox is the id of the chat that everyone has.
const Inbox = "inbox"

func chatID(thread string) string { return cmp.Or(thread, Inbox) }

// placeOf is where a chat's messages come from and go. The inbox has no thread, and no row.
func placeOf(person, chat string) core.Place {
	if chat == Inbox {
		chat = ""
	}
	return core.Place{Surface: core.Web, Person: person, Thread: chat}
}

// checkChat returns ErrNotFound unless a place is the inbox or a chat of its person's.
func checkChat(r storage.Reader, chat core.Place) (err error) {
	if chat.Thread != "" {
		_, err = storage.One[string](r, `SELECT id FROM chats WHERE person = $1 AND id = $2`, chat.Person, chat.Thread)
	}
	return err
}

func findChat(r storage.Reader, c api.Caller, id string) (core.Place, error) {
	chat := placeOf(c.Person.ID, id)
	return chat, api.OrMissing(checkChat(r, chat), "chat")
}

// Chat is a conversation in the web page, the API or the terminal.
type Chat struct {
	ID        string    `json:"id" db:"id"`
	Title     string    `json:"title" db:"title"`
	Unread    int       `json:"unread" db:"unread"`
	UpdatedAt time.Time `json:"updated_at,omitzero" db:"updated_at" required:"false"`
	Working   []Work    `json:"working,omitempty" doc:"The messages that have yet to be answered. Lists leave this out."`
}

// Work is how far chief has got with an answer.
type Work struct {
	Run     int64      `json:"run"`
	Steps   []bot.Step `json:"steps,omitempty"`
	Plan    *core.Plan `json:"plan,omitempty"`
	Trouble string     `json:"trouble,omitempty" doc:"Why chief is waiting to try again."`
}

// Seen is how far a person has read.
type Seen struct {
	From    int64 `json:"from,omitempty" doc:"The id of the first. By default all earlier ones count as read."`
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
	api.Read(a, api.Op("GET /chats/{id}/messages", "listMessages", "List a chat's messages, newest first"), s.listMessages)
	api.Write(a, api.Op("POST /chats/{id}/read", "markRead", "Mark a chat's messages as read"), func(tx *storage.Tx, c api.Caller, in *seenInput) error {
		return inChat(tx, c, in.ID, func(chat core.Place) error { return markRead(tx, chat, in.Body) })
	})
	api.Write(a, api.Op("POST /chats/{id}/stop", "stop", "Stop what chief is doing in a chat"), func(tx *storage.Tx, c api.Caller, in *api.Named) error {
		return inChat(tx, c, in.ID, func(chat core.Place) error {
			_, err := s.accept(tx, chat, ledger.StopRun, ledger.Input{})
			return err
		})
	})
	remove := api.Op("DELETE /chats/{id}", "deleteChat", "Delete a chat, or empty the inbox")
	remove.Description = "Tasks, todos and documents that were made in it stay. What a task would have posted there goes to the inbox."
	api.Write(a, remove, func(tx *storage.Tx, c api.Caller, in *api.Named) error {
		return inChat(tx, c, in.ID, func(chat core.Place) error { return deleteChat(tx, chat) })
	})
}

func inChat(tx *storage.Tx, c api.Caller, id string, do func(core.Place) error) error {
	chat, err := findChat(tx.Reader, c, id)
	if err != nil {
		return err
	}
	return do(chat)
}

func listChats(r storage.Reader, c api.Caller, p *api.Paging) (api.Page[Chat], error) {
	chats, err := storage.Many[Chat](r, selectChats+`ORDER BY latest DESC LIMIT $2 OFFSET $3`, c.Person.ID, p.Fetch(), max(p.Cursor-1, 0))
	if err == nil && p.Cursor == 0 {
		chats = slices.Insert(chats, 0, Chat{})
		chats[0], err = readChat(r, c.Person.ID, Inbox)
	}
	return api.Cut(*p, chats), err
}

func (s *Server) getChat(r storage.Reader, c api.Caller, in *api.Named) (Chat, error) {
	chat, err := readChat(r, c.Person.ID, in.ID)
	if err != nil {
		return chat, api.OrMissing(err, "chat")
	}
	runs, err := unanswered(r, placeOf(c.Person.ID, in.ID))
	for _, run := range runs {
		work := Work{Run: run.ID}
		if work.Steps, work.Plan, err = s.Bot().Steps(r, &run); err != nil {
			return chat, err
		}
		if (run.Faults > 0 || run.Line != "") && run.State.Open() {
			work.Trouble = run.Reason
		}
		chat.Working = append(chat.Working, work)
	}
	return chat, err
}

// listMessages pages by id, so that what arrives meanwhile shifts nothing.
func (s *Server) listMessages(r storage.Reader, c api.Caller, in *messagesInput) (page api.Page[Message], err error) {
	chat, err := findChat(r, c, in.ID)
	if err != nil {
		return page, err
	}
	messages, err := s.readMessages(r, `person = $1 AND chat = $2 AND id < $3 ORDER BY id DESC LIMIT $4`,
		chat.Person, chat.Thread, cmp.Or(int64(in.Cursor), math.MaxInt64), in.Fetch())
	if page = api.Cut(in.Paging, messages); page.Next != 0 {
		page.Next = int(messages[in.Limit-1].ID)
	}
	return page, err
}

const selectChats = `SELECT id, title, updated_at,
	(SELECT count(*) FROM messages WHERE person = chats.person AND chat = chats.id AND unread) AS unread FROM chats WHERE person = $1 `

// readChat returns a person's own chat, or ErrNotFound.
func readChat(r storage.Reader, person, id string) (Chat, error) {
	if id != Inbox {
		return storage.One[Chat](r, selectChats+`AND id = $2`, person, id)
	}
	unread, err := storage.One[int](r, `SELECT count(*) FROM messages WHERE person = $1 AND chat = '' AND unread`, person)
	return Chat{ID: Inbox, Title: "Inbox", Unread: unread}, err
}

func addChat(tx *storage.Tx, person, title string) (core.Place, error) {
	id, err := tx.NewID("chats", 'c')
	if err == nil {
		err = tx.Exec(`INSERT INTO chats (id, person, title, latest, updated_at) VALUES ($1, $2, $3, 0, $4)`, id, person, title, tx.Now)
	}
	return placeOf(person, id), err
}

// unanswered is ledger.RunStanding for each message in a chat whose answer has yet to arrive.
func unanswered(r storage.Reader, c core.Place) ([]ledger.Run, error) {
	return storage.Many[ledger.Run](r, ledger.SelectRunStanding+`kind = 'message' AND id IN (
		SELECT id FROM runs WHERE lane = $1 AND `+queue.IsOpen+` UNION
		SELECT run_id FROM `+answersOnTheWay+` AND lane = $1) ORDER BY id`, c.Key())
}

// deleteChat deletes a chat's messages and what the model knows of them. The inbox is only emptied.
func deleteChat(tx *storage.Tx, c core.Place) error {
	if open, err := unanswered(tx.Reader, c); err != nil {
		return err
	} else if len(open) > 0 {
		return core.Refusal("chief is still at work in that chat. Stop it first.")
	}
	tx.Touch(c.Person)
	return errors.Join(
		tx.Exec(`DELETE FROM chats WHERE id = $1`, c.Thread),
		tx.Exec(`DELETE FROM messages WHERE person = $1 AND chat = $2`, c.Person, c.Thread),
		ledger.Forget(tx, c),
	)
}

func markRead(tx *storage.Tx, c core.Place, seen Seen) error {
	changed, err := tx.Changes(`UPDATE messages SET unread = FALSE WHERE person = $1 AND chat = $2 AND unread AND id BETWEEN $3 AND $4`, c.Person, c.Thread, seen.From, seen.Through)
	if changed {
		tx.Touch(c.Person)
	}
	return err
}
