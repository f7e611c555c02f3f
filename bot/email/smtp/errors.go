package smtp

import (
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"regexp"
	"strings"
)

// Outcome is what is known about a mail after a failure.
type Outcome string

// The outcomes.
const (
	Retry   Outcome = "retry"   // surely not sent, and the fault may pass
	Refused Outcome = "refused" // surely not sent, and a person must change something
	Unknown Outcome = "unknown" // may have been sent
)

// Error is a failure to send.
type Error struct {
	Outcome Outcome
	Reason  string // for a person: what happened, and the fix
}

func (e *Error) Error() string { return e.Reason }

const (
	loginFix     = "Check SMTP_USERNAME and SMTP_PASSWORD; some providers take only an app password."
	tokenFix     = "Check SMTP_USERNAME, and that the OAuth application may send from this mailbox."
	transportFix = "Check SMTP_HOST, SMTP_PORT and SMTP_TLS: port 587 usually takes starttls, and 465 tls."
)

// asRefusal returns the server's 4xx or 5xx reply, if err is one.
func asRefusal(err error) (*textproto.Error, bool) {
	reply, ok := errors.AsType[*textproto.Error](err)
	return reply, ok && reply.Code >= 400
}

func isPermanent(reply *textproto.Error) bool { return reply.Code >= 500 }

func needsLogin(reply *textproto.Error) bool { return reply.Code/10 == 53 }

// aboutGreeting goes by the words, because Postfix saves its objection to a greeting for the first recipient.
func aboutGreeting(reply *textproto.Error) bool { return greetingWord.MatchString(reply.Msg) }

var greetingWord = regexp.MustCompile(`(?i)(^|\s)(helo|ehlo)(\s|/|$)`)

// signInError explains a failure to connect, secure the link or log in.
func (c *Client) signInError(err error) error {
	if _, ok := asRefusal(err); ok {
		return c.unsentError(err, transportFix)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Error{Refused, fmt.Sprintf("The mail server's certificate is not trusted (%s). "+
			"Set SMTP_HOST to the name on it, or add its authority to this machine's.", c.quote(err.Error()))}
	}
	if _, ok := errors.AsType[net.Error](err); ok || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &Error{Retry, fmt.Sprintf("The mail server at %s did not answer (%s). %s",
			c.address(), c.quote(err.Error()), transportFix)}
	}
	// The server answers, but lacks the encryption or the login that the settings ask for.
	fix := transportFix
	if strings.Contains(strings.ToLower(err.Error()), "auth") {
		fix = "Check SMTP_TLS, or remove SMTP_USERNAME and SMTP_PASSWORD if the server takes no login."
	}
	return &Error{Refused, fmt.Sprintf("The mail server does not fit the settings (%s). %s", c.quote(err.Error()), fix)}
}

// unsentError explains a failure at a point where the server cannot have the mail. fix goes with a lasting refusal.
func (c *Client) unsentError(err error, fix string) error {
	reply, ok := asRefusal(err)
	switch {
	case !ok:
		return &Error{Retry, "The connection to the mail server ended before the mail was sent."}
	case !isPermanent(reply):
		return &Error{Retry, fmt.Sprintf("The mail server cannot take the mail just now (%s).", c.quoteReply(reply))}
	case aboutGreeting(reply):
		fix = "Give the machine that runs chief a full host name, such as chief.example.com."
	case needsLogin(reply) && strings.Contains(reply.Msg, "STARTTLS"):
		fix = transportFix
	case needsLogin(reply) && c.token != nil:
		fix = tokenFix
	case needsLogin(reply):
		fix = loginFix
	}
	return &Error{Refused, fmt.Sprintf("The mail server refused the mail (%s). %s", c.quoteReply(reply), fix)}
}

type refusal struct {
	recipient string
	reply     *textproto.Error
}

// recipientsError is nil if nobody was refused. One lasting refusal makes a retry pointless.
func (c *Client) recipientsError(refusals []refusal) error {
	if len(refusals) == 0 {
		return nil
	}
	outcome, fix := Retry, "It may accept them later."
	var named []string
	for _, r := range refusals {
		named = append(named, fmt.Sprintf("%s (%s)", strings.Trim(r.recipient, "<>"), c.quoteReply(r.reply)))
		if isPermanent(r.reply) {
			outcome, fix = Refused, "Correct or remove what it refused, and send the mail again."
		}
	}
	return &Error{outcome, fmt.Sprintf("The mail server refused %s, so nobody got the mail. %s", strings.Join(named, ", "), fix)}
}

func (c *Client) quoteReply(reply *textproto.Error) string {
	return fmt.Sprintf("%d %s", reply.Code, c.quote(reply.Msg))
}

// quote makes the server's words fit to show: one short line, and without the password, should the server echo it.
func (c *Client) quote(text string) string {
	if password := c.cfg.Password.Reveal(); password != "" {
		encode := base64.StdEncoding.EncodeToString
		plain, xoauth2 := "\x00"+c.cfg.Username+"\x00"+password, "user="+c.cfg.Username+"\x01auth=Bearer "+password+"\x01\x01"
		for _, form := range []string{encode([]byte(plain)), encode([]byte(xoauth2)), encode([]byte(password)), password} {
			text = strings.ReplaceAll(text, form, c.cfg.Password.String())
		}
	}
	return clip(oneLine(text), 300)
}
