package e2e

import (
	"fmt"
	"log/slog"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jmoiron/sqlx"

	"chief/cli"
	"chief/e2e/fakeslack"
	"chief/e2e/fakeweb"
	"chief/storage"
	"chief/storage/upkeep"
)

// operator runs the built binary's commands on the world's database.
func (w *world) operator() *host { return &host{services: w.services, dir: w.t.TempDir()} }

// succeeds and fails run a command, and return all that it printed.
func (h *host) succeeds(args ...string) string { h.t.Helper(); return h.exits(0, args...) }
func (h *host) fails(args ...string) string    { h.t.Helper(); return h.exits(1, args...) }

func (h *host) exits(want int, args ...string) string {
	h.t.Helper()
	output, status := h.output(args...)
	if status != want {
		h.t.Fatalf("chief %s: got status %d, want %d:\n%s", strings.Join(args, " "), status, want, output)
	}
	return output
}

func (s *services) location() storage.Location {
	return storage.Location{Dir: s.env["CHIEF_DATA_DIR"], URL: s.env["CHIEF_DATABASE_URL"]}
}

// restore is `chief restore --force` by the world's clock.
func (w *world) restore(file string, move bool) {
	w.t.Helper()
	r := upkeep.Restore{File: file, To: w.location(), Overwrite: true, Move: move, Options: storage.Options{Clock: w.clock.Now, Log: slog.New(slog.DiscardHandler), Surfaces: cli.Surfaces}, Tables: cli.Tables()}
	_, err := r.Run(w.deadline())
	w.must(err)
}

// contents reads a database from outside chief. It gives the rows of each table, as text.
func (s *services) contents(at storage.Location) map[string][]string {
	s.t.Helper()
	driver, address, list := "sqlite3", "file:"+filepath.Join(at.Dir, "chief.db")+"?_query_only=true", `SELECT name FROM sqlite_schema WHERE type = 'table'`
	if at.URL != "" {
		driver, address, list = "pgx", at.URL, `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`
	}
	db := sqlx.MustOpen(driver, address)
	defer func() { s.must(db.Close()) }()
	var tables []string
	s.must(db.Select(&tables, list))
	all := map[string][]string{}
	for _, table := range tables {
		rows, err := db.Queryx(`SELECT * FROM ` + table)
		s.must(err)
		for rows.Next() {
			values, err := rows.SliceScan()
			s.must(err)
			all[table] = append(all[table], fmt.Sprintf("%s", values))
		}
		s.must(rows.Err())
	}
	return all
}

// tablesWith returns the tables that hold a text, in any case.
func (s *services) tablesWith(text string) map[string]bool {
	found := map[string]bool{}
	for table, rows := range s.contents(s.location()) {
		if strings.Contains(strings.ToLower(strings.Join(rows, "\n")), strings.ToLower(text)) {
			found[table] = true
		}
	}
	return found
}

// useEverything has a person use each thing that chief stores, with a mark in all that they write.
func (w *mailWorld) useEverything(user fakeslack.User, mark string) {
	w.t.Helper()
	ask := func(channel string, steps ...reply) []post {
		w.script(steps...)
		w.write(user, channel, "", atChief+"about "+mark)
		return w.news()
	}
	marked := func(tool, args string) reply { return call(tool, "%s", strings.ReplaceAll(args, "MARK", mark)) }
	plan := marked("plan", `{"goal": "MARK", "steps": [{"title": "MARK", "status": "done"}]}`)
	w.web.SetResults(fakeweb.Result{Title: mark, URL: "https://example.com/" + mark})
	search := marked("web_search", `{"query": "MARK"}`)

	ask("", plan, search,
		marked("remember", `{"text": "MARK prefers bullets"}`),
		marked("create_document", `{"title": "MARK memo", "markdown": "The MARK figures."}`),
		marked("todo", `{"action": "add", "text": "MARK taxes", "list": "MARK"}`),
		marked("schedule_task", `{"title": "MARK briefing", "instructions": "brief on MARK", "mode": "run", "cron": "0 8 * * MON"}`),
		marked("send_email", `{"subject": "MARK report", "markdown": "MARK"}`))
	w.script(say("On " + mark + "."))
	w.ask(replyTo(w.sent(1)[0], user.Email, "more on "+mark))
	w.script(plan, search, say("Briefed on "+mark+"."))
	w.slack.Command(user.ID, general.ID, "run "+mark+" briefing")
	w.news()

	ask(general.ID, plan, search, say("Shared "+mark+"."))
	w.click(user, ask("", marked("send_slack", `{"to": "COPS", "markdown": "Hello from MARK"}`))[0], "Approve")
	ask("", marked("send_email", `{"to": ["bob@else.example"], "subject": "MARK offer", "markdown": "MARK"}`))
	w.script(marked("transform_table", `{"sql": "SELECT * FROM source", "save_as": "MARK"}`))
	w.attach(user, "copy it", file{Name: mark + ".csv", Data: []byte("Name,Amount\n" + mark + "cell,1\n")})

	w.script(say("In the page, " + mark + "."))
	page := w.member(user)
	page.gets(201, "POST /tokens", `{"name": "`+mark+`"}`)
	page.sending("Idempotency-Key", mark).gets(201, "POST /todos", `{"text": "`+mark+` by API"}`)
	page.tell("", mark+" in the page")
	w.news()
}

// readApart reads a live database's file in another process. Closing it in this one would drop SQLite's locks.
func readApart(name string) ([]byte, error) { return exec.Command("cat", name).Output() }
