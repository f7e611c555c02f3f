package storage

import (
	"strconv"
	"strings"

	"chief/core"
)

// holding picks out a person's rows in a table. In where, $1 is their id.
type holding struct{ table, where string }

// holdings says where a person's data is, each table before those that its
// condition reads. A test fails for a table that is not here and not known to be impersonal.
func holdings(sharedTurns []int64) []holding {
	const theirRuns = ` FROM runs WHERE person = $1)`
	turns := `id IN (` + idList(sharedTurns) + `)`
	// What a thread's runs have read and planned does not say whose it was, so it goes with any of its speakers.
	scopes := names("scope") + ` OR scope IN (SELECT lane` + theirRuns + ` OR scope IN (SELECT 'run:' || id` + theirRuns +
		` OR scope IN (SELECT conversation FROM turns WHERE ` + turns + `)`
	return []holding{
		{"addresses", scopes},
		{"plans", scopes},
		{"turns", names("conversation") + ` OR ` + turns},
		{"steps", `run_id IN (SELECT id` + theirRuns},
		{"results", `run_id IN (SELECT id` + theirRuns},
		{"runs", `person = $1`},
		{"usage", `person = $1`},
		{"cards", `owner = $1`},
		{"deliveries", `owner = $1`},
		{"approvals", `owner = $1`},
		{"tasks", `owner = $1`},
		{"files", `owner = $1`},
		{"transforms", `owner = $1`},
		{"todos", `owner = $1`},
		{"shares", `reader = $1 OR list_id IN (SELECT id FROM lists WHERE owner = $1)`},
		{"lists", `owner = $1`},
		{"notes", `owner = $1`},
		{"relays", names("place") + ` OR ` + holds("back", `'"person":"' || $1 || '"'`)},
		{"chats", `person = $1`},
		{"messages", `person = $1`},
		{"credentials", `person = $1`},
		{"idempotency", `person = $1`},
		{"sent_mails", `owner = $1`},
		{"letters", `owner = $1`},
		{"once", names("key")},
		{"allowances", names("key")},
		{"people", `id = $1`},
	}
}

// names is the condition that a key such as slack:U123:thread has the person as one of its parts.
func names(column string) string { return holds(`(`+column+` || ':')`, `':' || $1 || ':'`) }

// holds is the condition that a text holds another. Unlike LIKE, it is the same on both databases.
func holds(text, part string) string { return `replace(` + text + `, ` + part + `, '') <> ` + text }

// idList writes ids for an IN, which must not be empty. No row has the id -1.
func idList(ids []int64) string {
	var list strings.Builder
	list.WriteString("-1")
	for _, id := range ids {
		list.WriteString("," + strconv.FormatInt(id, 10))
	}
	return list.String()
}

// holdings returns where the person's data is now.
func (r Reader) holdings(person string) ([]holding, error) {
	asked, err := r.turnsAskedBy(person)
	if err != nil {
		return nil, err
	}
	sent, err := r.turnsSentFor(person)
	return holdings(append(asked, sent...)), err
}

// A turn does not name its person. It is found by the run or the delivery that
// it was committed with, which pruning keeps at least as long.

func (r Reader) turnsAskedBy(person string) (ids []int64, err error) {
	theirs, err := many[Run](r, `SELECT key, place, ended_at FROM runs WHERE person = $1 AND kind IN ('message', 'click')`, person)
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
		found, err := many[int64](r, `SELECT id FROM turns WHERE conversation = $1 AND (ref = $2 OR ref = '' AND created_at = $3)`,
			run.Place.Conversation(), ref, run.EndedAt)
		if ids = append(ids, found...); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func (r Reader) turnsSentFor(person string) (ids []int64, err error) {
	theirs, err := many[Delivery](r, `SELECT place, progress, ended_at FROM deliveries WHERE owner = $1 AND state = 'done' AND purpose IN ('result', 'notice')`, person)
	if err != nil {
		return nil, err
	}
	for _, d := range theirs {
		if d.Place.Person == person || len(d.Progress.Refs) == 0 {
			continue
		} else if d.Place.Thread == "" && d.Place.Surface != core.Web {
			d.Place.Thread = d.Progress.Refs[0]
		}
		found, err := many[int64](r, `SELECT id FROM turns WHERE conversation = $1 AND thread = $2 AND ref = '' AND created_at = $3`,
			d.Place.Conversation(), d.Place.Thread, d.EndedAt)
		if ids = append(ids, found...); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// Holds reports whether anything is stored about a person.
func (r Reader) Holds(person string) (bool, error) {
	for _, h := range holdings(nil) {
		if found, err := one[bool](r, `SELECT EXISTS (SELECT 1 FROM `+h.table+` WHERE `+h.where+`)`, person); err != nil || found {
			return found, err
		}
	}
	return false, nil
}
