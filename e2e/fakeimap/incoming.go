package fakeimap

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net/mail"
	"strings"
	"time"

	mime "github.com/emersion/go-message/mail"
)

// AuthServer is the id under which the fake provider writes its verdicts.
const AuthServer = "mx.example.com"

// Incoming is a mail as a provider files it.
type Incoming struct {
	From, To    string // each "dana@example.com" or "Dana <dana@example.com>"
	Subject     string
	MessageID   string   // without brackets; by default a new one
	Thread      []string // ids without brackets, oldest first; the last is the parent
	Text, HTML  string
	Attachments []Attachment
	Verified    bool     // whether the provider's verdict passes
	Headers     []string // whole lines that the sender adds, such as "Auto-Submitted: auto-replied"
}

// Attachment is a file in an incoming mail.
type Attachment struct {
	Name, MIME string
	Data       []byte
}

// Raw returns the mail, for Deliver. It panics if an address is not one.
func (m Incoming) Raw() []byte {
	from, err := mail.ParseAddress(m.From)
	check(err)
	to, err := mail.ParseAddressList(m.To)
	check(err)
	domain := from.Address[strings.LastIndex(from.Address, "@")+1:]

	var raw bytes.Buffer
	m.writeTrace(&raw, from.Address, domain, to[0].Address)
	for _, line := range m.Headers {
		raw.WriteString(line + "\r\n")
	}
	var header mime.Header
	header.SetAddressList("From", []*mail.Address{from})
	header.SetAddressList("To", to)
	header.SetSubject(m.Subject)
	header.SetDate(time.Now())
	header.SetMessageID(cmp.Or(m.MessageID, rand.Text()+"@"+domain))
	if len(m.Thread) > 0 {
		header.SetMsgIDList("In-Reply-To", m.Thread[len(m.Thread)-1:])
		header.SetMsgIDList("References", m.Thread)
	}
	w, err := mime.CreateWriter(&raw, header)
	check(err)
	m.writeParts(w)
	check(w.Close())
	return raw.Bytes()
}

// writeTrace writes the lines that the provider puts on top.
func (m Incoming) writeTrace(w io.Writer, sender, domain, recipient string) {
	verdict := "dkim=none;\r\n\tspf=softfail (sender is not permitted) smtp.mailfrom=%[1]s;\r\n\tdmarc=fail (p=NONE) header.from=%[2]s"
	if m.Verified {
		verdict = "dkim=pass header.d=%[2]s header.s=mail;\r\n\tspf=pass (sender is permitted) smtp.mailfrom=%[1]s;\r\n" +
			"\tdmarc=pass (p=REJECT) header.from=%[2]s"
	}
	fmt.Fprintf(w, "Delivered-To: %s\r\nReturn-Path: <%s>\r\n", recipient, sender)
	fmt.Fprintf(w, "Received: from mail.%s by %s with ESMTPS;\r\n\t%s\r\n", domain, AuthServer, time.Now().Format(time.RFC1123Z))
	fmt.Fprintf(w, "Authentication-Results: "+AuthServer+";\r\n\t"+verdict+"\r\n", sender, domain)
}

func (m Incoming) writeParts(w *mime.Writer) {
	bodies, err := w.CreateInline()
	check(err)
	for _, body := range [][2]string{{"text/plain", m.Text}, {"text/html", m.HTML}} {
		if body[1] != "" || body[0] == "text/plain" && m.HTML == "" {
			var header mime.InlineHeader
			header.SetContentType(body[0], map[string]string{"charset": "utf-8"})
			part, err := bodies.CreatePart(header)
			check(err)
			fill(part, []byte(body[1]))
		}
	}
	check(bodies.Close())
	for _, file := range m.Attachments {
		var header mime.AttachmentHeader
		header.Set("Content-Type", cmp.Or(file.MIME, "application/octet-stream"))
		header.SetFilename(file.Name)
		part, err := w.CreateAttachment(header)
		check(err)
		fill(part, file.Data)
	}
}

func fill(part io.WriteCloser, data []byte) {
	_, err := part.Write(data)
	check(err)
	check(part.Close())
}

// Bounce returns a mail server's report to sender that the mail with messageID did not reach recipient.
func Bounce(sender, recipient, messageID string) []byte {
	return []byte(strings.ReplaceAll(fmt.Sprintf(`Return-Path: <>
From: Mail Delivery System <MAILER-DAEMON@example.com>
To: %[1]s
Subject: Undelivered Mail Returned to Sender
Message-ID: <%[4]s@example.com>
Auto-Submitted: auto-replied
MIME-Version: 1.0
Content-Type: multipart/report; report-type=delivery-status; boundary=b

--b
Content-Type: text/plain

Your message could not be delivered.
--b
Content-Type: message/delivery-status

Reporting-MTA: dns; mx.example.com

Final-Recipient: rfc822; %[2]s
Action: failed
Status: 5.1.1
Diagnostic-Code: smtp; 550 5.1.1 No such user

--b
Content-Type: text/rfc822-headers

From: %[1]s
To: %[2]s
Message-ID: <%[3]s>

--b--
`, sender, recipient, messageID, rand.Text()), "\n", "\r\n"))
}
