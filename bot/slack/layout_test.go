package slack

import (
	"strings"
	"testing"

	"chief/core"
	"chief/storage/ledger"
)

func TestANotificationGoesOnPastALeadIn(t *testing.T) {
	cards := []ledger.Card{{Face: core.Face{Title: "Ana asks"}}}
	for text, goesOn := range map[string]bool{"2 things from your colleagues:": true, "Done.": false} {
		if got := layout(ledger.Body{Plain: text}, cards, ledger.Progress{})[0].preview; strings.Contains(got, "Ana asks") != goesOn {
			t.Errorf("after %q the notification is %q", text, got)
		}
	}
}
