package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"chief/api"
	"chief/bot"
	"chief/bot/web"
	"chief/config"
	"chief/core"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

type chatCommand struct {
	Message  []string `arg:"" optional:"" help:"Say this, print the answer and exit. Piped input is added to it."`
	File     []string `short:"f" type:"existingfile" sep:"none" help:"Send a file with the first message."`
	Continue bool     `short:"c" xor:"chat" help:"Go on with the latest chat."`
	Chat     string   `placeholder:"ID" xor:"chat" help:"Go on with this chat, or with the inbox."`
	Approve  string   `placeholder:"ID" xor:"decision" help:"Approve a request, and exit."`
	Reject   string   `placeholder:"ID" xor:"decision" help:"Reject a request, and exit."`
}

// Validate is called by kong.
func (cmd chatCommand) Validate() error {
	if cmd.Approve+cmd.Reject != "" && len(cmd.Message)+len(cmd.File) > 0 {
		return errors.New("--approve and --reject take one id, and no message or file")
	}
	return nil
}

func (cmd chatCommand) Run(c console) error {
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	ctx := context.Background()
	running, err := dial(ctx, cfg.DataDir)
	if err != nil {
		return err
	}
	t := &talk{client: running, chat: cmd.Chat, view: &view{console: c, site: running.URL, live: isTerminal(c.out), shown: map[int64]bool{}}}
	switch {
	case cmd.Approve != "":
		return t.decide(ctx, cmd.Approve, core.Approve)
	case cmd.Reject != "":
		return t.decide(ctx, cmd.Reject, core.Reject)
	}
	if err := cmd.prepare(ctx, t); err != nil {
		return err
	}
	text, interactive := strings.Join(cmd.Message, " "), isTerminal(os.Stdin)
	if interactive && text == "" {
		return t.converse(ctx, os.Stdin)
	}
	if !interactive {
		if text, err = t.withPiped(text, os.Stdin); err != nil {
			return err
		}
	}
	return t.once(ctx, text)
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// prepare reads the files to send, and finds the chat to go on with.
func (cmd chatCommand) prepare(ctx context.Context, t *talk) error {
	for _, path := range cmd.File {
		if info, err := os.Stat(path); err == nil && info.Size() > bot.MaxFileSize {
			return fmt.Errorf("cannot send %s. %s", path, bot.FileTooLarge)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		t.files = append(t.files, web.Upload{Name: filepath.Base(path), Type: mime.TypeByExtension(filepath.Ext(path)), Data: data})
	}
	if !cmd.Continue {
		return nil
	}
	var latest api.Page[web.Chat]
	err := t.call(ctx, "GET /chats?cursor=1&limit=1", nil, &latest) // The first is the inbox.
	for _, chat := range latest.Items {
		t.chat = chat.ID
	}
	return err
}

// withPiped adds the input to a message. A script can leave its input open and silent, so a long wait is explained.
func (v *view) withPiped(text string, pipe io.Reader) (string, error) {
	explain := time.AfterFunc(3*time.Second, func() {
		fmt.Fprintln(v.err, "Waiting for the end of the piped input. If there is none, add </dev/null.")
	})
	piped, err := io.ReadAll(io.LimitReader(pipe, utf8.UTFMax*bot.MaxMessage+1))
	explain.Stop()
	text = words.Paragraphs(text, strings.TrimSpace(strings.TrimPrefix(string(piped), "\ufeff")))
	switch {
	case err != nil:
		return "", err
	case utf8.RuneCountInString(text) > bot.MaxMessage || len(piped) > utf8.UTFMax*bot.MaxMessage:
		return "", fmt.Errorf("a message can have at most %s characters: send the input as a file, with --file", words.Number(bot.MaxMessage))
	case !utf8.Valid(piped):
		return "", errors.New("the input is not text in UTF-8: send it as a file, with --file")
	}
	return text, nil
}

// talk is one chat, from a terminal.
type talk struct {
	*client
	*view
	// chat is empty until the first message has begun one.
	chat string
	// files go with the next message.
	files []web.Upload
}

// once says one thing. It fails unless chief finished its answer.
func (t *talk) once(ctx context.Context, text string) error {
	reply, err := t.say(ctx, text)
	for _, id := range approvalsIn(reply.Messages) {
		t.remark("This waits for you: chief chat --approve " + id + ", or --reject " + id)
	}
	if err == nil && reply.State != queue.Done {
		err = errors.New("the request was not completed")
	}
	return err
}

// say sends a message, and shows its answer as it is made. An interrupt asks chief to stop; a second ends the command.
func (t *talk) say(ctx context.Context, text string) (reply web.Reply, err error) {
	stream, err := t.request(ctx, "POST /messages/stream", web.NewMessage{Text: text, Chat: t.chat, Files: t.files})
	if err != nil {
		return reply, err
	}
	t.files = nil
	for e := range events(stream) {
		switch t.show(e); e.Kind {
		case web.Accepted:
			t.chat = e.Chat
			defer t.stopOnInterrupt(ctx, e.Chat)()
		case web.Said:
			reply.Messages = append(reply.Messages, *e.Message)
		case web.Done:
			reply.State = e.State
			return reply, nil
		}
	}
	t.endLine()
	return reply, errors.New("the connection was lost. chief has the message, and its answer will be in the web page")
}

func (t *talk) stopOnInterrupt(ctx context.Context, chat string) (release func()) {
	interrupted, restore := signal.NotifyContext(ctx, os.Interrupt)
	disarm := context.AfterFunc(interrupted, func() {
		restore()
		_ = t.call(ctx, "POST /chats/"+chat+"/stop", nil, nil) // If chief is gone, the stream says so.
	})
	return func() { disarm(); restore() }
}

const fatePatience = 15 * time.Second

var errNotSent = errors.New("the message was approved, but is not known to have gone out in full")

func (t *talk) decide(ctx context.Context, id string, verb core.Verb) error {
	var approval web.Approval
	path := "/approvals/" + url.PathEscape(id)
	if err := t.call(ctx, "POST "+path+"/"+strings.ToLower(string(verb)), nil, &approval); err != nil {
		return err
	}
	t.print(words.Sentence(string(approval.State) + ": " + approval.Title))
	// A terminal cannot rewrite a card, so it waits a little for the first attempt to end, and for a request that goes on.
	working := func() bool { return approval.Resumed != nil && approval.Resumed.State == queue.Running }
	for began := time.Now(); approval.FateState == ledger.UnderWay && time.Since(began) < fatePatience || working(); {
		time.Sleep(min(5*time.Millisecond+time.Since(began)/4, 100*time.Millisecond)) // Most end at once.
		if err := t.call(ctx, "GET "+path, nil, &approval); err != nil {
			return err
		}
	}
	if t.print(approval.Fate); approval.FateState.Amiss() && verb == core.Approve {
		return errNotSent
	} else if approval.Resumed == nil {
		return nil
	}
	for _, m := range approval.Resumed.Messages {
		t.message(m)
	}
	for _, id := range approvalsIn(approval.Resumed.Messages) {
		t.leave(id)
	}
	return nil
}

// approvalsIn lists the approvals that messages ask for.
func approvalsIn(messages []web.Message) (ids []string) {
	for _, m := range messages {
		for _, card := range m.Cards {
			if card.Offers(core.Approve) {
				ids = append(ids, card.Buttons[0].Target)
			}
		}
	}
	return ids
}
