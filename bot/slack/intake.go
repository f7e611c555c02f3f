package slack

import (
	"context"
	"encoding/json"
	"errors"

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
	inbox  *bot.Bot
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
	if errors.Is(err, errAnsweredLater) {
		return
	} else if err != nil {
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
	show := in.expectWork(run)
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
		var p interaction
		if err := json.Unmarshal(request.Payload, &p); err != nil {
			return nil, err
		}
		return in.interact(request.EnvelopeID, p)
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
