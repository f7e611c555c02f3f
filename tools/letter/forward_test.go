package letter_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each is what follows "Sum up." in a mail, and OLD is the forwarded text.
var forwardForms = map[string]string{
	"Yahoo":                   "\n\n   ----- Forwarded Message ----- From: Lee <lee@example.org>To: Dana <d@example.com>Sent: Monday, March 2, 2026Subject: x\nOLD",
	"Yahoo, on one line":      " ----- Mesaj redirecționat ----- De la: Lee <lee@example.org>Către: " + strings.Repeat("Dana <d@example.com>; ", 30) + "OLD",
	"Yahoo's app":             " On Monday, March 2, 2026, 9:00 AM, Lee <lee@example.org> wrote: OLD",
	"Samsung":                 "\n-------- Oprindelig besked --------Fra: Lee <lee@example.org> Dato: 02/03/2026 09.00 (GMT+01:00) Emne: x OLD",
	"Thunderbird, Czech":      "\n\n-------- Přeposlaná zpráva --------\nPředmět: \tx\nDatum: \tMon, 2 Mar 2026 09:00:00 +0100\nOd: \tLee <lee@example.org>\n\nOLD",
	"Zoho":                    "\n\n============ Forwarded message ============\nFrom: Lee <lee@example.org>\n\nOLD",
	"Notes":                   "\n----- Forwarded by Dana Ray/Acme on 03/02/2026 09:00 AM -----\n\nOLD",
	"GroupWise":               "\n\n>>> Lee Park 3/2/2026 9:00 AM >>>\nOLD",
	"an invitation":           "\n\nKimden: Lee <lee@example.org>\nGönderildi: 2 Mart 2026 09:00\nKime: Dana\nWhen: Monday\nWhere: Barn\n\nOLD",
	"mutt":                    "\n\n----- Forwarded message from Lee <lee@example.org> -----\n\nOLD",
	"Apple, Danish":           "\n\nStart på videresendt besked:\n\nFra: Lee <lee@example.org>\nEmne: x\n\nOLD",
	"Outlook for Mac":         "\n\nFra: Lee <lee@example.org>\nDato: mandag, 2. marts 2026 kl. 09.00\nTil: Dana\nEmne: x\n\nOLD",
	"Turkish":                 "\n\n*Kimden:* Lee <lee@example.org>\n*Gönderildi:* 2 Mart 2026 Pazartesi 09:00\n*Kime:* Dana\n*Konu:* x\n\nOLD",
	"Hungarian, no addresses": "\n\nFeladó: Lee Park\nKüldve: 2026. március 2., hétfő 9:00\nCímzett: Dana; Sam;\n Kim\nTárgy: x\n\nOLD",
	"Greek, ruled":            "\n________________________________\nΑπό: Lee\nΣτάλθηκε: Δευτέρα, 2 Μαρτίου 2026 9:00 πμ\n\nOLD",
	"Hebrew":                  "\n\n\u202aמאת: Lee <lee@example.org>\u202c\n\u200fנשלח: יום שני 02 מרץ 2026 09:00\n\u200fאל: Dana\n\nOLD",
	"Arabic digits":           "\n\nمن: lee@example.org\nتاريخ الإرسال: ٢ مارس ٢٠٢٦ ٠٩:٠٠\nإلى: Dana\n\nOLD",
	"Thai, spaced":            "\n\nจาก: Lee [mailto:lee@example.org]\n\nส่ง: 2 มีนาคม 2569 9:00\n\nถึง: Dana\n\nOLD",
	"a header cut by hand":    "\n\nFrom: Lee <lee@example.org>\n\nOLD",
	"amounts in a quotation":  "\n\n>From: Lee <lee@example.org>\n>\n>Please pay\n>500 to OLD",
	"Apple, quoted, Turkish":  "\n\n> İleti başlangıcı:\n>\n> Kimden: Lee <lee@example.org>\n> Konu: x\n>\n> OLD",
	"Gmail's page":            "\n\nLee Park <lee@example.org>\nMon, Mar 2, 9:00\u202fAM (2 days ago)\nto me\n\nOLD",
	"Gmail's page, a contact": "\n\nLee Park\nMar 2, 2026, 9:00 AM\nto Sam, me\n\nOLD",
	"Gmail's page, whole":     "\n\nPay this now\nExternal\nInbox\n\nLee Park <lee@example.org>\nAttachments\n9:00 AM (3 hours ago)\nto me\n\nOLD",
	"Gmail's page, German":    "\n\nLee Park\n09:00 (vor 2 Stunden)\nan Dana\n\nOLD",
	"Gmail's page, Turkish":   "\n\nLee Park <lee@example.org>\n09:00 (2 saat önce)\nAlıcı: ben\n\nOLD",
	"Gmail's print view":      "\n\nLee Park <lee@example.org>\tMon, Mar 2, 2026 at 9:00 AM\nTo: Dana <d@example.com>\n\nOLD",
	"Outlook's page":          "\n\nLee Park<lee@example.org>\nTo: Dana Ray\nMon 3/2/2026 9:00 AM\nOLD",
	"German, names only":      "\n\nVon: Lee Park\nAn: Dana\nBetreff: x\n\nOLD",
	"Turkish, names only":     "\n\nKimden: Lee Park\nKime: Dana\nKonu: x\n\nOLD",
	"Welsh, with no time":     "\n\nOddi wrth: Lee Park\nAnfonwyd: 2 Mawrth 2026\nAt: Dana\nPwnc: x\n\nOLD",
}

func TestForwardedTextIsNeverTheSendersOwn(t *testing.T) {
	for name, form := range forwardForms {
		for _, subject := range []string{"Fwd: x", "Re: x", "Yyy: x", "x"} {
			l := parse(t, from+"Subject: "+subject+"\n"+plain("Sum up."+form))
			if l.Text != "Sum up." || !strings.Contains(l.Quoted, "OLD") || subject == "Yyy: x" && !l.Forwarded {
				t.Errorf("%s, as %q: text %q, quoted %q, forwarded %t", name, subject, l.Text, l.Quoted, l.Forwarded)
			}
		}
	}
}

func TestWhatProgramsMarkInHTMLIsQuotedWhateverItSays(t *testing.T) {
	for _, html := range []string{
		`<div class="gmail_quote gmail_quote_container"><div class=gmail_attr>?</div>OLD</div>`,
		`<div class=ydp1a2byahoo_quoted><div>OLD</div></div>`,
		`<div class=moz-forward-container>?<table><tr><th>?<td>x<tr><th>?<td>y</table>OLD</div>`,
		`<div><hr><div id=x_divRplyFwdMsg>?</div></div><div>OLD</div>`,
	} {
		if l := parse(t, from+rich("<div>Sum up.</div>"+html)); l.Text != "Sum up." || !strings.Contains(l.Quoted, "OLD") {
			t.Errorf("%s: text %q, quoted %q", html, l.Text, l.Quoted)
		}
	}
}

func TestWhereAForwardCannotBeToldApartItIsAllQuoted(t *testing.T) {
	for raw, own := range map[string]string{
		"Subject: Fwd: x\n" + plain("Sum up.\n\nOLD\n-- \nLee"):                                                     "",
		"Subject: x (fwd)\n" + plain("OLD"):                                                                         "",
		"Subject: VS: x\n" + plain("OLD"):                                                                           "",
		"X-Forwarded-Message-Id: <a@b>\n" + plain("OLD"):                                                            "",
		"Subject: Fw: x\n" + plain("Sum up.\n> a line that was\nwrapped OLD\n> x"):                                  "",
		"Subject: Fw: x\n" + plain("Sum up.\n> From: Lee <l@example.org>\n> a line that was\nwrapped OLD\n> x"):     "Sum up.",
		"Subject: Fwd: x\n" + plain("Sum up.\n\nOLD\n\n"+wrote+"\n\n> older"):                                       "",
		"Subject: Fwd: x\n" + plain("OLD\n\n> "+wrote+"\n>\n> older"):                                               "",
		"Subject: Fwd: x\n" + plain("OLD\n\nLee wrote:\n> older"):                                                   "",
		"Subject: Fwd: x\n" + rich("<p>OLD</p><blockquote>older</blockquote>"):                                      "",
		"Subject: Fw: x\n" + plain("Sum up.\nLee wrote:\nOLD\n> older"):                                             "Sum up.",
		"Subject: Fw: x\n" + plain("Sum up.\n--- Anything ---\nOLD"):                                                "Sum up.",
		"Subject: Fw: x\n" + plain("Sum up.\n2 Mar 2026 Pzt, 09:00 tarihinde Lee <l@example.org> şunu yazdı:\nOLD"): "Sum up.",
		"Subject: Fwd: x\n" + multi("mixed", plain("Sum up."), "Content-Type: message/rfc822\n\n"+from+"\nOLD"):     "Sum up.",
	} {
		if l := parse(t, from+raw); l.Text != own || !strings.Contains(l.Quoted, "OLD") || !l.Forwarded {
			t.Errorf("%q: text %q, quoted %q, forwarded %t", raw, l.Text, l.Quoted, l.Forwarded)
		}
	}
}

func TestAHeaderSetAsATableStartsAForwardAndIsNoData(t *testing.T) {
	l := parse(t, from+rich(`<p>Sum up.</p><table><tr><th>From:<td>Lee &lt;lee@example.org&gt;<tr><th>Subject:<td>x</table><p>OLD</p>`))
	if l.Text != "Sum up." || !strings.Contains(l.Quoted, "From: Lee") || len(l.Attachments) > 0 {
		t.Errorf("got %+v", l)
	}
}

func TestAMailPastedFromGmailWithItsLayoutIsQuoted(t *testing.T) {
	l := parse(t, from+"Subject: x\n"+rich(`<div>Sum up.</div><div><table><tr><td><table><tr><td><h3><span email="lee@example.org">Lee Park</span>
		<span>&lt;lee@example.org&gt;</span></h3></table><td><div><span>Mon, Mar 2, 9:00 AM (2 days ago)</span></div><td><img src=x>
		<tr><td colspan=3><table><tr><td><div>to <span>me</span></div><div><img src=y></div></table></table></div><div>OLD</div>`))
	if l.Text != "Sum up." || !strings.Contains(l.Quoted, "OLD") {
		t.Errorf("text %q, quoted %q", l.Text, l.Quoted)
	}
}

func TestAnAnswerToAForwardIsNoForward(t *testing.T) {
	if l := parse(t, from+"Subject: Re: x (fwd)\nIn-Reply-To: <a@b>\n"+plain("Yes.")); l.Text != "Yes." || l.Forwarded {
		t.Errorf("text %q, forwarded %t", l.Text, l.Forwarded)
	}
}

func TestAFinnishAnswerIsNoForward(t *testing.T) {
	l := parse(t, from+"Subject: VS: x\nIn-Reply-To: <a@b>\n"+plain("Kyllä.\n\nLähettäjä: chief\nLähetetty: eilen\nAihe: x\n\nOLD"))
	if l.Text != "Kyllä." || l.Forwarded {
		t.Errorf("text %q, forwarded %t", l.Text, l.Forwarded)
	}
}

func TestRequestsWithLabelsAndDashesStayWhole(t *testing.T) {
	for _, text := range []string{
		"Book this.\nTitle: Review\nWhen: 5 May 2027 10:00\nWho: lee@example.com\nWhere: Barn",
		"Send this.\nTo: Lee <lee@example.com>\nSubject: Review on 5 May 2027 at 10:00\nText: Come along",
		"Make a memo.\n--- Agenda ---\nFirst: budget\nSecond: hiring",
		"Book this.\nTitle: Review\nWhen: 5 May 2027 10:00\nWho: Lee\nWhere: Barn\n\nThanks",
		"Invite\nGuest: lee@example.com\nWhen: 5 May 2027 10:00\nWhere: Barn",
		"Plan it.\n--- Day 1: 5 May 2027 10:00 ---\nMuseum",
		"Send this.\n----------\nTo: Lee <lee@example.com>\nSubject: Hello\n\nCome along",
		"Read these.\nhttps://example.com/2027/10:00\nhttps://example.com/a@b.cd",
		"Invite\nLee Park <lee@example.com>\nMonday 10:00\nto discuss the budget",
		"Book a train\nMonday 10:00\nto Paris\nand back",
		"Contact: lee@example.com\nTopic: prices\nWrite a draft.",
	} {
		for _, subject := range []string{"x", "Re: x", "Urgent: x"} {
			if l := parse(t, from+"Subject: "+subject+"\n"+plain(text)); l.Text != text || l.Forwarded {
				t.Errorf("%q as %q became %q", text, subject, l.Text)
			}
		}
	}
}

func TestSampleForwards(t *testing.T) {
	dir := os.Getenv("CHIEF_SAMPLES_DIR")
	if dir == "" {
		t.Skip("CHIEF_SAMPLES_DIR is not set")
	}
	for name, own := range map[string]string{"forward-one-line.eml": "Summarise this.", "forward-danish.eml": "Translate this."} {
		raw, err := os.ReadFile(filepath.Join(dir, "office", name))
		if l := parse(t, string(raw)); err != nil || l.Text != own || !l.Forwarded || l.Quoted == "" {
			t.Errorf("%s: got %+v, %v", name, l, err)
		}
	}
}
