package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chief/accounts"
	"chief/bot/web"
	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
	"chief/e2e/pgtest"
)

var erasable = fakeslack.User{ID: "U0ZED0189", Name: "Zq-zed", Zone: "Europe/Berlin"} // No random token can spell them.

func TestARestoreBringsBackNothingThatWasRevokedSince(t *testing.T) {
	w := newCloudWorld(t)
	w.connectAccount(ana, accounts.Microsoft, accounts.Calendar)
	w.connectAccount(ben, accounts.Google, accounts.Calendar)
	her, him := w.member(ana), w.member(ben)
	hers, his := her.token(), him.token()
	backup := w.backup()
	her.gets(http.StatusNoContent, "DELETE /tokens/"+itemsOf[web.Token](her, "/tokens")[0].ID, "")
	her.gets(http.StatusNoContent, "DELETE /session", "")
	w.commanding(ana, "disconnect microsoft")
	w.stop()
	has(t, w.operator().succeeds("restore", "--force", backup), "Left out", "people: 0", "accounts: 3")
	w.restore(backup, false) // What is known outlasts a restore.
	w.start()
	w.news()
	hers.gets(http.StatusUnauthorized, "GET /me", "")
	her.gets(http.StatusUnauthorized, "GET /me", "")
	equal(t, "her accounts", len(w.accountsOf(ana)), 0)
	his.gets(http.StatusOK, "GET /me", "")
	him.gets(http.StatusOK, "GET /me", "")
	w.must(w.app.Accounts.Try(t.Context(), w.accountsOf(ben)[0]))
}

func TestARestoreThatCannotKnowEndsEverySecretAndErasesNobody(t *testing.T) {
	for name, replace := range map[string]func(*cloudWorld){
		"damaged": func(w *cloudWorld) {
			w.must(os.WriteFile(w.location().String(), []byte(strings.Repeat("x", 9000)), 0o600))
		},
		"begun afresh": func(w *cloudWorld) {
			w.env["CHIEF_DATA_DIR"], w.env["CHIEF_DATABASE_URL"] = filepath.Join(w.t.TempDir(), "new"), pgtest.URL(w.t)
			w.t.Cleanup(func() { w.stop() }) // Before that database is dropped.
			w.start()
			w.command(ben, "todo")
			w.stop()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newCloudWorld(t, settings{"CHIEF_DATABASE_URL": ""})
			w.connectAccount(ana, accounts.Google, accounts.Calendar)
			w.command(ana, "todo water the plants")
			token := w.member(ana).token()
			backup := w.backup()
			w.stop()
			replace(w)
			has(t, w.operator().succeeds("restore", "--force", backup), "erase again", "renew what was ended")
			w.start()
			has(t, w.only(w.news()).Text, "your calendar ("+ana.Email+") is not connected", "/chief connect google")
			token.gets(http.StatusUnauthorized, "GET /me", "")
			equal(t, "her accounts", len(w.accountsOf(ana)), 0)
			has(t, w.command(ana, "todo").Text, "plants")
		})
	}
}

func TestARestoreBringsBackNobodyWhoWasErasedSince(t *testing.T) {
	w := newWorld(t)
	w.slack.AddUser(erasable)
	w.command(ana, "todo water the plants")
	w.command(erasable, "todo zq-before")
	before := w.backup()
	w.operator().succeeds("erase", erasable.ID, "--yes")
	w.command(erasable, "todo zq-afresh")
	afresh := w.backup()
	w.stop()

	for range 2 {
		w.restore(before, false)
		equal(t, "the tables with him", fmt.Sprint(w.tablesWith(erasable.ID), w.tablesWith("zq-")), "map[] map[]")
		equal(t, "her todo is there", w.tablesWith("plants")["todos"], true)
	}
	if w.location().URL == "" {
		data, err := readApart(w.location().String())
		w.must(err)
		equal(t, "his words are in the file", strings.Contains(string(data), "zq-before"), false)
	}
	w.restore(afresh, false)
	equal(t, "what he wrote when he came back is there", w.tablesWith("zq-afresh")["todos"], true)
}

// rowsOfTheAsk are all that name it. Her request for it does not, and keeps whom she asked for.
func (w askWorld) rowsOfTheAsk() (rows string) {
	id := w.askID()
	for table, all := range w.contents(w.location()) {
		for _, row := range all {
			if strings.Contains(row, id) {
				rows += table + row + "\n"
			}
		}
	}
	return rows
}

func TestAnErasedPersonsNameLeavesOthersDigests(t *testing.T) {
	w := newAskWorld(t)
	w.slack.AddUser(erasable)
	asked := w.ask(`{"people": ["UCY", "UGIL", "U0ZED0189"], "question": "Status?", "within": "1h", "deliver_to": ["dm", "COPS"]}`)
	w.reply(leadCy, w.to(leadCy, asked), "All green")
	w.use(ana, "manage_ask", `{"action": "show", "id": "status"}`)
	w.command(ana, "asks")
	has(t, w.in(ops.ID, w.afterAWait(time.Hour)).Text, "Silent: Gil, Zq-zed")

	w.operator().succeeds("erase", erasable.ID, "--yes")
	lacks(t, w.rowsOfTheAsk(), erasable.Name, erasable.ID)
	w.script(say("Gil."))
	w.dm(ana, "who was silent?")
	has(t, toldIn(w.lastRequest()), "Silent: Gil, (erased)", "Cy:\n> All green")
}

func TestASummaryGoesWithAnErasedPersonWhoAnswered(t *testing.T) {
	for name, stillSumming := range map[string]bool{"afterwards": false, "while it waits for the model": true} {
		t.Run(name, func(t *testing.T) {
			w := newAskWorld(t)
			w.slack.AddUser(erasable)
			asked := w.ask(`{"people": ["UCY", "U0ZED0189"], "question": "Status?", "within": "1h", "summary": "Briefly"}`)
			w.reply(leadCy, w.to(leadCy, asked), "All green")
			if stillSumming {
				w.script(fakegemini.RateLimited(30 * time.Second))
				w.write(erasable, "", w.to(erasable, asked).TS, "zq-ill")
				w.settleWithin(0)
			} else {
				w.script(say("Zq-zed is \"zq-unwell\" & <away>.\n\n| who | how |\n|---|---|\n| Zq-zed | out |\n| Cy | fine |\n\nThat is zq-all.\n"))
				w.reply(erasable, w.to(erasable, asked), "zq-ill")
				w.member(ana).tell("", "!asks status")
				w.settle()
			}
			w.operator().succeeds("erase", erasable.ID, "--yes")
			w.news()
			lacks(t, fmt.Sprint(w.contents(w.location())), "zq-ill", "zq-unwell", "zq-all")
			lacks(t, w.rowsOfTheAsk(), erasable.Name)
			w.script(say("Cy."))
			w.dm(ana, "who answered?")
			has(t, toldIn(w.lastRequest()), "Cy:\n> All green")
		})
	}
}

func TestADeletedMessageTakesItsOwnFilesAndNoOthers(t *testing.T) {
	w := newWorld(t)
	thread := w.write(ben, general.ID, "", "the offsite").TS
	attach := func(user fakeslack.User, text, mark string) post {
		table := "\n| site | price |\n|---|---|\n| " + mark + " | 7 |\n| south | 8 |"
		return w.slack.Say(fakeslack.Post{User: user.ID, Channel: general.ID, Thread: thread, Text: text + table, Files: []file{{Name: "notes.txt", Data: []byte(mark + table)}}})
	}
	first, second := attach(ben, "one", "zq-first"), attach(ben, "two", "zq-second")
	w.script(say("Done."))
	attach(ana, atChief+"compare", "zq-hers")
	w.only(w.news())
	filesOf := func() string {
		all := strings.Join(w.contents(w.location())["files"], "\n")
		return fmt.Sprint(strings.Contains(all, "zq-first"), strings.Contains(all, "zq-second"), strings.Contains(all, "zq-hers"), len(w.contents(w.location())["files"]))
	}
	equal(t, "files of the first, the second, hers, and in all", filesOf(), "true true true 9")
	w.deleted(first)
	equal(t, "without the first", filesOf(), "false true true 6")
	w.deleted(second)
	equal(t, "without both", filesOf(), "false false true 3")
}

func TestAnEditThatIsReadBackStartsATaskOnlyIfThePostIsKnownNotToHaveMatched(t *testing.T) {
	w := newWorld(t)
	postAndWait := func(text string) post {
		w.afterAWait(time.Minute)
		p := w.write(ben, ops.ID, "", text)
		w.afterAWait(time.Minute)
		return p
	}
	matchedAlready := []post{postAndWait("SEV1 older than the task")}
	id := w.listenTo(ops, "run", "")
	w.script(say("Result."))
	matchedAlready = append(matchedAlready, postAndWait("SEV1 answered"), postAndWait("SEV2 before the task listened for that"))
	w.use(ana, "manage_task", `{"action": "edit", "id": %q, "matching": "SEV1, SEV2"}`, id)
	calm := postAndWait("all calm")
	outage := func(until string, edited ...post) []post {
		w.afterAWait(time.Minute)
		w.restart()
		w.goDown()
		for _, p := range edited {
			w.slack.Edit(p, p.Text+", SEV1 by "+until)
		}
		w.script(say("Result."))
		return append(w.comeBack(until), w.afterAWait(10*time.Minute)...)
	}
	w.exactly(0, outage("2027-01-05 11:00", matchedAlready...))
	w.only(outage("2027-01-05 12:00", calm))
	has(t, toldIn(w.lastRequest()), "all calm, SEV1")

	w.command(ana, "pause "+id)
	unheard := postAndWait("SEV1 during a pause")
	w.command(ana, "resume "+id)
	w.exactly(0, outage("2027-01-05 13:00", unheard))

	old := postAndWait("long ago")
	w.travel("2027-01-14 09:00") // Had it matched, its key could have been pruned.
	w.exactly(0, outage("2027-01-14 10:00", old))
}
