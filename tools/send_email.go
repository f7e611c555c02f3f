package tools

import (
	"context"
	"fmt"
	"net/mail"
	"slices"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/words"
)

const (
	maxSendsPerRun  = 10
	maxRecipients   = 20
	maxSubject      = 200
	maxMailText     = 100_000
	maxAttachmentMB = 15 // Encoded, that is within the 25 MB that providers take.
)

// Scheduled runs have no send_email: they deliver only to their stored destinations.
var sendEmail = spec{
	name: "send_email", doing: "Preparing a mail",
	offered: func(s *Session) bool { return s.Mail && s.live() },
	bind:    typed((*Session).sendEmail),
}

type emailInput struct {
	Subject     string   `json:"subject"`
	Markdown    string   `json:"markdown"`
	To          []string `json:"to,omitempty"`
	Cc          []string `json:"cc,omitempty"`
	Attachments []string `json:"attachments,omitempty"`
	Replaces    string   `json:"replaces,omitempty"`
}

func (s *Session) sendEmail(_ context.Context, in emailInput) (commit, error) {
	body := storage.Body{Title: words.Line(in.Subject, maxSubject), Markdown: in.Markdown}
	switch {
	case body.Title == "" || strings.TrimSpace(in.Markdown) == "" && len(in.Attachments) == 0:
		return nil, core.Refusal("A mail needs a subject and a body.")
	case len(in.Markdown) > maxMailText:
		return nil, core.Refusef("A mail's text can have at most %s bytes. Attach a document instead.", words.Number(maxMailText))
	}
	place, err := s.addressMail(&body, in.To, in.Cc)
	if err != nil {
		return nil, err
	}
	return func(tx *storage.Tx) (any, error) {
		if body.Files, err = s.attachments(tx, in.Attachments); err != nil {
			return nil, err
		}
		face := core.Face{Lines: []string{"To: " + s.actor.Label(place)}}
		if len(body.To) > 0 {
			face.Lines = []string{"To: " + strings.Join(body.To, ", ")}
		}
		if len(body.Cc) > 0 {
			face.Lines = append(face.Lines, "Cc: "+strings.Join(body.Cc, ", "))
		}
		face.Lines = append(face.Lines, "Subject: "+body.Title)
		for _, file := range body.Files {
			face.Lines = append(face.Lines, fmt.Sprintf("Attached: %s (revision %d)", file.Name, file.Revision))
		}
		return s.send(tx, draft{kind: "mail", place: place, body: body, face: face, replaces: in.Replaces})
	}, nil
}

// addressMail returns the person's own mailbox if nobody else is named. Otherwise it fills in the body's recipients.
func (s *Session) addressMail(body *storage.Body, to, cc []string) (core.Place, error) {
	if len(to) == 0 {
		to = []string{"email"}
	}
	var everyone []string
	for i, written := range slices.Concat(to, cc) {
		place, err := s.mailbox(written)
		if err != nil {
			return place, err
		}
		address := place.Channel
		if place.Person != "" {
			address = s.actor.Person.Email
		}
		if slices.Contains(everyone, strings.ToLower(address)) {
			continue
		}
		everyone = append(everyone, strings.ToLower(address))
		if i < len(to) {
			body.To = append(body.To, address)
		} else {
			body.Cc = append(body.Cc, address)
		}
	}
	if len(everyone) > maxRecipients {
		return core.Place{}, core.Refusef("A mail can have at most %d recipients.", maxRecipients)
	}
	if len(everyone) == 1 && strings.EqualFold(everyone[0], s.actor.Person.Email) {
		body.To = nil
		return s.mailbox("email")
	}
	slices.Sort(everyone)
	return core.Place{Surface: core.Mail, Channel: strings.Join(everyone, ", ")}, nil
}

// mailbox returns the place for a mail address, or for "email" or "me", the person's own.
func (s *Session) mailbox(written string) (core.Place, error) {
	own := core.Place{Surface: core.Mail, Person: s.actor.Person.ID}
	written = strings.TrimPrefix(strings.TrimSpace(written), "mailto:")
	if strings.EqualFold(written, "email") || strings.EqualFold(written, "me") || !s.Mail {
		return own, s.CanMail(s.actor.Person)
	}
	parsed, err := mail.ParseAddress(written)
	if err != nil || !plausibleAddress(parsed.Address) {
		return core.Place{}, core.Refusef("%q is not a mail address. Give one like name@example.org, and ask if you do not know it.", words.Cut(written, 100))
	}
	if strings.EqualFold(parsed.Address, s.actor.Person.Email) {
		return own, nil
	}
	return core.Place{Surface: core.Mail, Channel: parsed.Address}, nil
}

// plausibleAddress is stricter than the standard, which allows quoted names and bare hosts.
func plausibleAddress(address string) bool {
	_, domain, _ := strings.Cut(address, "@")
	return len(address) <= 254 && strings.Contains(domain, ".") && !strings.ContainsAny(domain, "@") && !strings.ContainsAny(address, ` ,;<>"[]\`)
}

// CanMail returns a refusal unless mail can reach the person's own mailbox.
func (b *Box) CanMail(person core.Person) error {
	switch {
	case !b.Mail:
		return core.Refusal("Mail is not set up. Whoever runs chief can turn it on with SMTP_HOST and SMTP_FROM.")
	case person.Email == "" && person.Surface == core.Web:
		return core.Refusal("I have no mail address for you. Set CHIEF_OWNER_EMAIL and restart chief.")
	case person.Email == "":
		return core.Refusal("There is no mail address in the profile of " + person.Name + ".")
	}
	return nil
}

func (s *Session) attachments(tx *storage.Tx, ids []string) ([]storage.FileRef, error) {
	var refs []storage.FileRef
	size := 0
	for _, id := range ids {
		file, err := tx.FindFile(s.actor.Audience(), id)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(refs, file.FileRef) {
			refs, size = append(refs, file.FileRef), size+file.Size
		}
	}
	if size > maxAttachmentMB<<20 {
		return nil, core.Refusef("Attachments can total at most %d MB.", maxAttachmentMB)
	}
	return refs, nil
}
