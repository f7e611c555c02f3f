package web

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

const maxChatTitle = 60

// NewMessage is something to say to chief.
type NewMessage struct {
	Text  string   `json:"text" required:"false" maxLength:"40000" doc:"Start with ! or /chief for a command."`
	Chat  string   `json:"chat,omitempty" pattern:"^[a-z0-9]{0,32}$" patternDescription:"an id" doc:"The chat to go on with. Without one, a new chat begins."`
	Files []Upload `json:"files,omitempty" maxItems:"10"`
}

// Upload is a file that goes with a message.
type Upload struct {
	Name string `json:"name" minLength:"1" maxLength:"255"`
	Type string `json:"type,omitempty" maxLength:"255" doc:"Its media type, if the name does not tell."`
	Data []byte `json:"data" doc:"At most 25 MB, and 35 MB with the message's other files."`
}

// Reply is where a message or a click stands.
type Reply struct {
	Chat     string      `json:"chat"`
	Run      int64       `json:"run"`
	State    queue.State `json:"state" enum:"running,done,failed,cancelled"`
	Reason   string      `json:"reason,omitempty" doc:"Why it failed or was cancelled."`
	Messages []Message   `json:"messages,omitempty" doc:"chief's answer, after any files that it made."`
}

// Waiting is the choice between an answer and an acknowledgement.
type Waiting struct {
	Async bool `query:"async" doc:"Do not wait for the answer: the status is 202 as soon as chief has stored the request."`
}

type sendInput struct {
	Waiting
	Body NewMessage
}

type replyResponse struct {
	Status int
	Body   Reply
}

func (s *Server) addMessages(a api.API, _ *bot.Bot) {
	send := withUploads(api.Op("POST /messages", "sendMessage", "Send a message and wait for the answer"))
	send.Description = "chief carries on if you hang up. Send the request again with the same Idempotency-Key to get its answer."
	api.Handle(a, send, func(ctx context.Context, c api.Caller, in *sendInput) (*replyResponse, error) {
		return s.respond(ctx, in.Waiting, func() (Reply, error) { return s.acceptMessage(ctx, c, &in.Body) })
	})

	stream := streaming(a, withUploads(api.Op("POST /messages/stream", "streamMessage", "Send a message and watch the answer being made")))
	stream.Description = "The events are `accepted`; any of `text`, `reset`, `tool_call`, `tool_result`, `plan` and `usage`, " +
		"which are a preview; a `message` for each part of the answer; and `done`."
	api.Handle(a, stream, s.streamMessage)
}

// withUploads gives an operation room for files, and an example that can be sent as it is.
func withUploads(o huma.Operation) huma.Operation {
	o.MaxBodyBytes, o.BodyReadTimeout = maxMessageBody, uploadTimeout
	return api.WithExample(o, NewMessage{Text: "Remind me in 10 minutes to stretch"})
}

func (s *Server) respond(ctx context.Context, how Waiting, accept func() (Reply, error)) (*replyResponse, error) {
	l := s.listen(ctx)
	reply, err := accept()
	if err != nil || how.Async {
		return &replyResponse{http.StatusAccepted, reply}, err
	}
	reply, err = l.follow(ctx, reply, func(Event) error { return nil })
	return &replyResponse{http.StatusOK, reply}, err
}

func (s *Server) streamMessage(ctx context.Context, c api.Caller, in *struct{ Body NewMessage }) (*huma.StreamResponse, error) {
	l := s.listen(ctx)
	reply, err := s.acceptMessage(ctx, c, &in.Body)
	if err != nil {
		return nil, err
	}
	return s.stream(ctx, func(out eventWriter) error {
		if err := out.send(Event{Kind: Accepted, Chat: reply.Chat, Run: reply.Run}); err != nil {
			return err
		}
		if reply, err = l.follow(ctx, reply, out.send); err != nil {
			return err
		}
		for _, m := range reply.Messages {
			if err := out.send(messageEvent(m)); err != nil {
				return err
			}
		}
		return out.send(Event{Kind: Done, Chat: reply.Chat, Run: reply.Run, State: reply.State, Reason: reply.Reason})
	}), nil
}

var slashCommand = regexp.MustCompile(`(?i)^\s*/chief(?:\s+!?|$)`)

// input checks a message, and returns it as the bot takes it.
func (m NewMessage) input() (ledger.Input, error) {
	in := ledger.Input{Text: m.Text, Ref: rand.Text()}
	if prefix := slashCommand.FindString(m.Text); prefix != "" {
		if in.Text = "!" + m.Text[len(prefix):]; !bot.IsCommand(in.Text) {
			in.Text = "!help"
		}
	}
	if strings.TrimSpace(m.Text) == "" && len(m.Files) == 0 {
		return in, api.Invalid("body.text", "A message needs a text or a file.")
	}
	total := 0
	for i, file := range m.Files {
		if total += len(file.Data); len(file.Data) > bot.MaxFileSize || total > maxUploads {
			return in, api.Invalid(fmt.Sprintf("body.files[%d].data", i),
				fmt.Sprintf("A file can have at most %d MB, and a message's files together %d MB.", bot.MaxFileSize>>20, maxUploads>>20))
		}
		in.Attachments = append(in.Attachments, ledger.Attachment{Name: file.Name, MIME: file.Type, Size: len(file.Data), Data: file.Data})
	}
	return in, nil
}

// shown returns a message as its chat shows it, and the title that it would give a new one.
func (m NewMessage) shown() (said Content, title string) {
	said.Text, title = m.Text, m.Text
	for _, file := range m.Files {
		said.Files = append(said.Files, api.File{Name: file.Name, Kind: ledger.Upload, Type: file.Type, Size: len(file.Data)})
	}
	if strings.TrimSpace(title) == "" {
		title = m.Files[0].Name
	}
	return said, words.Line(strings.ReplaceAll(title, "\x00", " "), maxChatTitle)
}

// digested has a hash in place of each file's content. It tells one message from another as well, and is small.
func (m NewMessage) digested() NewMessage {
	m.Files = slices.Clone(m.Files)
	for i, file := range m.Files {
		sum := sha256.Sum256(file.Data)
		m.Files[i].Data = sum[:]
	}
	return m
}

// acceptMessage stores a message, its run and, if need be, its chat: all of them or none.
// It then lets go of the files, which a request that waits for its answer would otherwise keep in memory.
func (s *Server) acceptMessage(ctx context.Context, c api.Caller, m *NewMessage) (Reply, error) {
	defer visitOf(ctx).bodyStored()
	defer clear(m.Files)
	input, err := m.input()
	if err != nil {
		return Reply{}, err
	}
	if err := messageRate.take(s.visitors.of(c.Person.ID).messages); err != nil {
		return Reply{}, err
	}
	concealed := *m
	concealed.Text = s.Bot().Conceal(m.Text)
	said, title := concealed.shown()
	return api.WriteOnce(ctx, s.Store, c, "message", m.digested(), func(tx *storage.Tx) (reply Reply, err error) {
		var chat core.Place
		if m.Chat == "" {
			chat, err = addChat(tx, c.Person.ID, title)
		} else {
			chat, err = findChat(tx.Reader, c, m.Chat)
		}
		if err != nil {
			return reply, err
		}
		if reply, err = s.accept(tx, chat, ledger.MessageRun, input); err != nil {
			return reply, err
		}
		_, err = addMessage(tx, messageRow{Key: input.Ref, Person: c.Person.ID, Chat: chat.Thread, RunID: reply.Run, Content: said})
		return reply, err
	})
}

func (s *Server) accept(tx *storage.Tx, chat core.Place, kind ledger.RunKind, input ledger.Input) (Reply, error) {
	run := ledger.Run{Key: "web:" + rand.Text(), Kind: kind, Person: chat.Person, Place: chat, Input: input}
	_, err := s.Bot().AcceptIn(tx, &run)
	return Reply{Chat: chatID(chat.Thread), Run: run.ID, State: queue.Running}, err
}
