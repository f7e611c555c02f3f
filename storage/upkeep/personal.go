package upkeep

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"chief/storage"
	"chief/storage/ledger"
)

// Personal lists the tables that hold anything about people, each before those that its condition reads.
func (db Database) Personal() []storage.Table { return db.personal(nil) }

func (db Database) personal(sharedTurns []int64) []storage.Table {
	const theirRuns = ` FROM runs WHERE person = $1)`
	turns := `id IN (` + idList(sharedTurns) + `)`
	// What a thread's runs have read and planned does not say whose it was, so it goes with any of its speakers.
	scopes := storage.NamesPerson("scope") + ` OR scope IN (SELECT lane` + theirRuns + ` OR scope IN (SELECT 'run:' || id` + theirRuns +
		` OR scope IN (SELECT conversation FROM turns WHERE ` + turns + `)`
	body := []string{"body", "effect"}
	return slices.DeleteFunc(slices.Concat(db.Tables, []storage.Table{
		{Name: "addresses", Theirs: scopes},
		{Name: "plans", Theirs: scopes, Documents: body},
		{Name: "turns", Theirs: storage.NamesPerson("conversation") + ` OR ` + turns, Documents: []string{"messages"}},
		{Name: "steps", Theirs: `run_id IN (SELECT id` + theirRuns, Documents: body},
		{Name: "results", Theirs: `run_id IN (SELECT id` + theirRuns, Documents: body},
		{Name: "attachments", Theirs: `run_id IN (SELECT id` + theirRuns},
		{Name: "copies", Theirs: `run_id IN (SELECT id` + theirRuns},
		{Name: "runs", Theirs: `person = $1`, Documents: []string{"place", "input", "prompt", "frame", "firing", "preview", "granted"}},
		{Name: "threads", Theirs: `person = $1`},
		{Name: "usage", Theirs: `person = $1`},
		{Name: "spending", Theirs: `person = $1`},
		{Name: "cards", Theirs: storage.Owned, Documents: []string{"face", "memo"}},
		{Name: "deliveries", Theirs: storage.Owned, Documents: []string{"place", "body", "progress"}},
		{Name: "approvals", Theirs: storage.Owned, Documents: []string{"proposal"}},
		{Name: "files", Theirs: storage.Owned, Documents: []string{"shape"}},
		{Name: "set_aside", Theirs: storage.Owned},
		{Name: "once", Theirs: storage.NamesPerson("key")},
		{Name: "allowances", Theirs: storage.NamesPerson("key")},
		{Name: "people", Theirs: `id = $1`},
	}), func(t storage.Table) bool { return t.Theirs == "" })
}

// holdings returns where the person's data is now.
func (db Database) holdings(r storage.Reader, person string) ([]storage.Table, error) {
	asked, err := turnsAskedBy(r, person)
	if err != nil {
		return nil, err
	}
	sent, err := turnsSentFor(r, person)
	return db.personal(append(asked, sent...)), err
}

// idList writes ids for an IN, which must not be empty. No row has the id -1.
func idList(ids []int64) string {
	var list strings.Builder
	list.WriteString("-1")
	for _, id := range ids {
		list.WriteString("," + strconv.FormatInt(id, 10))
	}
	return list.String()
}

// A turn does not name its person. It is found by the run or the delivery that
// it was committed with, which pruning keeps at least as long.

func turnsAskedBy(r storage.Reader, person string) (ids []int64, err error) {
	theirs, err := storage.Many[ledger.Run](r, `SELECT key, place, ended_at FROM runs WHERE person = $1 AND kind IN ('message', 'click')`, person)
	if err != nil {
		return nil, err
	}
	for _, run := range theirs {
		if run.Place.Aside {
			run.Place.Person = "" // A click is answered aside, but what it adds to the history is the thread's.
		}
		if run.Place.Room() == "" {
			continue
		}
		ref := run.Key[strings.LastIndex(run.Key, ":")+1:] // The Input has it too, and may have megabytes besides.
		found, err := storage.Many[int64](r, `SELECT id FROM turns WHERE conversation = $1 AND (ref = $2 OR ref = '' AND created_at = $3)`,
			r.Surfaces.Conversation(run.Place), ref, run.EndedAt)
		if ids = append(ids, found...); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func turnsSentFor(r storage.Reader, person string) (ids []int64, err error) {
	theirs, err := storage.Many[ledger.Delivery](r, `SELECT place, progress, ended_at FROM deliveries WHERE owner = $1 AND state = 'done' AND purpose IN ('result', 'notice')`, person)
	if err != nil {
		return nil, err
	}
	for _, d := range theirs {
		if d.Place.Person == person || len(d.Progress.Refs) == 0 {
			continue
		} else if d.Place.Thread == "" && r.Surfaces.Of(d.Place).Threads {
			d.Place.Thread = d.Progress.Refs[0]
		}
		found, err := storage.Many[int64](r, `SELECT id FROM turns WHERE conversation = $1 AND thread = $2 AND ref = '' AND created_at = $3`,
			r.Surfaces.Conversation(d.Place), d.Place.Thread, d.EndedAt)
		if ids = append(ids, found...); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// Holds reports whether anything is stored about a person.
func (db Database) Holds(ctx context.Context, person string) (bool, error) {
	for _, h := range db.Personal() {
		if found, err := db.Read(ctx).Exists(h.Name+` WHERE `+h.Theirs, person); err != nil || found {
			return found, err
		}
	}
	return false, nil
}
