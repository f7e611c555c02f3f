package slack

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/slack-go/slack"

	"chief/core"
	"chief/tools"
	"chief/words"
)

// Person implements bot.Source. It asks Slack each time, since the answer decides access.
func (s *Surface) Person(ctx context.Context, id string) (core.Person, error) {
	person := core.Person{ID: id, Surface: core.Slack}
	self, err := s.identity(ctx)
	if err != nil {
		return person, fault(err)
	}
	user, err := s.api.GetUserInfoContext(ctx, id)
	if name := code(err); name == "user_not_found" || name == "user_not_visible" {
		return person, nil
	} else if err != nil {
		return person, fault(err)
	}
	person.Name, person.Email, person.Zone = displayName(user), user.Profile.Email, user.TZ
	person.Active = isMember(user, self)
	s.names.put(id, person.Name, s.now())
	return person, nil
}

// isMember reports whether a user is a full, human member of the installing workspace.
func isMember(user *slack.User, self *slack.AuthTestResponse) bool {
	ours := user.TeamID == self.TeamID || slices.Contains(user.Enterprise.Teams, self.TeamID)
	return ours && !user.Deleted && !user.IsBot && !user.IsAppUser && user.ID != "USLACKBOT" &&
		!user.IsRestricted && !user.IsUltraRestricted && !user.IsStranger
}

func displayName(user *slack.User) string {
	return words.Line(cmp.Or(user.RealName, user.Profile.RealName, user.Profile.DisplayName, user.Name, user.ID), 80)
}

// userName falls back on the id: a name is not worth failing for.
func (s *Surface) userName(ctx context.Context, id string) string {
	name, _ := s.names.get(id, s.now(), func() (string, error) {
		user, err := s.api.GetUserInfoContext(ctx, id)
		if err != nil {
			return id, err
		}
		return displayName(user), nil
	})
	return name
}

func (s *Surface) channel(ctx context.Context, id string) (*slack.Channel, error) {
	return s.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
}

// knownChannel is channel for when a slightly old answer, or none, will do.
func (s *Surface) knownChannel(ctx context.Context, id string) *slack.Channel {
	channel, _ := s.rooms.get(id, s.now(), func() (*slack.Channel, error) { return s.channel(ctx, id) })
	return channel
}

func channelName(channel *slack.Channel) string {
	switch {
	case channel == nil:
		return "a channel"
	case channel.IsMpIM:
		return "a group DM"
	}
	return "#" + channel.Name
}

var slackID = regexp.MustCompile(`^<?[@#]?([UWCG][A-Z0-9]+)(?:\|[^>]*)?>?$`)

// Place implements tools.Directory.
func (s *Surface) Place(ctx context.Context, asker, name string) (core.Place, error) {
	match := slackID.FindStringSubmatch(name)
	if match == nil {
		return core.Place{}, core.Refusef("%q is not the id of a person or a channel. Ask them to mention it with @ or #, which gives you its id.", name)
	}
	if id := match[1]; id[0] == 'U' || id[0] == 'W' {
		return s.personPlace(ctx, id)
	}
	channel, err := s.channelOf(ctx, asker, match[1])
	if err != nil {
		return core.Place{}, err
	}
	switch {
	case channel.IsArchived:
		err = core.Refusef("%s is archived.", channelName(channel))
	case !channel.IsMember && !channel.IsMpIM:
		err = core.Refusef("chief is not in %s. Someone there must invite it first.", channelName(channel))
	}
	return core.Place{Surface: core.Slack, Channel: channel.ID, Name: channelName(channel)}, err
}

func (s *Surface) personPlace(ctx context.Context, id string) (core.Place, error) {
	user, err := s.api.GetUserInfoContext(ctx, id)
	if lasting(err) || err == nil && (user.Deleted || user.IsBot) {
		return core.Place{}, core.Refusef("No person who can get messages has the id %s.", id)
	} else if err != nil {
		return core.Place{}, fault(err)
	}
	return core.Place{Surface: core.Slack, Person: id, Name: displayName(user)}, nil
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
	id, err := s.channelNamed(ctx, asker, name)
	if err != nil {
		return tools.Match{}, err
	}
	channel, err := s.channelOf(ctx, asker, id)
	if err != nil {
		return tools.Match{}, err
	}
	match := channelMatch(channel)
	if !match.Private { // channelOf has checked the others.
		if in, err := s.isIn(ctx, asker, id); err != nil {
			return match, fault(err)
		} else if !in {
			return match, core.Refusef("They are not in %s, so it cannot be read for them.", match.Name)
		}
	}
	return match, nil
}

// Insiders implements tools.Directory. It asks Slack each time, since the answer decides access.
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
	unproven := map[string]bool{}
	for member, err := range s.members(ctx, id) {
		if err != nil {
			return false, err
		}
		unproven[member] = true
	}
	for user, err := range s.users(ctx) {
		if err != nil {
			return false, err
		}
		if isMember(&user, self) || user.IsBot || user.Deleted || user.ID == "USLACKBOT" {
			delete(unproven, user.ID)
		}
	}
	delete(unproven, self.UserID)
	return len(unproven) == 0, nil
}

// channelID returns the id that every method accepts for a place. Only posting can do without.
func (s *Surface) channelID(ctx context.Context, place core.Place) (string, error) {
	if place.Channel != "" {
		return place.Channel, nil
	}
	return s.dms.get(place.Person, s.now(), func() (string, error) {
		dm, _, _, err := s.api.OpenConversationContext(ctx, &slack.OpenConversationParameters{Users: []string{place.Person}})
		if err != nil {
			return "", err
		}
		return dm.ID, nil
	})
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
