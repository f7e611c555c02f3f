package inbox

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	netmail "net/mail"
	"net/url"
	"strings"
	"sync"
	"time"

	"chief/core"
	"chief/tools"
	"chief/tools/letter"
	"chief/tools/rest"
)

const (
	outlookURL = rest.Graph + "/me"
	newest     = "$orderby=receivedDateTime%20desc"
)

type outlook struct {
	api     *rest.Client
	address string
	// folders has the ids of the well-known ones, by name.
	folders sync.Map
}

type (
	outlookMessage struct {
		ID, ConversationID, ParentFolderID, WebLink, Subject string
		ReceivedDateTime                                     time.Time
		IsDraft, IsRead, HasAttachments                      bool
		From                                                 recipient
		ToRecipients, CcRecipients                           []recipient
		Body                                                 itemBody
	}
	recipient struct {
		Mailbox struct {
			Name    string `json:"name,omitempty"`
			Address string `json:"address"`
		} `json:"emailAddress"`
	}
	itemBody struct {
		Type    string `json:"contentType"`
		Content string `json:"content"`
	}
)

// list takes a path with its query.
func (o *outlook) list(ctx context.Context, path string, limit int, fits func(outlookMessage) bool) (ids []string, err error) {
	address := fmt.Sprintf("%s%s&$top=%d&$select=id,conversationId,from,subject", outlookURL, path, min(limit, 500))
	found, err := rest.List[rest.GraphPage[outlookMessage]](ctx, o.api, address, limit, fits)
	for _, m := range found {
		ids = append(ids, m.ID)
	}
	return ids, err
}

func (o *outlook) search(ctx context.Context, query string, limit int) ([]string, error) {
	path := "/mailFolders/inbox/messages?" + newest
	if query != "" { // A search cannot be ordered, and comes newest first.
		path = "/messages?$search=" + url.QueryEscape(`"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(query)+`"`)
	}
	return o.list(ctx, path, limit, nil)
}

// since looks in all folders, since a rule or the person may have moved a mail already.
func (o *outlook) since(ctx context.Context, wanted tools.AwaitedMail) ([]string, error) {
	path := "/messages?$filter=receivedDateTime%20ge%20" + wanted.Since.UTC().Format(time.RFC3339) + "&" + newest
	return o.list(ctx, path, rest.All, func(m outlookMessage) bool { return fits(wanted, m.From.Mailbox.Address, m.Subject) })
}

func (o *outlook) drafts(ctx context.Context, thread string) ([]string, error) {
	return o.list(ctx, "/mailFolders/drafts/messages?"+newest, rest.All, func(m outlookMessage) bool { return m.ConversationID == thread })
}

func (o *outlook) get(ctx context.Context, id string, most int) (mail, error) {
	address := outlookURL + "/messages/" + url.PathEscape(id)
	var in outlookMessage
	if err := o.api.Get(ctx, address, &in); err != nil {
		return mail{}, err
	}
	m := mail{id: id, thread: in.ConversationID, link: in.WebLink, at: in.ReceivedDateTime, unread: !in.IsRead}
	var raw []byte
	err := o.api.Within(most).Get(ctx, address+"/$value", &raw)
	switch {
	case core.IsRefusal(err), rest.Is(err, http.StatusInternalServerError): // It is too large, or Exchange cannot write it as MIME.
		m.Letter, err = letter.Letter{From: netmail.Address(in.From.Mailbox), Subject: in.Subject, Text: in.Body.Content, Damaged: in.HasAttachments}, nil
		for _, to := range append(in.ToRecipients, in.CcRecipients...) {
			m.To = append(m.To, to.Mailbox.Address)
		}
	case err == nil:
		err = m.parse(ctx, raw)
	}
	within := func(name string) bool {
		id, failure := o.folder(ctx, name)
		err = cmp.Or(err, failure)
		return id != "" && id == in.ParentFolderID
	}
	m.arrived = err == nil && !in.IsDraft && (within("inbox") || !within("junkemail") && !within("sentitems") && !m.isFrom(o.address))
	return m, err
}

// folder returns the id of a well-known folder, which is empty if the mailbox has none.
func (o *outlook) folder(ctx context.Context, name string) (string, error) {
	if id, known := o.folders.Load(name); known {
		return id.(string), nil
	}
	var folder struct{ ID string }
	if err := o.api.Get(ctx, outlookURL+"/mailFolders/"+name, &folder); err != nil && !rest.Missing(err) {
		return "", err
	}
	o.folders.Store(name, folder.ID)
	return folder.ID, nil
}

func (o *outlook) draft(ctx context.Context, r reply) error {
	recipients := func(addresses []string) []recipient {
		list := make([]recipient, len(addresses))
		for i, address := range addresses {
			list[i].Mailbox.Address = address
		}
		return list
	}
	var body struct {
		Message struct {
			To   []recipient `json:"toRecipients"`
			Cc   []recipient `json:"ccRecipients"`
			Body itemBody    `json:"body"`
		} `json:"message"`
	}
	body.Message.To, body.Message.Cc, body.Message.Body = recipients(r.to), recipients(r.cc), itemBody{"text", r.text}
	address := outlookURL + "/messages/" + url.PathEscape(r.original.id) + "/createReply"
	return o.api.Once(ctx, rest.Request{Method: http.MethodPost, URL: address, Body: body}, nil)
}
