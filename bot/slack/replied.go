package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"chief/bot"
	"chief/core"
	"chief/tools"
)

// ThreadIn implements tools.Directory.
func (s *Surface) ThreadIn(ctx context.Context, viewers tools.Viewers, text string) (core.Place, error) {
	at, ok := spotAt(text)
	if !ok {
		return core.Place{}, nil
	}
	ctx = withPatience(ctx)
	channel, err := s.shownTo(ctx, viewers, at.channel)
	if err != nil || isDM(at.channel) { // Nobody else can write in their own DM.
		return core.Place{}, err
	}
	for m, err := range s.replies(ctx, at.channel, at.root(), "") {
		if err != nil {
			return core.Place{}, unreadableThread(err)
		}
		return core.Place{Surface: core.Slack, Channel: at.channel, Thread: cmp.Or(m.Thread, m.TS), Name: channel.Name}, nil
	}
	return core.Place{}, errThreadGone
}

const errThreadGone = core.Refusal("The message was deleted.")

func unreadableThread(err error) error {
	if code(err) == "thread_not_found" {
		return errThreadGone
	}
	return unreadable(err)
}

// Replied implements tools.Directory.
func (s *Surface) Replied(ctx context.Context, thread core.Place, awaited tools.AwaitedPost) (bool, error) {
	if thread.Room() != "" { // They may have left a private channel.
		if _, err := s.channelOf(ctx, awaited.Asker, thread.Channel); core.IsRefusal(err) {
			return false, core.Refusal("The channel is gone, or one of us is no longer in it.")
		} else if err != nil {
			return false, err
		}
	}
	self, err := s.identity(ctx)
	if err != nil {
		return false, fault(err)
	}
	after := cmp.Or(awaited.After, timestamp(awaited.Since))
	var gone error
	for m, err := range s.replies(ctx, thread.Channel, thread.Thread, after) {
		switch author := string(m.User); {
		case err != nil:
			return false, unreadableThread(err)
		case m.isTombstone() && !m.isReply():
			gone = errThreadGone
		case !m.isReply() || !before(after, m.TS) || !m.typed() || author == awaited.Asker:
		case strings.Contains(m.Text, "<@"+self.UserID) || bot.IsCommand(m.Text): // It is said to chief, and not to the asker.
		case awaited.From == "" || awaited.From == author:
			return true, nil
		}
	}
	return false, gone
}

// typed reports whether a person wrote the message themselves. Slackbot's responses, and an app's in someone's name, are automatic.
func (m posted) typed() bool {
	return m.byPerson() && m.User != "USLACKBOT" && slices.Contains([]string{"", "thread_broadcast", "file_share", "me_message"}, m.Subtype)
}
