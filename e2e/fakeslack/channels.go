package fakeslack

// A Channel is a public or private channel or a group DM. The bot is a member unless BotAbsent.
type Channel struct {
	ID, Name                                         string
	Private, GroupDM, ExtShared, Archived, BotAbsent bool
	Members                                          []string
}

type channel struct {
	Channel
	peer     string // the other side of a DM
	members  map[string]bool
	timeline []*message // top-level messages, oldest first
	messages map[string]*message
}

// A channelKind holds the names that one kind of conversation goes by.
type channelKind struct {
	family string // in scopes and subscriptions
	event  string // as channel_type
	listed string // in the types argument
}

var (
	publicChannel  = channelKind{"channels", "channel", "public_channel"}
	privateChannel = channelKind{"groups", "group", "private_channel"}
	groupDM        = channelKind{"mpim", "mpim", "mpim"}
	directMessage  = channelKind{"im", "im", "im"}
)

func (ch *channel) kind() channelKind {
	switch {
	case ch.peer != "":
		return directMessage
	case ch.GroupDM:
		return groupDM
	case ch.Private:
		return privateChannel
	}
	return publicChannel
}

func (ch *channel) visible() bool { return !ch.BotAbsent || ch.kind() == publicChannel }

// AddChannel adds a channel, or replaces its settings and members and keeps its messages.
func (s *Server) AddChannel(c Channel) {
	s.mu.Lock()
	defer s.commit()
	s.putChannel(c)
}

// UpdateChannel is AddChannel with the event for a new public channel, a new name, or a change of Archived.
// An event gives the channel as an object or as an id, depending on its type.
func (s *Server) UpdateChannel(c Channel) {
	s.mu.Lock()
	defer s.commit()
	old, existed := s.channels[c.ID]
	family := map[bool]string{false: "channel", true: "group"}[c.Private]
	object := map[string]any{"id": c.ID, "name": c.Name, "created": s.now().Unix()}
	tell := func(event string, channel any) {
		s.publish(event, nil, map[string]any{"type": event, "channel": channel, "event_ts": s.nextStamp().String()})
	}
	switch {
	case c.Private && c.BotAbsent, c.Private && !existed:
	case !existed:
		tell("channel_created", object)
	case old.Name != c.Name:
		tell(family+"_rename", object)
	case c.Archived && !old.Archived:
		tell(family+"_archive", c.ID)
	case old.Archived && !c.Archived:
		tell(family+"_unarchive", c.ID)
	}
	s.putChannel(c)
}

// DM returns the id of the bot's direct conversation with a user.
func (s *Server) DM(userID string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dm(userID).ID
}

func (s *Server) putChannel(c Channel) *channel {
	ch := s.channels[c.ID]
	if ch == nil {
		ch = &channel{messages: map[string]*message{}}
		s.channels[c.ID] = ch
	}
	ch.Channel, ch.members = c, map[string]bool{}
	for _, id := range c.Members {
		ch.members[id] = true
	}
	if !c.BotAbsent {
		ch.members[BotUser] = true
	}
	return ch
}

func (s *Server) dm(user string) *channel {
	ch := s.channels["D"+user]
	if ch == nil {
		ch = s.putChannel(Channel{ID: "D" + user, Members: []string{user}})
		ch.peer = user
	}
	return ch
}

// venue finds where a test's user acts: their DM if id is empty. An unknown channel is a bug in the test.
func (s *Server) venue(user, id string) *channel {
	if id == "" {
		return s.dm(user)
	}
	if s.channels[id] == nil {
		panic("fakeslack: no channel " + id)
	}
	return s.channels[id]
}

// visibleChannel finds a channel that the bot can know of.
func (s *Server) visibleChannel(id string) (*channel, error) {
	if ch := s.channels[id]; ch != nil && ch.visible() {
		return ch, nil
	}
	return nil, refuse("channel_not_found")
}

// scopedChannel also checks the scope for its kind; access is "read" or "history".
func (s *Server) scopedChannel(id, access string) (*channel, error) {
	ch, err := s.visibleChannel(id)
	if err != nil {
		return nil, err
	}
	if access == "history" && ch.BotAbsent {
		return nil, refuse("not_in_channel")
	}
	return ch, s.need(ch.kind().family + ":" + access)
}

// writableChannel finds a channel that the bot can post in.
func (s *Server) writableChannel(id string) (*channel, error) {
	ch, err := s.visibleChannel(id)
	switch {
	case err != nil:
		return nil, err
	case ch.Archived:
		return nil, refuse("is_archived")
	case ch.BotAbsent && !s.use("chat:write.public"):
		return nil, refuse("not_in_channel")
	}
	return ch, nil
}
