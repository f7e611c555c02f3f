package fakeslack

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

const loadingLifetime = 2 * time.Minute

type place struct{ channel, thread string }

// A session is what Slack shows about the app's work in a thread.
type session struct {
	status, title string // from agents.sessions
	loading       string // from assistant.threads.setStatus
	loadingSince  time.Time
}

// AgentView switches the Agents feature on or off. It starts off, and its methods answer feature_disabled.
func (s *Server) AgentView(on bool) {
	s.mu.Lock()
	defer s.commit()
	s.agentView = on
}

// Status returns a thread's free-text status while that shows, and otherwise the status of its agent session.
func (s *Server) Status(channel, thread string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	session := s.session(channel, thread)
	if session.loading != "" && s.now().Sub(session.loadingSince) < loadingLifetime {
		return session.loading
	}
	return session.status
}

// Title returns the title of a thread's agent session.
func (s *Server) Title(channel, thread string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session(channel, thread).title
}

// Prompts returns the messages of the prompts last suggested in a channel.
func (s *Server) Prompts(channel string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.prompts[channel])
}

// PressStop ends a thread's open streams and tells the app. Without the subscription there is no button to press.
func (s *Server) PressStop(user, channel, thread string) {
	const event = "agent_session_stopped"
	s.mu.Lock()
	defer s.commit()
	if !s.subscribed(event) {
		return
	}
	stopped := []string{}
	if root := s.lookUp(channel, thread); root != nil {
		for _, m := range root.replies {
			if s.streaming(m) {
				m.stream.ended = "stopped_by_user"
				stopped = append(stopped, m.ts())
			}
		}
	}
	s.publish(event, s.channels[channel], struct {
		Type    string   `json:"type"`
		User    string   `json:"user"`
		Channel string   `json:"channel"`
		Thread  string   `json:"thread_ts"`
		Streams []string `json:"streaming_message_ts"`
		EventTS string   `json:"event_ts"`
	}{event, user, channel, thread, stopped, s.nextStamp().String()})
}

func (s *Server) session(channel, thread string) *session {
	at := place{channel, thread}
	if s.sessions[at] == nil {
		s.sessions[at] = &session{}
	}
	return s.sessions[at]
}

func (s *Server) clearLoading(reply *message) {
	if session := s.sessions[place{reply.channel.ID, reply.thread()}]; session != nil {
		session.loading = ""
	}
}

func (s *Server) agentSession(c Call) (*session, error) {
	switch {
	case !s.agentView:
		return nil, refuse("feature_disabled")
	case c.Param("thread_ts") == "":
		return nil, misuse("thread_ts_required", "thread_ts is empty")
	case length(c.Param("title")) > 200:
		return nil, misuse("invalid_arguments", "the title has over 200 characters")
	}
	root, err := s.existingThread(c.Param("channel_id"), c.Param("thread_ts"))
	if err != nil {
		return nil, err
	}
	return s.session(root.channel.ID, root.ts()), nil
}

func (s *Server) setSessionStatus(c Call) (answer, error) {
	session, err := s.agentSession(c)
	if err != nil {
		return answer{}, err
	}
	if !slices.Contains([]string{"processing", "active", "suspended", "closed"}, c.Param("status")) {
		return answer{}, misuse("invalid_status", "%q", c.Param("status"))
	}
	if session.status == "" {
		session.title = cmp.Or(session.title, c.Param("title"))
	}
	session.status = c.Param("status")
	if !s.subscribed("agent_session_stopped") {
		return answer{Warning: "missing_agent_session_stopped_event_subscription"}, nil
	}
	return answer{}, nil
}

func (s *Server) renameSession(c Call) (answer, error) {
	session, err := s.agentSession(c)
	if err != nil {
		return answer{}, err
	}
	if c.Param("title") == "" {
		return answer{}, misuse("invalid_arguments", "the title is empty")
	}
	session.title = c.Param("title")
	return answer{}, nil
}

func (s *Server) setThreadStatus(c Call) (answer, error) {
	root, err := s.existingThread(c.Param("channel_id"), c.Param("thread_ts"))
	if err != nil {
		return answer{}, err
	}
	session := s.session(root.channel.ID, root.ts())
	session.loading, session.loadingSince = c.Param("status"), s.now()
	return answer{}, nil
}

var suggestedPrompts = list(1, 4, object(fields{"title!": nonEmpty, "message!": nonEmpty}))

func (s *Server) setPrompts(c Call) (answer, error) {
	if !s.agentView {
		return answer{}, refuse("feature_disabled")
	}
	ch, err := s.writableChannel(c.Param("channel_id"))
	raw := json.RawMessage(c.Param("prompts"))
	var prompts []struct{ Message string }
	if err := cmp.Or(err, suggestedPrompts("/prompts", raw), json.Unmarshal(raw, &prompts)); err != nil {
		return answer{}, err
	}
	s.prompts[ch.ID] = nil
	for _, prompt := range prompts {
		s.prompts[ch.ID] = append(s.prompts[ch.ID], prompt.Message)
	}
	return answer{}, nil
}
