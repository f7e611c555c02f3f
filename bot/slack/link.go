package slack

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"chief/bot"
	"chief/core"
	"chief/tools"
)

// spot is where a message is. thread is set for a reply.
type spot struct{ channel, ts, thread string }

var messageLink = regexp.MustCompile(`/archives/([CDG][A-Z0-9]+)/p(\d{10})(\d{6})\b(?:\?[^\s|>]*?thread_ts=(\d+\.\d+))?`)

// spotsIn returns where the links to messages in a text lead.
func spotsIn(text string) (spots []spot) {
	for _, parts := range messageLink.FindAllStringSubmatch(text, -1) {
		spots = append(spots, spot{parts[1], parts[2] + "." + parts[3], parts[4]})
	}
	return spots
}

func spotAt(link string) (spot, bool) {
	spots := append(spotsIn(link), spot{})
	return spots[0], len(spots) > 1
}

func (at spot) root() string { return cmp.Or(at.thread, at.ts) }

// parent is empty for a message outside threads, even once it has replies.
func (at spot) parent() string {
	if at.thread == at.ts {
		return ""
	}
	return at.thread
}

func (at spot) path() string {
	path := "/archives/" + at.channel
	if at.ts != "" {
		path += "/p" + strings.Replace(at.ts, ".", "", 1)
	}
	if at.parent() != "" {
		path += "?thread_ts=" + at.thread + "&cid=" + at.channel
	}
	return path
}

// permalink returns the address of a message or, with no ts, of a channel. That needs no call of its own.
// It is empty while Slack has not said who chief is.
func (s *Surface) permalink(ctx context.Context, at spot) string {
	self, err := s.identity(ctx)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(self.URL, "/") + at.path()
}

// Link implements tools.Linker.
func (s *Surface) Link(ctx context.Context, place core.Place, ref string) string {
	if place.Surface != core.Slack || place.Channel == "" || ref == "" {
		return ""
	}
	return s.permalink(ctx, spot{place.Channel, ref, place.Thread})
}

// Linked implements tools.Directory.
func (s *Surface) Linked(ctx context.Context, viewers tools.Viewers, link string, limit int) (tools.Transcript, error) {
	at, ok := spotAt(link)
	if !ok {
		return tools.Transcript{}, core.Refusal("That is not a link to a message.")
	}
	ctx = withPatience(ctx)
	channel, err := s.shownTo(ctx, viewers, at.channel)
	if err != nil {
		return tools.Transcript{}, err
	}
	thread, cut, err := s.threadAround(ctx, at, limit)
	transcript := s.said(ctx, channel, thread)
	transcript.Cut = cut
	return transcript, err
}

// shownTo returns a channel that the asker and all other viewers may see. Any member may see a public one.
func (s *Surface) shownTo(ctx context.Context, viewers tools.Viewers, id string) (tools.Match, error) {
	match := tools.Match{ID: id, Name: "their DM with you", Private: true}
	if isDM(id) {
		own, err := s.channelID(ctx, core.Place{Person: viewers.Run.Person})
		if err != nil && !lasting(err) {
			return match, fault(err)
		} else if id != own {
			return match, core.Refusal("It is in a DM between others, which chief cannot read.")
		}
	} else if channel, err := s.channelOf(ctx, viewers.Run.Person, id); err != nil {
		return match, err
	} else {
		match = roomOf(channel).match()
	}
	return match, viewers.May(match)
}

// threadAround returns a message's thread: its first message, that one, and the latest others, up to a limit.
func (s *Surface) threadAround(ctx context.Context, at spot, limit int) (thread []posted, cut bool, err error) {
	for m, err := range s.replies(ctx, at.channel, at.root(), "") {
		switch {
		case code(err) == "thread_not_found":
			return nil, false, core.Refusal("That message is gone.")
		case err != nil:
			return nil, false, unreadable(err)
		case at.thread == "" && m.TS == at.ts && m.isReply(): // Its link did not say so.
			return s.threadAround(ctx, spot{at.channel, at.ts, m.Thread}, limit)
		}
		if thread = append(thread, m); len(thread) > limit {
			i := 1 + slices.IndexFunc(thread[1:], func(m posted) bool { return m.TS != at.ts })
			thread, cut = slices.Delete(thread, i, i+1), true
		}
	}
	if thread, err = s.byOthers(ctx, thread); err == nil && len(thread) == 0 {
		return nil, false, core.Refusal("It holds only chief's own posts, which are not read back.")
	}
	return thread, cut, fault(err)
}

// unreadable is a refusal if reading a channel again would not help.
func unreadable(err error) error {
	if lasting(err) {
		return core.Refusal("The channel cannot be read. " + bot.Explain(fault(err)))
	}
	return fault(err)
}
