package storage_test

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"chief/core"
	"chief/e2e/pgtest"
	"chief/e2e/storetest"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/storage/upkeep"
)

func twoStores(t *testing.T) [2]*storage.Store {
	at := storage.Location{URL: pgtest.Require(t)}
	return [2]*storage.Store{storetest.Open(t, at).Store, storetest.Open(t, at).Store}
}

// holdOpen does a write of Ana's, and leaves it uncommitted until commit is called.
func holdOpen(t *testing.T, s *storage.Store, fn func(*storage.Tx) error) (commit func()) {
	written, release, ended := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		ended <- s.WriteIn(t.Context(), storage.Scope{"UANA"}, func(tx *storage.Tx) error {
			err := tx.Exec(`SET LOCAL idle_in_transaction_session_timeout = 0`)
			if err == nil {
				err = cmp.Or(fn(tx), tx.Flush())
			}
			close(written)
			<-release
			return err
		})
	}()
	<-written
	return func() { close(release); storetest.Must(0, <-ended) }
}

func addRun(key, person string, ticket queue.Ticket) func(*storage.Tx) error {
	return func(tx *storage.Tx) error {
		_, err := ledger.AddRun(tx, &ledger.Run{Ticket: ticket, Key: key, Kind: ledger.CommandRun, Person: person})
		return err
	}
}

func countOf(t *testing.T, s *storage.Store, from string) int {
	return storetest.Must(storage.One[int](s.Read(t.Context()), `SELECT count(*) FROM `+from))
}

func TestOtherPeopleWriteWhileAFileIsBeingStored(t *testing.T) {
	stores := twoStores(t)
	commit := holdOpen(t, stores[0], func(tx *storage.Tx) error {
		return ledger.AddFile(tx, &ledger.File{FileInfo: ledger.FileInfo{Owner: "UANA"}, Data: make([]byte, 1<<20)})
	})
	var queued sync.WaitGroup
	for i := range 30 { // More than there are connections.
		queued.Go(func() {
			storetest.Must(0, stores[0].WriteIn(t.Context(), storage.Scope{"UANA"}, addRun(fmt.Sprint("ana", i), "UANA", queue.Ticket{Lane: "dm:UANA"})))
		})
	}
	for i, s := range stores {
		storetest.Must(0, s.WriteIn(t.Context(), storage.Scope{"UBEN"}, addRun(fmt.Sprint(i), "UBEN", queue.Ticket{Lane: "dm:UBEN"})))
	}
	if runs, files := countOf(t, stores[1], "runs"), countOf(t, stores[1], "files"); runs != 2 || files != 0 {
		t.Errorf("%d runs and %d files before the commit", runs, files)
	}
	commit()
	queued.Wait()
}

func TestALimitHoldsAmongWritesWithAndWithoutAScope(t *testing.T) {
	stores := twoStores(t)
	var writers sync.WaitGroup
	for i := range 90 {
		writers.Go(func() {
			// The keys come in either order, which must not end in a deadlock.
			write := func(ctx context.Context, fn func(*storage.Tx) error) error {
				return stores[i%2].WriteIn(ctx, []storage.Scope{{"UANA", "C1"}, {"C1", "UANA"}}[i%3], fn)
			}
			if i%3 == 2 {
				write = stores[i%2].Write
			}
			storetest.Must(0, write(t.Context(), func(tx *storage.Tx) error {
				n, err := storage.One[int](tx.Reader, `SELECT count(*) FROM runs`)
				if err != nil || n >= 60 {
					return err
				}
				return addRun(fmt.Sprint(i), "UANA", queue.Ticket{State: queue.Done, Reason: fmt.Sprint(n)})(tx)
			}))
		})
	}
	writers.Wait()
	if runs, counts := countOf(t, stores[0], "runs"), countOf(t, stores[0], "(SELECT DISTINCT reason FROM runs) AS seen"); runs != 60 || counts != 60 {
		t.Errorf("%d runs, which saw %d different counts", runs, counts)
	}
}

func TestAWriteThatLeavesItsScopeIsDoneOnceAndAlone(t *testing.T) {
	s := twoStores(t)[0]
	for name, stray := range map[string]func(*storage.Tx){
		"another table": func(tx *storage.Tx) { _ = tx.Exec(`UPDATE set_aside SET owner = owner`) },
		"a deletion":    func(tx *storage.Tx) { _ = tx.Exec(`WITH gone AS (delete from notes RETURNING id) SELECT 1`) },
		"another lane": func(tx *storage.Tx) {
			_, _ = ledger.AddRun(tx, &ledger.Run{Key: "k", Person: "UANA", Place: core.Place{Channel: "C1"}})
		},
		"another person": func(tx *storage.Tx) { tx.Touch("UBEN") },
		"anyone's rows":  func(tx *storage.Tx) { _ = queue.Runs.Enqueue(tx, `state = 'delayed'`) },
	} {
		var alone []bool
		storetest.Must(0, s.WriteIn(t.Context(), storage.Scope{"UANA"}, func(tx *storage.Tx) error {
			alone = append(alone, tx.Alone())
			err := ledger.AddUsage(tx, &ledger.Run{Person: "UANA"}, ledger.Usage{Model: name})
			stray(tx) // Its error is lost, which must make no difference.
			return err
		}))
		stored := storetest.Must(storage.One[int](s.Read(t.Context()), `SELECT count(*) FROM usage WHERE model = $1`, name))
		if stored != 1 || !slices.Equal(alone, []bool{false, true}) {
			t.Errorf("%s: stored %d times, and ran alone: %v", name, stored, alone)
		}
	}
}

func TestTwoWritesCannotPickTheSameID(t *testing.T) {
	stores, id := twoStores(t), ""
	defer holdOpen(t, stores[0], func(tx *storage.Tx) (err error) { id, err = tx.NewID("files", 'f'); return err })()
	storetest.Must(0, stores[1].WriteIn(t.Context(), storage.Scope{"UBEN"}, func(tx *storage.Tx) error {
		if storetest.Must(tx.Reserve("files"+id)) || !storetest.Must(tx.Reserve("files"+id+"2")) {
			t.Error("what is reserved is not the id that was picked")
		}
		return nil
	}))
}

func TestATallyMissesNoRunThatCommitsAfterALaterOne(t *testing.T) {
	stores, done := twoStores(t), queue.Ticket{State: queue.Done}
	commit := holdOpen(t, stores[0], addRun("first", "UANA", done))
	storetest.Must(0, stores[1].WriteIn(t.Context(), storage.Scope{"UBEN"}, addRun("second", "UBEN", done)))
	tallied := make(chan error, 1)
	go func() { tallied <- upkeep.Database{Store: stores[1]}.Tally(t.Context()) }()
	untilBlocked(t, stores[0], tallied)
	commit()
	storetest.Must(0, <-tallied)
	tallies := storetest.Must(upkeep.ReadTallies(stores[0].Read(t.Context())))
	if n := tallies[upkeep.Series{Measure: upkeep.RunsEnded, Kind: "command", Outcome: "done"}]; n != 2 {
		t.Errorf("%d runs were counted", n)
	}
}

func TestASharedLaneKeepsItsOrderWhilePeopleAddAndEndRunsAtOnce(t *testing.T) {
	at, thread := storage.Location{URL: pgtest.Require(t)}, core.Place{Channel: "C1"}
	const n = 60
	ended := make(chan int64, 2*n)
	var queues [2]*queue.Queue
	for i := range queues {
		q := storetest.Open(t, at)
		storetest.Must(0, q.Start(t.Context(), queue.Workers{Run: func(ctx context.Context, id int64) error {
			run, err := ledger.ClaimRun(ctx, q.Store, id)
			if err != nil {
				return err
			}
			ended <- id
			return q.WriteIn(ctx, run.Scope(), func(tx *storage.Tx) error { return ledger.EndRun(tx, &run, queue.Done, "") })
		}}))
		defer func() { storetest.Must(0, q.Stop(time.Minute)) }()
		queues[i] = q
	}
	var writers sync.WaitGroup
	defer writers.Wait()
	for i := range 2 * n { // Each comes twice, to both replicas.
		writers.Go(func() {
			run := ledger.Run{Ticket: queue.Ticket{Lane: "slack:C1:1"}, Key: fmt.Sprint(i / 2), Person: fmt.Sprint("U", i/2), Place: thread}
			storetest.Must(0, queues[i%2].WriteIn(t.Context(), run.Scope(), func(tx *storage.Tx) error { _, err := ledger.AddRun(tx, &run); return err }))
		})
	}
	for last, i := int64(0), 0; i < n; i++ {
		id := <-ended
		if id <= last {
			t.Errorf("run %d came after %d", id, last)
		}
		last = id
	}
}

func TestReplicasSweepEachRowOnceWithoutWaitingForOtherPeople(t *testing.T) {
	stores := twoStores(t)
	for _, s := range stores {
		s.Scoped = append(s.Scoped, "notes")
	}
	storetest.Write(t, stores[0], func(tx *storage.Tx) error {
		return tx.Exec(`INSERT INTO notes SELECT 'n' || i, 'U' || i % 40, '', 'due', $1 FROM generate_series(1, 120) AS i`, tx.Now)
	})
	defer holdOpen(t, stores[0], addRun("k", "UANA", queue.Ticket{State: queue.Done}))()
	sweep := storage.Sweep{Name: "test", Table: "notes", Owner: "owner", Due: `text = 'due'`, Do: func(tx *storage.Tx, id string) error {
		return tx.Exec(`UPDATE notes SET text = text || ' swept' WHERE id = $1`, id)
	}}
	var sweeping sync.WaitGroup
	for _, s := range stores {
		sweeping.Go(func() { storetest.Must(0, s.Sweep(t.Context(), sweep, nil)) })
	}
	sweeping.Wait()
	if n := countOf(t, stores[0], `notes WHERE text = 'due swept'`); n != 120 {
		t.Errorf("%d rows were swept once", n)
	}
}

func TestAReplicaShowsThatItIsAliveWhileAllItsReadersAreBusy(t *testing.T) {
	s := twoStores(t)[0]
	readers, _ := s.Pool()
	for range readers.Stats().MaxOpenConnections {
		conn := storetest.Must(readers.Conn(t.Context()))
		defer func() { _ = conn.Close() }()
	}
	storetest.Must(s.Lease(t.Context(), "mailbox"))
	storetest.Must(0, s.Beat(t.Context()))
}

// untilBlocked returns once a write waits for a lock, or has ended without.
func untilBlocked(t *testing.T, s *storage.Store, ended chan error) {
	const waiting = `pg_stat_activity WHERE application_name = current_schema() AND wait_event = 'advisory'`
	for len(ended) == 0 && countOf(t, s, waiting) == 0 {
		runtime.Gosched()
	}
}

// A withdrawal, or a card's new outcome, first reads that the delivery has not begun.
func TestADeliveryDoesNotBeginWhileItsOwnerIsChangingIt(t *testing.T) {
	stores := twoStores(t)
	ids := map[string]int64{}
	for _, owner := range []string{"UANA", "UBEN"} {
		stores[0].Surfaces = core.Surfaces{{Name: "chat"}}
		d := ledger.Delivery{Purpose: ledger.Result, Owner: owner, Place: core.Place{Surface: "chat", Person: owner}}
		storetest.Write(t, stores[0], func(tx *storage.Tx) error { return ledger.Deliver(tx, &d) })
		ids[owner] = d.ID
	}
	commit := holdOpen(t, stores[0], func(*storage.Tx) error { return nil })
	storetest.Must(ledger.ClaimDelivery(t.Context(), stores[1], ids["UBEN"]))
	claimed := make(chan error, 1)
	go func() { _, err := ledger.ClaimDelivery(t.Context(), stores[1], ids["UANA"]); claimed <- err }()
	if untilBlocked(t, stores[0], claimed); len(claimed) > 0 {
		t.Error("it was claimed beside its owner's write")
	}
	commit()
	storetest.Must(0, <-claimed)
}

func TestCountingAndRecoveringHoldUpWritersForAFewRoundTripsHoweverManyRowsThereAre(t *testing.T) {
	proxy := storetest.Must(pgtest.NewProxy(pgtest.Require(t), 0))
	t.Cleanup(proxy.Close)
	s := storetest.Open(t, storage.Location{URL: proxy.URL}).Store
	const n = 150
	storetest.Write(t, s, func(tx *storage.Tx) (err error) {
		for i := range n {
			err = cmp.Or(err, addRun(fmt.Sprint(i), "UANA", queue.Ticket{State: []queue.State{queue.Done, queue.Running}[i%2]})(tx))
		}
		return err
	})
	before := proxy.RoundTrips.Load()
	storetest.Must(0, upkeep.Database{Store: s}.Tally(t.Context()))
	storetest.Write(t, s, queue.Requeue)
	trips := proxy.RoundTrips.Load() - before
	if passed, resumed := countOf(t, s, "untallied"), countOf(t, s, "runs WHERE state = 'queued'"); passed != n/2 || resumed != n/2 || trips > n/2 {
		t.Errorf("%d runs were passed and %d resumed in %d round trips", passed, resumed, trips)
	}
}
