package queue

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"

	"chief/e2e/pgtest"
	"chief/storage"
)

func TestARestingQueueTakesUpItsOwnWorkAndThatOfOtherProcesses(t *testing.T) {
	t.Parallel()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	at, options := storage.Location{Dir: t.TempDir(), URL: pgtest.URL(t)}, storage.Options{Clock: time.Now, Log: slog.New(slog.DiscardHandler)}
	q, err := Open(ctx, at, options)
	must(err)
	other, err := OpenExisting(ctx, at, options)
	must(err)
	worked := make(chan int64, 2)
	must(q.Start(ctx, Workers{Run: func(ctx context.Context, id int64) error {
		err := q.Write(ctx, func(tx *storage.Tx) error { return tx.Exec(`UPDATE runs SET state = 'done' WHERE id = $1`, id) })
		worked <- id
		return err
	}}))
	defer func() { must(errors.Join(q.Stop(time.Second), q.Close(), other.Close())) }()

	for _, maker := range []*Queue{q, other} {
		select {
		case <-q.river.Stopped():
		case <-ctx.Done():
			t.Fatal("River never came to rest")
		}
		must(maker.Write(ctx, func(tx *storage.Tx) error {
			return errors.Join(tx.Exec(`INSERT INTO runs (key, alias, kind, person, place, input, task_id, firing, lane, queue, state, created_at)
				VALUES ($1, $1, '', '', '{}', '{}', '', '{}', 'lane', $2, 'waiting', $3)`, maker.Replica, Scheduled, tx.Now), Runs.Advance(tx, "lane"))
		}))
		if maker == other {
			must(q.Rouse(ctx))
		}
		select {
		case <-worked:
		case <-ctx.Done():
			t.Fatal("the run was never worked")
		}
	}
	// A job that is dated now would be held back by a step of the clock.
	jobs, err := q.river.JobList(ctx, nil)
	must(err)
	if len(jobs.Jobs) == 0 || time.Since(jobs.Jobs[0].ScheduledAt) < 365*24*time.Hour {
		t.Errorf("jobs: %+v", jobs.Jobs)
	}
}

func TestAJobThatIsTakenAsTheQueueComesToRestGoesBack(t *testing.T) {
	r := rest{alarm: make(chan struct{}, 1)}
	err := r.during(func() error {
		if r.begin() {
			t.Error("it came to rest with work in hand")
		}
		return nil
	})
	if justAfter, later := r.begin(), r.begin(); err != nil || justAfter || !later {
		t.Errorf("it rests just after work: %v; later: %v; %v", justAfter, later, err)
	}
	err = r.during(func() error { return errors.New("it was worked") })
	if _, back := errors.AsType[*rivertype.JobSnoozeError](err); !back || len(r.alarm) == 0 {
		t.Errorf("got %v, with %d alarms", err, len(r.alarm))
	}
}
