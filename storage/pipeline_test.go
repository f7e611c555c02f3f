package storage_test

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"chief/e2e/pgtest"
	"chief/e2e/storetest"
	"chief/storage"
)

const addKey = `INSERT INTO once (key, created_at) VALUES ($1, $2)`

var errCheck = errors.New("the check failed")

func TestAWriteIsAllOrNothingHoweverLateItsFaultShows(t *testing.T) {
	s := storetest.Open(t, storage.Location{Dir: t.TempDir(), URL: pgtest.URL(t)}).Store
	for name, c := range map[string]struct {
		fault func(*storage.Tx) error
		want  error
	}{
		"a repeated key":         {fault: func(tx *storage.Tx) error { return tx.Exec(addKey, "first", tx.Now) }},
		"a misspelt statement":   {fault: func(tx *storage.Tx) error { return tx.Exec(`UPDATE once SET nothing = 1`) }},
		"an argument of no use":  {fault: func(tx *storage.Tx) error { return tx.Exec(addKey, "odd", struct{}{}) }},
		"a row that is missing":  {func(tx *storage.Tx) error { return tx.MustChange(errCheck, `DELETE FROM once WHERE key = 'none'`) }, errCheck},
		"a row that is in place": {func(tx *storage.Tx) error { return tx.MustNotFind(errCheck, `once WHERE key = 'first'`) }, errCheck},
		"a check, then a fault": {func(tx *storage.Tx) error {
			return cmp.Or(tx.MustNotFind(errCheck, `once WHERE key = 'first'`), tx.Exec(addKey, "first", tx.Now), tx.Flush())
		}, errCheck},
	} {
		for _, padding := range []int{0, 100_000} { // The larger does not fit into one batch.
			err := s.WriteIn(t.Context(), storage.Scope{"UANA"}, func(tx *storage.Tx) error {
				before, fault := tx.Exec(addKey, "first", tx.Now), c.fault(tx)
				_, _ = tx.Exists(`once WHERE key = $1`, strings.Repeat("x", padding)) // A reader that drops the error must not hide it.
				return cmp.Or(before, fault, tx.Exec(addKey, "last", tx.Now))
			})
			if n := countOf(t, s, "once"); err == nil || c.want != nil && !errors.Is(err, c.want) || n != 0 {
				t.Errorf("%s: %v, and %d rows were stored", name, err, n)
			}
		}
	}
}

func TestStatementsThatNeedNoAnswerTravelWithTheCommitAsTheyWereGiven(t *testing.T) {
	proxy := storetest.Must(pgtest.NewProxy(pgtest.Require(t), 0))
	t.Cleanup(proxy.Close)
	s := storetest.Open(t, storage.Location{URL: proxy.URL}).Store
	var trips int64
	for round := range 2 { // The first prepares the statements.
		storetest.Must(0, s.WriteIn(t.Context(), storage.Scope{"UANA"}, func(tx *storage.Tx) (err error) {
			trips = -proxy.RoundTrips.Load()
			key := []int{round, 0}
			for key[1] = 0; key[1] < 10; key[1]++ {
				err = cmp.Or(err, tx.Exec(addKey, storage.AsJSON(key), tx.Now))
			}
			return err
		}))
	}
	// The proxy may count the last one only after it has been answered.
	if trips += proxy.RoundTrips.Load(); trips > 2 || countOf(t, s, "once") != 20 {
		t.Errorf("%d round trips stored %d rows", trips, countOf(t, s, "once"))
	}
}

func TestReadsThatTravelTogetherGetTheirOwnRowsAndTheirOwnFaults(t *testing.T) {
	proxy := storetest.Must(pgtest.NewProxy(pgtest.Require(t), time.Millisecond))
	t.Cleanup(proxy.Close)
	s := storetest.Open(t, storage.Location{URL: proxy.URL}).Store
	type row struct {
		N, Sum int
		Text   string
		Data   []byte
		At     time.Time
		Null   *string
	}
	const query = `SELECT 1000 / $1::int AS n, sum($1::bigint) AS sum, $2::text AS text, $3::bytea AS data, $4::timestamp AS at, NULL::text AS null`
	var reading sync.WaitGroup
	for i := range 300 {
		reading.Go(func() {
			r, n := s.Read(t.Context()), i%100
			args := []any{n, fmt.Sprint("é", i), []byte{0, byte(i)}, r.Now}
			got, err := storage.One[row](r, query, args...)
			want, wantErr := storage.One[row](r.Apart(), query, args...)
			if fmt.Sprint(got, err) != fmt.Sprint(want, wantErr) || (err != nil) != (n == 0) {
				t.Errorf("read %d: %v, %v; by itself %v, %v", i, got, err, want, wantErr)
			}
		})
	}
	reading.Wait()
}
