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

func TestANotificationKeepsWithinWhatSlackTakes(t *testing.T) {
	face := core.Face{Title: strings.Repeat("&", 200), Lines: []string{strings.Repeat("a", 1800) + ":"}, Quote: strings.Repeat("&", 5000)}
	for _, plain := range []string{"Two things:", strings.Repeat("Answers of the team:\n", 500)} {
		for _, m := range layout(ledger.Body{Plain: plain}, []ledger.Card{{Face: face}}, ledger.Progress{}) {
			if n := len([]rune(m.preview)); n > 4000 {
				t.Errorf("a notification has %d characters", n)
			}
		}
	}
}
