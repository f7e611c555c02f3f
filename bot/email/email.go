// Package email is the mail surface: it sends deliveries as mail.
package email

import (
	"context"
	"errors"
	"net/mail"
	"regexp"
	"strings"

	"chief/bot"
	"chief/bot/email/smtp"
	"chief/tools/document"
	"chief/words"
)

// Sender implements bot.Sender.
type Sender struct{ Client *smtp.Client }

// Send sends a mail. SMTP cannot be asked whether it took one, so after an
// unknown outcome chief must choose between a loss and a double. Mail to the
// owner is sent again, under the same Message-ID. Mail to others never is.
func (s Sender) Send(ctx context.Context, p *bot.Parcel) error {
	if p.Progress.Started {
		return inDoubt("chief stopped while the mail server was taking it.")
	}
	message, err := compose(p)
	if err != nil {
		return err
	}
	toOthers := p.Place.Person == ""
	err = s.Client.Send(ctx, message, func() error {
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
	case !ok:
		return err
	case failure.Outcome == smtp.Refused:
		return &bot.Fault{Kind: bot.Lasting, Reason: words.Sentence(failure.Reason)}
	}
	return &bot.Fault{Kind: bot.Passing, Reason: words.Sentence(failure.Reason)}
}

func inDoubt(cause string) error {
	return &bot.Fault{Kind: bot.Lasting, Reason: cause + " I have not sent it again, so that nobody gets it twice."}
}

func compose(p *bot.Parcel) (smtp.Message, error) {
	text := words.Paragraphs(literal(p.Content.Note), p.Content.Markdown)
	m := smtp.Message{
		ID: p.Token, Date: p.StartedAt, To: p.Body.To, Cc: p.Body.Cc, Subject: p.Body.Title,
		Text: document.PlainText(text), HTML: document.MailHTML(text),
	}
	for _, file := range p.Files {
		m.Attachments = append(m.Attachments, smtp.Attachment{Name: file.Name, MIME: file.MIME, Data: file.Data})
	}
	switch {
	case p.Place.Person == "":
		m.OnBehalfOf = p.From.Name
		if p.From.Email != "" {
			m.ReplyTo = mail.Address{Name: p.From.Name, Address: p.From.Email}
		}
		if len(m.To) == 0 {
			m.To = []string{p.Place.Channel}
		}
	case p.From.Email == "":
		return m, &bot.Fault{Kind: bot.Lasting, Reason: "There is no mail address in your profile."}
	default:
		m.To = []string{p.From.Email}
	}
	return m, nil
}

var (
	word        = regexp.MustCompile(`\S+`)
	punctuation = regexp.MustCompile(`[[:punct:]]`)
)

// literal is the Markdown that shows plain text as it is, with its web addresses live.
func literal(text string) string {
	return word.ReplaceAllStringFunc(text, func(w string) string {
		if strings.HasPrefix(w, "https://") || strings.HasPrefix(w, "http://") {
			return w
		}
		return punctuation.ReplaceAllString(w, `\$0`)
	})
}
