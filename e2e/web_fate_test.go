package e2e

import (
	"regexp"
	"strings"
	"testing"
)

// draftThreeFates has the model draft a mail that goes, one that is refused, and one that is put off.
func draftThreeFates(w *world) {
	const mail = `{"to": ["%[1]s@elsewhere.example"], "subject": "For %[1]s", "markdown": "Ten.", "replaces": "none"}`
	w.smtp.Refuse("gone@elsewhere.example", 550)
	w.smtp.Refuse("busy@elsewhere.example", 451)
	w.script(call("send_email", mail, "fine"), call("send_email", mail, "gone"), call("send_email", mail, "busy"))
}

func TestApproveAllShowsTheFateOfEachDraftInTheBrowser(t *testing.T) {
	w := newWorld(t, withoutSlack)
	link, _ := w.printedLink()
	b := w.browse(link)
	draftThreeFates(w)
	b.enter("textarea", "mail them")
	b.sees(".card:last-child .primary", "Approve all")
	w.mails(0)

	b.press(".card button", "Approve all")
	b.sees(".card:last-child", "Approved 3 requests.")
	b.sees(".card:has(.status:not(.bad, .pending))", "Approved. Sent.")
	b.sees(".card .status.bad", "Not sent: ")
	b.sees(".card .status.pending", "Still trying: ")
	b.seesNo("#approvals", "")
	w.mails(1)

	w.smtp.Refuse("busy@elsewhere.example", 0)
	w.settle()
	b.seesNo(".card", "Still trying")
	w.mails(2)
}

func TestChatNamesEachRequestAndTellsItsFate(t *testing.T) {
	w := newWorld(t, withoutSlack)
	h := w.terminal()
	draftThreeFates(w)
	out, errs, _ := h.chat("mail them")
	lacks(t, out, "above that still wait")
	equal(t, "gaps between the cards", strings.Count(out, "\n\n"), 2)
	ids := regexp.MustCompile(`--approve (\w+)`).FindAllStringSubmatch(errs, -1)
	if len(ids) != 3 {
		t.Fatalf("want three requests in: %s", errs)
	}
	for i, fate := range []string{"\nSent.\n", "\nNot sent: ", "\nStill trying: "} {
		has(t, out, "│ Request "+ids[i][1])
		told, _, status := h.chat("", "--approve", ids[i][1])
		equal(t, "the exit status", status, []int{0, 1, 0}[i])
		has(t, told, "Approved: the mail", fate)
	}
}
