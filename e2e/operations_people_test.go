package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

func TestOnePersonIsExportedAndErasedWhileChiefRuns(t *testing.T) {
	w := newMailWorld(t)
	// Every byte of the database is searched for her, so her id and her mark are ones that no random token can spell.
	ida := fakeslack.User{ID: "U0IDA0189", Name: "Ida", Email: "ida@team.example", Zone: ana.Zone}
	w.slack.AddUser(ida)
	for _, channel := range []fakeslack.Channel{general, ops} {
		channel.Members = []string{ida.ID, ben.ID}
		w.slack.AddChannel(channel)
	}
	w.useEverything(ida, "zq-ida")
	w.useEverything(ben, "zqben")
	for table := range strings.FieldsSeq(`runs steps results turns deliveries cards approvals tasks files transforms lists todos notes
		plans addresses credentials chats messages idempotency sent_mails letters`) {
		equal(t, "the mark is in "+table, w.tablesWith("zq-ida")[table], true)
	}
	op := w.operator()

	exported := op.succeeds("export", "u0ida0189")
	var tables map[string][]json.RawMessage
	w.must(json.Unmarshal([]byte(exported), &tables))
	for table := range w.tablesWith("zq-ida") {
		has(t, fmt.Sprintf("%s", tables[table]), "zq-ida")
	}
	has(t, exported, ida.Email, `"instructions":"brief on zq-ida"`, "Shared zq-ida")
	lacks(t, exported, "zqben", `"hash"`)

	has(t, op.fails("erase", ida.ID), "Ida (U0IDA0189)", "nothing was erased")
	has(t, op.fails("erase", "UNOBODY", "--yes"), "nothing is stored")
	bens := op.succeeds("export", ben.ID)
	asked := op.chief("erase", ida.ID)
	asked.Stdin = strings.NewReader("yes\n")
	w.must(asked.Run())

	for _, trace := range []string{"zq-ida", ida.ID, ida.Email} {
		equal(t, "the tables with "+trace, fmt.Sprint(w.tablesWith(trace)), "map[]")
		files, _ := filepath.Glob(filepath.Join(w.env["CHIEF_DATA_DIR"], "chief.db*"))
		for _, name := range files {
			data, err := readApart(name)
			w.must(err)
			equal(t, trace+" is in "+name, strings.Contains(string(data), trace), false)
		}
	}
	equal(t, "Ben's data is as it was", op.succeeds("export", ben.ID) == bens, true)
	has(t, op.fails("export", ida.ID), "nothing is stored")
	w.script(say("Hello."))
	w.dm(ida, "hi")
	lacks(t, string(w.lastRequest().Raw), "zq-ida")
}

func TestErasingLeavesWhatOthersAddedToASharedThreadOrList(t *testing.T) {
	w := newWorld(t)
	w.use(ana, "todo", `{"action": "add", "text": "zqana cake", "list": "party"}`)
	card, _ := w.use(ana, "todo", `{"action": "share", "list": "party", "with": ["UBEN"]}`)
	w.click(ana, card, "Approve")
	card, _ = w.use(ben, "todo", `{"action": "add", "text": "balloons", "list": "party"}`)
	w.click(ben, card, "Approve")

	w.script(say("Noted."))
	thread := w.mention(ben, general, "the venue is booked").Thread
	w.write(ana, general.ID, thread, atChief+"zqana is coming")
	w.news()

	w.operator().succeeds("erase", ana.ID, "--yes")
	left := w.command(ben, "todo").Text
	has(t, left, "balloons")
	lacks(t, left, "cake")
	turns := strings.Join(w.contents(w.location())["turns"], "\n")
	has(t, turns, "the venue is booked")
	lacks(t, turns, "zqana is coming")
}

func TestErasingWaitsForWorkInHandAndLetsOthersGoOn(t *testing.T) {
	w := newWorld(t)
	reached, release := w.hold(0, func(request) reply { return say("Hi.") })
	w.write(ana, "", "", "hi")
	w.waitFor(reached)
	has(t, w.operator().fails("erase", ana.ID, "--yes"), "at work for them")
	release()
	w.only(w.news())

	thread := w.mention(ben, general, "hi").Thread
	w.script(fakegemini.RateLimited(30 * time.Second))
	w.write(ana, general.ID, thread, atChief+"me first")
	w.write(ben, general.ID, thread, atChief+"then me")
	w.settleWithin(0)
	has(t, w.only(w.unread()).Text, stillComing)
	w.script(say("Your turn."))
	w.operator().succeeds("erase", ana.ID, "--yes")
	has(t, w.exactly(2, w.news())[1].Text, "Your turn.") // He is first told that the model is still busy.
}
