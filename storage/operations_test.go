package storage

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"chief/core"
	"chief/e2e/pgtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestErasingKnowsEveryTable(t *testing.T) {
	known := []string{"mailboxes", "tallies", "untallied"} // These hold nothing about any person.
	for _, h := range holdings(nil) {
		known = append(known, h.table)
	}
	for _, table := range must(newSQLite(t).Read(t.Context()).tables()) {
		if !slices.Contains(known, table) {
			t.Errorf("add %s to holdings, and consider it for Prune", table)
		}
	}
}

func TestABackupOfAnOlderFormatLeavesItSoAndIsMigratedOnRestore(t *testing.T) {
	ctx, log, old := t.Context(), slog.New(slog.DiscardHandler), Location{Dir: t.TempDir()}
	db := connect(old.String(), 1, "")
	must(must(new(Store).migrator(db.DB)).UpTo(ctx, 1))
	db.MustExec(`INSERT INTO notes VALUES ('n2abc', 'UANA', '', 'kept', '2027-01-01 00:00:00+00:00')`)
	must(0, db.Close())

	source := must(Attach(ctx, old, time.Now, log))
	opened(t, source.Store, nil)
	restore := Restore{File: filepath.Join(t.TempDir(), "backup"), To: Location{t.TempDir(), pgtest.URL(t)}, Now: time.Now, Log: log}
	must(0, source.Backup(ctx, restore.File, false))
	if format := must(source.Read(ctx).Format()); format != 1 {
		t.Errorf("the backup moved its source to format %d", format)
	}
	must(0, restore.Run(ctx))
	r := opened(t, must(Attach(ctx, restore.To, time.Now, log)).Store, nil).Read(ctx)
	if notes := must(r.Notes(core.Audience{Person: "UANA"})); must(r.Format()) != Format() || len(notes) != 1 {
		t.Errorf("got format %d and %v", must(r.Format()), notes)
	}
}

func TestABackupDuringWritesIsOfOneMoment(t *testing.T) {
	ctx, s := t.Context(), newStore(t)
	stop := make(chan struct{})
	var writing sync.WaitGroup
	writing.Go(func() {
		for {
			select {
			case <-stop:
				return
			default:
			}
			must(0, s.Write(ctx, func(tx *Tx) error { // The first table and one of the last.
				note := Note{Owner: "UANA"}
				return errors.Join(tx.AddNote(&note), tx.SavePerson(core.Person{ID: note.ID}))
			}))
		}
	})
	defer writing.Wait()
	defer close(stop)
	for range 3 {
		<-s.Changed()
		path := filepath.Join(t.TempDir(), "backup")
		must(0, Attached{Store: s}.Backup(ctx, path, false))
		db := connect(path, 1, "mode=ro")
		if !must(one[bool](Reader{ctx: ctx, db: db}, `SELECT count(*) > 0 AND count(*) = (SELECT count(*) FROM people) FROM notes`)) {
			t.Error("the backup has part of a transaction")
		}
		must(0, db.Close())
	}
}

func TestAFullDiskIsNamedAndLosesNothingAccepted(t *testing.T) {
	ctx, s := t.Context(), newSQLite(t)
	s.writer.MustExec(fmt.Sprint(`PRAGMA max_page_count = `, must(one[int](s.Read(ctx), `PRAGMA page_count`))+20))
	accept := func(n int) func(*Tx) error {
		return func(tx *Tx) error {
			_, err := tx.AddRun(&Run{Key: fmt.Sprint(n), Person: fmt.Sprint(n), Input: Input{Text: strings.Repeat("x", 5000)}})
			return err
		}
	}
	errs := make([]error, 50)
	for first := 0; first < len(errs); first += 5 {
		var writing sync.WaitGroup
		for n := first; n < first+5; n++ { // Writes that share a commit must each get a true answer.
			writing.Go(func() { errs[n] = s.Write(ctx, accept(n)) })
		}
		writing.Wait()
	}
	for n, err := range errs {
		stored := must(one[bool](s.Read(ctx), `SELECT EXISTS (SELECT 1 FROM runs WHERE key = $1)`, fmt.Sprint(n)))
		if stored != (err == nil) || err != nil && !strings.Contains(Explain(err).Error(), "free some space") {
			t.Errorf("write %d: stored is %t after %v", n, stored, err)
		}
	}
	if errs[0] != nil || errs[len(errs)-1] == nil {
		t.Fatalf("the disk did not fill up along the way: %v", errs)
	}

	// An outcome that must not be lost waits for room.
	tries := 0
	must(0, s.Insist(ctx, func(tx *Tx) error {
		if tries++; tries > 1 {
			must(0, tx.exec(`PRAGMA max_page_count = 100000`))
		}
		_, err := tx.Once(strings.Repeat("x", 100_000))
		return err
	}))
	if tries != 2 {
		t.Errorf("got %d tries", tries)
	}
}

func TestReplicasCountAndPruneInBatchesWithoutCountingTwice(t *testing.T) {
	ctx, stores := t.Context(), []*Store{nil, nil}
	if address := pgtest.URL(t); address != "" {
		stores[0], stores[1] = newReplica(t, address), newReplica(t, address)
	} else {
		stores[0] = newSQLite(t)
		stores[1] = stores[0]
	}
	const ended = 2*tallyBatch + 7
	s := stores[0]
	open := addRun(t, s, "open", "UANA")
	write(t, s, func(tx *Tx) (err error) {
		for n := 0; n < ended && err == nil; n++ {
			_, err = tx.AddRun(&Run{Ticket: Ticket{State: Done}, Key: fmt.Sprint(n), Kind: CommandRun})
		}
		return err
	})
	var pruning sync.WaitGroup
	for _, replica := range stores {
		pruning.Go(func() { must(0, replica.Prune(ctx, -time.Hour)) })
	}
	pruning.Wait()
	if left := must(many[int64](s.Read(ctx), `SELECT id FROM runs`)); !slices.Equal(left, []int64{open.ID}) {
		t.Errorf("runs left: %v", left)
	}
	open = must(s.ClaimRun(ctx, open.ID))
	write(t, s, func(tx *Tx) error { return tx.EndRun(&open, Failed, "") })
	must(0, stores[1].Tally(ctx))
	got := must(s.Read(ctx).Tallies())
	if got[Series{RunsEnded, "command", "done"}] != ended || got[Series{RunsEnded, "message", "failed"}] != 1 {
		t.Errorf("got %v", got)
	}
}
