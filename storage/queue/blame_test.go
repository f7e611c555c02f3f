package queue_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"chief/e2e/pgtest"
	"chief/e2e/storetest"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// stage is a store whose clock the test moves, and whose workers the test plays.
type stage struct {
	*storage.Store
	t       *testing.T
	elapsed atomic.Int64
}

func newStage(t *testing.T) *stage {
	t.Parallel()
	s, options := &stage{t: t}, storetest.Options()
	options.Clock = func() time.Time { return storetest.Epoch.Add(time.Duration(s.elapsed.Load())) }
	q := storetest.Must(queue.Open(t.Context(), storage.Location{Dir: t.TempDir(), URL: pgtest.URL(t)}, options))
	t.Cleanup(func() { _ = q.Close() })
	s.Store = q.Store
	return s
}

// tick moves the clock, and claims all runs that are then queued.
func (s *stage) tick(by time.Duration) (claimed []ledger.Run) {
	s.elapsed.Add(int64(by))
	storetest.Must(0, queue.Wake(s.t.Context(), s.Store))
	for _, id := range storetest.Must(storage.Many[int64](s.Read(s.t.Context()), `SELECT id FROM runs WHERE state = 'queued' ORDER BY id`)) {
		claimed = append(claimed, storetest.Must(ledger.ClaimRun(s.t.Context(), s.Store, id)))
	}
	return claimed
}

func (s *stage) end(run ledger.Run) {
	storetest.Write(s.t, s.Store, func(tx *storage.Tx) error { return ledger.EndRun(tx, &run, queue.Done, "") })
}

// crashStory has runs that take some seconds, of which the guilty then crash chief. It is also killed each second at first.
// Some of the innocent may be ahead of them, and all must end within some seconds.
type crashStory struct{ innocent, guilty, ahead, takes, crashesAfter, kills, within int }

// play returns whose runs were given up.
func (c crashStory) play(s *stage) (givenUp []string) {
	left := c.innocent + c.guilty
	for i := range left {
		storetest.AddRun(s.t, s.Store, fmt.Sprint(i), fmt.Sprint(map[bool]string{true: "guilty", false: "innocent"}[i >= c.ahead && i < c.ahead+c.guilty], i-c.ahead))
	}
	atWork, began := map[int64]ledger.Run{}, map[int64]int{}
	for second := 0; left > 0; second++ {
		if second > cmp.Or(c.within, 3600) {
			s.t.Fatalf("%d runs never end", left)
		}
		for _, run := range s.tick(time.Second) {
			atWork[run.ID], began[run.ID] = run, second
		}
		crash := second < c.kills
		for _, run := range slices.Collect(maps.Values(atWork)) {
			switch age, guilty := second-began[run.ID], run.Person[0] == 'g'; {
			case run.Guilty():
				givenUp = append(givenUp, run.Person)
			case guilty || age < c.takes:
				crash = crash || guilty && age >= c.crashesAfter
				continue
			}
			s.end(run)
			delete(atWork, run.ID)
			left--
		}
		if crash {
			storetest.Write(s.t, s.Store, queue.Requeue)
			clear(atWork)
		}
	}
	return slices.Sorted(slices.Values(givenUp))
}

func TestOnlyWhatCrashesChiefIsGivenUp(t *testing.T) {
	for name, story := range map[string]crashStory{
		"kills every second for 40 s":    {innocent: 20, takes: 2, kills: 40},
		"one run through 300 kills":      {innocent: 1, takes: 2, kills: 300},
		"a few runs through 200 kills":   {innocent: 5, takes: 2, kills: 200},
		"a backlog of suspects":          {innocent: 100, takes: 5, kills: 200, within: 300},
		"one guilty within a backlog":    {innocent: 40, guilty: 1, ahead: 20, takes: 5, crashesAfter: 1, kills: 200},
		"one guilty among twenty":        {innocent: 20, guilty: 1, takes: 5},
		"slow guilty ones, slow others":  {innocent: 2, guilty: 2, takes: 25, crashesAfter: 15},
		"guilty ones during other kills": {innocent: 5, guilty: 3, takes: 3, kills: 40},
	} {
		t.Run(name, func(t *testing.T) {
			var want []string
			for i := range story.guilty {
				want = append(want, fmt.Sprint("guilty", i))
			}
			if got := story.play(newStage(t)); !slices.Equal(got, want) {
				t.Errorf("given up: %v, want %v", got, want)
			}
		})
	}
}
