package fakeslack

import (
	"cmp"
)

func (s *Server) postMessage(c Call) (answer, error) {
	id := c.Param("channel")
	if s.reachable(id) == nil {
		id = s.dm(id).ID
	}
	ch, err := s.writableChannel(id)
	if err != nil {
		return answer{}, err
	}
	body, bodyErr := readContent(c)
	root, threadErr := s.threadRoot(ch, c.Param("thread_ts"))
	metadata, metadataErr := s.readMetadata(c, Metadata{})
	if err := cmp.Or(bodyErr, threadErr, metadataErr); err != nil {
		return answer{}, err
	}
	if length(body.fallback) > maxText {
		s.violate("%s: text of %d characters may be split or cut", c.Method, length(body.fallback))
	}
	unfurl := c.flag("unfurl_links") || c.flag("unfurl_media") || c.Param("unfurl_media") == ""
	m := &message{channel: ch, root: root, content: body, metadata: metadata, mayUnfurl: unfurl}
	s.post(m)
	s.clearLoading(m)
	return s.messageAnswer(m), nil
}

func (s *Server) postEphemeral(c Call) (answer, error) {
	ch, err := s.writableChannel(c.Param("channel"))
	if err != nil {
		return answer{}, err
	}
	if !ch.members[c.Param("user")] {
		return answer{}, refuse("user_not_in_channel")
	}
	body, bodyErr := readShortContent(c)
	root, threadErr := s.threadRoot(ch, c.Param("thread_ts"))
	if err := cmp.Or(bodyErr, threadErr); err != nil {
		return answer{}, err
	}
	if root != nil && len(root.replies) == 0 {
		s.violate("%s: nobody sees it, as thread %s has no replies yet", c.Method, root.ts())
		return answer{MessageTS: s.nextStamp().String()}, nil
	}
	m := &message{channel: ch, root: root, content: body, ephemeralTo: c.Param("user")}
	s.post(m)
	return answer{MessageTS: m.ts()}, nil
}

func (s *Server) updateMessage(c Call) (answer, error) {
	m, err := s.changeable(c, "cant_update_message")
	if err != nil {
		return answer{}, err
	}
	body, bodyErr := readShortContent(c)
	metadata, metadataErr := s.readMetadata(c, m.metadata)
	if err := cmp.Or(bodyErr, metadataErr); err != nil {
		return answer{}, err
	}
	m.metadata = metadata
	s.edit(m, body)
	a := s.messageAnswer(m)
	a.Text = m.fallback
	return a, nil
}

func (s *Server) deleteMessage(c Call) (answer, error) {
	m, err := s.changeable(c, "cant_delete_message")
	if err != nil {
		return answer{}, err
	}
	s.remove(m)
	return answer{Channel: m.channel.ID, TS: m.ts()}, nil
}

// changeable finds a message that the bot may edit or delete; notOwn is the error for someone else's.
func (s *Server) changeable(c Call, notOwn string) (*message, error) {
	m, err := s.findMessage(c.Param("channel"), c.Param("ts"))
	switch {
	case err != nil:
		return nil, err
	case m.user != BotUser:
		return nil, misuse(notOwn, "the message is %s's", m.user)
	case m.channel.Archived:
		return nil, refuse("is_inactive")
	case s.streaming(m):
		return nil, refuse("streaming_state_conflict")
	}
	return m, nil
}

func (s *Server) permalink(c Call) (answer, error) {
	m, err := s.findMessage(c.Param("channel"), c.Param("message_ts"))
	if err != nil {
		return answer{}, err
	}
	return answer{Channel: m.channel.ID, Permalink: s.link(m)}, nil
}
