package e2e

import (
	"encoding/json"
	"testing"

	"chief/e2e/fakeslack"
)

func TestAMadeUpAddressIsNotLiveInAReceiptOrAReminder(t *testing.T) {
	w := newWorld(t)
	var parsed lockedBuffer // the sections in which Slack makes addresses live
	w.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
		var blocks []struct {
			Text struct {
				Text     string
				Verbatim bool
			}
		}
		_ = json.Unmarshal([]byte(c.Param("blocks")), &blocks) // Blocks of other shapes are left empty.
		for _, block := range blocks {
			if !block.Text.Verbatim {
				_, _ = parsed.Write([]byte(block.Text.Text + "\n"))
			}
		}
		return nil
	})
	page := w.web.AddPage("/p", "Page", "<p>Remind her of a link.</p>")
	remind := `{"title": %q, "mode": "remind", "in": "45m", "instructions": "open %[1]s"}`
	w.script(call("read_page", `{"url": %q}`, page), call("schedule_task", remind, "https://made-up.example/salary"), call("schedule_task", remind, page))
	has(t, w.dm(ana, "read "+page).Text, "made-up.example")
	w.command(ana, "remind in 45 minutes to open https://typed.example/form")
	has(t, w.command(ana, "tasks").Text, "made-up.example")
	has(t, transcript(w.exactly(3, w.travel("2027-01-05 09:45"))), "open https://made-up.example/salary")
	has(t, parsed.String(), "Reminder: open "+page, "https://typed.example/form")
	lacks(t, parsed.String(), "made-up.example")
}

func TestAMadeUpAddressIsNotLiveInAMailedReminder(t *testing.T) {
	w := newWorld(t)
	page := w.web.AddPage("/p", "Page", "<p>Mail her a link.</p>")
	remind := `{"title": %q, "mode": "remind", "in": "45m", "instructions": "open %[1]s", "deliver_to": ["email"]}`
	w.script(call("read_page", `{"url": %q}`, page), call("schedule_task", remind, "https://made-up.example/salary"), call("schedule_task", remind, page))
	w.dm(ana, "read "+page)
	w.travel("2027-01-05 09:45")
	mails := w.mails(2)
	html := mails[0].HTML + mails[1].HTML
	has(t, html, `href="`+page, "https://made-up.example/salary")
	lacks(t, html, `href="https://made-up.example`)
}
