// Package letter reads an incoming mail: who provably sent it, what they newly wrote, and what came with it.
package letter

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/mail"
	"strings"
	"time"
)

// Letter is a mail taken apart. Its text is valid UTF-8 without control characters, bar tabs and "\n".
type Letter struct {
	Key       string       // the same for every copy: the Message-ID, else a hash of the content
	MessageID string       // without brackets; may be empty
	From      mail.Address // zero unless there is exactly one
	ReplyTo   string       // the first address of Reply-To, if any
	To        []string     // bare addresses from To and Cc, which the sender signs
	Subject   string
	Date      time.Time // as the sender claims; may be zero
	Thread    []string  // ids from References and In-Reply-To, without brackets; oldest first

	Text        string // what the sender newly wrote
	Quoted      string // quoted and forwarded text, and the signature
	Forwarded   bool
	Attachments []Attachment
	Damaged     bool // a part could not be read, or was past a limit, and is left out

	Verified  bool    // the provider vouches for From's domain
	Internal  bool    // Exchange Online marks it as sent within the tenant; see FromTenantOf
	Automatic bool    // a program sent it, so it must not be answered
	Bounce    *Bounce // only for a final failure
}

// Attachment is a file, or an HTML table as CSV. In the text, a table leaves only "[table: NAME]".
type Attachment struct {
	Name, MIME string
	Data       []byte
	Quoted     bool // a table from a signature, or from an earlier mail that a reply quotes
}

// Parse reads a mail, or its header alone. It fails only if raw has no readable header.
//
// authServers are the ids that the provider writes in its Authentication-Results header, where "*.example.com" stands
// for that domain and every name below it. Without one, no letter is verified.
func Parse(raw []byte, authServers ...string) (Letter, error) {
	header, content, err := readMessage(raw)
	if err != nil || !bytes.Contains(raw, []byte("\n")) {
		return Letter{}, errNoHeader // the library's error would quote the mail
	}
	l := Letter{
		MessageID: messageID(header),
		From:      sender(header),
		ReplyTo:   replyTo(header),
		To:        recipients(header),
		Subject:   decodeHeader(header.Get("Subject")),
		Thread:    thread(header),
	}
	l.Date, _ = header.Date() // a wrong date is no reason to lose a mail
	if l.Key = l.MessageID; l.Key == "" {
		l.Key = contentKey(header, content)
	}
	l.Verified = verified(providersClauses(header, raw[:len(raw)-len(content)], authServers), l.From.Address)
	l.Internal = internal(header, authServers)
	l.Automatic = automatic(header, l.From.Address)
	if len(bytes.TrimSpace(content)) > 0 {
		l.readBody(part{header: header, encoded: content})
	}
	return l, nil
}

// Open reads a mail that was saved as a file, none of which is the words of whoever supplied it.
// It fills only Quoted, which begins with the mail's header, Attachments and Damaged.
func Open(raw []byte) (Letter, error) {
	var b body
	if b.enclose(raw, 0); len(b.enclosed) == 0 {
		return Letter{}, errNoHeader
	}
	return Letter{Quoted: strings.Join(b.enclosed, "\n\n"), Attachments: b.attachments, Damaged: b.damaged}, nil
}

func (l *Letter) readBody(root part) {
	var b body
	all := b.read(root, 0)
	kind := kindOf(root.header, l.Subject, all)
	text := split(all, kind)
	if kind == forwarding && !text.headed && len(b.enclosed) == 0 { // Nothing shows where the sender's words end.
		text = splitText{quoted: tidy(strings.Split(all, "\n"))}
	}
	l.Text, l.Attachments, l.Damaged = text.own, b.attachments, b.damaged
	l.Quoted = strings.TrimSpace(strings.Join(append([]string{text.quoted}, b.enclosed...), "\n\n"))
	l.Forwarded = text.forwarded || len(b.enclosed) > 0 || kind == forwarding ||
		kind == following && text.quotes && len(l.Thread) == 0 && !replySubject.MatchString(l.Subject)
	for _, i := range b.tables {
		table := &l.Attachments[i]
		table.Quoted = !l.Forwarded && !strings.Contains(l.Text, placeholder(table.Name))
	}
	if root.mediaType() == "multipart/report" {
		l.Forwarded, l.Bounce = false, bounce(b.status, b.returnedID, l.Thread)
	} else if failed := oneLine(root.header.Get("X-Failed-Recipients")); failed != "" {
		l.Forwarded, l.Bounce = false, proseBounce(failed, all)
	}
}

func readMessage(raw []byte) (mail.Header, []byte, error) {
	msg, err := mail.ReadMessage(bytes.NewReader(bytes.TrimPrefix(raw, []byte("\uFEFF"))))
	if err != nil {
		return nil, nil, err
	}
	content, err := io.ReadAll(msg.Body)
	return msg.Header, content, err
}

// contentKey leaves out the header lines that servers add, which differ between copies.
func contentKey(header mail.Header, content []byte) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q%q%q%q", header["From"], header["Date"], header["Subject"], header["In-Reply-To"])
	hash.Write(content)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
