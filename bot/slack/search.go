package slack

import (
	"cmp"
	"context"
	"errors"
	"net/url"

	"chief/core"
	"chief/tools"
)

const searchScope = "search:read.public"

// searchPass is a message's leave to use Slack's search. It is a short-lived secret, so it is never stored.
type searchPass struct {
	ActionToken string `json:"action_token"`
	Assistant   struct {
		ActionToken string `json:"action_token"`
	} `json:"assistant_thread"`
}

// keepPass notes the pass that an event may bring. Of the two events of one mention, either may be the one that has it.
func (s *Surface) keepPass(e event) {
	if token := cmp.Or(e.ActionToken, e.Assistant.ActionToken); token != "" {
		s.tell(news{Pass: token, Holder: string(e.Channel + e.User)})
	}
}

var errNoSearch = errors.New("the search is not granted")

// hit is a message that Slack's search has found.
type hit struct {
	User    anyID         `json:"author_user_id"`
	Author  string        `json:"author_name"`
	Bot     bool          `json:"is_author_bot"`
	Channel string        `json:"channel_id"`
	TS      string        `json:"message_ts"`
	Content string        `json:"content"`
	Blocks  lenient[node] `json:"blocks"`
	Link    string        `json:"permalink"`
}

// Search implements tools.Directory. Slack's own search covers the public channels, and what it does not is scanned.
func (s *Surface) Search(ctx context.Context, viewers tools.Viewers, query string) (tools.Transcript, error) {
	found, err := s.askSlack(ctx, viewers, query)
	everyPublic := err == nil
	if err != nil && !errors.Is(err, errNoSearch) {
		s.log.Info("Slack's search failed, so recent history is searched", "error", fault(err))
	}
	ctx = withPatience(ctx)
	channels, err := s.sharedChannels(ctx, viewers, everyPublic)
	if err != nil {
		return tools.Transcript{}, unreadable(err)
	}
	scanned, reach, err := s.scan(ctx, channels, query, viewers.Run)
	switch {
	case !everyPublic:
		reach = "I searched only " + reach
	case len(channels) > 0:
		reach = "Beyond the public channels, I searched only " + reach
	default:
		reach = ""
	}
	return tools.Transcript{Messages: append(found, scanned...), Reach: reach}, unreadable(err)
}

// askSlack uses Slack's search, which serves only someone who has just written.
func (s *Surface) askSlack(ctx context.Context, viewers tools.Viewers, query string) (found []tools.Said, err error) {
	self, err := s.identity(ctx)
	token := s.passes.get(viewers.Run.Place.Channel+viewers.Run.Person, s.now())
	if err != nil || token == "" || !viewers.Run.Attended() || !granted(self, searchScope) || viewers.May(tools.Match{Name: "any public channel"}) != nil {
		return nil, cmp.Or(err, errNoSearch)
	}
	answer, err := s.postForm(ctx, "assistant.search.context", url.Values{
		"query": {query}, "action_token": {token}, "channel_types": {"public_channel"}, "content_types": {"messages"},
		"include_bots": {"true"}, "include_message_blocks": {"true"}, "limit": {"20"},
	})
	for _, h := range answer.Results.Messages {
		at, _ := spotAt(h.Link)
		m := posted{User: h.User, TS: h.TS, Thread: at.thread, Text: h.Content}
		if m.Username, m.Blocks = h.Author, h.Blocks; h.Bot {
			m.BotID = "an app's"
		}
		others, _ := s.byOthers(ctx, []posted{m}) // chief's identity is known by now.
		if r := s.knownRoom(ctx, h.Channel); r.Name != "" && !r.Private && h.TS != viewers.Run.Input.Ref {
			found = append(found, s.said(ctx, r.match(), others).Messages...)
		}
	}
	return found, err
}

// sharedChannels lists those that both the asker and chief are in, and that all viewers may see.
func (s *Surface) sharedChannels(ctx context.Context, viewers tools.Viewers, onlyPrivate bool) (shared []tools.Match, err error) {
	types := []string{"private_channel"}
	if !onlyPrivate {
		types = append(types, "public_channel")
	}
	if here := viewers.Run.Place.Room(); here != "" && viewers.Run.Attended() && s.knownRoom(ctx, here).GroupDM {
		shared = append(shared, s.knownRoom(ctx, here).match())
	}
	chiefs := map[string]bool{}
	for channel, err := range s.channelsOf(ctx, "", types...) {
		if err != nil {
			return nil, err
		}
		chiefs[channel.ID] = true
	}
	for channel, err := range s.channelsOf(ctx, viewers.Run.Person, types...) {
		if match := roomOf(&channel).match(); err != nil {
			return nil, err
		} else if err = viewers.May(match); err == nil && chiefs[match.ID] {
			shared = append(shared, match)
		} else if err != nil && !core.IsRefusal(err) {
			return nil, err
		}
	}
	return shared, nil
}
