package slack

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"chief/bot"
	"chief/storage"
)

// intake turns envelopes into runs. It decodes only the fields that it needs,
// so that a new kind of block in a message cannot make it unreadable.
type intake struct {
	*Surface
	socket *socketmode.Client
	inbox  Acceptor
	bot    string // the bot's own user id
}

// receive stores an envelope, and only then acknowledges it.
func (in intake) receive(ctx context.Context, request *socketmode.Request) {
	if request.Type == socketmode.RequestTypeHello {
		in.link.up.Store(true)
		in.log.Info("connected to Slack")
		if request.NumConnections > 1 {
			in.log.Warn("this Slack app has other connections open; if one is another chief, it gets a share of the messages")
		}
	}
	if request.EnvelopeID == "" {
		return
	}
	run, err := in.decode(request)
	if err != nil {
		in.log.Warn("cannot read an event from Slack", "type", request.Type, "error", err)
	}
	var reply any
	if err := in.accept(ctx, run); err != nil {
		in.log.Error("cannot store what Slack sent", "error", err)
		if request.Type != socketmode.RequestTypeSlashCommands {
			return // Slack sends an event again, and shows a click as failed.
		}
		reply = response{Type: slack.ResponseTypeEphemeral, Text: "I could not store that, so nothing was done. Please try again."}
	}
	if err := in.socket.AckCtx(ctx, request.EnvelopeID, reply); err != nil && ctx.Err() == nil {
		in.log.Warn("cannot acknowledge an event", "error", err)
	}
}

func (in intake) accept(ctx context.Context, run *storage.Run) error {
	if run == nil {
		return nil
	}
	if run.Kind != storage.MessageRun {
		_, err := in.inbox.Accept(ctx, run)
		return err
	}
	// The answer can be out before Accept returns, so its clean-up must know to wait.
	show := in.expectWork(ctx, run)
	added, err := in.inbox.Accept(ctx, run)
	show(added && run.Kind == storage.MessageRun)
	return err
}

// decode returns nil for an envelope that asks nothing of chief.
func (in intake) decode(request *socketmode.Request) (*storage.Run, error) {
	switch request.Type {
	case socketmode.RequestTypeEventsAPI:
		return decoded(request, in.event)
	case socketmode.RequestTypeSlashCommands:
		return decoded(request, slashCommand)
	case socketmode.RequestTypeInteractive:
		return decoded(request, click)
	}
	return nil, nil
}

func decoded[Payload any](request *socketmode.Request, read func(envelope string, p Payload) *storage.Run) (*storage.Run, error) {
	var payload Payload
	if err := json.Unmarshal(request.Payload, &payload); err != nil {
		return nil, err
	}
	return read(request.EnvelopeID, payload), nil
}

type eventPayload struct {
	ID    string `json:"event_id"`
	Event event  `json:"event"`
}

type event struct {
	Type        string `json:"type"`
	Subtype     string `json:"subtype"`
	User        userID `json:"user"`
	BotID       string `json:"bot_id"`
	Channel     string `json:"channel"`
	ChannelType string `json:"channel_type"`
	TS          string `json:"ts"`
	Thread      string `json:"thread_ts"`
	ClientID    string `json:"client_msg_id"`
	Text        string `json:"text"`
}

// userID is a user as events give one: an id, or an object that has one.
type userID string

func (u *userID) UnmarshalJSON(data []byte) error {
	var object struct{ ID string }
	if json.Unmarshal(data, &object) == nil {
		*u = userID(object.ID)
		return nil
	}
	return json.Unmarshal(data, (*string)(u))
}

func (in intake) event(envelope string, p eventPayload) *storage.Run {
	switch e := p.Event; e.Type {
	case "message", "app_mention":
		return in.message(e)
	case "user_change":
		return &storage.Run{Key: "slack:" + cmp.Or(p.ID, envelope), Kind: storage.ProfileRun, Person: string(e.User)}
	}
	return nil
}

func (in intake) message(e event) *storage.Run {
	written := e.Subtype == "" || e.Subtype == "file_share" || e.Subtype == "thread_broadcast"
	if !written || e.BotID != "" || e.User == "" || string(e.User) == in.bot {
		return nil
	}
	// One mention arrives as two events. Both have this key.
	run := &storage.Run{
		Key: "slack:" + e.Channel + ":" + e.TS, Kind: storage.MessageRun, Person: string(e.User),
		Place: storage.Place{Surface: storage.Slack, Channel: e.Channel, Thread: cmp.Or(e.Thread, e.TS)},
		Input: storage.Input{Text: withoutLeadingMention(e.Text, in.bot), Ref: e.TS},
	}
	if e.ClientID != "" { // One send has been seen to arrive under two timestamps.
		run.Alias = fmt.Sprintf("slack:%x", sha256.Sum256([]byte(e.Channel+e.Thread+e.ClientID+e.Text)))
	}
	switch {
	case e.ChannelType == "im":
		run.Place.Person = run.Person
	case e.Type == "app_mention" || strings.Contains(e.Text, "<@"+in.bot+">") || strings.Contains(e.Text, "<@"+in.bot+"|"):
	case e.Thread == "" || toSomeoneElse.MatchString(e.Text):
		return nil
	default:
		run.Input.Overheard = true
	}
	return run
}

const someone = `<(?:@\w+|!here|!channel|!everyone|!subteam\^\w+)(?:\|[^>]*)?>`

// toSomeoneElse matches a mention that calls on a person ("@Dana, can you look?",
// "what do you think, @Dana?"), and not one that speaks of them ("mail it to @Dana").
var toSomeoneElse = regexp.MustCompile(`(?im)(?:^|[.?!]\s)[\s\pP]*(?:(?:hey|hi|hello|thanks|thank you|ok|okay|cc|fyi|sorry|and|so|also)[\s\pP]+)*` + someone +
	`|(?:,|\b(?:cc|fyi|thanks|thoughts|think|agree|you|please)\b[\s\pP]*)\s*` + someone + `[\s\pP]*$`)

var leadingMention = regexp.MustCompile(`^\s*<@(\w+)(?:\|[^>]*)?>[\s\p{Z},:]*`)

func withoutLeadingMention(text, user string) string {
	if match := leadingMention.FindStringSubmatch(text); match != nil && match[1] == user {
		return text[len(match[0]):]
	}
	return text
}

type commandPayload struct {
	User        string `json:"user_id"`
	Channel     string `json:"channel_id"`
	Text        string `json:"text"`
	ResponseURL string `json:"response_url"`
}

func slashCommand(envelope string, p commandPayload) *storage.Run {
	place := storage.Place{Surface: storage.Slack, Channel: p.Channel, ReplyURL: p.ResponseURL}
	return &storage.Run{
		Key: "slack:" + envelope, Kind: storage.CommandRun, Person: p.User,
		Place: place.AsideFor(p.User), Input: storage.Input{Text: p.Text},
	}
}

type clickPayload struct {
	Type        string `json:"type"`
	User        userID `json:"user"`
	ResponseURL string `json:"response_url"`
	Container   struct {
		Channel   string `json:"channel_id"`
		TS        string `json:"message_ts"`
		Thread    string `json:"thread_ts"`
		Ephemeral bool   `json:"is_ephemeral"`
	} `json:"container"`
	Actions []struct {
		ID    string `json:"action_id"`
		Value string `json:"value"`
	} `json:"actions"`
}

func click(envelope string, p clickPayload) *storage.Run {
	if p.Type != "block_actions" || len(p.Actions) == 0 {
		return nil
	}
	place := storage.Place{Surface: storage.Slack, Channel: p.Container.Channel, Thread: p.Container.Thread, ReplyURL: p.ResponseURL}
	button := storage.Button{Verb: storage.Verb(p.Actions[0].ID), Target: p.Actions[0].Value}
	run := &storage.Run{
		Key: "slack:" + envelope, Kind: storage.ClickRun, Person: string(p.User),
		Place: place.AsideFor(string(p.User)), Input: storage.Input{Text: bot.ClickText(button)},
	}
	if !p.Container.Ephemeral {
		run.Input.Ref = p.Container.TS
	}
	return run
}
