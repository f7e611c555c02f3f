package letter

import (
	"bufio"
	"cmp"
	"net/textproto"
	"regexp"
	"strings"
)

const maxReason = 300

// Bounce is a report that a mail will never arrive. Anyone can write one, so it is worth only as much as MessageID is
// hard to guess.
type Bounce struct {
	MessageID string // of the mail that failed, without brackets
	Recipient string // with ", " between several
	Reason    string // the server's words, in one short line
}

// bounce reads a delivery status (RFC 3464). It returns nil if no recipient has failed for good.
func bounce(status, returnedID string, thread []string) *Bounce {
	var failed []string
	var reason string
	for block := range strings.SplitSeq(clean(status), "\n\n") {
		fields, _ := textproto.NewReader(bufio.NewReader(strings.NewReader(strings.TrimSpace(block)))).ReadMIMEHeader()
		if keyword(fields.Get("Action")) == "failed" {
			recipient := untyped(cmp.Or(fields.Get("Original-Recipient"), fields.Get("Final-Recipient")))
			failed = append(failed, strings.Trim(recipient, "<>"))
			reason = cmp.Or(reason, untyped(fields.Get("Diagnostic-Code")), oneLine(fields.Get("Status")))
		}
	}
	if len(failed) == 0 {
		return nil
	}
	if returnedID == "" && len(thread) > 0 {
		returnedID = thread[len(thread)-1]
	}
	return &Bounce{MessageID: returnedID, Recipient: strings.Join(failed, ", "), Reason: clip(reason, maxReason)}
}

var (
	returnedIDLine = regexp.MustCompile(`(?im)^message-id:.*`)
	finalReply     = regexp.MustCompile(`\b5\d\d[ -].+`)
)

// proseBounce reads a report as Exim writes it, which names in a header who has failed for good, and quotes the mail in its text.
func proseBounce(failed, text string) *Bounce {
	return &Bounce{
		MessageID: cmp.Or(ids(returnedIDLine.FindString(text))...), Recipient: failed,
		Reason: clip(cmp.Or(oneLine(finalReply.FindString(text)), "it could not be delivered"), maxReason),
	}
}

// untyped drops the "rfc822;" or "smtp;" that a field starts with.
func untyped(field string) string { return oneLine(field[strings.Index(field, ";")+1:]) }

// clip cuts text to at most n bytes, between characters.
func clip(text string, n int) string { return strings.ToValidUTF8(text[:min(len(text), n)], "") }
