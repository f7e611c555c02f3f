package fakeslack

import (
	"encoding/json"
	"strings"
)

// An Alert is what an incoming webhook posts. It has no user, and nothing checks its blocks and attachments.
type Alert struct {
	Channel, Username, Text string
	Blocks, Attachments     string
}

// Alert stores one, and queues its event.
func (s *Server) Alert(a Alert) Message {
	s.mu.Lock()
	defer s.commit()
	m := &message{channel: s.channels[a.Channel], webhook: a.Username, content: textContent(a.Text, false)}
	m.blocks, m.attachments = json.RawMessage(a.Blocks), json.RawMessage(a.Attachments)
	s.store(m)
	m.events = s.announce(m)
	return s.snapshot(m)
}

// Link returns a message's permalink.
func (s *Server) Link(m Message) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.link(s.lookUp(m.Channel, m.TS))
}

func (s *Server) link(m *message) string {
	link := s.web.URL + "/archives/" + m.channel.ID + "/p" + strings.Replace(m.ts(), ".", "", 1)
	if m.root != nil {
		link += "?thread_ts=" + m.thread() + "&cid=" + m.channel.ID
	}
	return link
}

// Forwarded returns the Attachments of a [Post] that forwards a message.
func (s *Server) Forwarded(original Message) json.RawMessage {
	type shared struct {
		Channel string `json:"channel"`
		TS      string `json:"ts"`
		Message struct {
			Blocks json.RawMessage `json:"blocks,omitempty"`
		} `json:"message"`
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.lookUp(original.Channel, original.TS)
	w, content := s.wireMessage(m), shared{Channel: m.channel.ID, TS: m.ts()}
	if content.Message.Blocks = m.blocks; len(m.blocks) == 0 {
		content.Message.Blocks = storedBlocks([]json.RawMessage{nil}, []node{{Type: "markdown", literal: m.text}})
	}
	return encode([]struct {
		ID      int        `json:"id"`
		Share   bool       `json:"is_share"`
		Unfurl  bool       `json:"is_msg_unfurl"`
		From    string     `json:"from_url"`
		Channel string     `json:"channel_id"`
		TS      string     `json:"ts"`
		Author  string     `json:"author_name"`
		Text    string     `json:"text"`
		Footer  string     `json:"footer"`
		Blocks  []shared   `json:"message_blocks"`
		Files   []wireFile `json:"files,omitempty"`
	}{{1, true, true, s.link(m), m.channel.ID, m.ts(), s.users[m.user].Name + w.Username, m.fallback, "Slack Conversation", []shared{content}, w.Files}})
}

type manifestShortcut struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Callback string `json:"callback_id"`
}

// Shortcut has a user choose one of the installed app's shortcuts in a message's menu. That works where the bot is not, too.
func (s *Server) Shortcut(user string, m Message, name string) {
	s.mu.Lock()
	defer s.commit()
	for _, shortcut := range s.install.Features.Shortcuts {
		if shortcut.Name == name && shortcut.Type == "message" && s.use("commands") {
			source := s.lookUp(m.Channel, m.TS)
			use := s.newInteraction("message_action", user)
			use.Callback, use.Channel, use.Message = shortcut.Callback, reference{ID: m.Channel, Name: source.channel.Name}, new(s.wireMessage(source))
			use.ResponseURL = s.responseURL(&responder{user: user, channel: source.channel})
			s.enqueue(&envelope{kind: "interactive", payload: encode(use)})
			return
		}
	}
	s.violate("the app has no message shortcut called %s", name)
}
