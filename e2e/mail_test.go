package e2e

import (
	"testing"
	"time"

	"chief/e2e/fakesmtp"
)

const mailToMe = `{"subject": "Notes", "markdown": "The notes."}`

func TestMailThatSurelyFailedIsRetriedAndArrivesOnce(t *testing.T) {
	w := newWorld(t)
	for _, fault := range []fakesmtp.Fault{fakesmtp.BusyGreeting, fakesmtp.DropBeforeDot, fakesmtp.DeferData, fakesmtp.DropAtQuit} {
		w.smtp.FailNext(fault)
	}
	card, _ := w.use(ana, "send_email", mailToBob, "Hello.")
	w.exactly(0, w.click(ana, card, "Approve"))
	w.mails(1)
}

func TestAfterAnUnknownOutcomeOwnMailIsResentUnderTheSameID(t *testing.T) {
	w := newWorld(t)
	w.smtp.FailNext(fakesmtp.DropAfterAccept)
	w.use(ana, "send_email", mailToMe)
	mails := w.mails(2)
	equal(t, "Message-ID", mails[1].Header.Get("Message-ID"), mails[0].Header.Get("Message-ID"))
}

func TestAfterAnUnknownOutcomeMailToOthersIsNeverResent(t *testing.T) {
	w := newWorld(t)
	card, _ := w.use(ana, "send_email", mailToBob, "Hello.")
	w.smtp.FailNext(fakesmtp.DropAfterAccept)
	has(t, w.only(w.click(ana, card, "Approve")).Text, "I do not know whether “Offer” reached bob@client.example", "not sent it again")
	w.restart()
	w.travel("2027-01-06 09:00")
	w.mails(1)
}

func TestARefusedMailComesBackToItsOwnerWithTheReason(t *testing.T) {
	w := newWorld(t)
	w.smtp.Refuse(ana.Email, 550)
	w.script(call("send_email", mailToMe))
	w.write(ana, "", "", "mail me")
	w.exactly(2, w.news())
	has(t, transcript(w.slack.Posts()), "could not deliver “Notes” to your mailbox", "550 5.0.0", "The notes.")
	lacks(t, transcript(w.slack.Posts()), "Sending…", "Sent.")
}

func TestMailThatKeepsBeingDeferredIsGivenUpAfterAnHour(t *testing.T) {
	w := newWorld(t)
	w.smtp.Refuse(ana.Email, 451)
	w.use(ana, "send_email", mailToMe)
	w.settleWithin(2 * time.Hour)
	notice := w.only(w.unread())
	has(t, notice.Text, "could not deliver", "451 4.0.0")
	equal(t, "hours waited", notice.Posted.Sub(epoch).Round(10*time.Minute), time.Hour)
}

func TestAWrongMailPasswordIsNamed(t *testing.T) {
	w := newWorld(t, settings{"SMTP_PASSWORD": "not-the-password"})
	w.command(ana, "remind by email in 1 hour to pay *rent* &lt;b&gt;")
	notice := w.only(w.travel("2027-01-05 10:00"))
	has(t, notice.Text, "SMTP_PASSWORD", "pay *rent* <b>")
	lacks(t, notice.Text, "not-the-password")
}

func TestAMailedReminderKeepsItsWords(t *testing.T) {
	w := newWorld(t)
	w.command(ana, "remind by email in 1 hour to pay *rent* &lt;b&gt; at <https://example.org/a_b_c>")
	w.exactly(0, w.travel("2027-01-05 10:00"))
	mail := w.mails(1)[0]
	has(t, mail.Text, "pay *rent* <b> at https://example.org/a_b_c")
	has(t, mail.HTML, "pay *rent* &lt;b&gt;", `href="https://example.org/a_b_c"`)
}
