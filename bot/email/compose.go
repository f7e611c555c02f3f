package email

import (
	"cmp"
	"context"
	"errors"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	"chief/bot"
	"chief/bot/email/smtp"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools/document"
	"chief/words"
)

// compose writes a parcel as a mail.
func compose(ctx context.Context, r storage.Reader, p *bot.Parcel) (smtp.Message, error) {
	m := smtp.Message{ID: p.Token, Date: p.StartedAt, Subject: cmp.Or(p.Body.Title, "A message from chief")}
	show := literal
	if p.Content.Linked {
		show = linked
	}
	text := words.Paragraphs(show(p.Content.Plain), p.Content.Markdown)
	if p.Place.Person == "" {
		addressToOthers(&m, p)
		err := fill(ctx, &m, text, p)
		return m, err
	}
	if p.From.Email == "" {
		return m, &bot.Fault{Kind: bot.Lasting, Reason: "There is no mail address in your profile."}
	}
	m.To, m.Replied = []string{p.From.Email}, p.Purpose == ledger.Answer // Never an address that a letter gave.
	for _, card := range p.Cards {
		text = words.Paragraphs(text, cardText(card, p.From))
	}
	err := cmp.Or(fill(ctx, &m, strings.TrimPrefix(text, cardRule), p), joinThread(r, &m, p.Delivery))
	return m, err
}

func addressToOthers(m *smtp.Message, p *bot.Parcel) {
	m.To, m.Cc, m.OnBehalfOf = p.Body.To, p.Body.Cc, p.From.Name
	if len(m.To) == 0 {
		m.To = []string{p.Place.Channel}
	}
	if p.From.Email != "" {
		m.ReplyTo = mail.Address{Name: p.From.Name, Address: p.From.Email}
	}
	m.ReplyToSender, m.Invitation = p.Body.Awaited, smtp.Invitation(p.Body.Invitation)
}

// fill gives a mail its text, the charts that this shows, and the other files.
func fill(ctx context.Context, m *smtp.Message, markdown string, p *bot.Parcel) error {
	share, err := document.Share(ctx, markdown, document.HTML)
	if err != nil {
		return err
	}
	defer share.Release()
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
	return nil
}

var replyPrefix = regexp.MustCompile(`(?i)^((re|aw|sv|antw|odp|res|rif|回复|答复) ?[:：] *)+`)

// joinThread makes a mail a reply, if it goes to a thread: to its run's letter, or else to the latest.
func joinThread(r storage.Reader, m *smtp.Message, d *ledger.Delivery) error {
	if d.Place.Thread == "" {
		return nil
	}
	parent, err := storage.One[storedLetter](r.Apart(), `SELECT * FROM letters WHERE thread = $1 AND owner = $2 AND fate = 'answered'
		ORDER BY run_id = $3 DESC, seq DESC LIMIT 1`, d.Place.Thread, d.Place.Person, d.RunID)
	if errors.Is(err, storage.ErrNotFound) {
		return nil // The thread has been quiet for months. A reply to this mail still leads back to it.
	}
	m.Subject = "Re: " + replyPrefix.ReplaceAllString(parent.Heading.Subject, "")
	m.InReplyTo, m.References = parent.Heading.MessageID, parent.Heading.References
	return err
}

const cardRule = "---\n\n"

// cardText is a card as Markdown. A mail has no buttons, so it says what to do instead.
func cardText(card ledger.Card, reader core.Person) string {
	face, title := card.Face, ""
	if face.Offers(core.ApproveAll) {
		return ""
	}
	if face.Title != "" {
		title = "**" + literal(words.Line(face.Title, 1000)) + "**"
	}
	text := words.Paragraphs(
		words.Lines(title, literal(words.Lines(slices.Concat(face.Lines, face.Remarks)...))),
		tableText(face.Table),
		verbatim(face.Quote),
		literal(words.Lines(cmp.Or(card.Outcome, face.Status), insteadOfButtons(card, reader))),
	)
	if text == "" {
		return ""
	}
	return cardRule + text
}

func insteadOfButtons(card ledger.Card, reader core.Person) string {
	switch {
	case offers(card, core.Approve) && reader.Surface == core.Slack:
		return "Nothing is approved by mail. Approve or reject this in your Slack DM with chief."
	case offers(card, core.Approve):
		return "Nothing is approved by mail. Approve or reject this on chief's web page."
	case offers(card, core.Undo):
		return "To change or undo this, reply and say so."
	}
	return ""
}

func offers(card ledger.Card, verb core.Verb) bool {
	return card.Outcome == "" && card.Face.Offers(verb)
}

// showsCells reports whether a card may hold data that the model has not seen. A draft's quote has its results filled in.
func showsCells(card ledger.Card) bool {
	return len(card.Face.Table) > 0 || len(card.Face.Remarks) > 0 || offers(card, core.Approve)
}

func tableText(rows [][]string) string {
	var lines []string
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = literal(strings.Join(strings.Fields(cell), " "))
		}
		if lines = append(lines, "| "+strings.Join(cells, " | ")+" |"); i == 0 {
			lines = append(lines, "|"+strings.Repeat("---|", len(row)))
		}
	}
	return words.Lines(lines...)
}

// verbatim is the Markdown that shows text character for character.
func verbatim(text string) string {
	if text == "" {
		return ""
	}
	return document.CodeBlock(text)
}

var (
	word        = regexp.MustCompile(`\S+`)
	punctuation = regexp.MustCompile(`[[:punct:]]`)
	webAddress  = regexp.MustCompile(`^https?://[^][<>|]*[^][<>|.,;:!?'"”’]`) // without a sentence's punctuation
	indentation = regexp.MustCompile(`(?m)^[ \t]+`)
)

// literal is the Markdown that shows plain text as it is. Its addresses are not live, since the model may have made them up.
func literal(text string) string {
	return punctuation.ReplaceAllString(indentation.ReplaceAllString(text, ""), `\$0`)
}

// linked is literal with the web addresses live.
func linked(text string) string {
	return word.ReplaceAllStringFunc(indentation.ReplaceAllString(text, ""), func(w string) string {
		address := webAddress.FindString(w)
		rest := literal(w[len(address):])
		if address == "" {
			return rest
		}
		return "<" + address + ">" + rest
	})
}
