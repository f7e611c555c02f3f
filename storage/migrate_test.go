package storage_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"chief/core"
	"chief/e2e/pgtest"
	"chief/e2e/storetest"
	"chief/storage"
	"chief/storage/ledger"
)

// awkward is text that is easily mangled in JSON.
const awkward = "a\x00b \"note\": 'c' \\ \\\" \\u0000 \\\x00 é\\"

// upgraded opens a database that fill has written to at format 4.
func upgraded(t *testing.T, fill func(*storage.Tx) error) storage.Reader {
	t.Helper()
	at := storage.Location{Dir: t.TempDir(), URL: pgtest.URL(t)}
	old := storetest.Must(storage.OpenUnmigrated(t.Context(), at, storetest.Options()))
	storetest.Must(0, old.MigrateTo(t.Context(), 4))
	storetest.Write(t, old, fill)
	storetest.Must(0, old.Close())
	return storetest.Open(t, at).Read(t.Context())
}

// oldFiring is a firing as format 4 has it.
type oldFiring struct {
	Spec oldSpec `json:"spec,omitzero"`
	Room string  `json:"room,omitempty"`
}

type oldSpec struct {
	Title        string       `json:"title,omitempty"`
	Instructions string       `json:"instructions,omitempty"`
	Destinations []core.Place `json:"destinations,omitempty"`
}

func addOldRun(tx *storage.Tx, id int, kind string, place core.Place, firing oldFiring) {
	storetest.Must(0, tx.Exec(`INSERT INTO runs (id, key, alias, kind, person, place, input, task_id, firing, lane, queue, state, created_at)
		VALUES ($1, $2, $2, $3, 'UANA', $4, '{}', '', $5, $2, 'live', 'running', $6)`,
		id, string(rune('a'+id)), kind, storage.AsJSON(place), storage.AsJSON(firing), tx.Now))
}

func TestRunsOfFormat4GetTheGrantThatTheyHad(t *testing.T) {
	dm, channel := core.Place{Surface: core.Slack, Person: "UANA", Channel: "D1"}, core.Place{Surface: core.Slack, Channel: "C1", Thread: "1.2"}
	odd, aside := core.Place{Surface: core.Slack, Channel: "C2", Name: awkward}, channel.AsideFor("UANA")
	mails := []core.Place{{Surface: core.Mail, Channel: "bo@example.com"}, {Surface: core.Mail, Channel: `"c\\u0000y"@example.com`}}
	attended := func(room string, p core.Place) core.Grant {
		return core.Grant{Presence: core.Attended, Room: room, Places: []core.Place{p}}
	}
	type oldRun struct {
		name, kind string
		place      core.Place
		firing     oldFiring
		want       core.Grant
	}
	task := func(name, title, room string, to ...core.Place) oldRun {
		return oldRun{name, "task", core.Place{}, oldFiring{oldSpec{title, awkward, to}, room}, core.Grant{Presence: core.Unattended, Room: room, Places: to}}
	}
	cases := []oldRun{
		{"a DM", "message", dm, oldFiring{}, attended("", dm)},
		{"a channel", "message", channel, oldFiring{}, attended("C1", channel)},
		{"a channel with an awkward name", "message", odd, oldFiring{}, attended("C2", odd)},
		{"an aside command", "command", aside, oldFiring{}, attended("", aside)},
		{"a click", "click", aside, oldFiring{}, attended("", aside)},
		{"a stop", "stop", channel, oldFiring{}, attended("C1", channel)},
		{"a home", "home", dm, oldFiring{}, attended("", dm)},
		{"a relay", "relay", channel, oldFiring{}, core.Grant{}},
		{"a profile", "profile", dm, oldFiring{}, core.Grant{}},
		task("a private task", "Digest", "", dm),
		task("a task with a room", `The "C:\" digest`, "C1", channel, dm),
		task("a task that mails", "", "task:t2abc "+mails[1].Key()+" "+mails[0].Key(), mails...),
	}
	r := upgraded(t, func(tx *storage.Tx) error {
		for i, c := range cases {
			addOldRun(tx, i+1, c.kind, c.place, c.firing)
		}
		return nil
	})
	for i, c := range cases {
		run := storetest.Must(ledger.GetRun(r, int64(i+1)))
		if !reflect.DeepEqual(run.Grant, c.want) || !run.Exposed {
			t.Errorf("%s: granted %+v, want %+v; exposed is %t", c.name, run.Grant, c.want, run.Exposed)
		}
		var spec oldSpec
		if c.kind == "task" {
			storetest.Must(0, json.Unmarshal(run.Firing.Spec, &spec))
		}
		if run.Place != c.place || !reflect.DeepEqual(spec, c.firing.Spec) || run.Firing.Title != c.firing.Spec.Title {
			t.Errorf("%s: now in %+v, titled %q, for %+v", c.name, run.Place, run.Firing.Title, spec)
		}
	}
}

func TestAHeldCallOfFormat4KeepsItsArguments(t *testing.T) {
	arguments := string(storetest.Must(json.MarshalIndent(map[string]string{"note": awkward}, "", "  ")))
	r := upgraded(t, func(tx *storage.Tx) error {
		for _, lane := range []string{"tool:crm_add:", "slack:C1:"} {
			storetest.Must(0, tx.Exec(`INSERT INTO deliveries (token, purpose, owner, run_id, approval_id, revises, place, body, progress, lane, queue, state, created_at)
				VALUES ($1, 'result', 'UANA', 1, 'a2abc', 0, '{}', $2, '{}', $1, 'outbox', 'held', $3)`,
				lane, storage.AsJSON(map[string]string{"note": arguments, "title": "note"}), tx.Now))
		}
		return nil
	})
	held := storetest.Must(ledger.HeldBy(r, ledger.Approval{ID: "a2abc", RunID: 1}))
	for i, want := range []ledger.Body{{Title: "note", Arguments: arguments}, {Title: "note", Plain: arguments}} {
		if !reflect.DeepEqual(held[i].Body, want) {
			t.Errorf("%s: got %+v, want %+v", held[i].Lane, held[i].Body, want)
		}
	}
}

func TestResultsOfFormat4CountAsOutsideTextAndAsAChangeIfAReceiptWaits(t *testing.T) {
	const body, withReceipt = `{"name":"todo","output":{}}`, 2
	r := upgraded(t, func(tx *storage.Tx) error {
		for _, id := range []int{1, withReceipt} {
			addOldRun(tx, id, "message", core.Place{}, oldFiring{})
			storetest.Must(0, tx.Exec(`INSERT INTO steps VALUES ($1, 0, '{}')`, id))
			storetest.Must(0, tx.Exec(`INSERT INTO results VALUES ($1, 0, 0, $2)`, id, body))
		}
		return tx.Exec(`INSERT INTO cards (owner, subject, run_id, delivery_id, face) VALUES ('UANA', 'todo:d2abc', $1, 0, '{}')`, withReceipt)
	})
	for _, id := range []int64{1, withReceipt} {
		result := storetest.Must(ledger.Steps(r, id))[0].Results[0]
		outcome := core.OutcomeOf([][]core.Effect{{result.Effect}})
		if string(result.Body) != body || !result.Effect.Outside || len(outcome.Corrections()) > 0 || (len(outcome.Changed) > 0) != (id == withReceipt) {
			t.Errorf("run %d: %s came to %+v", id, result.Body, result.Effect)
		}
	}
}
