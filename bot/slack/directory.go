package slack

import (
	"context"
	"regexp"

	"github.com/slack-go/slack"

	"chief/core"
	"chief/tools"
)

var slackID = regexp.MustCompile(`^<?[@#]?([UWCG][A-Z0-9]+)(?:\|[^>]*)?>?$`)

func isPerson(id string) bool { return id[0] == 'U' || id[0] == 'W' }

const useFind = " Call find with the name to get its id."

// Place implements tools.Directory.
func (s *Surface) Place(ctx context.Context, asker, name string) (core.Place, error) {
	match := slackID.FindStringSubmatch(name)
	if match == nil {
		return core.Place{}, core.Refusef("%q is not the id of a person or a channel."+useFind, name)
	}
	if id := match[1]; isPerson(id) {
		return s.personPlace(ctx, id)
	}
	channel, err := s.channelOf(ctx, asker, match[1])
	if core.IsRefusal(err) {
		return core.Place{}, core.Refusal(err.Error() + useFind) // A name in capitals can pass for an id.
	} else if err != nil {
		return core.Place{}, err
	}
	name = roomOf(channel).label()
	switch {
	case channel.IsArchived:
		err = core.Refusef("%s is archived.", name)
	case !channel.IsMember && !channel.IsMpIM:
		err = core.Refusef("chief is not in %s. Someone there must invite it first.", name)
	}
	return core.Place{Surface: core.Slack, Channel: channel.ID, Name: name}, err
}

func (s *Surface) personPlace(ctx context.Context, id string) (core.Place, error) {
	c, err := s.colleague(ctx, id)
	if lasting(err) || err == nil && (c.Absent || c.Unknown) {
		return core.Place{}, core.Refusef("No person who can get messages has the id %s."+useFind, id)
	} else if err != nil {
		return core.Place{}, fault(err)
	}
	return core.Place{Surface: core.Slack, Person: id, Name: c.Name}, nil
}

// channelOf returns a channel, unless it is a private one that the person is not in: to them, that does not exist.
func (s *Surface) channelOf(ctx context.Context, person, id string) (*slack.Channel, error) {
	channel, err := s.channel(ctx, id)
	visible := err == nil && !channel.IsIM
	if visible && (channel.IsPrivate || channel.IsMpIM) {
		visible, err = s.isIn(ctx, person, id)
	}
	if err != nil && !lasting(err) {
		return nil, fault(err)
	} else if !visible {
		return nil, channelNotFound(id)
	}
	return channel, nil
}

func channelNotFound(name string) error {
	return core.Refusef("The channel %s was not found. A private one needs both the person and chief as members.", name)
}

func (s *Surface) isIn(ctx context.Context, person, channel string) (bool, error) {
	for member, err := range s.members(ctx, channel) {
		if err != nil || member == person {
			return err == nil, err
		}
	}
	return false, nil
}

// Membership implements tools.Directory. It takes a channel's id or its name.
func (s *Surface) Membership(ctx context.Context, asker, name string) (tools.Match, error) {
	channel, err := s.channelNamed(ctx, asker, name)
	if err != nil {
		return tools.Match{}, err
	}
	match := roomOf(channel).match()
	if !match.Private { // channelOf has checked the others.
		if in, err := s.isIn(ctx, asker, channel.ID); err != nil {
			return match, fault(err)
		} else if !in {
			return match, core.Refusef("They are not in %s, so it cannot be read for them.", match.Name)
		}
	}
	return match, nil
}

// Members implements tools.Directory. It takes a channel's id or its name.
func (s *Surface) Members(ctx context.Context, asker, name string) (_ tools.Match, full []string, err error) {
	channel, err := s.channelNamed(ctx, asker, name)
	if err != nil {
		return tools.Match{}, nil, err
	}
	for member, err := range s.members(withPatience(ctx), channel.ID) {
		var c colleague
		if err == nil {
			c, err = s.colleague(ctx, member)
		}
		if err != nil {
			return tools.Match{}, nil, fault(err)
		} else if c.Member {
			full = append(full, member)
		}
	}
	return roomOf(channel).match(), full, nil
}

// Insiders implements tools.Directory. It asks Slack each time who is in a channel, since the answer decides access.
func (s *Surface) Insiders(ctx context.Context, place core.Place) (bool, error) {
	if place.Person != "" {
		person, err := s.Person(ctx, place.Person)
		return person.Active, err
	}
	inside, err := s.onlyMembersIn(withPatience(ctx), place.Channel)
	if lasting(err) {
		return false, nil
	}
	return inside, fault(err)
}

func (s *Surface) onlyMembersIn(ctx context.Context, id string) (bool, error) {
	self, err := s.identity(ctx)
	if err != nil {
		return false, err
	}
	channel, err := s.channel(ctx, id)
	if err != nil || channel.IsExtShared || channel.IsPendingExtShared {
		return false, err
	}
	if s.may(ctx, "guest-checks", guestCheckRate) {
		_ = s.roster.people.refresh(ctx) // Someone may have been made a guest unheard. Failing that, what is believed will do.
	}
	if err := s.roster.people.renew(ctx, believeFor); err != nil {
		return false, err
	}
	for member, err := range s.members(ctx, id) {
		if err != nil {
			return false, err
		} else if member == self.UserID {
			continue
		}
		if c, err := s.colleague(ctx, member); err != nil || !c.Member && !c.Absent {
			return false, err
		}
	}
	return true, nil
}

// channelID returns the id that every method accepts for a place. Only posting can do without.
func (s *Surface) channelID(ctx context.Context, place core.Place) (string, error) {
	if place.Channel != "" {
		return place.Channel, nil
	}
	if id := s.dms.get(place.Person, s.now()); id != "" {
		return id, nil
	}
	dm, _, _, err := s.api.OpenConversationContext(ctx, &slack.OpenConversationParameters{Users: []string{place.Person}})
	if err != nil {
		return "", err
	}
	s.dms.put(place.Person, dm.ID, s.now())
	return dm.ID, nil
}

// PersonAt returns the id of the user with a mail address, or "" if there is none.
func (s *Surface) PersonAt(ctx context.Context, address string) (id string, err error) {
	err = patiently(ctx, func() error {
		user, err := s.api.GetUserByEmailContext(ctx, address)
		if err == nil {
			id = user.ID
		}
		return err
	})
	if code(err) == "users_not_found" {
		return "", nil
	}
	return id, fault(err)
}
