package slack

import (
	"cmp"
	"context"
	"slices"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
)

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
		s.showAnswered(p.Place.Channel, p.Body.Answers)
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
