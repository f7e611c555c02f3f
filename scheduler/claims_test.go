package scheduler

import (
	"testing"

	"chief/bot"
)

func TestPromisesAreToldFromOtherTalkOfReminders(t *testing.T) {
	for text, want := range map[string]bool{
		"Done, I'll nudge you at 4.":                       true,
		"No problem, I’ll remind you tomorrow":             true,
		"I've set a reminder for 4pm.":                     true,
		"I have scheduled the digest.":                     true,
		"Your reminder is set for Friday.":                 true,
		"Ping scheduled for 14:30.":                        true,
		"It's set.":                                        true,
		"Scheduled for Monday at 9.":                       true,
		"I'll send you a summary every morning.":           true,
		"I will let you know when the price drops.":        true,
		"I couldn't schedule that.":                        false,
		"Nothing is scheduled for Friday.":                 false,
		"Shall I set a reminder?":                          false,
		"I'll remind you once you tell me the time.":       false,
		"The launch is scheduled for March, says the BBC.": false,
		"Here is the summary.":                             false,
	} {
		if got := bot.Asserts(text, promise); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
