package storage_test

import (
	"fmt"
	"slices"
	"testing"

	"chief/core"
	"chief/e2e/storetest"
	"chief/storage"
	"chief/storage/ledger"
)

func TestTurnsOfFormat4LearnTheirRunOwnerAndRoom(t *testing.T) {
	turns := []struct{ conversation, thread, ref, runKey, want string }{
		{"slack:UANA", "1.1", "1.2", "slack:D1:1.2", "1 UANA/"},
		{"slack:UNEW", "2.1", "", "", "0 UNEW/"},
		{"slack:C1:3.1", "3.1", "3.2", "slack:C1:3.2", "3 UANA/C1"},
		{"slack:C2:3.1", "3.1", "3.2", "", "0 /C2"},
		{"web:UANA:", "", "", "", "0 UANA/"},
		{"mail:UANA:<a:b@c>", "<a:b@c>", "", "", "0 UANA/"},
		{"mail:bo@example.com:x", "x", "", "", "0 /bo@example.com"},
	}
	var want []string
	r := upgraded(t, func(tx *storage.Tx) error {
		for i, turn := range turns {
			want = append(want, turn.want)
			storetest.Must(0, tx.Exec(`INSERT INTO turns (conversation, thread, ref, messages, created_at) VALUES ($1, $2, $3, '[]', $4)`,
				turn.conversation, turn.thread, turn.ref, tx.Now))
			if turn.runKey != "" {
				addOldRun(tx, i+1, "message", core.Place{}, oldFiring{})
				storetest.Must(0, tx.Exec(`UPDATE runs SET key = $2, ended_at = $3 WHERE id = $1`, i+1, turn.runKey, tx.Now))
			}
		}
		return ledger.SavePerson(tx, core.Person{ID: "UANA"})
	})
	got := storetest.Must(storage.Many[string](r, `SELECT run_id || ' ' || owner || '/' || room FROM turns ORDER BY id`))
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestForgettingARunRemovesOnlyItsTurn(t *testing.T) {
	s, place := storetest.SQLite(t), core.Place{Surface: core.Slack, Person: "UANA"}
	storetest.Write(t, s, func(tx *storage.Tx) error {
		for run := range int64(3) {
			storetest.Must(0, ledger.AddTurn(tx, place, ledger.Turn{RunID: run, Messages: core.JSON(`[{}]`)}))
		}
		storetest.Must(0, ledger.ForgetRun(tx, 0))
		return ledger.ForgetRun(tx, 1)
	})
	if left := fmt.Sprint(storetest.Must(storage.Many[int](s.Read(t.Context()), `SELECT run_id FROM turns ORDER BY id`))); left != "[0 2]" {
		t.Errorf("left: %s", left)
	}
}
