package upkeep_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"chief/core"
	"chief/e2e/pgtest"
	"chief/e2e/storetest"
	"chief/features/notes"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/storage/upkeep"
)

const addNote = `INSERT INTO notes VALUES ($1, 'UANA', '', 'kept', $2)`

func existing(t *testing.T, at storage.Location) *storage.Store {
	t.Helper()
	s := storetest.Must(storage.OpenExisting(t.Context(), at, storetest.Options()))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func TestABackupOfAnOlderFormatLeavesItSoAndIsMigratedOnRestore(t *testing.T) {
	ctx, old := t.Context(), storage.Location{Dir: t.TempDir()}
	db := storetest.Must(storage.OpenFile(old.String(), ""))
	storetest.Must(0, db.MigrateTo(ctx, 1))
	storetest.Write(t, db, func(tx *storage.Tx) error { return tx.Exec(addNote, "n2abc", tx.Now) })
	storetest.Must(0, db.Close())

	source := upkeep.Database{Store: existing(t, old)}
	restore := upkeep.Restore{File: filepath.Join(t.TempDir(), "backup"), To: storage.Location{Dir: t.TempDir(), URL: pgtest.URL(t)}, Options: storetest.Options()}
	storetest.Must(0, source.Backup(ctx, restore.File, false))
	if format := storetest.Must(source.Read(ctx).Format()); format != 1 {
		t.Errorf("the backup moved its source to format %d", format)
	}
	storetest.Must(restore.Run(ctx))
	r := existing(t, restore.To).Read(ctx)
	if kept := storetest.Must(notes.List(r, core.Audience{Person: "UANA"})); storetest.Must(r.Format()) != storage.Format() || len(kept) != 1 {
		t.Errorf("got format %d and %v", storetest.Must(r.Format()), kept)
	}
}

func TestABackupDuringWritesIsOfOneMoment(t *testing.T) {
	ctx, s := t.Context(), storetest.New(t)
	stop := make(chan struct{})
	var writing sync.WaitGroup
	writing.Go(func() {
		for {
			select {
			case <-stop:
				return
			default:
			}
			storetest.Must(0, s.Write(ctx, func(tx *storage.Tx) error { // The first table and one of the last.
				id, err := tx.NewID("notes", 'n')
				return errors.Join(err, tx.Exec(addNote, id, tx.Now), ledger.SavePerson(tx, core.Person{ID: id}))
			}))
		}
	})
	defer writing.Wait()
	defer close(stop)
	for range 3 {
		<-s.Changed()
		path := filepath.Join(t.TempDir(), "backup")
		storetest.Must(0, upkeep.Database{Store: s}.Backup(ctx, path, false))
		db := storetest.Must(storage.OpenFile(path, "mode=ro"))
		if !storetest.Must(storage.One[bool](db.Read(ctx), `SELECT count(*) > 0 AND count(*) = (SELECT count(*) FROM people) FROM notes`)) {
			t.Error("the backup has part of a transaction")
		}
		storetest.Must(0, db.Close())
	}
}

func TestReplicasCountAndPruneInBatchesWithoutCountingTwice(t *testing.T) {
	ctx, stores := t.Context(), []*storage.Store{nil, nil}
	if address := pgtest.URL(t); address != "" {
		stores[0], stores[1] = storetest.Open(t, storage.Location{URL: address}).Store, storetest.Open(t, storage.Location{URL: address}).Store
	} else {
		stores[0] = storetest.SQLite(t)
		stores[1] = stores[0]
	}
	const ended = 2*upkeep.TallyBatch + 7
	s := stores[0]
	open := storetest.AddRun(t, s, "open", "UANA")
	storetest.Write(t, s, func(tx *storage.Tx) (err error) {
		for n := 0; n < ended && err == nil; n++ {
			_, err = ledger.AddRun(tx, &ledger.Run{Ticket: queue.Ticket{State: queue.Done}, Key: fmt.Sprint(n), Kind: ledger.CommandRun})
		}
		return err
	})
	var pruning sync.WaitGroup
	for _, replica := range stores {
		pruning.Go(func() { storetest.Must(0, upkeep.Database{Store: replica}.Prune(ctx, -time.Hour)) })
	}
	pruning.Wait()
	if left := storetest.Must(storage.Many[int64](s.Read(ctx), `SELECT id FROM runs`)); !slices.Equal(left, []int64{open.ID}) {
		t.Errorf("runs left: %v", left)
	}
	open = storetest.Must(ledger.ClaimRun(ctx, s, open.ID))
	storetest.Write(t, s, func(tx *storage.Tx) error { return ledger.EndRun(tx, &open, queue.Failed, "") })
	storetest.Must(0, upkeep.Database{Store: stores[1]}.Tally(ctx))
	got := storetest.Must(upkeep.ReadTallies(s.Read(ctx)))
	runs := func(kind, outcome string) int64 {
		return got[upkeep.Series{Measure: upkeep.RunsEnded, Kind: kind, Outcome: outcome}]
	}
	if runs("command", "done") != ended || runs("message", "failed") != 1 {
		t.Errorf("got %v", got)
	}
}
