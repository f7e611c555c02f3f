package letter_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/mail"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"chief/e2e/fakeimap"
	"chief/tools/letter"
)

const from = "From: Dana <dana@example.com>\n"

func parse(t *testing.T, raw string, servers ...string) letter.Letter {
	t.Helper()
	l, err := letter.Parse([]byte(raw), servers...)
	if err != nil {
		t.Fatalf("%q: %v", raw, err)
	}
	return l
}

// multi returns a multipart's Content-Type line and body.
func multi(kind string, parts ...string) string {
	boundary := fmt.Sprint(kind, len(strings.Join(parts, "")))
	return fmt.Sprintf("Content-Type: multipart/%s; boundary=%s\n\n--%[2]s\n%s\n--%[2]s--\n",
		kind, boundary, strings.Join(parts, "\n--"+boundary+"\n"))
}

func plain(text string) string { return "Content-Type: text/plain; charset=utf-8\n\n" + text }

func rich(html string) string { return "Content-Type: text/html; charset=utf-8\n\n" + html }

func names(l letter.Letter) string {
	var all []string
	for _, file := range l.Attachments {
		all = append(all, file.Name)
	}
	return strings.Join(all, ",")
}

func TestAReplyIsTakenApart(t *testing.T) {
	raw := fakeimap.Incoming{
		From: "Zoë <zoe@example.org>", To: "chief+t@example.com", Subject: "Re: Bericht für März", MessageID: "3@example.org",
		Thread: []string{"1@example.com", "2@example.com"}, Text: "More on 2.\n\n> Report", Verified: true,
		Attachments: []fakeimap.Attachment{{Name: "März.csv", MIME: "text/csv", Data: []byte("a\xe4,b\r\n")}},
		Headers:     []string{"Cc: Lee <lee@example.com>"},
	}.Raw()
	got := parse(t, string(raw), fakeimap.AuthServer)
	if time.Since(got.Date).Abs() > time.Hour {
		t.Errorf("Date = %v", got.Date)
	}
	want := letter.Letter{
		Key: "3@example.org", MessageID: "3@example.org", From: mail.Address{Name: "Zoë", Address: "zoe@example.org"},
		To: []string{"chief+t@example.com", "lee@example.com"}, Subject: "Re: Bericht für März", Date: got.Date,
		Thread: []string{"1@example.com", "2@example.com"}, Text: "More on 2.", Quoted: "> Report", Verified: true,
		Attachments: []letter.Attachment{{Name: "März.csv", MIME: "text/csv", Data: []byte("a\xe4,b\r\n")}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	header, _, _ := strings.Cut(string(raw), "\r\n\r\n")
	want.Text, want.Quoted, want.Attachments = "", "", nil
	if diff := cmp.Diff(want, parse(t, header+"\r\n\r\n", fakeimap.AuthServer)); diff != "" {
		t.Errorf("the header alone:\n%s", diff)
	}
}

func TestKeyWithoutAMessageIDIgnoresTheRoute(t *testing.T) {
	one, copied, other := parse(t, from+"\nHi"), parse(t, "Received: by x\n"+from+"\nHi"), parse(t, from+"\nHo")
	if one.Key == "" || one.Key != copied.Key || one.Key == other.Key {
		t.Errorf("keys: %q, %q, %q", one.Key, copied.Key, other.Key)
	}
}

func TestWhatIsNotAMailIsRefusedWithoutQuotingIt(t *testing.T) {
	for _, raw := range []string{"", "SECRET\n", "From: a@example.com\rTo: SECRET\r\rHi"} {
		if _, err := letter.Parse([]byte(raw)); err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v", raw, err)
		}
	}
}

func TestAnyCharsetIsRead(t *testing.T) {
	for raw, want := range map[string]string{
		"Content-Type: text/plain; charset=ISO-8859-1\nContent-Transfer-Encoding: Quoted-Printable\n\n=80 f=\n=FCr": "€ für",
		"Content-Type: text/plain; charset=\"koi8-r\"\n\n\xc4\xc1":                                                  "да",
		"Content-Type: text/plain; charset=iso-2022-jp\n\n\x1b$BF|K\\\x1b(B":                                        "日本",
		"Content-Type: text/html; charset=gb2312\n\n<p>\xd6\xd0\xce\xc4":                                            "中文",
		"Content-Type: text/plain; charset=ks_c_5601-1987\n\n\xc7\xd1":                                              "한",
		"Content-Type: text/plain; charset=utf-16\nContent-Transfer-Encoding: base64\n\n//5o AOkA\n":                "hé",
		"Content-Type: text/plain; charset=us-ascii\n\nfür":                                                         "für",
		"Content-Type: text/plain; charset=unknown-8bit\n\nf\xfcr\x00":                                              "für",
		"Content-Type: text/plain; format=flowed; delsp=yes\n\nwee \nkly  \nreport":                                 "weekly report",
		"\n" + strings.Repeat("a", 2000) + "ü":                                                                      strings.Repeat("a", 2000) + "ü",
	} {
		if got := parse(t, from+raw).Text; got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
	l := parse(t, "From: =?windows-1251?B?xOA=?= <d@example.com>\nSubject: f\xfcr =?koi8-r?Q?=C4=C1=0D=0Ax?=\n\n")
	if l.From.Name != "Да" || l.Subject != "für да x" {
		t.Errorf("got %q and %q", l.From.Name, l.Subject)
	}
}

func TestAutomaticMailIsMarked(t *testing.T) {
	for header, want := range map[string]bool{
		from: false,
		from + "Auto-Submitted: No (a person); x=y\n":           false,
		from + "Return-Path: <dana@example.com>\n":              false,
		"From: bruno.reply@example.com\n":                       false,
		from + "Auto-Submitted: Auto-Replied\n":                 true,
		from + "Auto-Submitted: no\nAuto-Submitted: whatever\n": true,
		from + "Precedence: Bulk\n":                             true,
		from + "List-ID: <team.example.com>\n":                  true,
		from + "X-Autoreply: yes\n":                             true,
		from + "Return-Path: <>\n":                              true,
		from + "Content-Type: multipart/report; boundary=b\n":   true,
		"From: MAILER-DAEMON@example.com\n":                     true,
		"From: calendar-no-reply@example.com\n":                 true,
		"From: DoNotReply@example.com\n":                        true,
	} {
		if got := parse(t, header+"\nHi").Automatic; got != want {
			t.Errorf("%q: Automatic = %t", header, got)
		}
	}
}

func TestOnlyAFinalFailureIsABounce(t *testing.T) {
	raw := string(fakeimap.Bounce("chief@example.com", "lee@example.org", "m1@example.com"))
	l := parse(t, raw)
	want := &letter.Bounce{MessageID: "m1@example.com", Recipient: "lee@example.org", Reason: "550 5.1.1 No such user"}
	if diff := cmp.Diff(want, l.Bounce); diff != "" || !l.Automatic || l.Forwarded || l.Damaged {
		t.Errorf("%+v\n%s", l, diff)
	}
	for _, other := range []string{
		strings.Replace(raw, "Action: failed", "Action: delayed", 1),
		from + multi("mixed", plain("Why?"), "Content-Type: message/rfc822\n\n"+raw),
	} {
		if got := parse(t, other).Bounce; got != nil {
			t.Errorf("got %+v from %q", got, other)
		}
	}
}

func TestFilesAndTablesStayOutOfTheText(t *testing.T) {
	const (
		rows  = "name,pay\nSECRET,1"
		table = "<table><tr><td>name<td>pay<tr><td>SECRET<td>1</table>"
	)
	both := multi("alternative", plain("Sum it\nname pay\nSECRET 1"), rich("Sum it"+table))
	beside := func(header string) string { return multi("mixed", plain("Sum it"), header+"\n\n"+rows) }
	for _, tt := range []struct{ raw, files string }{
		{beside("Content-Type: text/csv"), "attachment-1.csv"},
		{beside("Content-Type: text/plain\nContent-Disposition: inline; filename=\"..\\\\a/pay.csv\""), "pay.csv"},
		{beside("Content-Type: text/plain; name=my pay.csv"), "my pay.csv"},
		{beside("Content-Disposition: inline; filename*=iso-8859-1''M%E4rz.csv"), "März.csv"},
		{beside("Content-Type: application/vnd.ms-excel; name=\"=?utf-8?Q?M=C3=A4rz.csv?=\""), "März.csv"},
		{beside("Content-Disposition: attachment"), "attachment-1.txt"},
		{both, "table-1.csv"},
		{strings.Replace(beside("Content-Type: text/csv"), "\n", "\r\n", 3), "attachment-1.csv"},
		{multi("mixed", plain("Sum it"), "Content-Type: message/rfc822\n\n"+from+both), "table-1.csv"},
		{multi("mixed", plain("Sum it"), "Content-Type: application/octet-stream; name=a.EML\n\n"+from+beside("Content-Type: text/csv")), "attachment-1.csv"},
		{multi("alternative", plain("Sum it"), multi("mixed", rich("Sum it"), "Content-Type: text/csv; name=a.csv\n\n"+rows)), "a.csv"},
		{rich("Sum it<table role=presentation><tr><td>" + table + "</table>"), "table-1.csv"},
		{rich("Sum it<blockquote>" + table + "</blockquote>"), "table-1.csv"},
		{rich("Sum it<table><tr><td>SECRET<tr><td>2<tr><td>3</table>"), "table-1.csv"},
		{rich("Sum it<table><tr><td class=xl65>SECRET<td>2</table>"), "table-1.csv"},
		{rich("Sum it<table><tr><th>name<th>pay<tr><td>SECRET<td><table><tr><td>1</table></table>"), "table-1.csv"},
	} {
		l := parse(t, from+tt.raw)
		if !strings.HasPrefix(l.Text, "Sum it") || strings.Contains(l.Text+l.Quoted, "SECRET") || names(l) != tt.files ||
			!strings.Contains(string(l.Attachments[0].Data), "SECRET") || l.Damaged {
			t.Errorf("%q: got %+v", tt.raw, l)
		}
	}
}

func TestTablesKeepTheirShape(t *testing.T) {
	l := parse(t, from+rich(`Sum<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>1,5<td><p>x</p><p>"y"</p><td>&nbsp;<tr><td>z</table>`+
		`<blockquote><table><tr><th>c<tr><td>2</table></blockquote>`))
	want := []letter.Attachment{
		{Name: "table-1.csv", MIME: "text/csv", Data: []byte("a,,b\n\"1,5\",\"x \"\"y\"\"\",\n,z,\n")},
		{Name: "table-2.csv", MIME: "text/csv", Data: []byte("c\n2\n"), Quoted: true},
	}
	if diff := cmp.Diff(want, l.Attachments); diff != "" || l.Text != "Sum\n[table: table-1.csv]" {
		t.Errorf("%q\n%s", l.Text, diff)
	}
}

func TestOnlySmallEmbeddedImagesAreDropped(t *testing.T) {
	image := func(name, header string, size int) string {
		return "Content-Type: image/png; name=" + name + "\nContent-Transfer-Encoding: base64\n" + header + "\n" +
			base64.StdEncoding.EncodeToString(make([]byte, size))
	}
	l := parse(t, from+multi("mixed",
		multi("related", rich("Hi"), image("logo", "Content-ID: <a>\n", 3000), image("screenshot", "Content-ID: <b>\n", 60000)),
		image("icon", "Content-ID: <c>\nContent-Disposition: attachment\n", 300),
		"Content-Type: application/pkcs7-signature; name=smime.p7s\n\nx"))
	if got := names(l); got != "screenshot,icon" {
		t.Errorf("kept %s", got)
	}
}

func TestWhatCannotBeReadWholeIsLeftOutAndSaidSo(t *testing.T) {
	beforeLastRow, _, _ := strings.Cut(multi("mixed", plain("Hi"), "Content-Type: text/csv\n\nSECRET,1\nb,2"), "b,2")
	deep := "Content-Type: text/csv\n\nSECRET"
	for range 20 {
		deep = multi("mixed", deep)
	}
	for name, raw := range map[string]string{
		"cut off":    beforeLastRow,
		"bad base64": multi("mixed", plain("Hi"), "Content-Type: text/csv\nContent-Transfer-Encoding: base64\n\nYWJj*"),
		"deep parts": deep,
		"many parts": multi("mixed", slices.Repeat([]string{plain("Hi")}, 300)...),
		"deep HTML":  multi("alternative", plain("SECRET"), rich(strings.Repeat("<div>", 1000)+"<table>")),
		"long HTML":  multi("alternative", plain("SECRET"), rich(strings.Repeat("x", 5<<20))),
		"vast table": rich("<table><tr><th colspan=999999>SECRET<tr><td>1<tr><td>2</table>"),
	} {
		if l := parse(t, from+raw); !l.Damaged || len(l.Attachments) > 0 || strings.Contains(l.Text, "SECRET") {
			t.Errorf("%s: damaged %t, files %q, text %.20q", name, l.Damaged, names(l), l.Text)
		}
	}
}

func TestUnclosedFormattingIsNotMultiplied(t *testing.T) {
	link := `<div><a href="https://example.com/` + strings.Repeat("a", 1000) + `">x</div>`
	if text := parse(t, from+rich(link+strings.Repeat("<p>x", 1000))).Text; len(text) > 4000 {
		t.Errorf("5 kB of HTML became %d bytes of text", len(text))
	}
}

func TestAnyFileArrivesByteForByte(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		data := make([]byte, 1+rng.IntN(300))
		for i := range data {
			data[i] = byte(rng.UintN(256))
		}
		raw := fakeimap.Incoming{
			From: "a@example.com", To: "b@example.com", Text: "Hi",
			Attachments: []fakeimap.Attachment{{Name: "a.csv", MIME: "text/plain; charset=us-ascii", Data: data}},
		}.Raw()
		if l := parse(t, string(raw)); l.Text != "Hi" || len(l.Attachments) != 1 || !slices.Equal(l.Attachments[0].Data, data) {
			t.Fatalf("%x came back as %+v", data, l)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fakeimap.Bounce("a@example.com", "b@example.com", "c@example.com"))
	f.Add(fakeimap.Incoming{From: "a@example.com", To: "b@example.com", Text: "Hi\n-- \nA", Verified: true}.Raw())
	f.Add([]byte(from + rich("<ol><li><p>a</ol><table><tr><th rowspan=2>a<td>b<tr><td>c</table><svg><table><tr><th>")))
	for _, tt := range quotings {
		f.Add([]byte(from + tt.raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		if saved, _ := letter.Open(raw); !utf8.ValidString(saved.Quoted) {
			t.Errorf("unclean: %+v", saved)
		}
		l, err := letter.Parse(raw, fakeimap.AuthServer)
		if err != nil {
			return
		}
		text := l.Key + l.Subject + l.From.Name + l.Text + l.Quoted + names(l)
		if l.Key == "" || !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\r") || strings.ContainsAny(names(l), `/\`) {
			t.Errorf("unclean: %+v", l)
		}
		if l.Verified && (l.From.Address == "" || !strings.Contains(strings.ToLower(string(raw)), "pass")) {
			t.Errorf("verified: %+v", l)
		}
	})
}
