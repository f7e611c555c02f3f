package email

import (
	"cmp"
	"errors"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	"chief/bot"
	"chief/bot/email/smtp"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools/document"
	"chief/words"
)

// compose writes a parcel as a mail.
func compose(r storage.Reader, p *bot.Parcel) (smtp.Message, error) {
	m := smtp.Message{ID: p.Token, Date: p.StartedAt, Subject: cmp.Or(p.Body.Title, "A message from chief")}
	text := words.Paragraphs(literal(p.Content.Plain), p.Content.Markdown)
	if p.Place.Person == "" {
		addressToOthers(&m, p)
		fill(&m, text, p)
		return m, nil
	}
	if p.From.Email == "" {
		return m, &bot.Fault{Kind: bot.Lasting, Reason: "There is no mail address in your profile."}
	}
	m.To, m.Replied = []string{p.From.Email}, p.Purpose == ledger.Answer // Never an address that a letter gave.
	for _, card := range p.Cards {
		text = words.Paragraphs(text, cardText(card, p.From))
	}
	fill(&m, strings.TrimPrefix(text, cardRule), p)
	return m, joinThread(r, &m, p.Delivery)
}

func addressToOthers(m *smtp.Message, p *bot.Parcel) {
	m.To, m.Cc, m.OnBehalfOf = p.Body.To, p.Body.Cc, p.From.Name
	if len(m.To) == 0 {
		m.To = []string{p.Place.Channel}
	}
	if p.From.Email != "" {
		m.ReplyTo = mail.Address{Name: p.From.Name, Address: p.From.Email}
	}
}

// fill gives a mail its text, the charts that this shows, and the other files.
func fill(m *smtp.Message, markdown string, p *bot.Parcel) {
	var images []document.Image
	for _, chart := range p.Charts {
		images = append(images, document.Image{ID: chart.ID, Name: chart.Name, PNG: chart.Data})
		m.Inline = append(m.Inline, smtp.Attachment{Name: chart.ID, MIME: chart.MIME, Data: chart.Data})
	}
	m.Text, m.HTML = document.PlainText(markdown, images...), document.MailHTML(markdown, images...)
	for _, file := range p.Files {
		shown := slices.ContainsFunc(p.Charts, func(chart ledger.File) bool { return chart.ID == file.ID })
		if !shown || p.Place.Person == "" { // Others get just what was approved.
			m.Attachments = append(m.Attachments, smtp.Attachment{Name: file.Name, MIME: file.MIME, Data: file.Data})
		}
	}
}

var replyPrefix = regexp.MustCompile(`(?i)^((re|aw|sv|antw|odp|res|rif|回复|答复) ?[:：] *)+`)

// joinThread makes a mail a reply, if it goes to a thread.
func joinThread(r storage.Reader, m *smtp.Message, d *ledger.Delivery) error {
	if d.Place.Thread == "" {
		return nil
	}
	parent, err := letterToAnswer(r, d)
	if errors.Is(err, storage.ErrNotFound) {
		return nil // The thread has been quiet for months. A reply to this mail still leads back to it.
	}
	m.Subject = "Re: " + replyPrefix.ReplaceAllString(parent.Heading.Subject, "")
	m.InReplyTo, m.References = parent.Heading.MessageID, parent.Heading.References
	return err
}
