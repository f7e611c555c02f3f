package slack

import (
	"context"

	"github.com/slack-go/slack"

	"chief/tools"
)

// room is what chief keeps of a channel. It has no Name if chief cannot see it.
type room struct {
	ID, Name string
	// Folded is the name for finding. It is empty for what is not listed: DMs, group DMs and archived channels.
	Folded           string
	Private, GroupDM bool
}

func roomOf(channel *slack.Channel) room {
	r := room{ID: channel.ID, Name: channel.Name, Private: channel.IsPrivate || channel.IsMpIM || channel.IsIM, GroupDM: channel.IsMpIM}
	if !channel.IsMpIM && !channel.IsIM && !channel.IsArchived {
		r.Folded = fold(channel.Name)
	}
	return r
}

func (r room) label() string {
	switch {
	case r.GroupDM:
		return "a group DM"
	case r.Name == "":
		return "a channel"
	}
	return "#" + r.Name
}

func (r room) match() tools.Match {
	return tools.Match{ID: r.ID, Name: r.label(), Channel: true, Private: r.Private}
}

// channel asks Slack each time, since the answer decides access. The roster learns from it.
func (s *Surface) channel(ctx context.Context, id string) (*slack.Channel, error) {
	asked, r := s.roster.rooms.moment(), room{ID: id}
	channel, err := s.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
	if err == nil {
		r = roomOf(channel)
	} else if code(err) != "channel_not_found" {
		return nil, err
	}
	if before, _ := s.roster.rooms.note(id, r, asked); r != before {
		s.share(news{Room: &r})
	}
	return channel, err
}

func (s *Surface) fetchRoom(ctx context.Context, id string) (room, error) {
	channel, err := s.channel(ctx, id)
	if err != nil {
		return room{ID: id}, err
	}
	return roomOf(channel), nil
}

// knownRoom is for when a slightly old answer, or none, will do.
func (s *Surface) knownRoom(ctx context.Context, id string) room {
	e, _ := s.roster.rooms.get(id)
	if !e.within(believeFor, s.now()) {
		e.value, _ = s.roster.rooms.lookUp(ctx, id, e.moment)
	}
	return e.value
}

func (s *Surface) listRooms(ctx context.Context, asked moment) error {
	for channel, err := range s.channels(ctx) {
		if err != nil {
			return err
		}
		s.roster.rooms.note(channel.ID, roomOf(&channel), asked)
	}
	return nil
}

func (s *Surface) hearOfRoom(r room) {
	s.roster.rooms.amend(r.ID, func(e *entry[room], _ bool) bool {
		if e.value = r; r.Name == "" {
			e.moment = moment{} // Whoever meets the id asks Slack what became of it.
		}
		return true
	})
}

// roomChanged looks a channel up, since its events say too little. After a flood of them, one listing is cheaper.
func (s *Surface) roomChanged(id string) {
	s.courtesy(lookUpTimeout, func(ctx context.Context) error {
		if s.may(ctx, "channel-news", channelNewsRate) {
			if _, err := s.channel(ctx, id); err == nil || lasting(err) {
				return nil
			}
		}
		s.tell(news{RoomsChanged: true})
		return nil
	})
}
