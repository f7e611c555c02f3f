package storage

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
)

// The queues. Each has workers of its own, so a burst in one cannot starve another.
const (
	queueLive      = "live"      // runs that a person is waiting for
	queueScheduled = "scheduled" // runs of tasks
	queueAnswers   = "answers"   // deliveries that a person is waiting for
	queueOutbox    = "outbox"    // other posts
	queueMail      = "mail"      // mail, whose servers allow few connections
)

// Workers do the work that a job points at. A job is only a wake-up call: it
// may come twice, and the row's own state says whether there is work to do.
// After an error the job is tried again.
type Workers struct {
	Run, Deliver func(ctx context.Context, id int64) error
}

type job struct {
	Line line  `json:"line"`
	ID   int64 `json:"id"`
}

func (job) Kind() string { return "work" }

// Live runs mostly wait for the model, so there can be many.
const (
	liveWorkers   = 1000
	answerWorkers = 100
)

func (s *Store) work(ctx context.Context, j job) error {
	if j.Line == runs {
		return s.workers.Run(ctx, j.ID)
	}
	return s.workers.Deliver(ctx, j.ID)
}

func (s *Store) workJob(ctx context.Context, j *river.Job[job]) error {
	state, err := one[State](s.Read(ctx), `SELECT state FROM `+string(j.Args.Line)+` WHERE id = $1`, j.Args.ID)
	if errors.Is(err, ErrNotFound) || err == nil && state != Queued {
		return nil
	}
	return s.work(ctx, j.Args)
}

func (s *Store) hasten(jobs []river.InsertManyParams) {
	for _, params := range jobs {
		s.eager.start(params.InsertOpts.Queue, func(ctx context.Context) {
			if err := s.work(ctx, params.Args.(job)); err != nil && ctx.Err() == nil {
				s.log.Error("work failed", "job", params.Args, "error", err)
			}
		})
	}
}

func (s *Store) newQueue() (err error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(s.workJob))
	s.queue, err = river.NewClient(s.driver, &river.Config{
		Workers: workers,
		Queues: map[string]river.QueueConfig{
			queueLive:      {MaxWorkers: liveWorkers},
			queueScheduled: {MaxWorkers: 50},
			queueAnswers:   {MaxWorkers: answerWorkers},
			queueOutbox:    {MaxWorkers: 50},
			queueMail:      {MaxWorkers: 3},
		},
		FetchCooldown:               10 * time.Millisecond,
		FetchPollInterval:           time.Second,
		JobTimeout:                  -1, // Runs and deliveries set their own limits.
		CompletedJobRetentionPeriod: time.Minute,
		Logger:                      s.queueLog(),
	})
	return err
}

// Start takes up what other processes have left unfinished, and starts the workers.
func (s *Store) Start(ctx context.Context, workers Workers) (err error) {
	s.workers = workers
	if s.cluster != nil {
		err = s.cluster.join(ctx)
	} else {
		err = s.Write(ctx, func(tx *Tx) error {
			// The file lock proves that no other process is at work. Left alone,
			// River would wait an hour before it rescued an interrupted job.
			if err := errors.Join(tx.exec(`DELETE FROM river_job`), tx.exec(`DELETE FROM river_leader`)); err != nil {
				return err
			}
			return tx.requeue()
		})
	}
	if err != nil {
		return Explain(err)
	}
	s.eager.open()
	return s.queue.Start(context.WithoutCancel(ctx))
}

// Stop gives the work in hand some time to finish, and then cancels it. Another replica, or the next Start, resumes it.
func (s *Store) Stop(grace time.Duration) error {
	if s.cluster != nil {
		defer s.cluster.leave()
	}
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	s.eager.windDown()
	err := s.queue.Stop(ctx)
	s.eager.wait(ctx)
	if s.eager.cancel(); err != nil {
		err = s.queue.StopAndCancel(context.Background())
	}
	s.eager.wait(context.Background())
	return err
}

// queueLog passes on River's warnings and errors, and none of its chatter.
func (s *Store) queueLog() *slog.Logger {
	return slog.New(warningsOnly{s.log.Handler()})
}

type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn
}
