package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"chief/api"
	"chief/memory"
)

func TestLongMarkdownWaitsForMemoryBeforeThePageGetsIt(t *testing.T) {
	w := newWorld(t, withoutSlack)
	v := w.localOwner()
	long := strings.Repeat("**Words.** ", 1000)
	v.script(say("Short."))
	short, _ := v.tell("", "be brief")
	v.script(say(long))
	talk, _ := v.tell("", "talk")
	v.script(call("create_document", `{"title": "Notes", "markdown": %q}`, long))
	v.tell("", "write")
	v.script(call("send_email", `{"to": ["x@elsewhere.example"], "subject": "Notes", "markdown": %q}`, long))
	v.tell("", "mail")
	w.settle()

	for _, path := range []string{"/chats/" + talk.Chat + "/messages", "/documents/" + itemsOf[api.File](v, "/documents")[0].ID, "/approvals"} {
		giveBack, read := w.spendMemory(memory.Parsing), make(chan string, 1)
		go func() { read <- v.fetch(inAPI("GET "+path), "").body }()
		w.awaitWaiters(1)
		has(t, v.gets(http.StatusOK, fmt.Sprintf("GET /chats/%s/messages", short.Chat), ""), "Short.")
		giveBack()
		has(t, <-read, "strong")
	}
}
