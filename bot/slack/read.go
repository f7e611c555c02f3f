package slack

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
	"chief/tools"
	"chief/words"
)

// How much of a thread the model is shown: its first message and the latest ones.
const (
	maxRemarks     = 100
	maxThreadBytes = 60_000
)

// Read implements bot.Source.
func (s *Surface) Read(ctx context.Context, run *ledger.Run, since string) (bot.Reading, error) {
	t := translator{Surface: s}
	reading := bot.Reading{Text: t.plain(ctx, run.Input.Text)}
	if !run.Attended() {
		return reading, nil // No model will read it.
	}
	var forwarded []bot.Remark
	var first *slack.Message
	reading.Attachments, forwarded = t.quotes(ctx, run.Input.Attachments)
	if room := run.Place.Room(); room != "" {
		reading.RoomName = s.knownRoom(ctx, room).label()
		if run.Place.Thread != run.Input.Ref {
			var err error
			if first, err = t.readThread(ctx, run, since, &reading); lasting(err) {
				reading.Unreadable = true
			} else if err != nil {
				return reading, fault(err)
			}
		}
	}
	reading.About = s.about(ctx, run, first)
	reading.Earlier, reading.Mentions = append(reading.Earlier, forwarded...), t.mentions
	return reading, nil
}

// readThread adds what others wrote between the message since and the run's own.
// chief's own messages are left out: its answers are in the history already,
// and anything else of its own that the thread shows was not meant for the model.
func (t *translator) readThread(ctx context.Context, run *ledger.Run, since string, reading *bot.Reading) (first *slack.Message, err error) {
	self, err := t.identity(ctx)
	if err != nil {
		return nil, err
	}
	var messages []slack.Message
	for m, err := range t.replies(ctx, run.Place.Channel, run.Place.Thread, since) {
		if err != nil {
			return nil, err
		} else if m.Timestamp == run.Place.Thread {
			first = &m
		}
		unseen := before(since, m.Timestamp) && before(m.Timestamp, run.Input.Ref)
		if unseen && m.User != self.UserID && !bot.IsCommand(withoutLeadingMention(m.Text, self.UserID)) {
			messages = append(messages, m)
		}
	}
	size := 0
	for i, m := range slices.Backward(messages) {
		if i > 0 && (len(reading.Earlier) >= maxRemarks || size > maxThreadBytes) {
			reading.Cut = true
			continue
		}
		attachments, quotes := t.quotes(ctx, attachmentsOf(m))
		for _, attachment := range attachments {
			attachment.Earlier = true
			reading.Attachments = append(reading.Attachments, attachment)
		}
		for _, remark := range append(quotes, t.remark(ctx, m)) {
			reading.Earlier, size = append(reading.Earlier, remark), size+min(len(remark.Text), bot.MaxRemark)
		}
	}
	slices.Reverse(reading.Earlier)
	return first, nil
}

func (t *translator) remark(ctx context.Context, m slack.Message) bot.Remark {
	remark := bot.Remark{Text: t.plain(ctx, m.Text), ByPerson: m.BotID == "" && m.User != ""}
	if m.User == "" {
		remark.Author = cmp.Or(m.Username, "An app")
	} else {
		remark.Author = t.mention(t.userName(ctx, m.User), m.User)
	}
	return remark
}

// quotes sets the forwarded messages among some attachments apart, as remarks.
func (t *translator) quotes(ctx context.Context, attachments []ledger.Attachment) (others []ledger.Attachment, quotes []bot.Remark) {
	for _, a := range attachments {
		if a.Quote == "" {
			others = append(others, a)
		} else {
			quotes = append(quotes, bot.Remark{Author: words.Capital(a.Name), Text: t.plain(ctx, a.Quote)})
		}
	}
	return others, quotes
}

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
