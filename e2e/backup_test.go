package e2e

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
	"chief/e2e/fakesmtp"
	"chief/e2e/pgtest"
)

func (w *world) backup() string {
	w.t.Helper()
	path := filepath.Join(w.t.TempDir(), "a backup? #1.db")
	w.operator().succeeds("backup", path)
	return path
}

// kept is all that a backup must carry, in an order and a spelling that do not depend on the database.
func kept(contents map[string][]string) string {
	var rows []string
	for table, all := range contents {
		kind, _, _ := strings.Cut(table, "_")
		if slices.Contains(strings.Fields("river goose sqlite replicas leases allowances slack tallies untallied"), kind) {
			continue
		}
		for _, row := range all {
			rows = append(rows, table+row)
		}
	}
	slices.Sort(rows)
	return strings.Join(rows, "\n")
}

func TestABackupMovesEverythingBetweenTheDatabases(t *testing.T) {
	w := newMailWorld(t, settings{"CHIEF_DATABASE_URL": ""})
	w.useEverything(ana, "zqana")
	w.stop()
	original := kept(w.contents(w.location()))
	for _, address := range []string{pgtest.URL(t), ""} {
		backup := w.backup()
		w.env["CHIEF_DATA_DIR"], w.env["CHIEF_DATABASE_URL"] = filepath.Join(t.TempDir(), "new"), address
		w.operator().succeeds("restore", "--move", backup)
		equal(t, "the rows", kept(w.contents(w.location())), original)
	}

	backup := w.backup()
	w.env["CHIEF_DATABASE_URL"] = pgtest.URL(t)
	w.restore(backup, true)
	w.open()
	w.click(ana, w.with("zqana offer")[0], "Approve")
	has(t, w.sent(1)[0].Subject, "zqana offer")
	w.script(say("Hello."))
	w.dm(ana, "hi")
	has(t, string(w.lastRequest().Raw), "zqana prefers bullets", "about zqana")
	_, answer := w.member(ana).tell("", "hi")
	has(t, fmt.Sprint(answer), "Hello.")
}

func TestBackupAndRestoreOverwriteNothingUnasked(t *testing.T) {
	w := newWorld(t)
	op := w.operator()
	w.command(ana, "todo before")
	op.succeeds("backup", "copy")
	info, err := os.Stat(filepath.Join(op.dir, "copy"))
	w.must(err)
	equal(t, "the mode", info.Mode(), 0o600)
	has(t, op.fails("backup", "copy"), "already exists", "--force")
	has(t, op.fails("backup", "--force", "."), "not a plain file")
	has(t, op.fails("backup", "missing/copy"), "no such file")
	has(t, op.fails("backup", "--force", filepath.Join(w.env["CHIEF_DATA_DIR"], "chief.db")), "the database itself")
	op.succeeds("backup", "--force", "copy")
	left, _ := os.ReadDir(op.dir)
	equal(t, "files", len(left), 1)

	w.command(ana, "todo after")
	has(t, op.fails("restore", "--force", "copy"), "running")
	if w.location().URL != "" {
		has(t, op.replica().fails("restore", "--force", filepath.Join(op.dir, "copy")), "stop every replica")
	}
	w.stop()
	has(t, op.fails("restore", "copy"), "already holds data", "--force")
	equal(t, "the later todo is there", w.tablesWith("after")["todos"], true)
	op.succeeds("restore", "--force", "copy")
	w.start()
	todos := w.command(ana, "todo").Text
	has(t, todos, "before")
	lacks(t, todos, "after")
}

func TestRestoreRefusesWhatIsNotAGoodBackup(t *testing.T) {
	w := newWorld(t)
	w.command(ana, "todo water the plants")
	good, err := os.ReadFile(w.backup())
	w.must(err)
	w.stop()
	before, op := kept(w.contents(w.location())), w.operator()
	for _, c := range []struct {
		data      []byte
		sql, want string
	}{
		{[]byte(strings.Repeat("a letter\n", 100)), "", "not a file that `chief backup` wrote"},
		{nil, "", "not a file that `chief backup` wrote"},
		{nil, `CREATE TABLE runs (id)`, "not a file that `chief backup` wrote"},
		{good[:len(good)/2], "", "damaged"},
		{bytes.ReplaceAll(good, []byte("plants"), []byte("planks")), "", "damaged"},
		{good, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`, "a newer chief"},
	} {
		path := filepath.Join(t.TempDir(), "backup")
		w.must(os.WriteFile(path, c.data, 0o600))
		if c.sql != "" {
			db := sqlx.MustOpen("sqlite3", path)
			db.MustExec(c.sql)
			w.must(db.Close())
		}
		has(t, op.fails("restore", "--force", path), c.want)
	}
	has(t, op.fails("restore", "--force", "missing"), "no such file")
	equal(t, "the database", kept(w.contents(w.location())), before)
}

func TestRestoreReplacesADamagedDatabase(t *testing.T) {
	w := newWorld(t, settings{"CHIEF_DATABASE_URL": ""})
	w.command(ana, "todo water the plants")
	backup := w.backup()
	w.stop()
	for _, name := range []string{"chief.db", "chief.db-wal"} {
		w.must(os.WriteFile(filepath.Join(w.env["CHIEF_DATA_DIR"], name), bytes.Repeat([]byte("x"), 9000), 0o600))
	}
	has(t, w.operator().fails("doctor"), "FAIL  database", "chief restore")
	w.restore(backup, false)
	w.start()
	has(t, w.command(ana, "todo").Text, "water the plants")
}

func TestWhatWentOutAfterTheBackupDoesNotGoOutAgain(t *testing.T) {
	filed := make(chan string, 5)
	w := newTracker(t, "*", 0, func(_ context.Context, title string) { filed <- title })
	approve := func(tool, args string) {
		card, _ := w.use(ana, tool, "%s", args)
		w.click(ana, card, "Approve")
	}
	const toBob = `"mode": "remind", "deliver_to": ["bob@else.example"], "review": false`
	approve("schedule_task", `{"title": "Once", "instructions": "once", "in": "3h", `+toBob+`}`)
	approve("schedule_task", `{"title": "Daily", "instructions": "daily", "cron": "0 14 * * *", `+toBob+`}`)
	held, _ := w.use(ana, "tracker__file", `{"title": "Printer"}`)
	mail, _ := w.use(ana, "send_email", `{"to": ["bob@else.example"], "subject": "Offer", "markdown": "Ten."}`)
	w.command(ben, "remind in 10 minutes to stretch")

	w.slack.FailNext("chat.postMessage", fakeslack.Fault{RetryAfter: time.Hour})
	w.travel("2027-01-05 09:30")
	w.smtp.FailNext(fakesmtp.BusyGreeting)
	w.slack.Click(ana.ID, mail, w.button(mail.Buttons, "Approve"))
	w.settleWithin(0)
	w.mails(0)
	backup := w.backup()

	w.click(ana, held, "Approve")
	w.travel("2027-01-05 15:00")
	w.mails(3)
	w.stop()
	w.restore(backup, false)
	w.start()
	has(t, transcript(w.news()), "I do not know whether “Offer” reached", "withdrawn the request", "“Once” sent the mail", "“Daily” sent the mail")
	w.click(ana, held, "Approve")
	w.mails(3)
	equal(t, "calls", len(filed), 1)
	w.only(w.with("Reminder: stretch"))
	w.travel("2027-01-06 13:00")
	has(t, w.mails(4)[3].Text, "daily")
}

func TestAMoveFinishesWhatWasWaiting(t *testing.T) {
	w := newWorld(t, settings{"CHIEF_DATABASE_URL": ""})
	reached, _ := w.hold(0, func(request) reply { return fakegemini.Overloaded() })
	first := w.write(ana, general.ID, "", atChief+"first")
	w.waitFor(reached)
	w.write(ben, general.ID, first.TS, atChief+"second")
	w.must(w.slack.WaitAcked(w.deadline()))
	w.stop()
	backup := w.backup()
	w.env["CHIEF_DATA_DIR"], w.env["CHIEF_DATABASE_URL"] = t.TempDir(), pgtest.URL(t)
	w.restore(backup, true)
	w.script(say("Moved."))
	w.start()
	w.exactly(2, w.news())
}

func TestAButtonFromAfterTheBackupDoesNotUndoSomethingElse(t *testing.T) {
	w := newWorld(t)
	w.command(ana, "todo")
	backup := w.backup()
	lost := w.command(ana, "remind in 3 hours to stretch")
	w.stop()
	w.restore(backup, false)
	w.start()
	w.command(ana, "remind in 4 hours to call home")
	has(t, w.only(w.click(ana, lost, "Undo")).Text, "not found")
	has(t, w.command(ana, "tasks").Text, "call home")
}
