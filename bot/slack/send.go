package slack

import (
	"cmp"
	"context"
	"errors"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/storage"
)

// Send implements bot.Sender.
func (s *Surface) Send(ctx context.Context, p *bot.Parcel) error {
	var err error
	switch {
	case p.Purpose == storage.Edit:
		err = s.rewrite(ctx, p)
	case len(p.Files) > 0:
		err = s.upload(ctx, p)
	case p.Place.Aside:
		err = s.whisper(ctx, p)
	default:
		err = s.post(ctx, p)
	}
	if (err == nil || lasting(err)) && p.Body.Answers != "" && p.Place.Channel != "" {
		s.showAnswered(ctx, p.Place.Channel, p.Body.Answers)
	}
	return fault(err)
}

// post sends the delivery's messages that are not there yet.
func (s *Surface) post(ctx context.Context, p *bot.Parcel) error {
	messages := layout(p.Body, p.Cards)
	for part := len(p.Progress.Refs); part < len(messages); part++ {
		channel, ts, err := s.postOnce(ctx, p, part, messages[part])
		if err != nil {
			return err
		}
		p.Progress.Channel, p.Progress.Refs = channel, append(p.Progress.Refs, ts)
		if part < len(messages)-1 {
			if err := p.Save(); err != nil {
				return err
			}
		}
	}
	return nil
}

// postOnce posts one message, unless an earlier attempt turns out to have done so.
func (s *Surface) postOnce(ctx context.Context, p *bot.Parcel, part int, m message) (channel, ts string, err error) {
	if p.Unsure {
		if channel, ts, err = s.readBack(ctx, p, tagged(p.Token, part)); err != nil {
			return "", "", err
		}
		if p.Unsure = false; ts != "" {
			return channel, ts, nil
		}
	}
	if err := s.takeTurn(p); err != nil {
		return "", "", err
	}
	// With unfurls on, Slack would fetch addresses that the model wrote.
	options := slack.MsgOptionCompose(inThread(p.Place), tag(p.Token, part), slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())
	to := cmp.Or(p.Place.Channel, p.Place.Person)
	channel, ts, err = s.api.PostMessageContext(ctx, to, options, m.options())
	if refusedBlocks(err) {
		channel, ts, err = s.api.PostMessageContext(ctx, to, options, m.withoutMarkdown().options())
	}
	if err == nil && ts == "" {
		err = errors.New("the answer names no message")
	}
	return channel, ts, err
}

func refusedBlocks(err error) bool {
	return code(err) == "invalid_blocks" || code(err) == "msg_blocks_too_long"
}

func inThread(place storage.Place) slack.MsgOption {
	if place.Thread == "" {
		return slack.MsgOptionCompose()
	}
	return slack.MsgOptionTS(place.Thread)
}

// takeTurn returns a fault if the channel has had its share of posts for now.
func (s *Surface) takeTurn(p *bot.Parcel) error {
	burst := outboxBurst
	if p.Purpose == storage.Answer {
		burst = answerBurst
	}
	if wait := s.pace.take(cmp.Or(p.Place.Person, p.Place.Channel), burst, s.now()); wait > 0 {
		return &bot.Fault{Kind: bot.Paced, Wait: wait}
	}
	return nil
}

// rewrite brings the cards of a posted delivery up to date. Doing that twice does no harm.
func (s *Surface) rewrite(ctx context.Context, p *bot.Parcel) error {
	posted := p.Original.Progress
	for part, m := range layout(p.Original.Body, p.Cards) {
		if !m.live || part >= len(posted.Refs) {
			continue
		}
		_, _, _, err := s.api.UpdateMessageContext(ctx, posted.Channel, posted.Refs[part], m.options())
		if refusedBlocks(err) {
			_, _, _, err = s.api.UpdateMessageContext(ctx, posted.Channel, posted.Refs[part], m.withoutMarkdown().options())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
