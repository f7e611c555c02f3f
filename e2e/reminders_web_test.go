package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
)

func TestOnThePageAReadingIsChosenAndAReminderSnoozedToATimeOfOnesOwn(t *testing.T) {
	w := newWorld(t, withoutSlack, withoutModel)
	b := w.browse("http://" + w.app.Addr.String())
	link, _ := w.printedLink()
	b.do(chromedp.Navigate(link))
	b.enter("textarea", "remind me to stretch at 11")
	b.press(".card button", "Tue 5 Jan 2027, 11:00")
	b.sees("main", "Scheduled: stretch")
	w.travel("2027-01-05 11:00")
	b.press(".card button", "Pick a time")
	b.enter("dialog [name=when]", "every Friday")
	b.sees("dialog .error", "That repeats")
	b.eval(`document.querySelector("dialog [name=when]").value = ""`)
	b.enter("dialog [name=when]", "Friday at 3pm")
	b.sees("main", "Snoozed until Fri 8 Jan 2027, 15:00")
}
