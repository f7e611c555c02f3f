package slack

import (
	"cmp"
	"context"
	"slices"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/storage/ledger"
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
	reading.Attachments, forwarded = t.quotes(ctx, run.Input.Attachments)
	if room := run.Place.Room(); room != "" {
		reading.RoomName = channelName(s.knownChannel(ctx, room))
		if run.Place.Thread != run.Input.Ref {
			if err := t.readThread(ctx, run, since, &reading); lasting(err) {
				reading.Unreadable = true
			} else if err != nil {
				return reading, fault(err)
			}
		}
	}
	reading.Earlier, reading.Mentions = append(reading.Earlier, forwarded...), t.mentions
	return reading, s.fetch(ctx, reading.Attachments)
}

// readThread adds what others wrote between the message since and the run's own.
// chief's own messages are left out: its answers are in the history already,
// and anything else of its own that the thread shows was not meant for the model.
func (t *translator) readThread(ctx context.Context, run *ledger.Run, since string, reading *bot.Reading) error {
	self, err := t.identity(ctx)
	if err != nil {
		return err
	}
	var messages []slack.Message
	for m, err := range t.replies(ctx, run.Place.Channel, run.Place.Thread, since) {
		if err != nil {
			return err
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
	return nil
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
