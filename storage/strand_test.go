package storage_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"chief/e2e/pgtest"
	"chief/e2e/storetest"
	"chief/storage"
)

// counting is a part that adds up to a number, with a query for each step.
func counting(to int, got *int) func(storage.Reader) error {
	return func(r storage.Reader) (err error) {
		for *got = 0; err == nil && *got < to; {
			*got, err = storage.One[int](r, `SELECT CAST($1 AS INTEGER) + 1`, *got)
		}
		return err
	}
}

func TestPartsThatGoTogetherTakeTheRoundTripsOfTheLongest(t *testing.T) {
	proxy := storetest.Must(pgtest.NewProxy(pgtest.Require(t), 0))
	t.Cleanup(proxy.Close)
	r := storetest.Open(t, storage.Location{URL: proxy.URL}).Read(t.Context())
	storetest.Must(0, counting(1, new(int))(r)) // It prepares the statement.
	random := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		want, got := make([]int, 8), make([]int, 8)
		var parts []func(storage.Reader) error
		for i := range want {
			want[i] = 2 + random.IntN(4)
			parts = append(parts, counting(want[i], &got[i]))
		}
		inner := func(r storage.Reader) error { return r.Together(parts[3:6]...) }
		before := proxy.RoundTrips.Load()
		storetest.Must(0, r.Together(slices.Concat(parts[:3], []func(storage.Reader) error{inner}, parts[6:])...))
		// The proxy may count a trip only after it has been answered, and a connection that has lain unused is tried first.
		if trips := int(proxy.RoundTrips.Load() - before); !slices.Equal(got, want) || trips > slices.Max(want)+2 {
			t.Errorf("counted to %v in %d round trips, want %v", got, trips, want)
		}
	}
}

func TestPartsThatGoTogetherReportTheFirstFaultThatIsTheirOwn(t *testing.T) {
	s := storetest.New(t)
	from := func(table string) func(storage.Reader) error {
		return func(r storage.Reader) error { _, err := r.Exists(table); return err }
	}
	var got int
	err := s.Read(t.Context()).Together(counting(3, &got), from("nowhere"), from("elsewhere"))
	if got != 3 || err == nil || !strings.Contains(err.Error(), "nowhere") {
		t.Errorf("counted to %d, and got %v", got, err)
	}
}
