package fakeslack

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"
)

// history pages through top-level messages, newest first.
func (s *Server) history(c Call) (answer, error) {
	ch, err := s.scopedChannel(c.Param("channel"), "history")
	if err != nil {
		return answer{}, err
	}
	w, err := readWindow(c)
	if err != nil {
		return answer{}, err
	}
	w.latest = cmp.Or(w.cursor, w.latest)
	return s.pageOfMessages(c, slices.Backward(w.of(ch.timeline)), w.size), nil
}

// replies pages through a thread, oldest first. The parent leads every page, as it can in Slack.
func (s *Server) replies(c Call) (answer, error) {
	ch, err := s.scopedChannel(c.Param("channel"), "history")
	if err != nil {
		return answer{}, err
	}
	w, err := readWindow(c)
	if err != nil {
		return answer{}, err
	}
	root := ch.messages[c.Param("ts")]
	if root == nil || !root.listed() || root.ephemeralTo != "" {
		return answer{}, refuse("thread_not_found")
	}
	w.oldest = cmp.Or(w.cursor, w.oldest)
	a := s.pageOfMessages(c, slices.All(w.of(root.replies)), w.size)
	a.Messages = slices.Insert(a.Messages, 0, s.historyMessage(c, root))
	return a, nil
}

func (s *Server) pageOfMessages(c Call, messages iter.Seq2[int, *message], size int) answer {
	a := answer{Messages: []wireMessage{}, HasMore: new(false)}
	for _, m := range messages {
		if !m.listed() {
			continue
		}
		if len(a.Messages) == size {
			a.HasMore, a.Meta = new(true), cursorAt(m.ts())
			break
		}
		a.Messages = append(a.Messages, s.historyMessage(c, m))
	}
	return a
}

func (s *Server) historyMessage(c Call, m *message) wireMessage {
	w := s.wireMessage(m)
	if !c.flag("include_all_metadata") {
		w.Metadata.EventPayload = nil
	}
	return w
}

// A window is the range of messages that a call asks for, both ends included.
type window struct {
	oldest, latest, cursor stamp
	size                   int
}

func readWindow(c Call) (window, error) {
	size, from, err := pageRequest(c)
	w := window{latest: math.MaxInt64, size: size}
	w.cursor, _ = parseStamp(from)
	margin := stamp(1)
	if c.flag("inclusive") {
		margin = 0
	}
	if ts := c.Param("oldest"); ts != "" {
		oldest, ok := parseStamp(ts)
		if !ok {
			return w, misuse("invalid_ts_oldest", "%q is no ts", ts)
		}
		w.oldest = oldest + margin
	}
	if ts := c.Param("latest"); ts != "" {
		latest, ok := parseStamp(ts)
		if !ok {
			return w, misuse("invalid_ts_latest", "%q is no ts", ts)
		}
		w.latest = latest - margin
	}
	return w, err
}

func (w window) of(messages []*message) []*message {
	messages = messages[sort.Search(len(messages), func(i int) bool { return messages[i].stamp >= w.oldest }):]
	return messages[:sort.Search(len(messages), func(i int) bool { return messages[i].stamp > w.latest })]
}
