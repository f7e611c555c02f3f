package inbox

import (
	"context"
	"strings"
	"time"

	"chief/bot"
	"chief/core"
	"chief/tools"
	"chief/tools/rest"
	"chief/words"
)

// maxCandidates is how many mails are read in search of one reply.
const maxCandidates = 100

// Replied implements tools.Inbox.
func (m *Mailboxes) Replied(ctx context.Context, person core.Person, awaited tools.AwaitedMail) (bool, error) {
	boxes, failure := m.of(ctx, person.ID)
	awaited.Subject = replyPrefix.ReplaceAllString(awaited.Subject, "")
	for _, box := range boxes {
		switch replied, err := m.repliedIn(ctx, box, awaited); {
		case replied:
			return true, nil
		case rest.Passing(err):
			failure = &bot.Fault{Kind: bot.Passing, Reason: words.Sentence(box.unreadable(err).Error()), Cause: err}
		case err != nil:
			failure = core.Refusal(words.Sentence(box.unreadable(err).Error()))
		}
	}
	return false, failure
}

func (m *Mailboxes) repliedIn(ctx context.Context, box mailbox, awaited tools.AwaitedMail) (bool, error) {
	ids, failure := box.since(ctx, awaited)
	for _, id := range ids[:min(len(ids), maxCandidates)] {
		found, err := box.get(ctx, id, glance)
		switch {
		case rest.Missing(err):
		case itsOwn(err): // Another may be the reply.
			failure = err
		case err != nil:
			return false, err
		case m.fromOutside(found) && !found.Automatic && !found.isFrom(box.Address) &&
			found.cameSince(awaited.Since) && fits(awaited, found.From.Address, found.Subject):
			return true, nil
		}
	}
	if failure == nil && len(ids) > maxCandidates {
		failure = core.Refusef("more than %d mails might be the reply", maxCandidates)
	}
	return false, failure
}

// fits reports whether a mail's sender and subject are those that are wanted.
func fits(wanted tools.AwaitedMail, from, subject string) bool {
	folded := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	return (wanted.From == "" || strings.EqualFold(wanted.From, from)) && strings.Contains(folded(subject), folded(wanted.Subject))
}

// fromOutside leaves out chief's own mail too, or a task that mails its result would start itself.
func (m *Mailboxes) fromOutside(found mail) bool { return found.arrived && !found.isFrom(m.chief) }

// cameSince allows for Microsoft's times, which are in whole seconds.
func (m mail) cameSince(t time.Time) bool {
	return !m.at.Before(t) || m.at.Equal(t.Truncate(time.Second))
}
