package e2e

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"chief/bot/web"
	"chief/cli"
	"chief/e2e/fakegoogle"
	"chief/e2e/storetest"
	"chief/storage"
)

// Each released format has a database in this folder, written by real use. They are never rewritten. Before releasing a
// new migration, write the next: go test ./e2e -run TestWriteFixture -write-fixture
const fixtures = "../storage/testdata"

var writeFixture = flag.Bool("write-fixture", false, "write the database fixture of the present format")

func TestWriteFixture(t *testing.T) {
	if !*writeFixture {
		t.Skip("give -write-fixture")
	}
	w := newFixtureWorld(t, settings{"CHIEF_DATABASE_URL": ""})
	w.open()
	w.useEverything(ana, "fixture")
	w.command(ana, "remind tomorrow at 9am to stretch")
	w.use(ana, "recall", `{"query": "figures"}`)
	w.workWithColleagues()
	w.listenAndWatch()
	w.connectAccounts()
	w.metrics()
	w.stopAmidWork()

	rows := w.contents(w.location())
	for _, table := range w.tablesAfterFormat4() {
		equal(t, table+" has rows", len(rows[table]) > 0, true)
	}
	if t.Failed() {
		return
	}
	database, err := os.ReadFile(w.location().String())
	w.must(err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(database)
	w.must(errors.Join(err, packer.Close()))
	w.must(os.WriteFile(filepath.Join(fixtures, fmt.Sprintf("format-%d.db.gz", storage.Format())), packed.Bytes(), 0o644))
}

// tablesAfterFormat4 asks the schemas, so that a new table cannot be forgotten.
func (s *services) tablesAfterFormat4() (tables []string) {
	first := filepath.Join(s.t.TempDir(), "first.db")
	s.unpack(filepath.Join(fixtures, "format-4.db.gz"), first)
	db := sqlx.MustOpen("sqlite3", s.location().String())
	db.SetMaxOpenConns(1) // Only the connection that attaches a database has it.
	db.MustExec(`ATTACH $1 AS first`, first)
	err := db.Select(&tables, `SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name NOT GLOB 'river_*' EXCEPT SELECT name FROM first.sqlite_schema`)
	s.must(errors.Join(err, db.Close()))
	equal(s.t, "asks is a later table", slices.Contains(tables, "asks"), true)
	return tables
}

func TestEveryEarlierDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	names, _ := filepath.Glob(filepath.Join(fixtures, "*.db.gz"))
	equal(t, "there are fixtures", len(names) > 0, true)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			w, later := newFixtureWorld(t, nil), filepath.Base(name) != "format-4.db.gz"
			w.clock.set(instant("2027-01-05 12:00"))
			w.google.Inherit("cy@team.example", append([]string{fakegoogle.Scope + "gmail.readonly"}, fakegoogle.CalendarScopes...)...)
			before := w.migrateWhole(name)
			w.script(say("Result."))
			w.start()
			after := w.contents(w.location())
			for table := range strings.FieldsSeq("people runs steps turns deliveries cards approvals tasks files transforms lists todos notes chats messages letters") {
				equal(t, table+" has rows", len(before[table]) > 0, true)
				if got, had := len(after[table]), len(before[table]); got < had || got > had && !later { // The later ones have work to resume.
					t.Errorf("%s has %d rows after the start, and had %d", table, got, had)
				}
			}
			if later {
				w.finishWhatWasUnderWay()
				w.useLaterFeatures()
			}
			w.useFixture()
			equal(t, "the mail server's stored token was used", w.firstTokenUses.Load() == 0, later)
		})
	}
}

// migrateWhole brings a fixture to the world's database and the present format, and returns the rows that it had. None may be lost.
func (w *world) migrateWhole(name string) map[string][]string {
	old := storage.Location{Dir: w.env["CHIEF_DATA_DIR"]}
	w.unpack(name, old.String())
	before, moved := w.contents(old), w.location().URL != ""
	kept := maps.Clone(before)
	if moved {
		w.restore(old.String(), true)
		for _, table := range append(cli.Tables(), storage.Table{Name: "allowances", Unrestored: true}) {
			if table.Unrestored {
				delete(kept, table.Name)
			}
		}
	} else {
		w.must(storetest.Open(w.t, old).Close())
	}
	after := w.contents(w.location())
	for table, rows := range kept {
		if library, _, _ := strings.Cut(table, "_"); !slices.Contains([]string{"river", "goose", "sqlite"}, library) {
			equal(w.t, "the rows of "+table, len(after[table]), len(rows))
		}
	}
	return before
}

func (s *services) unpack(name, to string) {
	packed, err := os.ReadFile(name)
	s.must(err)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	s.must(err)
	database, err := io.ReadAll(unpacker)
	s.must(err)
	s.must(os.WriteFile(to, database, 0o600))

	// Each fake model takes only the thought signatures that it made itself.
	db := sqlx.MustOpen("sqlite3", to)
	db.MustExec(`UPDATE turns SET messages = replace(messages, '"signature":', '"foreign_signature":')`)
	s.must(db.Close())
}

// useFixture carries on where the fixture's person left off.
func (w *world) useFixture() {
	t := w.t
	has(t, w.command(ana, "todo").Text, "fixture taxes", "fixture by API")
	has(t, w.command(ana, "show fixture briefing").Text, "brief on fixture", "delivered")
	_, found := w.use(ana, "recall", `{"query": "figures"}`)
	has(t, string(w.lastRequest().Raw), "fixture prefers bullets", "about fixture")
	_, document := w.use(ana, "recall", `{"id": %q}`, w.idIn("f", found.Output))
	has(t, document.Output, "The fixture figures.")

	page := w.member(ana)
	has(t, page.gets(200, "GET /chats", ""), "fixture in the page")
	page.gets(200, "POST /approvals/"+itemsOf[web.Approval](page, "/approvals")[0].ID+"/approve", "")
	w.news()
	has(t, w.mails(1)[0].Subject, "fixture offer")

	has(t, w.only(w.travel("2027-01-06 08:00")).Text, "Reminder: stretch")
	w.script(say("Briefed."))
	has(t, w.only(w.travel("2027-01-11 07:00")).Text, "Briefed.")
	has(t, string(w.lastRequest().Raw), "Briefed on fixture")
}
