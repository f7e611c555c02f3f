package inbox

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-message"
	mime "github.com/emersion/go-message/mail"

	"chief/tools"
	"chief/tools/rest"
)

const gmailURL = "https://gmail.googleapis.com/gmail/v1/users/me"

type gmail struct {
	api     *rest.Client
	address string
}

type gmailMessage struct {
	ID      string      `json:"id,omitempty"`
	Thread  string      `json:"threadId"`
	Labels  []string    `json:"labelIds,omitempty"`
	Arrived json.Number `json:"internalDate,omitempty"`
	Raw     base64URL   `json:"raw"`
}

type gmailDraft struct {
	Message gmailMessage `json:"message"`
}

// base64URL is read with or without padding.
type base64URL []byte

func (b base64URL) MarshalText() ([]byte, error) { return base64.URLEncoding.AppendEncode(nil, b), nil }

func (b *base64URL) UnmarshalText(text []byte) (err error) {
	*b, err = base64.RawURLEncoding.AppendDecode(nil, bytes.TrimRight(text, "="))
	return err
}

func (g gmail) search(ctx context.Context, query string, limit int) (ids []string, err error) {
	terms := url.Values{"q": {query}}
	if query == "" {
		terms = url.Values{"labelIds": {"INBOX"}}
	}
	address := fmt.Sprintf("%s/messages?maxResults=%d&%s", gmailURL, min(limit, 500), terms.Encode())
	found, err := rest.List[rest.GooglePage[gmailMessage]](ctx, g.api, address, limit, nil)
	for _, m := range found {
		ids = append(ids, m.ID)
	}
	return ids, err
}

func (g gmail) since(ctx context.Context, wanted tools.AwaitedMail) ([]string, error) {
	query := fmt.Sprint("after:", wanted.Since.Unix()-1)
	if wanted.From != "" {
		query += " from:" + wanted.From
	} else if wanted.Subject != "" {
		query += ` subject:"` + strings.ReplaceAll(wanted.Subject, `"`, " ") + `"`
	}
	return g.search(ctx, query, rest.All)
}

func (g gmail) drafts(ctx context.Context, thread string) (ids []string, err error) {
	var latest struct{ Drafts []gmailDraft }
	err = g.api.Get(ctx, gmailURL+"/drafts?maxResults=500", &latest)
	for _, draft := range latest.Drafts {
		if draft.Message.Thread == thread {
			ids = append(ids, draft.Message.ID)
		}
	}
	return ids, err
}

func (g gmail) get(ctx context.Context, id string, most int) (mail, error) {
	var in struct {
		gmailMessage
		Payload struct {
			Headers []struct{ Name, Value string }
		}
	}
	address := gmailURL + "/messages/" + url.PathEscape(id)
	err := g.api.Within(most).Get(ctx, address+"?format=raw", &in)
	large := rest.Is(err, http.StatusRequestEntityTooLarge)
	if large {
		err = g.api.Get(ctx, address+"?format=metadata", &in)
		for _, field := range in.Payload.Headers {
			in.Raw = fmt.Appendf(in.Raw, "%s: %s\r\n", field.Name, field.Value)
		}
		in.Raw = append(in.Raw, "\r\n"...)
	}
	if err != nil {
		return mail{}, err
	}
	has := func(label string) bool { return slices.Contains(in.Labels, label) }
	m := mail{
		id: id, thread: in.Thread, unread: has("UNREAD"),
		link:    "https://mail.google.com/mail/?authuser=" + url.QueryEscape(g.address) + "#all/" + url.PathEscape(in.Thread),
		arrived: !has("DRAFT") && !has("SPAM") && (has("INBOX") || !has("SENT")),
	}
	err = m.parse(ctx, in.Raw)
	m.at, m.Damaged = m.Date, m.Damaged || large
	if millis, err := in.Arrived.Int64(); err == nil {
		m.at = time.UnixMilli(millis)
	}
	return m, err
}

// draft writes what Gmail needs to keep a reply in its thread: the thread's id, its subject and its references.
func (g gmail) draft(ctx context.Context, r reply) error {
	var header mime.Header
	for name, addresses := range map[string][]string{"To": r.to, "Cc": r.cc} {
		var list []*mime.Address
		for _, address := range addresses {
			list = append(list, &mime.Address{Address: address})
		}
		header.SetAddressList(name, list)
	}
	header.SetSubject(r.subject())
	if parent := r.original.MessageID; parent != "" {
		header.SetMsgIDList("In-Reply-To", []string{parent})
		header.SetMsgIDList("References", append(slices.Clone(r.original.Thread), parent))
	}
	header.SetContentType("text/plain", map[string]string{"charset": "utf-8"})
	header.Set("Content-Transfer-Encoding", "quoted-printable")
	var raw bytes.Buffer
	body, err := message.CreateWriter(&raw, header.Header)
	if err != nil {
		return err
	}
	fmt.Fprint(body, r.text)
	_ = body.Close() // It writes to memory.
	draft := gmailDraft{gmailMessage{Thread: r.original.thread, Raw: raw.Bytes()}}
	return g.api.Once(ctx, rest.Request{Method: http.MethodPost, URL: gmailURL + "/drafts", Body: draft}, nil)
}
