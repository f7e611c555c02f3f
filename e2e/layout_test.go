package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

const (
	heldMessages = 5
	// fourBlocks is an answer that leaves room in its post for all but the last card's buttons.
	fourBlocks = "# Done\n\nThe todos.\n\n# Waiting\n\nThe messages."
)

// askForManyCards asks for an answer with five todo receipts and five held messages.
func (w *world) askForManyCards(answer, message string) {
	var todos, messages []fakegemini.FunctionCall
	for i := range heldMessages {
		todos = append(todos, fakegemini.Call("todo", fmt.Sprintf(`{"action": "add", "text": "chore-%d"}`, i)))
		messages = append(messages, fakegemini.Call("send_slack", fmt.Sprintf(`{"to": "UBEN", "markdown": "note-%d%s"}`, i, message)))
	}
	w.script(fakegemini.Calls(todos...), fakegemini.Calls(messages...), say(answer))
	w.write(ana, "", "", "do it all")
}

func approveButtons(p post) (n int) {
	for _, button := range p.Buttons {
		if button.Label == "Approve" {
			n++
		}
	}
	return n
}

// approveEach approves the held messages one by one. Each click must take just its own button, and move no card.
func (w *world) approveEach(posts []post) {
	w.t.Helper()
	left := heldMessages
	for _, clicked := range posts {
		for range approveButtons(clicked) {
			w.click(ana, w.now(clicked), "Approve")
			left--
			buttons := 0
			for _, p := range posts {
				buttons += approveButtons(w.now(p))
				for _, mark := range []string{"chore-", "To: Ben", "note-"} {
					equal(w.t, mark+" in a rewritten post", strings.Count(w.now(p).Text, mark), strings.Count(p.Text, mark))
				}
			}
			equal(w.t, "Approve buttons", buttons, left)
		}
	}
	equal(w.t, "messages left unapproved", left, 0)
}

func TestACardIsNeverSplitAcrossPosts(t *testing.T) {
	for name, c := range map[string]struct{ answer, message string }{
		"no room for the buttons": {fourBlocks, ""},
		"no room for the text":    {fourBlocks + "\n\n# Later\n\nNothing.", ""},
		"many bytes":              {"Done.", strings.Repeat(" word", 700)},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.askForManyCards(c.answer, c.message)
			posts := w.exactly(2, w.news())
			for _, p := range posts {
				equal(t, "recipients beside their buttons", strings.Count(p.Text, "To: Ben"), approveButtons(p))
				equal(t, "texts beside their buttons", strings.Count(p.Text, "note-"), approveButtons(p))
			}
			w.approveEach(posts)
		})
	}
}

func TestOnlyACardTooLargeForAPostSpansPosts(t *testing.T) {
	w := newWorld(t)
	w.script(call("send_email", mailToBob, strings.Repeat("A line of the offer.\n", 700)))
	w.write(ana, "", "", "mail Bob")
	posts := w.exactly(3, w.news())
	equal(t, "the answer", posts[0].Text, "Done.")
	has(t, posts[1].Text, "To: bob@client.example")
	w.click(ana, posts[2], "Approve")
	equal(t, "lines", strings.Count(w.now(posts[1]).Text+w.now(posts[2]).Text, "A line of the offer."), 700)
	w.mails(1)
}

func TestPostsThatWereCutInsideACardAreRewrittenWithTheSameCuts(t *testing.T) {
	w := newWorld(t, settings{"CHIEF_DATABASE_URL": ""})
	for _, method := range []string{"chat.postMessage", "chat.startStream"} {
		w.slack.FailNext(method, fakeslack.Fault{RetryAfter: time.Hour})
	}
	w.askForManyCards(fourBlocks, "")
	w.exactly(0, w.news())
	db := sqlx.MustOpen("sqlite3", "file:"+filepath.Join(w.env["CHIEF_DATA_DIR"], "chief.db")+"?_busy_timeout=5000")
	db.MustExec(`UPDATE deliveries SET progress = json_remove(progress, '$.whole_cards')`)
	w.must(db.Close())

	posts := w.exactly(2, w.travel("2027-01-05 10:05"))
	equal(t, "recipients cut off from their buttons", strings.Count(posts[0].Text, "To: Ben")-approveButtons(posts[0]), 1)
	w.approveEach(posts)
}
