package slack

import (
	"cmp"
	"context"
	"slices"
	"time"

	"chief/bot"
	"chief/storage/ledger"
	"chief/tools"
	"chief/words"
)

// Slack cannot list threads by their latest reply, so this many older messages are looked through for ones that have new replies.
const olderParents = 1000

// Transcript implements tools.Directory.
func (s *Surface) Transcript(ctx context.Context, channel string, since time.Time, limit int) (tools.Transcript, error) {
	threads, cut, err := s.threadsSince(withPatience(ctx), channel, timestamp(since), limit)
	if err != nil {
		return tools.Transcript{}, unreadable(err)
	}
	slices.Reverse(threads)
	transcript := s.said(ctx, s.knownRoom(ctx, channel).match(), slices.Concat(threads...))
	transcript.Cut, transcript.Link = cut, s.permalink(ctx, spot{channel: channel})
	return transcript, nil
}

// said is some messages of a channel as a tool shows them.
func (s *Surface) said(ctx context.Context, channel tools.Match, messages []posted) tools.Transcript {
	var all []tools.Said
	t := translator{Surface: s}
	for _, m := range messages {
		t.mentions = nil // Nobody reads them, and each would be compared with all before.
		remarks, attachments := t.remarks(ctx, channel.ID, m)
		remarks[0].Text += attached(attachments)
		remarks[0].Link = s.permalink(ctx, m.at(channel.ID))
		for _, r := range remarks {
			all = append(all, tools.Said{
				At: timeOf(m.TS), Author: r.Author, Text: r.Text, Channel: channel.Name, Link: r.Link, ByPerson: r.ByPerson, Reply: m.isReply(),
			})
		}
	}
	return tools.Transcript{Messages: all, Copies: t.copies}
}

func attached(attachments []ledger.Attachment) (text string) {
	for _, a := range attachments {
		text += " (attached: " + a.Name + ")"
	}
	return text
}

// remarks are what a message says itself, and then what it quotes. Its files and tables are returned beside them.
func (t *translator) remarks(ctx context.Context, channel string, m posted) ([]bot.Remark, []ledger.Attachment) {
	own := bot.Remark{Author: t.author(ctx, m), Text: t.plain(ctx, m.seen()), ByPerson: m.byPerson(), From: t.noteCopy(m.at(channel))}
	if m.User != "" {
		t.mention(own.Author, string(m.User))
	}
	attachments, quotes := t.quotes(ctx, m.attachments(), own.From...)
	remarks := []bot.Remark{own}
	for _, quote := range quotes {
		if own.ByPerson || quote.Link != "" {
			remarks = append(remarks, quote)
		} else { // An app's cards are its own words.
			remarks[0].Text = words.Lines(remarks[0].Text, quote.Text)
		}
	}
	return remarks, attachments
}

// noteCopy records that a message was read.
func (t *translator) noteCopy(at spot) []ledger.Copy {
	noted := ledger.Copy{Channel: at.channel, Ref: at.ts, Thread: at.root()}
	t.copies = append(t.copies, noted)
	return []ledger.Copy{noted}
}

func (s *Surface) author(ctx context.Context, m posted) string {
	if m.User == "" {
		return words.Line(cmp.Or(m.Username, m.App.Name, "An app"), 80)
	}
	return s.userName(ctx, string(m.User))
}

// quotes sets the forwarded messages and the cards among a message's attachments apart, as remarks. from is its copy, if it is one.
func (t *translator) quotes(ctx context.Context, attachments []ledger.Attachment, from ...ledger.Copy) (others []ledger.Attachment, quotes []bot.Remark) {
	for _, a := range attachments {
		at, forwarded := spotAt(a.Source)
		if a.From = from; forwarded {
			a.From = append(t.noteCopy(at), from...)
		}
		if a.Quote == "" {
			others = append(others, a)
			continue
		}
		quote := bot.Remark{Author: words.Capital(a.Name), Text: t.plain(ctx, a.Quote), From: a.From}
		if forwarded {
			quote.Link = t.permalink(ctx, at)
		}
		quotes = append(quotes, quote)
	}
	return others, quotes
}

// threadsSince returns the threads with anything after oldest, newest first, and whether limit left some messages out.
func (s *Surface) threadsSince(ctx context.Context, channel, oldest string, limit int) (threads [][]posted, cut bool, err error) {
	older := 0
	for parent, err := range s.history(ctx, channel) {
		if err != nil {
			return nil, false, err
		}
		if !before(oldest, parent.TS) {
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
func (s *Surface) thread(ctx context.Context, channel string, parent posted, oldest string) ([]posted, error) {
	if parent.isReply() { // A broadcast reply comes with its own thread.
		return nil, nil
	}
	thread := []posted{parent}
	if parent.ReplyCount > 0 {
		for m, err := range s.replies(ctx, channel, parent.TS, oldest) {
			if err != nil && code(err) != "thread_not_found" {
				return nil, err
			} else if m.isReply() {
				thread = append(thread, m)
			}
		}
	}
	return s.byOthers(ctx, thread)
}

// byOthers leaves out Slack's notices, and chief's own posts: they may show cells, or what was meant for others.
func (s *Surface) byOthers(ctx context.Context, messages []posted) ([]posted, error) {
	self, err := s.identity(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(messages, func(m posted) bool {
		return string(m.User) == self.UserID || m.isTombstone() || m.Subtype == "channel_join" || m.Subtype == "channel_leave"
	}), nil
}
