package storage_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"chief/core"
	"chief/e2e/storetest"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

func TestWritesThatShareACommitSucceedAndFailAlone(t *testing.T) {
	s, boom := storetest.New(t), errors.New("boom")
	const n = 40
	errs := make([]error, n)
	var writers sync.WaitGroup
	storetest.Write(t, s, func(*storage.Tx) error { // Hold the writer until all the others are in line.
		for i := range n {
			writers.Go(func() {
				errs[i] = s.Write(t.Context(), func(tx *storage.Tx) error {
					if _, err := ledger.AddRun(tx, &ledger.Run{Ticket: queue.Ticket{Lane: fmt.Sprint(i)}, Key: fmt.Sprint(i), Kind: ledger.CommandRun, Person: fmt.Sprint(i)}); err != nil {
						return err
					}
					switch i % 4 {
					case 1:
						return boom
					case 2:
						return tx.Exec(`INSERT INTO nowhere VALUES (1)`)
					case 3:
						panic("ouch")
					}
					return nil
				})
			})
		}
		for s.WaitingWrites() < n {
			runtime.Gosched()
		}
		return nil
	})
	writers.Wait()
	for i, err := range errs {
		stored, _ := storage.One[bool](s.Read(t.Context()), `SELECT EXISTS (SELECT 1 FROM runs WHERE key = $1)`, fmt.Sprint(i))
		if want := []string{"<nil>", "boom", "nowhere", "ouch"}[i%4]; !strings.Contains(fmt.Sprint(err), want) || stored != (err == nil) {
			t.Errorf("write %d: %v, stored %v", i, err, stored)
		}
	}
	if jobs, _ := storage.One[int](s.Read(t.Context()), `SELECT count(*) FROM river_job`); jobs != n/4 {
		t.Errorf("%d jobs", jobs)
	}
}

func TestAnyTextCanBeStored(t *testing.T) {
	s := storetest.New(t)
	storetest.Write(t, s, func(tx *storage.Tx) error { return ledger.SavePerson(tx, core.Person{ID: "U1", Name: "a\x00b\xffc"}) })
	if p, err := ledger.GetPerson(s.Read(t.Context()), "U1"); err != nil || p.Name != "a\uFFFDb\uFFFDc" {
		t.Errorf("got %q, %v", p.Name, err)
	}
}

func TestAFullDiskIsNamedAndLosesNothingAccepted(t *testing.T) {
	ctx, s := t.Context(), storetest.SQLite(t)
	writer, _ := s.Pool()
	storetest.Must(writer.ExecContext(ctx, fmt.Sprint(`PRAGMA max_page_count = `, storetest.Must(storage.One[int](s.Read(ctx), `PRAGMA page_count`))+20)))
	accept := func(n int) func(*storage.Tx) error {
		return func(tx *storage.Tx) error {
			_, err := ledger.AddRun(tx, &ledger.Run{Ticket: queue.Ticket{Lane: fmt.Sprint(n)}, Key: fmt.Sprint(n), Person: fmt.Sprint(n), Input: ledger.Input{Text: strings.Repeat("x", 5000)}})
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
		stored := storetest.Must(storage.One[bool](s.Read(ctx), `SELECT EXISTS (SELECT 1 FROM runs WHERE key = $1)`, fmt.Sprint(n)))
		if stored != (err == nil) || err != nil && !strings.Contains(storage.Explain(err).Error(), "free some space") {
			t.Errorf("write %d: stored is %t after %v", n, stored, err)
		}
	}
	if errs[0] != nil || errs[len(errs)-1] == nil {
		t.Fatalf("the disk did not fill up along the way: %v", errs)
	}

	// An outcome that must not be lost waits for room.
	tries := 0
	storetest.Must(0, s.Insist(ctx, func(tx *storage.Tx) error {
		if tries++; tries > 1 {
			storetest.Must(0, tx.Exec(`PRAGMA max_page_count = 100000`))
		}
		_, err := tx.Once(strings.Repeat("x", 100_000))
		return err
	}))
	if tries != 2 {
		t.Errorf("got %d tries", tries)
	}
}
