package slack

import (
	"context"
	"slices"

	"chief/bot"
	"chief/storage/ledger"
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
	var first *posted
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
	reading.Earlier = append(reading.Earlier, forwarded...)
	err := t.openLinks(ctx, run, &reading)
	reading.Mentions, reading.Copies = t.mentions, t.copies
	return reading, err
}

// readThread adds what others wrote between the message since and the run's own.
// chief's own messages are left out: its answers are in the history already,
// and anything else of its own that the thread shows was not meant for the model.
func (t *translator) readThread(ctx context.Context, run *ledger.Run, since string, reading *bot.Reading) (first *posted, err error) {
	self, err := t.identity(ctx)
	if err != nil {
		return nil, err
	}
	var messages []posted
	for m, err := range t.replies(ctx, run.Place.Channel, run.Place.Thread, since) {
		if err != nil {
			return nil, err
		} else if m.TS == run.Place.Thread {
			first = &m
		}
		unseen := before(since, m.TS) && before(m.TS, run.Input.Ref)
		if unseen && string(m.User) != self.UserID && !bot.IsCommand(withoutLeadingMention(m.Text, self.UserID)) {
			messages = append(messages, m)
		}
	}
	size := 0
	for i, m := range slices.Backward(messages) {
		if i > 0 && (len(reading.Earlier) >= maxRemarks || size > maxThreadBytes) {
			reading.Cut = true
			continue
		}
		remarks, attachments := t.remarks(ctx, run.Place.Channel, m)
		for _, attachment := range attachments {
			attachment.Earlier = true
			reading.Attachments = append(reading.Attachments, attachment)
		}
		for _, remark := range slices.Backward(remarks) {
			reading.Earlier, size = append(reading.Earlier, remark), size+min(len(remark.Text), bot.MaxRemark)
		}
	}
	slices.Reverse(reading.Earlier)
	return first, nil
}
