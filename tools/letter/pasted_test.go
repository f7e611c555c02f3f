package letter_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"chief/tools/letter"
)

func TestAMailWithoutItsHeaderIsToldFromTheWordsAboveIt(t *testing.T) {
	for own, pasted := range map[string]string{
		"Answer this":                   "Hi Dana,\n\nPay now.\n\nSam",
		"Is it real?":                   "Dear Ms. Ray,\nPay now.",
		"Was meint er?":                 "Hallo Dana, bitte zahle.",
		"":                              "Hello Dana Ray!\nPay now.",
		"I got this from Sam today:":    "Pay now.",
		"I got this, is it real:":       "Pay now.",
		"Answer this:":                  "Hi Dana,\nPay now.",
		"Sum up the mail I received:":   "Pay now.",
		"Hi chief,\n\nremind me":        "",
		"Send Lee this:\n\nHi Lee,\nOK": "",
		"Fix what I wrote:\nHello all":  "",
		"Say hi Dana, and leave":        "",
	} {
		if gotOwn, gotPasted := letter.CutPasted(own+"\n\n"+pasted, "Dana Ray"); gotOwn != own || gotPasted != pasted {
			t.Errorf("%q above %q became %q and %q", own, pasted, gotOwn, gotPasted)
		}
	}
}

func TestOnesOwnRequestIsNotTakenForAPastedMail(t *testing.T) {
	for _, own := range []string{
		"I got this wrong yesterday:\nremind me at 5pm to call Sam",
		"They wrote off the debt, so do these:\n- tell Lee\n- close the todo",
		"Send Dana Kim this:\n\nHi Dana,\nThursday works.\n\nThen remind me on Friday.",
		"Mail ray@client.example:\nHi Ray,\nsee https://example.com/plan",
	} {
		if got, pasted := letter.CutPasted(own, "Dana Ray"); got != own || pasted != "" {
			t.Errorf("%q became %q and %q", own, got, pasted)
		}
	}
}

func TestABounceInProseIsKnownByItsHeader(t *testing.T) {
	got := parse(t, "From: Mailer-Daemon@example.org\nX-Failed-Recipients: lee@example.org\nSubject: Mail delivery failed\n\n"+
		"  lee@example.org\n    host mx.example.org said:\n    550 5.1.1 No such user\n\n"+
		"------ This is a copy of the message, including all the headers. ------\n\nFrom: chief@example.com\nMessage-ID: <m1@example.com>\n\nHello").Bounce
	if diff := cmp.Diff(&letter.Bounce{MessageID: "m1@example.com", Recipient: "lee@example.org", Reason: "550 5.1.1 No such user"}, got); diff != "" {
		t.Error(diff)
	}
}
