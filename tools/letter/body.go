package letter

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	maxDepth      = 12 // of parts within parts
	maxQuoteDepth = 8  // deeper quotations are shown at this depth
	maxParts      = 200
	maxTextBytes  = 4 << 20 // all text and HTML together
	maxLogoBytes  = 20_000  // an embedded image up to this size is decoration
)

// body collects what a mail holds beside its text.
type body struct {
	attachments []Attachment
	tables      []int    // which attachments were HTML tables
	enclosed    []string // the text of each attached mail
	status      string   // a delivery report
	returnedID  string   // the Message-ID of the first attached mail
	damaged     bool

	parts, textBytes, cells int // used so far
}

// read returns the text of a part, with quotations marked by ">", and sets the rest aside.
func (b *body) read(p part, depth int) string {
	var texts []string
	for _, leaf := range b.textParts(p, depth) {
		texts = append(texts, b.render(leaf))
	}
	return strings.Join(texts, "\n")
}

// textPart is a piece of the mail's own text.
type textPart struct {
	content string
	isHTML  bool
	unread  bool // past the limit, so it may hold a table
}

func (b *body) render(t textPart) string {
	if t.isHTML {
		return b.renderHTML(t.content)
	}
	return t.content
}

func (b *body) textParts(p part, depth int) []textPart {
	if depth > maxDepth {
		b.damaged = true
		return nil
	}
	mediaType := p.mediaType()
	if !strings.HasPrefix(mediaType, "multipart/") {
		return b.leaf(p, depth)
	}
	children, whole := p.children(maxParts - b.parts)
	b.parts += len(children)
	b.damaged = b.damaged || !whole
	var versions [][]textPart
	var all []textPart
	for _, child := range children {
		texts := b.textParts(child, depth+1)
		versions, all = append(versions, texts), append(all, texts...)
	}
	if mediaType == "multipart/alternative" {
		return choose(versions)
	}
	return all
}

// choose prefers the plain version, whose quoting is the surest, unless it is empty or spells out a table's cells.
func choose(versions [][]textPart) []textPart {
	var first []textPart
	for _, version := range versions {
		for _, t := range version {
			if t.unread || t.isHTML && mayHoldData(t.content) {
				return version
			}
			if first == nil && strings.TrimSpace(t.content) != "" {
				first = version
			}
		}
	}
	return first
}

func (b *body) leaf(p part, depth int) []textPart {
	data, err := p.data()
	b.damaged = b.damaged || err != nil
	mediaType, name := p.mediaType(), p.fileName()
	switch {
	case (mediaType == "text/plain" || mediaType == "text/html") && name == "" && p.disposition() != "attachment":
		return b.text(p, data)
	case err != nil: // half a file would pass for a whole one
	case mediaType == "message/delivery-status" || mediaType == "message/global-delivery-status":
		b.status = decodeText(data, "")
	case IsMail(mediaType, name):
		b.enclose(data, depth)
	case !isDecoration(p, len(data)):
		name = cmp.Or(name, fmt.Sprintf("attachment-%d%s", len(b.attachments)+1, extensions[mediaType]))
		b.attachments = append(b.attachments, Attachment{Name: name, MIME: clip(oneLine(mediaType), 100), Data: data})
	}
	return nil
}

var extensions = map[string]string{
	"text/csv": ".csv", "text/tab-separated-values": ".tsv", "text/plain": ".txt", "text/html": ".html", "text/calendar": ".ics",
	"application/pdf": ".pdf", "image/png": ".png", "image/jpeg": ".jpg",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
}

func (b *body) text(p part, data []byte) []textPart {
	if b.textBytes += len(data); b.textBytes > maxTextBytes {
		b.damaged = true
		return []textPart{{unread: true}}
	}
	content := clean(decodeText(data, p.param("Content-Type", "charset")))
	if strings.EqualFold(p.param("Content-Type", "format"), "flowed") {
		content = unflow(content, strings.EqualFold(p.param("Content-Type", "delsp"), "yes"))
	}
	return []textPart{{content: content, isHTML: p.mediaType() == "text/html"}}
}

// IsMail reports whether a file of this type and name holds a mail.
func IsMail(mediaType, name string) bool {
	switch mediaType {
	case "message/rfc822", "message/global", "text/rfc822-headers", "message/global-headers":
		return true
	}
	return strings.HasSuffix(strings.ToLower(name), ".eml")
}

// enclose opens an attached mail. Its text is quoted, and its files count as attached.
func (b *body) enclose(raw []byte, depth int) {
	header, content, err := readMessage(raw)
	if err != nil {
		b.damaged = true
		return
	}
	b.returnedID = cmp.Or(b.returnedID, messageID(header))
	at := len(b.enclosed) // before the mails that it holds
	var text strings.Builder
	for _, field := range []string{"From", "Date", "Subject", "To", "Cc"} {
		if value := decodeHeader(header.Get(field)); value != "" {
			fmt.Fprintf(&text, "%s: %s\n", field, value)
		}
	}
	if len(bytes.TrimSpace(content)) > 0 {
		text.WriteString("\n" + b.read(part{header: header, encoded: content}, depth+1))
	}
	b.enclosed = slices.Insert(b.enclosed, at, tidy(strings.Split(text.String(), "\n")))
}

// isDecoration reports whether a part is a logo, a cryptographic signature, or the text again for a special reader.
func isDecoration(p part, size int) bool {
	switch mediaType := p.mediaType(); {
	case strings.HasPrefix(mediaType, "image/"):
		embedded := p.related || p.header.Get("Content-Id") != "" && p.disposition() != "attachment"
		return embedded && size <= maxLogoBytes
	default:
		return strings.HasSuffix(mediaType, "-signature") || mediaType == "text/x-amp-html" || mediaType == "text/watch-html"
	}
}

// unflow joins the lines that the sender's program wrapped (RFC 3676).
func unflow(text string, deleteSpace bool) string {
	var out strings.Builder
	open, openDepth := false, 0
	for line := range strings.SplitSeq(text, "\n") {
		rest := strings.TrimLeft(line, ">")
		depth := len(line) - len(rest)
		rest = strings.TrimPrefix(rest, " ")
		if !open || depth != openDepth || rest == signatureMark {
			out.WriteString("\n" + quoteMarks(depth))
		}
		open, openDepth = strings.HasSuffix(rest, " ") && rest != signatureMark, depth
		if open && deleteSpace {
			rest = rest[:len(rest)-1]
		}
		out.WriteString(rest)
	}
	return out.String()
}

func quoteMarks(depth int) string {
	if depth == 0 {
		return ""
	}
	return strings.Repeat(">", min(depth, maxQuoteDepth)) + " "
}
