package letter_test

import (
	"strings"
	"testing"
)

const (
	wrote   = "On Mon, Jan 4, 2027 at 9:00\u202fAM chief <chief@example.com> wrote:"
	outlook = "From: chief <chief@example.com>\nSent: Monday, January 4, 2027 9:00 AM\nTo: Dana\nSubject: Report\n\nOLD"
)

// In these mails OLD marks what belongs in Quoted.
var quotings = []struct {
	name, raw, text string
	forwarded       bool
}{
	{"Gmail", plain("Go on.\n\n" + wrote + "\n\n> OLD\n>\n"), "Go on.", false},
	{"Gmail, wrapped", plain("Go on.\nOn Mon, Jan 4, 2027 at 9:00 AM chief <\nchief@example.com>\nwrote:\n> OLD"), "Go on.", false},
	{"a date just above", plain("On 5 Jan 2027, send it.\n" + wrote + "\n> OLD"), "On 5 Jan 2027, send it.", false},
	{"German", plain("Mehr.\n\nAm Mo., 4. Jan. 2027 um 09:00 Uhr schrieb chief <c@example.com>:\n> OLD"), "Mehr.", false},
	{"French", plain("Oui.\n\nLe lun. 4 janv. 2027 à 09:00, chief <c@example.com> a\nécrit\u00a0:\n> OLD"), "Oui.", false},
	{"Japanese", plain("はい\n\n2027年1月4日(月) 9:00 chief <c@example.com>:\n> OLD"), "はい", false},
	{"Russian", plain("Да\n\nпн, 4 янв. 2027 г. в 09:00, chief <c@example.com>:\n> OLD"), "Да", false},
	{"unmarked", plain("Go on.\n" + wrote + "\nOLD"), "Go on.", false},
	{"iPhone", plain("Go on.\n\nSent from my iPhone\n\n> " + wrote + "\n> \n> \uFEFFOLD"), "Go on.", false},
	{"Outlook", plain("Go on.\n\nGet Outlook for iOS<https://aka.ms/o0ukef>\n________________________________\n" + outlook), "Go on.", false},
	{"Outlook for Windows", plain("Go on.\n\n" + outlook), "Go on.", false},
	{"Outlook, plain", plain("Go on.\n-----Original Message-----\n" + outlook), "Go on.", false},
	{"Outlook, German", plain("Mehr.\n\nVon: chief\nGesendet: Montag\nAn: Dana\nBetreff: Bericht\n\nOLD"), "Mehr.", false},
	{"below", plain(wrote + "\n> OLD\n\nGo on.\n\n-- \nOLD"), "Go on.", false},
	{"between", plain(wrote + "\n> OLD 1\nYes.\n> OLD 2\n\nNo,\nnever.\n> OLD 3"), "Yes.\n\nNo,\nnever.", false},
	{"Gmail forward", plain("Sum up.\n\n---------- Forwarded message ---------\nFrom: Lee\n\nOLD"), "Sum up.", true},
	{"Apple forward", plain("Sum up.\n\n> Begin forwarded message:\n> \n> From: Lee\n> OLD"), "Sum up.", true},
	{"Outlook forward", "Subject: [EXT] FW: Report\n" + plain("Sum up.\n\n"+outlook), "Sum up.", true},
	{"attached forward", multi("mixed", plain("Sum up."), "Content-Type: message/rfc822\n\nFrom: l@example.com\n\nOLD"), "Sum up.", true},
	{"a quoted forward", plain("Go on.\n" + wrote + "\n> Look\n> Begin forwarded message:\n> OLD"), "Go on.", false},
	{"Gmail HTML", rich(`<div dir=ltr>Go <b>on</b>.<div><br></div><blockquote style="margin:0 0 0 40px;border:none">Indented</blockquote>` +
		`<div class=gmail_signature>OLD</div></div><br><div class=gmail_quote><div class=gmail_attr>On Mon, Jan 4, 2027 at 9:00 AM ` +
		`chief &lt;<a href="mailto:c@example.com">c@example.com</a>&gt; wrote:<br></div><blockquote class=gmail_quote>OLD</blockquote>` +
		`<div>And this.</div></div>`), "Go on.\n\nIndented\n\nAnd this.", false},
	{"Outlook HTML", rich(`<style>p{}</style><div>Go on.</div><div id=Signature>OLD</div><hr><div id=divRplyFwdMsg><b>From:</b> chief<br>` +
		"<b>Sent:</b>\nMonday<br><b>Subject:</b> Report</div><p>OLD"), "Go on.", false},
	{"Apple HTML", rich(`Go on.<br><div><br><blockquote type=cite><div>` + wrote + `</div><div>OLD</div></blockquote></div>`), "Go on.", false},
	{"typed in the signature", rich(`<div id=Signature>Go on.</div><blockquote>OLD</blockquote>`), "Go on.", false},
	{"lists and links", rich(`<p hidden style="display: none">x</p><ol><li><p>Read <a href="https://example.com/a">this</a><li>Sum` +
		`</ol><blockquote>OLD</blockquote>`), "1. Read this <https://example.com/a>\n2. Sum", false},
	{"a layout table", rich(`<table><tr><td><img src=x><td>Go on.</table><blockquote>OLD</blockquote>`), "Go on.", false},
	{"an empty plain version", multi("alternative", plain(" "), rich("Go on.<blockquote>OLD</blockquote>")), "Go on.", false},
}

func TestQuotationsAreSetApart(t *testing.T) {
	for _, tt := range quotings {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			l := parse(t, strings.ReplaceAll(from+tt.raw, "\n", lineEnd))
			if l.Text != tt.text || l.Forwarded != tt.forwarded || strings.Count(l.Quoted, "OLD") != strings.Count(tt.raw, "OLD") {
				t.Errorf("%s: text %q, quoted %q, forwarded %t", tt.name, l.Text, l.Quoted, l.Forwarded)
			}
		}
	}
}

func TestRequestsThatLookLikeQuotingStayWhole(t *testing.T) {
	for _, text := range []string{
		"Find a train.\nFrom: London\nTo: Paris\nDate: 5 May 2027",
		"Draft this:\nTo: lee@example.com\nSubject: Hello",
		"Keep orders\n>500 euros\n>= 3 items",
		"On Monday Lee wrote:\nship it",
		"Remind me on 5 Jan 2027 at 9:00 of what Lee wrote:\nship it",
		"On 5 Jan 2027 do this:\nship it",
		"First\n---\nSecond\n________________\nThird",
		"Sent from my office, the parcel is late. Chase it.",
	} {
		if l := parse(t, from+plain(text)); l.Text != text || l.Quoted != "" {
			t.Errorf("%q became %q", text, l.Text)
		}
	}
}

func TestAnAnswerBetweenQuotationsKeepsItsPlace(t *testing.T) {
	got := parse(t, from+plain("> one\n> two\n\nMore on this.\n\n> three")).Quoted
	if want := "> one\n> two\n[answered here: More on this.]\n> three"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
