package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeweb"
)

const blogRequest = "Write a blog post on how we built our assistant. Search the web for what you are missing, mail me the draft, and follow up with me on Friday."

// scriptStory plays the model's part in the main job. Each step uses what the one before it returned.
func scriptStory(s *services, friday string) (pageURL string) {
	pageURL = s.web.AddPage("/durable", "Durable queues", "<article><p>An outbox makes each message go out exactly once, even after a crash.</p></article>")
	s.web.SetResults(fakeweb.Result{Title: "Durable queues", URL: pageURL, Snippet: "How an outbox works"})
	find := func(pattern string, r request) string {
		return regexp.MustCompile(pattern).FindString(r.Results()[0].Output)
	}
	s.gemini.Script(func(r request) reply {
		switch {
		case strings.HasPrefix(r.Prompt(), "Ask whether"):
			return say("Friday check-in: is the **blog post** published, and does anything still need changing?")
		case r.Prompt() == "shorter, please":
			return say(fmt.Sprintf("Published yet? (I saw the check-in: %t)", r.Contains("Friday check-in")))
		case r.Step() == 0:
			return call("web_search", `{"query": "outbox pattern"}`)
		case r.Step() == 1:
			return call("read_page", `{"url": %q}`, find(`http://[^"]+`, r))
		case r.Step() == 2:
			return call("create_document", `{"title": "How we built chief", "markdown": %q}`, "## The outbox\n\n"+find(`An outbox [^"\\]+`, r))
		case r.Step() == 3:
			return fakegemini.Calls(
				fakegemini.Call("send_email", fmt.Sprintf(`{"subject": "Draft: How we built chief", "markdown": "Here is the **draft**.", "attachments": [%q]}`, find(`f[2-9]\w{3,}`, r))),
				fakegemini.Call("schedule_task", `{"title": "Blog post follow-up", "mode": "run", `+friday+`,
					"instructions": "Ask whether the blog post is published.", "deliver_to": ["here", "email"]}`))
		}
		return say("The draft is attached and on its way to your inbox.")
	})
	return pageURL
}

func TestResearchWriteMailAndFollowUp(t *testing.T) {
	w := newWorld(t)
	pageURL := scriptStory(w.services, `"at": "2027-01-08T09:00"`)

	asked := w.write(ana, "", "", blogRequest)
	posts := w.exactly(2, w.news())
	upload, answer := posts[0], posts[1]
	equal(t, "the upload's thread", upload.Thread, asked.TS)
	has(t, string(upload.Files[0].Data), "# How we built chief", "An outbox makes each message go out exactly once")
	equal(t, "the answer's thread", answer.Thread, asked.TS)
	has(t, answer.Text, "The draft is attached", "("+pageURL+")", "Blog post follow-up", "Fri 8 Jan 2027, 09:00 (Europe/Berlin)", "this thread, your mailbox")
	has(t, w.now(answer).Text, "Sent.")
	w.button(answer.Buttons, "Undo")

	draft := w.mails(1)[0]
	equal(t, "recipient", strings.Join(draft.To, ","), ana.Email)
	has(t, draft.HTML, "draft</strong>")
	equal(t, "attachment", string(draft.Attachments[0].Data), string(upload.Files[0].Data))
	has(t, w.command(ana, "tasks").Text, "Blog post follow-up", "Fri 8 Jan 2027, 09:00")

	w.restart()
	w.exactly(0, w.travel("2027-01-08 07:57"))
	followUp := w.only(w.travel("2027-01-08 08:00"))
	equal(t, "the follow-up's thread", followUp.Thread, asked.TS)
	has(t, followUp.Text, "Friday check-in")
	lacks(t, followUp.Text, "was due")
	has(t, w.mails(2)[1].Text, "Friday check-in")

	w.restart()
	w.write(ana, "", asked.TS, "shorter, please")
	has(t, w.only(w.news()).Text, "I saw the check-in: true")
	w.exactly(0, w.travel("2027-01-15 08:00"))
	w.mails(2)
	has(t, w.command(ana, "show blog post").Text, "Finished", "delivered", "on time")
	lacks(t, w.log.String(), "blog post", "Friday check-in")
}
