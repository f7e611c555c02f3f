package slack

import (
	"context"
	"encoding/json"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/core"
)

// rosterEvent is an event as far as the roster reads it. A channel, like a user, comes as an id or as an object.
type rosterEvent struct {
	Type    string          `json:"type"`
	Subtype string          `json:"subtype"`
	User    json.RawMessage `json:"user"`
	Channel userID          `json:"channel"`
}

// updateRoster takes in what an event says of people and channels, and reports whether there is no more to it.
func (in intake) updateRoster(payload json.RawMessage) (spent bool) {
	var p struct{ Event rosterEvent }
	if json.Unmarshal(payload, &p) != nil {
		return false
	}
	switch e := p.Event; e.Type {
	case "user_change", "team_join":
		in.userChanged(e.User)
		return false
	case "channel_created", "channel_rename", "channel_unarchive", "group_rename", "group_unarchive":
		in.roomChanged(string(e.Channel))
	case "channel_archive", "channel_deleted", "group_archive", "group_deleted", "group_left":
		gone := room{ID: string(e.Channel)}
		in.hearOfRoom(gone)
		in.share(news{Room: &gone})
	case "message":
		invited := (e.Subtype == "channel_join" || e.Subtype == "group_join") && string(e.User) == `"`+in.bot+`"`
		if invited || e.Subtype == "channel_convert_to_private" || e.Subtype == "channel_convert_to_public" {
			in.roomChanged(string(e.Channel))
		}
		return false
	default:
		return false
	}
	return true
}

func (in intake) userChanged(data json.RawMessage) {
	var id userID
	self, err := in.identity(in.closing) // Known since signing in.
	if err != nil || json.Unmarshal(data, &id) != nil || id == "" {
		return
	}
	c := colleague{ID: string(id)} // If no more can be read, this is enough to have them looked up.
	if user := new(slack.User); json.Unmarshal(data, user) == nil && user.TeamID != "" {
		c = colleagueOf(user, self)
	}
	if in.hearOfPerson(c) {
		in.share(news{Person: &c})
	}
}

// rosterFeed is the feed on which replicas tell each other what they learn, since Slack tells only one of them.
const rosterFeed = "slack:roster"

type news struct {
	From   string     `json:"from"`
	Person *colleague `json:"person,omitempty"`
	Room   *room      `json:"room,omitempty"`
	// RoomsChanged says that there was more news of channels than could be looked up.
	RoomsChanged bool `json:"rooms_changed,omitempty"`
}

func (s *Surface) share(n news) {
	inbox := s.roster.inbox.Load()
	if inbox == nil || !inbox.Store.Shared() {
		return
	}
	n.From = inbox.Store.Replica
	if signal, err := json.Marshal(n); err == nil {
		inbox.Store.Publish(rosterFeed, core.JSON(signal))
	}
}

// keepRoster joins the roster to the kernel and to the other replicas, until ctx ends.
func (s *Surface) keepRoster(ctx context.Context, inbox *bot.Bot) {
	s.roster.inbox.Store(inbox)
	if !inbox.Store.Shared() {
		return
	}
	s.background.Go(func() {
		for ctx.Err() == nil {
			signals, cancel := inbox.Store.Subscribe(rosterFeed)
			stop := context.AfterFunc(ctx, cancel)
			for signal := range signals {
				s.hear(signal, inbox.Store.Replica)
			}
			if stop() { // It fell behind, and was cut off.
				s.catchUpRoster()
			}
		}
	})
}

func (s *Surface) hear(signal core.JSON, self string) {
	var n news
	switch {
	case json.Unmarshal([]byte(signal), &n) != nil: // An empty signal says that others may have been lost.
		s.catchUpRoster()
	case n.From == self:
	case n.Person != nil:
		s.hearOfPerson(*n.Person)
	case n.Room != nil:
		s.hearOfRoom(*n.Room)
	case n.RoomsChanged:
		s.roster.rooms.doubt()
	}
}
