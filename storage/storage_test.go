package storage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"chief/core"
	"chief/e2e/pgtest"
)

var epoch = time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC)

func open(dir string) (*Store, error) {
	return Open(context.Background(), dir, func() time.Time { return epoch }, slog.New(slog.DiscardHandler))
}

// newStore opens an empty database: PostgreSQL if the tests have been given a server.
func newStore(t *testing.T) *Store {
	t.Helper()
	if address := pgtest.URL(t); address != "" {
		return newReplica(t, address)
	}
	return newSQLite(t)
}

func newSQLite(t *testing.T) *Store {
	t.Helper()
	s, err := open(filepath.Join(t.TempDir(), "a folder? with #odd %names"))
	return opened(t, s, err)
}

func newReplica(t *testing.T, address string) *Store {
	t.Helper()
	s, err := OpenPostgres(t.Context(), address, func() time.Time { return epoch }, slog.New(slog.DiscardHandler))
	return opened(t, s, err)
}

func opened(t *testing.T, s *Store, err error) *Store {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func write(t *testing.T, s *Store, fn func(*Tx) error) {
	t.Helper()
	if err := s.Write(t.Context(), fn); err != nil {
		t.Fatal(err)
	}
}

func addRun(t *testing.T, s *Store, key, person string) Run {
	t.Helper()
	run := Run{Key: key, Kind: MessageRun, Person: person, Place: core.Place{Surface: core.Slack, Person: person}}
	write(t, s, func(tx *Tx) error { _, err := tx.AddRun(&run); return err })
	return run
}

func TestPlaceholdersBindByNumber(t *testing.T) {
	got, err := one[string](newStore(t).Read(t.Context()), `SELECT $2 || $1 || $2`, "a", "b")
	if err != nil || got != "bab" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTimesCompareAsInstants(t *testing.T) {
	r, random := newSQLite(t).Read(t.Context()), rand.New(rand.NewPCG(1, 1))
	pick := func() time.Time {
		step := []time.Duration{time.Nanosecond, 100 * time.Millisecond, time.Second, time.Hour}[random.IntN(4)]
		return epoch.Add(time.Duration(random.IntN(12)) * step).In(time.FixedZone("", (random.IntN(24)-12)*3600))
	}
	for range 500 {
		a, b := pick(), pick()
		if less, err := one[bool](r, `SELECT $1 < $2`, a, b); err != nil || less != a.Before(b) {
			t.Fatalf("%v < %v: got %v, %v", a, b, less, err)
		}
	}
}

func TestAFailedWriteLeavesNeitherRowNorJob(t *testing.T) {
	s, boom := newStore(t), errors.New("boom")
	err := s.Write(t.Context(), func(tx *Tx) error {
		_, err := tx.AddRun(&Run{Key: "k", Kind: CommandRun})
		return errors.Join(err, boom)
	})
	n, _ := one[int](s.Read(t.Context()), `SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM river_job)`)
	if !errors.Is(err, boom) || n != 0 {
		t.Errorf("got %v and %d rows", err, n)
	}
}

func TestAnAttemptThatWasTakenOverCanWriteNothing(t *testing.T) {
	s := newStore(t)
	id := addRun(t, s, "k", "U1").ID
	old, _ := s.ClaimRun(t.Context(), id)
	if _, err := s.ClaimRun(t.Context(), id); !errors.Is(err, ErrStale) {
		t.Fatalf("a second claim gave %v", err)
	}
	write(t, s, (*Tx).requeue)
	current, _ := s.ClaimRun(t.Context(), id)
	for _, fn := range []func(*Tx) error{
		func(tx *Tx) error { return tx.SaveStep(&old, 0, core.JSON(`{}`)) },
		func(tx *Tx) error { return tx.SaveResult(&old, 0, 0, core.JSON(`{}`)) },
		func(tx *Tx) error { return tx.EndRun(&old, Done, "") },
	} {
		if err := s.Write(t.Context(), fn); !errors.Is(err, ErrStale) {
			t.Errorf("the old attempt got %v", err)
		}
	}
	write(t, s, func(tx *Tx) error { return tx.EndRun(&current, Done, "") })
}

// Whatever mix of arrivals, repeats, delays and crashes, each lane ends each run once and in order.
func TestLanesKeepTheirOrder(t *testing.T) {
	s, random := newStore(t), rand.New(rand.NewPCG(7, 7))
	added, ended := map[string][]int64{}, map[string][]int64{}
	work := func(ticket Ticket, fate int) {
		run, err := s.ClaimRun(t.Context(), ticket.ID)
		if err != nil {
			t.Fatal(err)
		}
		switch fate {
		case 0:
			write(t, s, (*Tx).requeue)
		case 1:
			write(t, s, func(tx *Tx) error { return tx.DelayRun(&run, tx.Now, "busy") })
		default:
			write(t, s, func(tx *Tx) error { return tx.EndRun(&run, []State{Done, Failed}[fate%2], "") })
			ended[run.Person] = append(ended[run.Person], run.ID)
		}
	}
	for step := 0; ; step++ {
		if step < 150 {
			if run := addRun(t, s, fmt.Sprint(random.IntN(120)), fmt.Sprint("U", random.IntN(4))); run.ID != 0 {
				added[run.Person] = append(added[run.Person], run.ID)
			}
		}
		err := s.Wake(t.Context())
		heads, _ := s.Read(t.Context()).Backlog()
		if err != nil || len(heads) > 4 {
			t.Fatalf("%d heads for 4 lanes, %v", len(heads), err)
		}
		if len(heads) > 0 {
			work(heads[random.IntN(len(heads))], random.IntN(4))
		} else if step >= 150 {
			break
		}
	}
	for person, want := range added {
		if !slices.Equal(ended[person], want) {
			t.Errorf("%s: ended %v, want %v", person, ended[person], want)
		}
	}
}

func TestWhatATickAsksIsAnsweredFromAnIndex(t *testing.T) {
	s := newSQLite(t)
	for _, query := range []string{
		`SELECT id FROM tasks WHERE state = 'active' AND next_at <= 1 ORDER BY next_at`,
		`SELECT id FROM tasks WHERE state = 'paused' AND resume_at > 0 AND resume_at <= 1`,
		`SELECT id FROM runs WHERE state = 'delayed' AND wake_at <= 1`,
		`SELECT id FROM deliveries WHERE state = 'delayed' AND wake_at <= 1`,
		`SELECT min(id) FROM deliveries WHERE lane = 'x' AND ` + isOpen,
		`SELECT id FROM approvals WHERE state = 'pending' AND expires_at <= 1`,
	} {
		plan, err := one[struct {
			ID, Parent, Notused int
			Detail              string
		}](s.Read(t.Context()), "EXPLAIN QUERY PLAN "+query)
		if err != nil || !strings.HasPrefix(plan.Detail, "SEARCH") || !strings.Contains(plan.Detail, "INDEX") {
			t.Errorf("%s: %s, %v", query, plan.Detail, err)
		}
	}
}

func TestADatabaseFromANewerChiefIsRefused(t *testing.T) {
	dir := t.TempDir()
	s, err := open(dir)
	if err != nil {
		t.Fatal(err)
	}
	write(t, s, func(tx *Tx) error {
		return tx.exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
	})
	_ = s.Close()
	if _, err := open(dir); err == nil || !strings.Contains(err.Error(), "upgrade chief") {
		t.Errorf("got %v", err)
	}
}
