package e2e

import (
	"regexp"
	"testing"

	"chief/e2e/fakesmtp"
)

func TestChatFailsIfNobodyKnowsWhetherTheMessageWent(t *testing.T) {
	w := newWorld(t, withoutSlack)
	h := w.terminal()
	w.script(call("send_email", mailToBob, "Hello."))
	_, errs, _ := h.chat("mail him")
	id := regexp.MustCompile(`--approve (\w+)`).FindStringSubmatch(errs)
	if id == nil {
		t.Fatalf("want a request in: %s", errs)
	}
	w.smtp.FailNext(fakesmtp.DropAfterAccept)
	told, errs, status := h.chat("", "--approve", id[1])
	has(t, told, "I do not know whether it was sent.")
	has(t, errs, "not known to have gone out")
	equal(t, "the exit status", status, 1)
}
