package messages

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/words"
)

const (
	maxSendsPerRun  = 10
	maxRecipients   = 20
	maxSubject      = 200
	maxMailText     = 100_000
	maxAttachmentMB = 15 // Encoded, that is within the 25 MB that providers take.
)

// How these lines of a draft's card begin.
const (
	subjectLine  = "Subject: "
	attachedLine = "Attached: "
)

type emailInput struct {
	Subject     string   `json:"subject"`
	Markdown    string   `json:"markdown"`
	To          []string `json:"to,omitempty"`
	Cc          []string `json:"cc,omitempty"`
	Attachments []string `json:"attachments,omitempty"`
	Replaces    string   `json:"replaces,omitempty"`
}

func sendEmail(_ context.Context, s *tools.Session, in emailInput) (tools.Commit, error) {
	body := ledger.Body{Title: words.Line(in.Subject, maxSubject), Markdown: in.Markdown}
	switch {
	case body.Title == "" || strings.TrimSpace(in.Markdown) == "" && len(in.Attachments) == 0:
		return nil, core.Refusal("A mail needs a subject and a body.")
	case len(in.Markdown) > maxMailText:
		return nil, core.Refusef("A mail's text can have at most %s bytes. Attach a document instead.", words.Number(maxMailText))
	}
	place, err := addressMail(s, &body, in.To, in.Cc)
	if err != nil {
		return nil, err
	}
	return func(tx *storage.Tx) (any, error) {
		if body.Files, err = attachments(s, tx, in.Attachments); err != nil {
			return nil, err
		}
		face := core.Face{Lines: []string{"To: " + s.Actor.Label(place)}}
		if len(body.To) > 0 {
			face.Lines = []string{"To: " + strings.Join(body.To, ", ")}
		}
		if len(body.Cc) > 0 {
			face.Lines = append(face.Lines, "Cc: "+strings.Join(body.Cc, ", "))
		}
		face.Lines = append(face.Lines, subjectLine+body.Title)
		for _, file := range body.Files {
			face.Lines = append(face.Lines, fmt.Sprintf("%s%s (revision %d)", attachedLine, file.Name, file.Revision))
		}
		return send(s, tx, draft{kind: "mail", place: place, body: body, face: face, replaces: in.Replaces})
	}, nil
}

// addressMail returns the person's own mailbox if nobody else is named. Otherwise it fills in the body's recipients.
func addressMail(s *tools.Session, body *ledger.Body, to, cc []string) (core.Place, error) {
	if len(to) == 0 {
		to = []string{"email"}
	}
	var everyone []string
	for i, written := range slices.Concat(to, cc) {
		place, err := s.Mailbox(written)
		if err != nil {
			return place, err
		}
		address := place.Channel
		if place.Person != "" {
			address = s.Actor.Person.Email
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
	if len(everyone) == 1 && strings.EqualFold(everyone[0], s.Actor.Person.Email) {
		body.To = nil
		return s.Mailbox("email")
	}
	slices.Sort(everyone)
	return core.Place{Surface: core.Mail, Channel: strings.Join(everyone, ", ")}, nil
}

func attachments(s *tools.Session, tx *storage.Tx, ids []string) ([]ledger.FileRef, error) {
	var refs []ledger.FileRef
	size := 0
	for _, id := range ids {
		file, err := ledger.FindFile(tx.Reader, s.Actor.Audience(), id)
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
