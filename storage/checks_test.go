package storage_test

import (
	"cmp"
	"errors"
	"testing"

	"chief/e2e/pgtest"
	"chief/e2e/storetest"
	"chief/storage"
)

const changeFirstKey = `UPDATE once SET created_at = created_at WHERE key = 'first'`

// So a stale attempt, which goes on to store a step that its successor has stored, learns that it is stale.
func TestAFailedCheckIsReportedAndNotTheFaultThatItLeadsTo(t *testing.T) {
	s := storetest.Open(t, storage.Location{Dir: t.TempDir(), URL: pgtest.URL(t)}).Store
	err := s.WriteIn(t.Context(), storage.Scope{"UANA"}, func(tx *storage.Tx) error {
		return cmp.Or(tx.MustChange(errCheck, changeFirstKey), tx.Exec(addKey, "twice", tx.Now), tx.Exec(addKey, "twice", tx.Now))
	})
	if !errors.Is(err, errCheck) {
		t.Errorf("got %v", err)
	}
}

func TestAFullDiskIsAnOutageThoughACheckFollowsIt(t *testing.T) {
	s := storetest.Open(t, storage.Location{URL: pgtest.Require(t)}).Store
	err := s.WriteIn(t.Context(), storage.Scope{"UANA"}, func(tx *storage.Tx) error {
		err := cmp.Or(tx.Exec(`CREATE FUNCTION fill() RETURNS int LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'`), tx.Flush())
		_, full := storage.One[int](tx.Reader, `SELECT fill()`)
		return cmp.Or(err, full, tx.MustChange(errCheck, changeFirstKey))
	})
	if !storage.DiskFull(err) || !storage.IsOutage(err) {
		t.Errorf("got %v", err)
	}
}

func TestAWriteThatIsCutOffMeetsAnOutageAndFailsNoCheck(t *testing.T) {
	s := storetest.Open(t, storage.Location{URL: pgtest.Require(t)}).Store
	for how, cut := range map[string]func(*storage.Tx) error{
		"its time is up":         (*storage.Tx).TimeOut,
		"its connection is lost": func(tx *storage.Tx) error { return tx.Exec(`SELECT pg_terminate_backend(pg_backend_pid())`) },
	} {
		err := s.WriteIn(t.Context(), storage.Scope{"UANA"}, func(tx *storage.Tx) error {
			return cmp.Or(tx.Exec(addKey, "first", tx.Now), tx.MustChange(errCheck, changeFirstKey), cut(tx))
		})
		if n := countOf(t, s, "once WHERE key = 'first'"); !storage.IsOutage(err) || n != 0 {
			t.Errorf("%s: %v, and %d rows were stored", how, err, n)
		}
		if err := s.WriteIn(t.Context(), storage.Scope{"UANA"}, func(tx *storage.Tx) error { return tx.Exec(addKey, how, tx.Now) }); err != nil {
			t.Errorf("after %s: %v", how, err)
		}
	}
}
