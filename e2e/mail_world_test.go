package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"chief/e2e/fakeimap"
	"chief/e2e/fakesmtp"
)

const chiefsAddress = "chief@team.example"

// mailWorld is a world in which chief has a mailbox to read.
type mailWorld struct {
	*world
	imap *fakeimap.Server
	seen int // how many of chief's mails the test has looked at
}

func newMailWorld(t *testing.T, overrides ...settings) *mailWorld {
	t.Helper()
	w := newIdleMailWorld(t, fakeimap.Options{Username: "chief", Password: "imap-password-38"}, overrides...)
	w.open()
	return w
}

func newIdleMailWorld(t *testing.T, options fakeimap.Options, overrides ...settings) *mailWorld {
	t.Helper()
	imap := fakeimap.New(options)
	t.Cleanup(imap.Close)
	mailbox := settings{
		"IMAP_HOST": imap.Host, "IMAP_PORT": strconv.Itoa(imap.Port), "IMAP_TLS": "none",
		"IMAP_USERNAME": options.Username, "IMAP_PASSWORD": options.Password, "IMAP_AUTH_SERVER": fakeimap.AuthServer,
	}
	return &mailWorld{world: newIdleWorld(t, slices.Insert(overrides, 0, mailbox)...), imap: imap}
}

// open starts chief, and returns once it has dealt with the mailbox.
func (w *mailWorld) open() {
	w.t.Helper()
	w.must(w.imap.Wait(w.deadline(), func() bool { return w.imap.Idling() == 0 }))
	w.start()
	w.catchUp()
}

func (w *mailWorld) catchUp() {
	w.t.Helper()
	w.must(w.imap.Wait(w.deadline(), w.imap.CaughtUp))
	w.settle()
}

// arrive puts mails in chief's mailbox, and returns what it then posts in Slack.
func (w *mailWorld) arrive(mails ...[]byte) []post {
	w.t.Helper()
	for _, raw := range mails {
		w.imap.Deliver(raw)
	}
	w.catchUp()
	return w.unread()
}

// sent returns the n mails that chief has sent since the test last looked.
func (w *mailWorld) sent(n int) []fakesmtp.Mail {
	w.t.Helper()
	w.seen += n
	return w.mails(w.seen)[w.seen-n:]
}

// ask sends a mail that needs no click, and returns chief's one answer.
func (w *mailWorld) ask(mail fakeimap.Incoming) fakesmtp.Mail {
	w.t.Helper()
	w.exactly(0, w.arrive(mail.Raw()))
	return w.sent(1)[0]
}

// report has chief mail Ana two points, and then answer everything with "Result."
func (w *mailWorld) report() fakesmtp.Mail {
	w.t.Helper()
	w.use(ana, "send_email", `{"subject": "Market report", "markdown": "1. Prices fell.\n2. Rivals merged."}`)
	w.script(say("Result."))
	return w.sent(1)[0]
}

// offer has chief mail Bob for Ana.
func (w *mailWorld) offer(args string) fakesmtp.Mail {
	w.t.Helper()
	card, _ := w.use(ana, "send_email", "%s", args)
	w.click(ana, card, "Approve")
	return w.sent(1)[0]
}

func freshMail(from, subject, text string) fakeimap.Incoming {
	return fakeimap.Incoming{From: from, To: chiefsAddress, Subject: subject, Text: text, Verified: true}
}

// replyTo is what a mail program makes of a reply.
func replyTo(parent fakesmtp.Mail, from, text string) fakeimap.Incoming {
	quoted := "> " + strings.ReplaceAll(strings.TrimSpace(parent.Text), "\n", "\n> ")
	mail := freshMail(from, "Re: "+strings.TrimPrefix(parent.Subject, "Re: "),
		fmt.Sprintf("%s\n\nOn Tue, 5 Jan 2027 at 10:00, <%s> wrote:\n%s\n", text, chiefsAddress, quoted))
	for id := range strings.FieldsSeq(parent.Header.Get("References")) {
		mail.Thread = append(mail.Thread, strings.Trim(id, "<>"))
	}
	return mail
}

func mailID(mail fakesmtp.Mail) string { return strings.Trim(mail.Header.Get("Message-ID"), "<>") }
