package storage_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"testing"

	"chief/e2e/pgtest"
	"chief/e2e/storetest"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// inConvoy begins writes for the people U0, U1 and so on, and returns where each one's error will come.
func inConvoy(t *testing.T, s *storage.Store, n int, write func(tx *storage.Tx, i int) error) []chan error {
	ended := make([]chan error, n)
	s.InOneConvoy(t.Context(), n, func() {
		for i := range ended {
			ended[i] = make(chan error, 1)
			go func() {
				ended[i] <- s.WriteIn(t.Context(), storage.Scope{fmt.Sprint("U", i)}, func(tx *storage.Tx) error { return write(tx, i) })
			}()
		}
	})
	return ended
}

func TestWritesInAConvoyShareTheirTripsAndTheirCommitAndGetTheirOwnRows(t *testing.T) {
	proxy := storetest.Must(pgtest.NewProxy(pgtest.Require(t), 0))
	t.Cleanup(proxy.Close)
	s := storetest.Open(t, storage.Location{URL: proxy.URL}).Store
	const n = 40
	before, told := proxy.RoundTrips.Load(), 0
	for _, ended := range inConvoy(t, s, n, func(tx *storage.Tx, i int) error {
		var half, twice int
		err := tx.Together(
			func(r storage.Reader) (err error) {
				half, err = storage.One[int](r, `SELECT $1::int`, i*50)
				return err
			},
			func(r storage.Reader) (err error) {
				twice, err = storage.One[int](r, `SELECT $1::int`, i*200)
				return err
			},
		)
		tx.OnCommit(func() { told++ })
		return cmp.Or(err, tx.Exec(addKey, fmt.Sprint(i, ":", half+twice), tx.Now))
	}) {
		storetest.Must(0, receive(t, ended))
	}
	trips := proxy.RoundTrips.Load() - before
	right := countOf(t, s, `once WHERE split_part(key, ':', 2)::int = 250 * split_part(key, ':', 1)::int`)
	if commits := countOf(t, s, `(SELECT DISTINCT xmin::text FROM once) AS commits`); right != n || told != n || commits != 1 || trips >= n/2 {
		t.Errorf("%d right rows, %d told, in %d commits and %d round trips", right, told, commits, trips)
	}
}

func TestEachWriteOfAConvoyMeetsItsOwnFaultAndNoOther(t *testing.T) {
	s := storetest.Open(t, storage.Location{URL: pgtest.Require(t)}).Store
	kinds := []struct {
		do   func(tx *storage.Tx, key string) error
		want string
	}{
		{func(*storage.Tx, string) error { return errors.New("refused") }, "refused"},
		{func(*storage.Tx, string) error { panic("ouch") }, "ouch"},
		{func(tx *storage.Tx, key string) error { return tx.Exec(addKey, key, tx.Now) }, "duplicate"},
		{func(tx *storage.Tx, _ string) error { return tx.Exec(`UPDATE once SET nothing = 1`) }, "nothing"},
		{func(tx *storage.Tx, _ string) error { return tx.Exec(addKey, "odd", struct{}{}) }, "encode"},
		{func(tx *storage.Tx, key string) error { return tx.MustNotFind(errCheck, `once WHERE key = $1`, key) }, errCheck.Error()},
		{func(tx *storage.Tx, _ string) error {
			_, err := storage.One[int](tx.Reader, `SELECT 1 / 0`)
			return err
		}, "division"},
		{func(tx *storage.Tx, _ string) error { tx.NeedsAll(); return nil }, ""},
		{func(tx *storage.Tx, _ string) error { return tx.Exec(`SELECT $1::text`, strings.Repeat("x", 100_000)) }, ""},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 3 * len(kinds) { // Each kind comes alone among sound writes, and then in random company.
		const n = 6
		chosen := map[int]int{random.IntN(n): round % len(kinds)}
		for range round / len(kinds) {
			chosen[random.IntN(n)] = random.IntN(len(kinds))
		}
		key := func(i int) string { return fmt.Sprint(round, ":", i) }
		for i, ended := range inConvoy(t, s, n, func(tx *storage.Tx, i int) error {
			kind, faulty := chosen[i]
			if err := tx.Exec(addKey, key(i), tx.Now); err != nil || !faulty {
				return err
			}
			return kinds[kind].do(tx, key(i))
		}) {
			want := ""
			if kind, faulty := chosen[i]; faulty {
				want = kinds[kind].want
			}
			err := receive(t, ended)
			stored := storetest.Must(s.Read(t.Context()).Exists(`once WHERE key = $1`, key(i)))
			if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) || stored != (err == nil) {
				t.Errorf("write %s: %v, want %q; stored: %v", key(i), err, want, stored)
			}
		}
	}
}

func TestAConvoyDoesNotWaitForOneWhoseRowsAnotherReplicaHolds(t *testing.T) {
	stores := twoStores(t)
	commit := sync.OnceFunc(holdOpen(t, stores[0], func(tx *storage.Tx) error { return tx.Exec(addKey, "0", tx.Now) }))
	defer commit()
	ended := inConvoy(t, stores[1], 5, func(tx *storage.Tx, i int) error { _, err := tx.Once(fmt.Sprint(i)); return err })
	for _, other := range ended[1:] {
		storetest.Must(0, receive(t, other))
	}
	commit()
	storetest.Must(0, receive(t, ended[0]))
	if n := countOf(t, stores[1], "once"); n != 5 {
		t.Errorf("%d rows were stored", n)
	}
}

func TestAConvoyWhoseCommitMayHaveTakenEffectIsNotRunAgain(t *testing.T) {
	s := storetest.Open(t, storage.Location{URL: pgtest.Require(t)}).Store
	runs := make([]int, 4)
	for i, ended := range inConvoy(t, s, len(runs), func(tx *storage.Tx, i int) error {
		runs[i]++
		return tx.Exec(`SELECT pg_terminate_backend(pg_backend_pid())`) // It travels with the COMMIT.
	}) {
		if err := receive(t, ended); !storage.IsOutage(err) || runs[i] != 1 {
			t.Errorf("write %d was run %d times: %v", i, runs[i], err)
		}
	}
}

func TestTwoWritesOfAConvoyCannotPickTheSameID(t *testing.T) {
	s := storetest.Open(t, storage.Location{URL: pgtest.Require(t)}).Store
	granted := 0
	for _, ended := range inConvoy(t, s, 3, func(tx *storage.Tx, _ int) error {
		mine, err := tx.Reserve("filesf2abc")
		if mine {
			granted++
		}
		return err
	}) {
		storetest.Must(0, receive(t, ended))
	}
	if granted != 1 {
		t.Errorf("%d writes got the id", granted)
	}
}

func TestChangedRowsAreAtHandOnlyOnceTheyAreCommitted(t *testing.T) {
	s := storetest.Open(t, storage.Location{URL: pgtest.Require(t)}).Store
	for _, key := range []string{"first", "second"} {
		storetest.Write(t, s, addRun(key, "UANA", queue.Ticket{State: queue.Done}))
	}
	for _, failure := range []error{errCheck, nil} {
		var rows *storage.Returned
		_ = s.WriteIn(t.Context(), storage.Scope{"UANA"}, func(tx *storage.Tx) (err error) {
			rows, err = tx.ExecReturning(`UPDATE runs SET summary = key`)
			return cmp.Or(err, tx.Flush(), failure)
		})
		got, ok := storage.Pick[ledger.Run](rows, 2)
		if _, other := storage.Pick[ledger.Run](rows, 3); other || ok != (failure == nil) {
			t.Errorf("after %v: at hand: %v, and one that was not changed: %v", failure, ok, other)
		} else if want := storetest.Must(ledger.GetRun(s.Read(t.Context()), 2)); ok && !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
