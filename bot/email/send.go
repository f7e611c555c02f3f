package email

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"chief/bot"
	"chief/bot/email/smtp"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

// Send sends a mail. SMTP cannot be asked whether it took one, so after an
// unknown outcome chief must choose between a loss and a double. Mail to the
// owner is sent again, under the same Message-ID. Mail to others never is.
func (s *Surface) Send(ctx context.Context, p *bot.Parcel) error {
	if p.Progress.Started {
		return inDoubt("chief stopped while the mail server was taking it.")
	}
	if err := s.connections.take(p, s.store.Now()); err != nil {
		return err
	}
	defer s.connections.release(p)
	message, err := compose(ctx, s.store.Read(ctx), p)
	if err != nil {
		return err
	}
	// Before it leaves, since a bounce can be back at once.
	if err := s.store.InsistIn(ctx, p.Scope(), func(tx *storage.Tx) error { return errors.Join(record(tx, p, message), explainIfSlow(tx, p, message)) }); err != nil {
		return err
	}
	toOthers := p.Place.Person == ""
	err = s.servers.SMTP.Send(ctx, message, func() error {
		if !toOthers {
			return nil
		}
		p.Progress.Started = true
		return p.Save()
	})
	failure, ok := errors.AsType[*smtp.Error](err)
	if ok && failure.Outcome == smtp.Unknown && toOthers {
		return inDoubt(words.Sentence(failure.Reason))
	}
	p.Progress.Started = false
	switch {
	case err == nil && !toOthers:
		p.Progress.Refs = []string{p.Token} // It joins its thread's conversation, or starts one.
		return nil
	case !ok:
		return err
	case failure.Outcome == smtp.Refused:
		return &bot.Fault{Kind: bot.Lasting, Reason: words.Sentence(failure.Reason)}
	}
	return &bot.Fault{Kind: bot.Passing, Reason: words.Sentence(failure.Reason)}
}

// explainIfSlow has the owner told if the server hangs on this attempt.
func explainIfSlow(tx *storage.Tx, p *bot.Parcel, m smtp.Message) error {
	return queue.Deliveries.ExplainAt(tx, &p.Ticket, tx.Now.Add(hangsAfter),
		"The mail server is slow to take “"+m.Subject+"”. I am still trying, and will tell you if it fails.")
}

func inDoubt(cause string) error {
	return &bot.Fault{Kind: bot.Lasting, Reason: cause + " I have not sent it again, so that nobody gets it twice."}
}

// record keeps what is needed to know a reply. The first time, it also asks for the approvals that an answer shows.
func record(tx *storage.Tx, p *bot.Parcel, m smtp.Message) error {
	sent := sentMail{Token: p.Token, Owner: p.Owner, DeliveryID: p.ID, Outline: outline{
		Subject: m.Subject, Recipients: slices.Concat(m.To, m.Cc),
		Cells: len(p.Body.Fills) > 0 || slices.ContainsFunc(p.Cards, showsCells),
	}}
	if p.Place.Person != "" {
		sent.Thread = cmp.Or(p.Place.Thread, p.Token)
	}
	for _, chart := range m.Inline {
		sent.Outline.Charts = append(sent.Outline.Charts, digest(chart.Data))
	}
	// Any other mail with cards stands in for a post that has failed at the person's home.
	if first, err := addSentMail(tx, sent); err != nil || !first || p.Purpose != ledger.Answer {
		return err
	}
	return askAtHome(tx, p.Delivery)
}

// askAtHome repeats a mail's requests for approval where their buttons work.
func askAtHome(tx *storage.Tx, d *ledger.Delivery) error {
	cards, err := ledger.Cards(tx.Reader, d.ID)
	cards = slices.DeleteFunc(cards, func(c ledger.Card) bool { return !offers(c, core.Approve) && !offers(c, core.ApproveAll) })
	if err != nil || len(cards) == 0 {
		return err
	}
	return ledger.Tell(tx, d.Owner, ledger.Body{Plain: "You asked for this by mail. It needs your approval here."}, cards...)
}
