package slack

import (
	"context"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/core"
	"chief/tools"
	"chief/words"
)

// Slack cannot list threads by their latest reply, so this many older messages are looked through for ones that have new replies.
const olderParents = 1000

// Transcript implements tools.Directory. chief's own posts are left out: they may show cells, or what was meant for others.
func (s *Surface) Transcript(ctx context.Context, channel string, since time.Time, limit int) (tools.Transcript, error) {
	threads, cut, err := s.threadsSince(withPatience(ctx), channel, timestamp(since), limit)
	if lasting(err) {
		return tools.Transcript{}, core.Refusal("The channel cannot be read. " + bot.Explain(fault(err)))
	} else if err != nil {
		return tools.Transcript{}, fault(err)
	}
	t, transcript := translator{Surface: s}, tools.Transcript{Cut: cut}
	for _, thread := range slices.Backward(threads) {
		for _, m := range thread {
			remark := t.remark(ctx, m)
			for _, attachment := range attachmentsOf(m) {
				if attachment.Quote == "" {
					remark.Text += " (attached: " + attachment.Name + ")"
				} else {
					remark.Text, remark.ByPerson = words.Lines(remark.Text, t.plain(ctx, attachment.Quote)), false
				}
			}
			transcript.Messages = append(transcript.Messages, tools.Said{
				At: timeOf(m.Timestamp), Author: remark.Author, Text: remark.Text, ByPerson: remark.ByPerson, Reply: isReply(m),
			})
		}
	}
	return transcript, nil
}

func isReply(m slack.Message) bool {
	return m.ThreadTimestamp != "" && m.ThreadTimestamp != m.Timestamp
}

// threadsSince returns the threads with anything after oldest, newest first, and whether limit left some messages out.
func (s *Surface) threadsSince(ctx context.Context, channel, oldest string, limit int) (threads [][]slack.Message, cut bool, err error) {
	older := 0
	for parent, err := range s.history(ctx, channel) {
		if err != nil {
			return nil, false, err
		}
		if !before(oldest, parent.Timestamp) {
			if older++; older > olderParents {
				break
			} else if !before(oldest, parent.LatestReply) {
				continue
			}
		}
		thread, err := s.thread(ctx, channel, parent, oldest)
		if err != nil {
			return nil, false, err
		}
		if len(thread) > limit {
			return append(threads, thread[len(thread)-limit:]), true, nil
		}
		threads, limit = append(threads, thread), limit-len(thread)
	}
	return threads, false, nil
}

// thread returns what people and other apps said in a parent, and in its replies after oldest.
func (s *Surface) thread(ctx context.Context, channel string, parent slack.Message, oldest string) ([]slack.Message, error) {
	self, err := s.identity(ctx)
	if err != nil || isReply(parent) { // A broadcast reply comes with its own thread.
		return nil, err
	}
	thread := []slack.Message{parent}
	if parent.ReplyCount > 0 {
		for m, err := range s.replies(ctx, channel, parent.Timestamp, oldest) {
			if err != nil && code(err) != "thread_not_found" {
				return nil, err
			} else if isReply(m) {
				thread = append(thread, m)
			}
		}
	}
	return slices.DeleteFunc(thread, func(m slack.Message) bool {
		return m.User == self.UserID || m.SubType == "tombstone" || m.SubType == "channel_join" || m.SubType == "channel_leave"
	}), nil
}
