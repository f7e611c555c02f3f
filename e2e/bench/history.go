//go:build linux

package main

import (
	"fmt"
	"strings"
	"time"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

// longHistory has one person ask about 45 pages in their DM, and then say thanks.
func longHistory(r *rig) []figure {
	const exchanges = 45
	person := r.people("P", 1)[0]
	r.gemini.Script(func(req fakegemini.Request) fakegemini.Reply {
		if page, asked := strings.CutPrefix(req.Prompt(), "Sum up "); asked && req.Step() == 0 {
			return fakegemini.Calls(fakegemini.Call("read_page", fmt.Sprintf(`{"url": %q}`, page)))
		}
		return fakegemini.Say(strings.Repeat("It says much. ", 72))
	})
	r.start()
	for i := range exchanges + 1 {
		text := "Thanks"
		if i < exchanges {
			text = "Sum up " + r.web.AddPage(fmt.Sprint("/page", i), "Page", "<p>"+strings.Repeat("Words upon words. ", 1000))
		}
		r.slack.Say(fakeslack.Post{User: person, Text: text})
		r.posts(i+1, "It says much.", time.Now())
	}
	requests := r.gemini.Requests()
	return []figure{{"The request for “Thanks” after 45 exchanges with pages and 1 kB answers", "bytes", 32_000, float64(len(requests[len(requests)-1].Raw))}}
}
