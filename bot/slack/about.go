package slack

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"chief/bot"
	"chief/storage/ledger"
	"chief/tools/table"
)

// pointing finds the words that make it worth a call to learn how a DM's thread began.
var pointing = regexp.MustCompile(`(?i)\bthis\b|\b(?:about|of) (?:that|it)\b`)

// about returns the message that a run's own is about. first is that of its thread, if it has been read.
func (s *Surface) about(ctx context.Context, run *ledger.Run, first *posted) bot.Remark {
	if forward := s.firstForward(ctx, run.Input.Attachments); forward.Link != "" || run.Place.Thread == run.Input.Ref || run.Place.Thread == "" {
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
	at := spot{channel: run.Place.Channel, ts: run.Place.Thread}
	if first != nil {
		if others, _ := s.byOthers(ctx, []posted{*first}); len(others) > 0 {
			about := s.firstForward(ctx, s.forward(ctx, at, *first))
			about.ByPerson = first.byPerson() && about.Link == s.permalink(ctx, at)
			return about
		}
	}
	return bot.Remark{Link: s.permalink(ctx, at)}
}

// forward returns the attachments that a message would be, if a person forwarded it. A bare forward stands for what it forwards.
func (s *Surface) forward(ctx context.Context, at spot, m posted) []ledger.Attachment {
	all, text := m.attachments(), m.seen()
	if strings.TrimSpace(text) == "" && len(all) > 0 && all[0].Quote != "" && all[0].Source != "" {
		return all
	}
	for i, a := range all {
		if a.Quote != "" {
			text += "\n" + a.Quote
		} else if a.Source != "" && !a.Forwarded {
			all[i].Source += at.path()
		}
	}
	all = slices.DeleteFunc(all, func(a ledger.Attachment) bool { return a.Quote != "" })
	text = cmp.Or(strings.TrimSpace(text), entities.Replace(strings.TrimSpace(attached(all))), "(no text)")
	return slices.Insert(all, 0, ledger.Attachment{Name: quoteBy + s.author(ctx, m), Quote: text, Source: at.path()})
}

func (s *Surface) firstForward(ctx context.Context, attachments []ledger.Attachment) bot.Remark {
	t := translator{Surface: s}
	for _, a := range attachments {
		if at, ok := spotAt(a.Source); ok && a.Quote != "" {
			text, _ := table.FindInText(t.plain(ctx, a.Quote))
			return bot.Remark{Author: strings.TrimPrefix(a.Name, quoteBy), Text: text, Link: s.permalink(ctx, at)}
		}
	}
	return bot.Remark{}
}
