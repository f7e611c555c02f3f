package accounts

import (
	"strconv"
	"testing"
	"time"

	"chief/e2e/storetest"
	"chief/storage"
)

func TestLooksStayAsFarApartWhenManyConnectAtOnce(t *testing.T) {
	const people, gap = 100, 10 * time.Second
	s := storetest.New(t)
	w := &Watch{Table: "calendars", Gap: gap}
	storetest.Write(t, s, func(tx *storage.Tx) error {
		for n := 1; n <= people; n++ {
			id := "U" + strconv.Itoa(n)
			storetest.Must(0, tx.Exec(`INSERT INTO calendars (id, look_at, seen) VALUES ($1, $2, '{}')`, id, tx.Now))
			period := storetest.Must(w.period(tx.Reader))
			if want := time.Duration(n) * gap; period < want*9/10 || period > max(want, leastPeriod) {
				t.Errorf("with %d watched, each is looked at every %v", n, period)
			}
		}
		return nil
	})
}
