package fakeslack

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	searchScope        = "search:read.public"
	actionTokenLife    = 5 * time.Minute
	searchesPerMinute  = 10
	maxSearchResults   = 20
	actionTokenPreface = "action-"
)

type searchResults struct {
	Messages []searchHit `json:"messages"`
}

type searchHit struct {
	User      string          `json:"author_user_id,omitempty"`
	Author    string          `json:"author_name"`
	Bot       bool            `json:"is_author_bot"`
	Channel   string          `json:"channel_id"`
	TS        string          `json:"message_ts"`
	Content   string          `json:"content"`
	Blocks    json.RawMessage `json:"blocks,omitempty"`
	Permalink string          `json:"permalink"`
}

// actionToken is what an event that addresses the app brings, if the app may search.
func (s *Server) actionToken(m *message) string {
	if !slices.Contains(s.grantedScopes(), searchScope) {
		return ""
	}
	return actionTokenPreface + m.channel.ID + "-" + m.ts()
}

// search finds the messages with all of the query's words in every public channel, whether or not the bot is in it.
func (s *Server) search(c Call) (answer, error) {
	channel, ts, _ := strings.Cut(strings.TrimPrefix(c.Param("action_token"), actionTokenPreface), "-")
	switch asking := s.lookUp(channel, ts); {
	case asking == nil:
		return answer{}, misuse("invalid_action_token", "a bot token searches only with an event's action_token")
	case c.Param("channel_types") != "" && c.Param("channel_types") != publicChannel.listed:
		return answer{}, misuse("missing_scope", "a bot token searches only public channels")
	case s.now().Sub(asking.posted) > actionTokenLife:
		return answer{}, refuse("invalid_action_token")
	}
	hits := []searchHit{}
	for _, id := range slices.Sorted(maps.Keys(s.channels)) {
		ch := s.channels[id]
		for _, ts := range slices.Sorted(maps.Keys(ch.messages)) {
			m := ch.messages[ts]
			lacks := func(word string) bool { return !strings.Contains(strings.ToLower(m.text+string(m.blocks)), word) }
			if ch.kind() == publicChannel && !m.deleted && m.ephemeralTo == "" && !slices.ContainsFunc(strings.Fields(strings.ToLower(c.Param("query"))), lacks) {
				w := s.wireMessage(m)
				hits = append(hits, searchHit{m.user, s.users[m.user].Name + w.Username, w.BotID != "", id, ts, m.fallback, m.blocks, s.link(m)})
			}
		}
	}
	return answer{Results: &searchResults{hits[:min(len(hits), maxSearchResults)]}}, nil
}
