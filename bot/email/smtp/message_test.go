package smtp_test

import (
	"math/rand/v2"
	"net/mail"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"chief/bot/email/smtp"
	"chief/config"
	"chief/e2e/fakesmtp"
)

func (f *fixture) roundTrip(t *testing.T, m smtp.Message) fakesmtp.Mail {
	t.Helper()
	if err := f.send(t.Context(), m); err != nil {
		t.Fatalf("%v\n%+v", err, m)
	}
	mails := f.Mails()
	return mails[len(mails)-1]
}

func TestRichMailArrivesIntact(t *testing.T) {
	m := smtp.Message{
		ID:          "d42.abc",
		Date:        time.Date(2027, 1, 8, 9, 0, 0, 0, time.UTC),
		To:          []string{"Lee <lee@example.com>"},
		Cc:          []string{"LEE@example.com", "kim@example.com"},
		ReplyTo:     mail.Address{Name: `Zoë "Z", PhD`, Address: "zoe@example.com"},
		OnBehalfOf:  "Zoë",
		Subject:     "Überblick: 四半期 🎉",
		Text:        "Grüße\n.\n" + strings.Repeat("x", 3000) + "\n",
		HTML:        "<p>Grüße</p>",
		Attachments: []smtp.Attachment{{"報告 1.md", "text/markdown; charset=utf-8", []byte("a\nb\x00\xff")}},
	}
	got := newFixture(t, config.StartTLS).roundTrip(t, m)
	want := fakesmtp.Mail{
		From: "chief@example.com", To: []string{"lee@example.com", "kim@example.com"}, Header: got.Header,
		Subject: m.Subject, Text: m.Text, HTML: m.HTML, Attachments: []fakesmtp.Attachment{fakesmtp.Attachment(m.Attachments[0])},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for name, want := range map[string]string{
		"Message-ID": "<d42.abc@example.com>", "Date": "Fri, 08 Jan 2027 09:00:00 +0000", "Cc": "<kim@example.com>",
		"Auto-Submitted": "auto-generated", "X-Auto-Response-Suppress": "OOF, AutoReply",
	} {
		if got := got.Header.Get(name); got != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
	for name, want := range map[string]mail.Address{"From": {Name: "Zoë via chief", Address: "chief@example.com"}, "Reply-To": m.ReplyTo} {
		if got, err := mail.ParseAddress(got.Header.Get(name)); err != nil || *got != want {
			t.Errorf("%s = %v, %v; want %v", name, got, err, want)
		}
	}
}

func TestTextNeverBecomesAHeader(t *testing.T) {
	pieces := []string{
		"\r\nBcc: x@example.com", "\n", "\r\n\r\n", "\"", `\`, "<x@example.com>", ",", ";", "(", " ", "é", "語", "a", "/",
		"=?utf-8?q?x=0A?=", strings.Repeat("w", 1100), strings.Repeat("語", 300),
	}
	f := newFixture(t, config.NoTLS)
	rng := rand.New(rand.NewPCG(5, 6))
	for range 150 {
		parts := []string{"a"}
		for range rng.IntN(6) {
			parts = append(parts, pieces[rng.IntN(len(pieces))])
		}
		text, m := strings.Join(parts, ""), note()
		m.Subject, m.OnBehalfOf, m.ReplyTo = text, text, mail.Address{Name: text, Address: "zoe@example.com"}
		m.Attachments = []smtp.Attachment{{Name: text + ".md", MIME: "text/plain" + pieces[0]}}
		got := f.roundTrip(t, m)
		from, _ := got.Header.AddressList("From")
		if got.Header.Get("Bcc") != "" || len(from) != 1 || from[0].Address != "chief@example.com" || got.Text != m.Text ||
			got.Subject != strings.Join(strings.Fields(text), " ") || !strings.HasSuffix(got.Attachments[0].Name, ".md") {
			t.Fatalf("%q arrived as %+v", text, got)
		}
	}
}

func TestUnsendableMailIsRefused(t *testing.T) {
	attach := func(size int) func(*smtp.Message) {
		return func(m *smtp.Message) { m.Attachments = []smtp.Attachment{{Name: "big", Data: make([]byte, size)}} }
	}
	for reason, spoil := range map[string]func(*smtp.Message){
		"not an email address": func(m *smtp.Message) { m.To = []string{"a@example.com\r\nRCPT TO:<b@example.com>"} },
		"no recipient":         func(m *smtp.Message) { m.To, m.Cc = nil, nil },
		"Message-ID":           func(m *smtp.Message) { m.ID = "a>\r\nBcc: <b" },
		"over 25 MB":           attach(19_000_000),
		"552":                  attach(fakesmtp.MaxBytes * 3 / 4),
	} {
		m := note()
		spoil(&m)
		expectFailure(t, newFixture(t, config.NoTLS).send(t.Context(), m), smtp.Refused, reason)
	}
}
