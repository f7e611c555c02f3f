// Package queue hands the rows of runs and deliveries to workers: one at a time in each lane, and in order.
// It is all of chief's contact with River. A job is only a wake-up call: it may come twice or get
// lost, and the row's own state says whether there is work to do.
package queue

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"chief/storage"
)

// The queues. Each has workers of its own, so a burst in one cannot starve another.
const (
	Live      = "live"      // runs that a person is waiting for
	Clicks    = "clicks"    // clicks and Stop
	Scheduled = "scheduled" // runs of tasks
	Answers   = "answers"   // deliveries that a person is waiting for
	Outbox    = "outbox"    // other posts
	Letters   = "mail"      // mail, whose servers can hang
	Routine   = "routine"   // looks at people's accounts, whose servers can hang too
)

// Sizes are how many workers each queue has. Live runs mostly wait for the model, so there can be many.
var Sizes = map[string]int{Live: 1000, Clicks: 100, Scheduled: 50, Answers: 100, Outbox: 50, Letters: 30, Routine: 50}

// Workers do the work that a job points at. After an error the job is tried again.
type Workers struct {
	Run, Deliver func(ctx context.Context, id int64) error
}

// Queue is a store whose jobs are dispatched.
type Queue struct {
	*storage.Store
	river   *river.Client[*sql.Tx]
	workers Workers
	eager   eager
	rest    rest
	leave   func()
	// followed is how much of the wall clock's steps back the stored waits allow for.
	followed time.Duration
}

type job storage.Job

func (job) Kind() string { return "work" }

// Open is storage.Open for a store that takes jobs.
func Open(ctx context.Context, at storage.Location, o storage.Options) (*Queue, error) {
	s, err := storage.Open(ctx, at, o)
	if err != nil {
		return nil, err
	}
	return dispatch(ctx, s, true)
}

// OpenExisting is the same for storage.OpenExisting.
func OpenExisting(ctx context.Context, at storage.Location, o storage.Options) (*Queue, error) {
	s, err := storage.OpenExisting(ctx, at, o)
	if err != nil {
		return nil, err
	}
	return dispatch(ctx, s, false)
}

func dispatch(ctx context.Context, s *storage.Store, migrate bool) (*Queue, error) {
	q, log := &Queue{Store: s, leave: func() {}}, slog.New(warningsOnly{s.Log.Handler()})
	q.rest.alarm, q.rest.end = make(chan struct{}, 1), func() {}
	driver, err := newDriver(ctx, s)
	if err == nil && migrate {
		err = s.Migrating(ctx, func() error {
			migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: log})
			if err == nil {
				_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
			}
			return err
		})
	}
	if err == nil {
		q.river, err = river.NewClient(driver, q.config(log))
	}
	if err != nil {
		return nil, s.Abandon(err)
	}
	s.Dispatcher = q
	return q, nil
}

func newDriver(ctx context.Context, s *storage.Store) (riverdriver.Driver[*sql.Tx], error) {
	db, postgres := s.Pool()
	if postgres == nil {
		return dozingDriver{riversqlite.New(db), s.Changed}, nil
	}
	listeners, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), postgres)
	if err != nil {
		return nil, err
	}
	s.OnClose(func() error { listeners.Close(); return nil })
	return riverdatabasesql.NewWithPgxListener(db, listeners), nil
}

func (q *Queue) config(log *slog.Logger) *river.Config {
	config := &river.Config{
		Workers:                     river.NewWorkers(),
		Queues:                      map[string]river.QueueConfig{},
		FetchCooldown:               10 * time.Millisecond,
		FetchPollInterval:           time.Second,
		JobTimeout:                  -1, // Runs and deliveries set their own limits.
		CompletedJobRetentionPeriod: time.Minute,
		Hooks:                       []rivertype.Hook{dueAtOnce},
		Logger:                      log,
	}
	for name, size := range Sizes {
		config.Queues[name] = river.QueueConfig{MaxWorkers: size}
	}
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, j *river.Job[job]) error {
		return q.rest.during(func() error { return q.work(ctx, storage.Job(j.Args)) })
	}))
	return config
}

func (q *Queue) work(ctx context.Context, j storage.Job) error {
	if Worklist(j.Table) == Runs {
		return q.workers.Run(ctx, j.ID)
	}
	return q.workers.Deliver(ctx, j.ID)
}

// Start takes up what other processes have left unfinished, and starts the workers.
func (q *Queue) Start(ctx context.Context, workers Workers) (err error) {
	if q.workers = workers; q.Shared() {
		q.leave, err = q.Join(ctx, storage.Duty{InHand: anyRunning, Left: anyAbandoned + ` OR ` + anySpent, Rescue: q.rescue})
	} else {
		// The file lock proves that no other process is at work. Left alone,
		// River would wait an hour before it rescued an interrupted job.
		err = q.Write(ctx, Requeue)
	}
	if err == nil {
		err = q.followEarlierStep(ctx)
	}
	if err != nil {
		return storage.Explain(err)
	}
	q.eager.open()
	if err = q.river.Start(context.WithoutCancel(ctx)); err == nil {
		q.restWhenIdle()
	}
	return err
}

// Stop gives the work in hand some time to finish, and then cancels it. Another replica, or the next Start, resumes it.
func (q *Queue) Stop(grace time.Duration) error {
	defer q.leave()
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	q.rest.end()
	q.eager.windDown()
	err := q.river.Stop(ctx)
	q.eager.wait(ctx)
	if q.eager.cancel(); err != nil {
		err = q.river.StopAndCancel(context.Background())
	}
	q.eager.wait(context.Background())
	return err
}

// warningsOnly passes on River's warnings and errors, and none of its chatter.
type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn
}
