package storage_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"chief/e2e/storetest"
	"chief/storage"
	"chief/storage/queue"
)

func TestPlaceholdersBindByNumber(t *testing.T) {
	got, err := storage.One[string](storetest.New(t).Read(t.Context()), `SELECT $2 || $1 || $2`, "a", "b")
	if err != nil || got != "bab" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTimesCompareAsInstants(t *testing.T) {
	r, random := storetest.SQLite(t).Read(t.Context()), rand.New(rand.NewPCG(1, 1))
	pick := func() time.Time {
		step := []time.Duration{time.Nanosecond, 100 * time.Millisecond, time.Second, time.Hour}[random.IntN(4)]
		return storetest.Epoch.Add(time.Duration(random.IntN(12)) * step).In(time.FixedZone("", (random.IntN(24)-12)*3600))
	}
	for range 500 {
		a, b := pick(), pick()
		if less, err := storage.One[bool](r, `SELECT $1 < $2`, a, b); err != nil || less != a.Before(b) {
			t.Fatalf("%v < %v: got %v, %v", a, b, less, err)
		}
	}
}

func TestWhatATickAsksIsAnsweredFromAnIndex(t *testing.T) {
	s := storetest.SQLite(t)
	for _, query := range []string{
		`SELECT id FROM tasks WHERE state = 'active' AND next_at <= 1 ORDER BY next_at`,
		`SELECT id FROM tasks WHERE state = 'paused' AND resume_at > 0 AND resume_at <= 1`,
		`SELECT id FROM runs WHERE state = 'delayed' AND wake_at <= 1`,
		`SELECT id FROM deliveries WHERE state = 'delayed' AND wake_at <= 1`,
		`SELECT min(id) FROM deliveries WHERE lane = 'x' AND ` + queue.IsOpen,
		`SELECT id FROM approvals WHERE state = 'pending' AND expires_at <= 1`,
	} {
		plan, err := storage.One[struct {
			ID, Parent, Notused int
			Detail              string
		}](s.Read(t.Context()), "EXPLAIN QUERY PLAN "+query)
		if err != nil || !strings.HasPrefix(plan.Detail, "SEARCH") || !strings.Contains(plan.Detail, "INDEX") {
			t.Errorf("%s: %s, %v", query, plan.Detail, err)
		}
	}
}

func TestADatabaseFromANewerChiefIsRefused(t *testing.T) {
	at := storage.Location{Dir: t.TempDir()}
	s, err := storage.Open(t.Context(), at, storetest.Options())
	if err != nil {
		t.Fatal(err)
	}
	storetest.Write(t, s, func(tx *storage.Tx) error {
		return tx.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
	})
	_ = s.Close()
	if _, err := storage.Open(t.Context(), at, storetest.Options()); err == nil || !strings.Contains(err.Error(), "upgrade chief") {
		t.Errorf("got %v", err)
	}
}
