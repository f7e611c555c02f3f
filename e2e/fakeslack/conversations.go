package fakeslack

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

type wireChannel struct {
	ID        string `json:"id"`
	Name      string `json:"name,omitempty"`
	User      string `json:"user,omitempty"`
	Channel   bool   `json:"is_channel"`
	IM        bool   `json:"is_im"`
	MPIM      bool   `json:"is_mpim"`
	Private   bool   `json:"is_private,omitempty"`
	Archived  bool   `json:"is_archived"`
	Shared    bool   `json:"is_shared"`
	ExtShared bool   `json:"is_ext_shared"`
	Member    bool   `json:"is_member,omitempty"`
	Members   int    `json:"num_members,omitempty"`
}

func (ch *channel) wire() wireChannel {
	if ch.peer != "" {
		return wireChannel{ID: ch.ID, User: ch.peer, IM: true}
	}
	return wireChannel{
		ID: ch.ID, Name: ch.Name, Channel: true, MPIM: ch.GroupDM, Private: ch.Private || ch.GroupDM,
		Archived: ch.Archived, Shared: ch.ExtShared, ExtShared: ch.ExtShared, Member: !ch.BotAbsent, Members: len(ch.members),
	}
}

func (s *Server) openConversation(c Call) (answer, error) {
	users := slices.Compact(slices.Sorted(strings.SplitSeq(c.Param("users"), ",")))
	if c.Param("users") == "" || len(users) > 8 {
		return answer{}, misuse("invalid_arguments", "users must hold 1 to 8 ids")
	}
	for _, id := range users {
		if err := s.reachable(id); err != nil {
			return answer{}, err
		}
	}
	if len(users) == 1 && c.flag("prevent_creation") && s.channels["D"+users[0]] == nil {
		return answer{}, refuse("channel_not_found")
	}
	if len(users) == 1 {
		return answer{Channel: s.dm(users[0]).wire()}, s.need("im:write")
	}
	if err := s.need("mpim:write"); err != nil {
		return answer{}, err
	}
	group := s.putChannel(Channel{ID: "G" + strings.Join(users, ""), GroupDM: true, Members: users})
	return answer{Channel: group.wire()}, nil
}

func (s *Server) reachable(user string) error {
	switch u, ok := s.users[user]; {
	case !ok:
		return refuse("user_not_found")
	case u.Deleted:
		return refuse("user_disabled")
	case u.Bot:
		return refuse("cannot_dm_bot")
	}
	return nil
}

func (s *Server) conversationInfo(c Call) (answer, error) {
	ch, err := s.scopedChannel(c.Param("channel"), "read")
	if err != nil {
		return answer{}, err
	}
	info := ch.wire()
	if !c.flag("include_num_members") {
		info.Members = 0
	}
	return answer{Channel: info}, nil
}

func (s *Server) conversationMembers(c Call) (answer, error) {
	ch, err := s.scopedChannel(c.Param("channel"), "read")
	if err != nil {
		return answer{}, err
	}
	ids, next, err := pageOfIDs(c, slices.AppendSeq([]string{}, maps.Keys(ch.members)))
	return answer{Members: ids, Meta: next}, err
}

func (s *Server) listConversations(c Call) (answer, error) {
	return s.listChannels(c, func(*channel) bool { return true })
}

func (s *Server) userConversations(c Call) (answer, error) {
	user := cmp.Or(c.Param("user"), BotUser)
	if _, ok := s.users[user]; !ok {
		return answer{}, refuse("user_not_found")
	}
	return s.listChannels(c, func(ch *channel) bool { return ch.members[user] })
}

func (s *Server) listChannels(c Call, keep func(*channel) bool) (answer, error) {
	wanted, err := s.wantedKinds(cmp.Or(c.Param("types"), publicChannel.listed))
	if err != nil {
		return answer{}, err
	}
	var ids []string
	for id, ch := range s.channels {
		if wanted[ch.kind()] && ch.visible() && keep(ch) && (!ch.Archived || !c.flag("exclude_archived")) {
			ids = append(ids, id)
		}
	}
	ids, next, err := pageOfIDs(c, ids)
	channels := []wireChannel{}
	for _, id := range ids {
		channels = append(channels, s.channels[id].wire())
	}
	return answer{Channels: channels, Meta: next}, err
}

func (s *Server) wantedKinds(types string) (map[channelKind]bool, error) {
	kinds := []channelKind{publicChannel, privateChannel, groupDM, directMessage}
	wanted := map[channelKind]bool{}
	for name := range strings.SplitSeq(types, ",") {
		i := slices.IndexFunc(kinds, func(k channelKind) bool { return k.listed == strings.TrimSpace(name) })
		if i < 0 {
			return nil, misuse("invalid_types", "%q is no type of conversation", name)
		}
		if err := s.need(kinds[i].family + ":read"); err != nil {
			return nil, err
		}
		wanted[kinds[i]] = true
	}
	return wanted, nil
}
