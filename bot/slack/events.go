package slack

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/slack-go/slack/socketmode"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
)

// maxEventDelay is how long Slack goes on retrying an event.
const maxEventDelay = 25 * time.Hour

// event is the little that chief reads of one. That of a new message is the message itself.
type event struct {
	posted
	Type        string `json:"type"`
	Channel     anyID  `json:"channel"`
	ChannelType string `json:"channel_type"`
	Tab         string `json:"tab"`
	// These report a change to a message.
	Message   *posted `json:"message"`
	Previous  *posted `json:"previous_message"`
	DeletedTS string  `json:"deleted_ts"`
}

// anyID is a user or a channel as Slack gives one: an id, or an object that has one.
type anyID string

func (id *anyID) UnmarshalJSON(data []byte) error {
	var object struct{ ID string }
	if json.Unmarshal(data, &object) == nil {
		*id = anyID(object.ID)
		return nil
	}
	return json.Unmarshal(data, (*string)(id))
}

// event tells the roster of what concerns it, and returns what is left to store.
func (in intake) event(request *socketmode.Request) (arrival, error) {
	var p struct {
		ID    string `json:"event_id"`
		Event event  `json:"event"`
	}
	if err := json.Unmarshal(request.Payload, &p); !readable(err) {
		return arrival{}, err
	}
	e, user, channel := p.Event, string(p.Event.User), string(p.Event.Channel)
	run := &ledger.Run{Key: "slack:" + cmp.Or(p.ID, request.EnvelopeID), Person: user, Place: core.Place{Surface: core.Slack, Person: user}}
	switch e.Type {
	case "message", "app_mention":
		return in.messageEvent(e, request.RetryAttempt > 0), nil
	case "channel_created", "channel_rename", "channel_unarchive", "group_rename", "group_unarchive":
		in.roomChanged(channel)
	case "channel_archive", "channel_deleted", "group_archive", "group_deleted", "group_left":
		in.tell(news{Room: &room{ID: channel}})
		fallthrough
	case "channel_left": // A public channel can still be seen.
		return arrival{post: &bot.Post{Place: core.Place{Surface: core.Slack, Channel: channel}, Closed: true}}, nil
	case "team_join":
		in.userChanged(user, request.Payload)
	case "user_change":
		in.userChanged(user, request.Payload)
		run.Kind = ledger.ProfileRun
	case "app_home_opened":
		if e.Tab == "home" {
			run.Kind = ledger.HomeRun
		} else {
			in.suggest(channel)
		}
	case "agent_session_stopped":
		run.Kind, run.Place.Channel, run.Place.Thread = ledger.StopRun, channel, e.Thread
		if !isDM(channel) {
			run.Place.Person = ""
		}
		in.showStatus(threadOf(run.Place), "") // In case no run is left to do it.
	}
	if run.Kind == "" {
		run = nil
	}
	return arrival{run: run}, nil
}

func isDM(channel string) bool { return strings.HasPrefix(channel, "D") }

func (in intake) messageEvent(e event, retried bool) arrival {
	in.keepPass(e)
	c := change{posted: e.posted, channel: string(e.Channel), mention: e.Type == "app_mention"}
	c.direct = e.ChannelType == "im" || isDM(c.channel)
	switch changed := e.Subtype == "message_changed" && e.Message != nil; {
	case e.Subtype == "message_deleted":
		c.posted, c.deleted = *cmp.Or(e.Previous, &posted{}), true
		c.TS = e.DeletedTS
	case changed && e.Message.isTombstone():
		c.posted, c.deleted = *cmp.Or(e.Previous, &posted{}), true
		c.TS = e.Message.TS
	case changed && (e.Previous != nil || e.Message.Edited != nil):
		c.posted, c.editedAt, c.before = *e.Message, e.TS, e.Previous
	case c.mention && e.Edited != nil: // The edit has an event of its own.
		return arrival{}
	case e.Subtype == "channel_convert_to_private", e.Subtype == "channel_convert_to_public",
		(e.Subtype == "channel_join" || e.Subtype == "group_join") && string(e.User) == in.me.UserID:
		in.roomChanged(c.channel)
	default:
		c.late = retried && in.now().Sub(timeOf(e.TS)) < maxEventDelay
	}
	return in.arrivalOf(c)
}
