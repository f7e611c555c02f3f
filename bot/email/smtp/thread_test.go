package smtp_test

import (
	"fmt"
	"strings"
	"testing"

	"chief/bot/email/smtp"
	"chief/config"
)

func TestMailNamesItsThread(t *testing.T) {
	var long []string
	for i := range 200 {
		long = append(long, fmt.Sprintf("%d@example.org", i))
	}
	for _, tt := range []struct {
		parent                string
		references            []string
		inReplyTo, want, kind string
	}{
		{"", nil, "", "<n1@example.com>", "auto-generated"},
		{"b@x", []string{"<a@x>", "b@x", "a@x"}, "<b@x>", "<a@x> <b@x> <n1@example.com>", "auto-replied"},
		{"b@x>\r\nBcc: e@x", []string{"a b@x", "é@x", strings.Repeat("a", 1000)}, "", "<n1@example.com>", "auto-replied"},
		{"b@x", long, "<b@x>", "<0@example.org> <" + strings.Join(long[183:], "> <") + "> <b@x> <n1@example.com>", "auto-replied"},
	} {
		f, m := newFixture(t, config.NoTLS), note()
		m.InReplyTo, m.References, m.Replied = tt.parent, tt.references, tt.parent != ""
		if err := smtp.New(f.cfg, nil).Send(t.Context(), m, proceed); err != nil {
			t.Fatal(err)
		}
		h := f.Mails()[0].Header
		if h.Get("In-Reply-To") != tt.inReplyTo || h.Get("References") != tt.want || h.Get("Auto-Submitted") != tt.kind {
			t.Errorf("%q: got %q", tt.parent, h)
		}
	}
}
