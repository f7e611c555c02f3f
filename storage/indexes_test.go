package storage_test

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"chief/bot"
	"chief/cli"
	"chief/core"
	"chief/e2e/storetest"
	"chief/features"
	"chief/prompts"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
)

var (
	readsATable = regexp.MustCompile(`^(?:SCAN|SEARCH) \w+(?: |$)`)
	usesAnIndex = regexp.MustCompile(`^(SCAN|SEARCH) \w+ USING (?:(?:COVERING )?INDEX (\w+)|INTEGER PRIMARY KEY)`)
)

// wantIndexed runs work, and checks the plan of each of its statements. An index may be read whole only if it is partial.
func wantIndexed(t *testing.T, s *storage.Store, work func(*storage.Tx) error) (queries string) {
	t.Helper()
	r := s.Read(t.Context())
	partial := storetest.Must(storage.Many[string](r, `SELECT name FROM sqlite_schema WHERE type = 'index' AND sql LIKE '% WHERE %'`))
	type step struct {
		ID, Parent, Notused int
		Detail              string
	}
	storetest.Write(t, s, func(tx *storage.Tx) error {
		tx.Reader = tx.Watched(func(query string, args []any) {
			queries += query + "\n"
			for _, step := range storetest.Must(storage.Many[step](r, "EXPLAIN QUERY PLAN "+query, args...)) {
				use := usesAnIndex.FindStringSubmatch(step.Detail)
				indexed := use != nil && (use[1] == "SEARCH" || slices.Contains(partial, use[2]))
				if !indexed && readsATable.MatchString(step.Detail) && step.Detail != "SCAN CONSTANT ROW" {
					t.Errorf("%s\n\t%s", query, step.Detail)
				}
			}
		})
		return work(tx)
	})
	return queries
}

func TestEverySweepIsAnsweredFromAnIndex(t *testing.T) {
	s, words := storetest.SQLite(t), storetest.Must(prompts.Load(""))
	b := storetest.Must(bot.New(bot.Options{Store: s, Prompts: words, Tools: &tools.Box{Prompts: words}, Features: cli.Features(features.Engines{})}))
	var queries []string
	for _, feature := range b.Features {
		for _, sweep := range feature.Due {
			queries = append(queries, wantIndexed(t, s, func(tx *storage.Tx) error { _, err := sweep.FindDue(tx.Reader); return err }))
		}
	}
	for _, table := range []string{"tasks", "todos", "approvals", "people"} {
		if !strings.Contains(strings.Join(queries, ""), "FROM "+table) {
			t.Errorf("no sweep of %s was checked", table)
		}
	}
}

func TestDraftsOpenRunsBatchesAndFatesAreAnsweredFromAnIndex(t *testing.T) {
	s := storetest.SQLite(t)
	s.Surfaces = cli.Surfaces
	actor := core.Actor{Person: core.Person{ID: "UANA"}, RunID: 1}
	drafts := []*ledger.Approval{{Kind: ledger.Outgoing}, {Kind: ledger.Outgoing}}
	storetest.Write(t, s, func(tx *storage.Tx) (err error) {
		for _, a := range drafts {
			storetest.Must(0, ledger.Hold(tx, actor, a, core.Face{}))
			err = errors.Join(err, ledger.Deliver(tx, &ledger.Delivery{RunID: 1, ApprovalID: a.ID, Owner: a.Owner, Place: core.Place{Surface: core.Slack, Channel: "C1"}}))
		}
		return err
	})
	queries := wantIndexed(t, s, func(tx *storage.Tx) error {
		storetest.Must(ledger.Drafts(tx.Reader, actor, 10))
		storetest.Must(ledger.OpenRuns(tx.Reader, "UANA"))
		return errors.Join(ledger.AttachReceipts(tx, 1, 1),
			ledger.Decide(tx, *drafts[0], ledger.Approved), ledger.Decide(tx, *drafts[1], ledger.Rejected), ledger.CallBack(tx, *drafts[0]))
	})
	for _, part := range []string{"kind IN ('send', 'own')", "FROM runs", "JOIN approvals", "outcome = '' LIMIT 1", "AND approval_id", "outcome <>", "you withdrew it"} {
		if !strings.Contains(queries, part) {
			t.Errorf("no statement with %q was checked", part)
		}
	}
}
