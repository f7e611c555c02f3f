package fakeslack

import (
	"cmp"
	"slices"
	"time"
)

const (
	streamLifetime = 300 * time.Second
	notStreaming   = "message_not_in_streaming_state"
)

func (s *Server) streaming(m *message) bool {
	return m.stream != nil && m.stream.ended == "" && s.now().Sub(m.stream.started) < streamLifetime
}

func (s *Server) startStream(c Call) (answer, error) {
	root, err := s.existingThread(c.Param("channel"), c.Param("thread_ts"))
	if err != nil {
		return answer{}, err
	}
	if err := checkStreamStart(c, root.channel); err != nil {
		return answer{}, err
	}
	m := &message{channel: root.channel, root: root, stream: &stream{started: s.now()}}
	if err := m.extendStream(c); err != nil {
		return answer{}, err
	}
	s.post(m)
	s.clearLoading(m)
	return answer{Channel: m.channel.ID, TS: m.ts()}, nil
}

func checkStreamStart(c Call, ch *channel) error {
	if mode := c.Param("task_display_mode"); !slices.Contains([]string{"", "timeline", "plan"}, mode) {
		return misuse("invalid_arguments", "task_display_mode is %q", mode)
	}
	for _, name := range []string{"recipient_user_id", "recipient_team_id"} {
		if ch.peer == "" && c.Param(name) == "" {
			return misuse("missing_"+name, "required outside a DM")
		}
	}
	return nil
}

func (s *Server) appendStream(c Call) (answer, error) {
	m, err := s.openStream(c)
	if err != nil {
		return answer{}, err
	}
	if c.Param("markdown_text") == "" && c.Param("chunks") == "" {
		return answer{}, misuse("no_text", "nothing to append")
	}
	before := s.wireMessage(m)
	if err := m.extendStream(c); err != nil {
		return answer{}, err
	}
	s.announceChange(m, before)
	return answer{Channel: m.channel.ID, TS: m.ts()}, nil
}

func (s *Server) stopStream(c Call) (answer, error) {
	m, err := s.openStream(c)
	if err != nil {
		return answer{}, err
	}
	st, chunkErr := m.stream.extended(c)
	blocks, blocksErr := parseBlocks(c.Param("blocks"))
	metadata, metadataErr := s.readMetadata(c, Metadata{})
	st.parts = slices.Clone(st.parts)
	st.addBlocks(blocks)
	body, bodyErr := st.content()
	if err := cmp.Or(chunkErr, blocksErr, metadataErr, bodyErr); err != nil {
		return answer{}, err
	}
	before := s.wireMessage(m)
	st.ended = notStreaming
	m.stream, m.content, m.metadata = &st, body, metadata
	if session := s.sessions[place{m.channel.ID, m.thread()}]; session != nil && session.status != "" {
		session.status = cmp.Or(c.Param("session_status"), "active")
	}
	s.announceChange(m, before)
	return s.messageAnswer(m), nil
}

// extendStream adds the content of a start or an append.
func (m *message) extendStream(c Call) error {
	if c.Param("blocks") != "" || c.Param("metadata") != "" {
		return misuse("invalid_arguments", "only chat.stopStream takes blocks and metadata")
	}
	st, err := m.stream.extended(c)
	if err != nil {
		return err
	}
	body, err := st.content()
	if err == nil {
		m.stream, m.content = &st, body
	}
	return err
}

func (s *Server) openStream(c Call) (*message, error) {
	m, err := s.findMessage(c.Param("channel"), c.Param("ts"))
	switch {
	case err != nil:
		return nil, err
	case m.user != BotUser:
		return nil, misuse("message_not_owned_by_app", "the message is %s's", m.user)
	case m.stream == nil:
		return nil, refuse(notStreaming)
	case !s.streaming(m):
		return nil, refuse(cmp.Or(m.stream.ended, notStreaming))
	}
	return m, nil
}

// existingThread is for the methods that work only in a thread.
func (s *Server) existingThread(channel, ts string) (*message, error) {
	ch, err := s.writableChannel(channel)
	if err != nil {
		return nil, err
	}
	if ts == "" {
		return nil, misuse("invalid_thread_ts", "thread_ts is required")
	}
	root, err := s.threadRoot(ch, ts)
	if root == nil {
		return nil, cmp.Or(err, refuse("invalid_thread_ts"))
	}
	return root, nil
}
