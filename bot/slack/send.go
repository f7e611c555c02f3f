package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
)

// parcel is a delivery, with the record of its preview at hand.
type parcel struct {
	*bot.Parcel
	shown shown
}

func (p *parcel) save() error {
	p.Progress.Preview = p.shown.record()
	return p.Save()
}

// Send implements bot.Sender.
func (s *Surface) Send(ctx context.Context, sending *bot.Parcel) (err error) {
	p := &parcel{sending, shownIn(sending.Progress)}
	defer func() { p.Progress.Preview = p.shown.record() }()
	switch {
	case p.Purpose == ledger.Edit:
		err = s.rewrite(ctx, p)
	case p.Purpose == ledger.Retract:
		err = s.retract(ctx, p)
	case p.Purpose == ledger.Overview:
		_, err = s.api.PublishViewContext(ctx, slack.PublishViewContextRequest{UserID: p.Owner, View: homeView(p.Overview)})
	case len(p.Files) > 0:
		err = s.upload(ctx, p)
	case p.Place.Aside:
		err = s.whisper(ctx, p)
	default:
		err = s.post(ctx, p)
	}
	if (err == nil || lasting(err)) && p.Body.Answers != "" && p.Place.Channel != "" {
		for _, ts := range slices.Compact(slices.Sorted(slices.Values(append(p.Body.Joined, p.Body.Answers)))) {
			s.showAnswered(p.Place.Channel, ts)
		}
		if p.shown.Status {
			s.showStatus(threadOf(p.Place), "")
		}
	}
	return fault(err)
}

// post sends the delivery's messages that are not there yet.
func (s *Surface) post(ctx context.Context, p *parcel) error {
	messages := layout(p.Content, p.Cards, p.Progress)
	// If the thread cannot be read just now, the answer still goes first.
	adoptErr := s.adopt(ctx, p)
	for part := len(p.Progress.Refs); part < len(messages); part++ {
		channel, ts, err := s.postOnce(ctx, p, part, messages[part])
		if err != nil {
			return err
		}
		p.Progress.Channel, p.Progress.Refs = channel, append(p.Progress.Refs, ts)
		p.shown.Refs = slices.DeleteFunc(p.shown.Refs, func(ref string) bool { return ref == ts })
		if part < len(messages)-1 || len(p.shown.Refs) > 0 {
			if err := p.save(); err != nil {
				return err
			}
		}
	}
	if adoptErr != nil {
		return adoptErr
	}
	return s.clearPreview(ctx, p)
}

// postOnce makes one message appear, unless an earlier attempt turns out to have done so.
func (s *Surface) postOnce(ctx context.Context, p *parcel, part int, m message) (channel, ts string, err error) {
	if p.Unsure {
		if channel, ts, err = s.readBack(ctx, p, tagged(p.Token, part)); err != nil {
			return "", "", err
		}
		if p.Unsure = false; ts != "" {
			return channel, ts, nil
		}
	}
	if ts, err := s.takeOver(ctx, p, part, m); err != nil || ts != "" {
		return p.Place.Channel, ts, err
	}
	if err := s.takeTurn(ctx, p); err != nil {
		return "", "", err
	}
	// With unfurls on, Slack would fetch addresses that the model wrote.
	options := slack.MsgOptionCompose(inThread(p.Place), tag(p.Token, part), slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())
	to := cmp.Or(p.Place.Channel, p.Place.Person)
	channel, ts, err = s.api.PostMessageContext(ctx, to, options, m.options())
	if refusedBlocks(err) {
		channel, ts, err = s.api.PostMessageContext(ctx, to, options, m.withoutMarkdown().options())
	}
	if paced(err) > 0 && part == 0 {
		return s.streamInstead(ctx, p, m, err)
	}
	if err == nil && ts == "" {
		err = errNoMessage
	}
	return channel, ts, err
}

func (s *Surface) update(ctx context.Context, channel, ts string, m message, options ...slack.MsgOption) error {
	_, _, _, err := s.api.UpdateMessageContext(ctx, channel, ts, append(options, m.options())...)
	if refusedBlocks(err) {
		_, _, _, err = s.api.UpdateMessageContext(ctx, channel, ts, append(options, m.withoutMarkdown().options())...)
	}
	return err
}

func refusedBlocks(err error) bool {
	return code(err) == "invalid_blocks" || code(err) == "msg_blocks_too_long"
}

func inThread(place core.Place) slack.MsgOption {
	if place.Thread == "" {
		return slack.MsgOptionCompose()
	}
	return slack.MsgOptionTS(place.Thread)
}

// rewrite brings the cards of a posted delivery up to date. Doing that twice does no harm.
func (s *Surface) rewrite(ctx context.Context, p *parcel) error {
	posted := p.Original.Progress
	for part, m := range layout(p.Content, p.Cards, posted) {
		if !m.live || part >= len(posted.Refs) {
			continue
		}
		if err := s.update(ctx, posted.Channel, posted.Refs[part], m); err != nil {
			return err
		}
	}
	return nil
}

// whisper sends an ephemeral message. Slack keeps no copy to look for, so after
// an unknown outcome it is sent again; only its one reader can see it twice.
func (s *Surface) whisper(ctx context.Context, p *parcel) error {
	messages := layout(p.Content, p.Cards, p.Progress)
	for _, m := range messages[min(len(p.Progress.Refs), len(messages)):] {
		if err := s.whisperOne(ctx, p.Place, m); err != nil {
			return err
		}
		p.Progress.Refs = append(p.Progress.Refs, "")
	}
	return nil
}

// response is a message for a response_url. Without ReplaceOriginal spelled out, it would replace the clicked message.
type response struct {
	Type            string        `json:"response_type"`
	ReplaceOriginal bool          `json:"replace_original"`
	Thread          string        `json:"thread_ts,omitempty"`
	Text            string        `json:"text"`
	Blocks          []slack.Block `json:"blocks,omitempty"`
	UnfurlLinks     bool          `json:"unfurl_links"`
	UnfurlMedia     bool          `json:"unfurl_media"`
}

func (s *Surface) whisperOne(ctx context.Context, place core.Place, m message) error {
	if place.ReplyURL != "" {
		// This works also where chief is not a member, but only five times, and for half an hour.
		taken, err := s.respond(ctx, place.ReplyURL, response{Type: slack.ResponseTypeEphemeral, Thread: place.Thread, Text: cmp.Or(m.preview, "…"), Blocks: m.blocks})
		if err != nil || taken {
			return err
		}
	}
	_, err := s.api.PostEphemeralContext(ctx, place.Channel, place.Person, inThread(place), m.options())
	return err
}

// respond posts to a response_url, and reports whether Slack took the message.
func (s *Surface) respond(ctx context.Context, url string, body response) (bool, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return false, err
	}
	resp, err := s.http.post(ctx, url, http.Header{"Content-Type": {"application/json"}}, string(data))
	if err != nil {
		return false, err
	}
	defer resp.Body.Close()
	var answer slack.SlackResponse
	_ = json.NewDecoder(resp.Body).Decode(&answer) // Success may be the bare word "ok".
	return resp.StatusCode == http.StatusOK && answer.Error == "", nil
}
