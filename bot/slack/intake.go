package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"chief/bot"
	"chief/storage"
	"chief/storage/ledger"
)

// maxBacklog bounds the events that are being stored or wait for that. Beyond it, the socket is read no further.
const maxBacklog = 1000

// intake turns envelopes into runs. It decodes only the fields that it needs,
// so that a new kind of block in a message cannot make it unreadable.
type intake struct {
	*Surface
	socket *socketmode.Client
	inbox  *bot.Bot
	me     *slack.AuthTestResponse
	// work is what must end before listening does.
	work    *sync.WaitGroup
	backlog chan struct{}
}

// arrival is what there is to store of an envelope or of a missed message. Either part may be nil.
type arrival struct {
	run  *ledger.Run
	post *bot.Post
}

// receive has an envelope stored, and only then acknowledged. It does not wait for that.
func (in intake) receive(ctx context.Context, request *socketmode.Request) {
	a, err := in.decode(request)
	if errors.Is(err, errAnsweredLater) {
		return
	} else if err != nil {
		in.log.Warn("cannot read an event from Slack", "type", request.Type, "error", err)
	}
	store := func() {
		err := in.store(ctx, a)
		if err != nil && ctx.Err() == nil {
			in.log.Error("cannot store what Slack sent", "error", storage.Explain(err))
		}
		in.acknowledge(ctx, request, err == nil)
	}
	switch {
	case a == arrival{}:
		in.acknowledge(ctx, request, true)
	case request.Type != socketmode.RequestTypeEventsAPI: // Slack waits three seconds for it and never sends it again, so it waits for no event.
		in.work.Go(in.order.inTurn("acts:"+a.run.Person, store))
	default:
		in.backlog <- struct{}{}
		in.work.Go(in.order.inTurn("events:"+a.place(), func() { store(); <-in.backlog }))
	}
}

func (a arrival) place() string {
	if a.run == nil {
		return a.post.Place.Channel
	}
	return cmp.Or(a.run.Place.Readers(), a.run.Person)
}

func (in intake) decode(request *socketmode.Request) (a arrival, err error) {
	switch request.Type {
	case socketmode.RequestTypeEventsAPI:
		return in.event(request)
	case socketmode.RequestTypeSlashCommands:
		var p commandPayload
		if err = json.Unmarshal(request.Payload, &p); err == nil {
			a.run = slashCommand(request.EnvelopeID, p)
		}
	case socketmode.RequestTypeInteractive:
		var p interaction
		if err = json.Unmarshal(request.Payload, &p); readable(err) {
			a.run, err = in.interact(request.EnvelopeID, p)
		}
	}
	return a, err
}

// store tells the features of some posts, and then accepts some runs together.
func (in intake) store(ctx context.Context, arrivals ...arrival) (err error) {
	var runs []*ledger.Run
	for _, a := range arrivals {
		if a.post != nil {
			if err := in.inbox.Hear(ctx, *a.post); err != nil {
				return err
			}
		}
		if a.run != nil {
			runs = append(runs, a.run)
		}
	}
	for _, run := range runs {
		if run.Kind == ledger.MessageRun {
			// The answer can be out before Accept returns, so its clean-up must know to wait.
			isWork := in.expectWork(run)
			defer func() { isWork <- err == nil && run.ID != 0 && run.Kind == ledger.MessageRun }()
		}
	}
	return in.inbox.Accept(ctx, runs...)
}

func (in intake) acknowledge(ctx context.Context, request *socketmode.Request, stored bool) {
	var reply any
	if !stored {
		if request.Type != socketmode.RequestTypeSlashCommands {
			return // Slack sends an event again, and shows a click as failed.
		}
		reply = response{Type: slack.ResponseTypeEphemeral, Text: "I could not store that, so nothing was done. Please try again."}
	}
	if err := in.socket.AckCtx(ctx, request.EnvelopeID, reply); err != nil && ctx.Err() == nil {
		in.log.Warn("cannot acknowledge an event", "error", err)
	}
}
