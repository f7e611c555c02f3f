package scheduler

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

const (
	// After a run, events are gathered for firstGap. That doubles with each run of the
	// last hour, up to MinRunGap.
	firstGap = 10 * time.Second
	// MaxRunsPerHour is the most that those gaps leave room for.
	MaxRunsPerHour = 16

	// A run is an echo if only apps started it, within echoWindow of the run before. After maxEchoes
	// in a row the results go to the owner alone, so a bot that replies to each has nothing to reply to.
	echoWindow = 10 * time.Minute
	maxEchoes  = 4

	// maxEventText is how many characters of an event are kept, which is the most that Slack allows a post.
	maxEventText = 40_000
	// keysKept is how long an event's key is kept at least. A source may offer the event again for that long.
	keysKept = MaxLead + 24*time.Hour
)

// Event is one thing that has happened and matched a task: a post, a mail or a meeting. All of it is outside text.
type Event struct {
	// Key tells it from all others of any kind, as in "mail:ACCOUNT:ID". A task fires once for a key.
	Key string `db:"key"`
	// Text is all that the run gets to read of it, and must not be empty. Author and Link may be.
	Author string `db:"author"`
	Text   string `db:"text"`
	Link   string `db:"link"`
	// Remains, if set, takes the Text's place if its run fails, or its task stops before that.
	Remains string `db:"remains"`
	// At is when it was written or, for a meeting, when it begins.
	At time.Time `db:"happened_at"`
	// Thread is where a post can be answered, and ByApp is set if no person wrote it.
	Thread string `db:"thread"`
	ByApp  bool   `db:"by_app"`
}

// Fire has a task run on an event: at once or, soon after another run, together with those that come meanwhile. It does
// nothing if the task has fired for that key before, or if it is no longer active with the trigger that it was read with.
func Fire(tx *storage.Tx, listener Task, e Event) error {
	tx.Needs(listener.Owner)
	task, err := getTask(tx.Reader, listener.ID)
	if err != nil || task.State != Active || task.Spec.Trigger != listener.Spec.Trigger {
		return err
	}
	added, err := tx.Changes(`INSERT INTO events (task_id, owner, key, run_key, author, text, link, thread, by_app, happened_at, created_at, feed, remains)
		VALUES ($1, $2, $3, '', $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT DO NOTHING`,
		task.ID, task.Owner, storage.IndexKey(e.Key), e.Author, words.Cut(e.Text, maxEventText), e.Link, e.Thread, e.ByApp, cmp.Or(e.At, tx.Now), tx.Now,
		task.Spec.Trigger.feed(), e.Remains)
	if err != nil || !added {
		return err
	}
	due, err := nextGathering(tx.Reader, task.ID)
	running, runningErr := isRunning(tx.Reader, task.ID)
	if err := cmp.Or(err, runningErr); err != nil {
		return err
	} else if !running && !due.After(tx.Now) {
		return gather(tx, task)
	}
	tx.Touch(task.Owner)
	return tx.Exec(`UPDATE tasks SET gather_at = $2 WHERE id = $1 AND gather_at IS NULL`, task.ID, due)
}

// nextGathering returns the earliest time for a task's next run.
func nextGathering(r storage.Reader, taskID string) (time.Time, error) {
	began, err := storage.Many[time.Time](r, `SELECT created_at FROM runs WHERE task_id = $1 ORDER BY id DESC LIMIT $2`, taskID, MaxRunsPerHour)
	began = slices.DeleteFunc(began, func(t time.Time) bool { return r.Now.Sub(t).Abs() > time.Hour }) // The clock may have been set back.
	if len(began) == 0 {
		return r.Now, err
	}
	return began[0].Add(min(firstGap<<(len(began)-1), MinRunGap)), nil
}

// gathering starts the runs for events that have had to wait. Those that a pause has caught wait for its end.
var gathering = storage.Sweep{
	Name: "start the waiting events of the task", Table: "tasks", Owner: "owner", Order: "gather_at", Do: withTask(gather),
	Due: `gather_at IS NOT NULL AND gather_at <= $1 AND state NOT IN ('paused', 'finished', 'deleted')
		AND NOT EXISTS (SELECT 1 FROM runs WHERE lane = 'task:' || tasks.id AND runs.` + queue.IsOpen + `)`,
}

// gather starts one run for all the events that wait for a task.
func gather(tx *storage.Tx, task Task) error {
	return startOnEvents(tx, task, ledger.Firing{Due: tx.Now})
}

// startOnEvents hands a new run the events that wait. One that its owner starts also takes up those of runs that failed.
func startOnEvents(tx *storage.Tx, task Task, firing ledger.Firing) error {
	key := "events:" + rand.Text() // Each event is taken once, so no run can be started twice.
	which := `run_key = ''`
	if firing.Manual {
		which = `text <> ''`
	}
	if err := errors.Join(
		tx.Exec(`UPDATE events SET run_key = $2 WHERE task_id = $1 AND feed = $3 AND `+which, task.ID, key, task.Spec.Trigger.feed()),
		tx.Exec(`UPDATE tasks SET gather_at = NULL WHERE id = $1`, task.ID),
	); err != nil {
		return err
	}
	byApp, err := storage.Many[bool](tx.Reader, `SELECT by_app`+ofRun, task.ID, key)
	if err != nil || len(byApp) == 0 && !firing.Manual {
		return err
	}
	firing.Events = len(byApp)
	if !firing.Manual && !slices.Contains(byApp, false) {
		before, err := latestRuns(tx.Reader, task.ID, 1)
		if err != nil {
			return err
		} else if len(before) > 0 && tx.Now.Sub(before[0].EndedAt) <= echoWindow {
			firing.Echoes = before[0].Firing.Echoes + 1
		}
	}
	if firing.Echoes > maxEchoes {
		task.Spec.Destinations = slices.DeleteFunc(slices.Clone(task.Spec.Destinations), func(p core.Place) bool { return p.Person != task.Owner })
	}
	return enqueue(tx, task, key, firing)
}

const ofRun = ` FROM events WHERE task_id = $1 AND run_key = $2 AND text <> ''`

// forgetEvents empties the texts of a run's events. Their keys stay, so that a repeat is still known.
func forgetEvents(tx *storage.Tx, run *ledger.Run) error {
	if run.Firing.Events == 0 {
		return nil
	}
	return tx.Exec(`UPDATE events SET author = '', text = '' WHERE task_id = $1 AND run_key = $2`, run.TaskID, run.Key)
}

// shedEvents leaves only the Remains of a run's events or, for no run, of those that wait.
func shedEvents(tx *storage.Tx, taskID, runKey string) error {
	return tx.Exec(`UPDATE events SET text = remains WHERE task_id = $1 AND run_key = $2 AND text <> '' AND remains <> ''`, taskID, runKey)
}

func pruneEvents(ctx context.Context, s *storage.Store, before time.Time) error {
	return s.WriteUntilDone(ctx, `DELETE FROM events WHERE seq IN (SELECT seq FROM events WHERE created_at < $1 AND created_at < $2 LIMIT 1000)`,
		before, s.Now().Add(-keysKept))
}

// destinationsNow returns where a run of a spec was meant to go, less any place that an edit of the task has since removed.
// The thread of its latest post takes the place of that channel and, with no post or none left, the owner's home.
func destinationsNow(r storage.Reader, run *ledger.Run, spec Spec, task Task, owner core.Person) ([]core.Place, error) {
	places := slices.DeleteFunc(slices.Clone(spec.Destinations), func(p core.Place) bool { return !among(task.Spec.Destinations, p) })
	i := slices.IndexFunc(places, spec.inThreads)
	if i < 0 {
		return places, nil
	}
	thread, err := storage.One[string](r, `SELECT thread`+ofRun+` ORDER BY seq DESC LIMIT 1`, run.TaskID, run.Key)
	if places[i].Thread = thread; errors.Is(err, storage.ErrNotFound) {
		places[i], err = owner.Home(), nil
	}
	return distinct(places), err
}
