package slack

import (
	"context"
	"regexp"
	"strings"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/storage/ledger"
	"chief/tools/table"
)

// pointing finds the words that make it worth a call to learn how a DM's thread began.
var pointing = regexp.MustCompile(`(?i)\bthis\b|\b(?:about|of) (?:that|it)\b`)

// about returns the message that a run's own is about. first is that of its thread, if it has been read.
func (s *Surface) about(ctx context.Context, run *ledger.Run, first *slack.Message) bot.Remark {
	t := translator{Surface: s}
	if forward, ok := t.firstForward(ctx, run.Input.Attachments); ok || run.Place.Thread == run.Input.Ref || run.Place.Thread == "" {
		return forward
	}
	if first == nil && pointing.MatchString(run.Input.Text) {
		for m, err := range s.replies(ctx, run.Place.Channel, run.Place.Thread, run.Input.Ref) {
			if err == nil { // Otherwise the link will do.
				first = &m
			}
			break
		}
	}
	var about bot.Remark
	// chief's own words may show cells, which whatever quotes them would pass on to the model.
	if self, err := s.identity(ctx); err == nil && first != nil && first.User != self.UserID && first.SubType != "tombstone" {
		if forward, ok := t.firstForward(ctx, attachmentsOf(*first)); ok && strings.TrimSpace(first.Text) == "" {
			return forward
		}
		about = t.remark(ctx, *first)
		about.Text, _ = table.FindInText(about.Text)
	}
	about.Link = s.Permalink(ctx, run.Place.Channel, run.Place.Thread, "")
	return about
}

func (t *translator) firstForward(ctx context.Context, attachments []ledger.Attachment) (bot.Remark, bool) {
	for _, a := range attachments {
		if a.Quote != "" && a.Source != "" {
			text, _ := table.FindInText(t.plain(ctx, a.Quote))
			return bot.Remark{Author: strings.TrimPrefix(a.Name, quoteBy), Text: text, Link: a.Source}, true
		}
	}
	return bot.Remark{}, false
}
