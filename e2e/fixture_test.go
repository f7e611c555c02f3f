package e2e

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"chief/bot/web"
	"chief/storage"
)

// Each released format has a database in this folder, written by real use. They are never rewritten.
const fixtures = "../storage/testdata"

var writeFixture = flag.Bool("write-fixture", false, "write the database fixture of the present format")

func TestWriteFixture(t *testing.T) {
	if !*writeFixture {
		t.Skip("give -write-fixture")
	}
	w := newMailWorld(t, settings{"CHIEF_DATABASE_URL": ""})
	w.useEverything(ana, "fixture")
	w.command(ana, "remind tomorrow at 9am to stretch")
	w.metrics()
	w.stop()

	database, err := os.ReadFile(w.location().String())
	w.must(err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(database)
	w.must(err)
	w.must(packer.Close())
	w.must(os.WriteFile(filepath.Join(fixtures, fmt.Sprintf("format-%d.db.gz", storage.Format())), packed.Bytes(), 0o644))
}

func TestEveryEarlierDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	names, _ := filepath.Glob(filepath.Join(fixtures, "*.db.gz"))
	equal(t, "there are fixtures", len(names) > 0, true)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			w := newIdleWorld(t)
			w.clock.set(instant("2027-01-05 12:00"))
			old := storage.Location{Dir: w.env["CHIEF_DATA_DIR"]}
			w.unpack(name, old.String())
			before := w.contents(old)
			if w.location().URL != "" {
				w.restore(old.String(), true)
			}
			w.start()
			after := w.contents(w.location())
			for table := range strings.FieldsSeq("people runs steps turns deliveries cards approvals tasks files transforms lists todos notes chats messages letters") {
				equal(t, table+" has rows", len(before[table]) > 0, true)
				equal(t, table, len(after[table]), len(before[table]))
			}
			w.useFixture()
		})
	}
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
