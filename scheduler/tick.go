package scheduler

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

const (
	// missedCounted bounds the walk through an outage, and missedNamed the slots that history names.
	missedCounted = 10_000
	missedNamed   = 5
)

func withTask(do func(*storage.Tx, Task) error) func(*storage.Tx, string) error {
	return func(tx *storage.Tx, id string) error {
		task, err := getTask(tx.Reader, id)
		if err != nil {
			return err
		}
		return do(tx, task)
	}
}

func endPause(tx *storage.Tx, task Task) error {
	if err := resume(tx, &task, task.ResumeAt); err != nil {
		return err
	}
	return updateTask(tx, task)
}

// A dueTask is a task whose time has come, with its owner.
type dueTask struct {
	Task
	core.Person
}

// fireAll starts a run of each task, and moves it to its next time. Any replica may, since both commit together.
// Thousands fall due at nine, so all are read by one statement, and those with the same next time are moved by one.
func fireAll(tx *storage.Tx, batch storage.Batch) error {
	due, err := storage.Many[dueTask](tx.Reader, `SELECT due.*, surface, name, email, zone
		FROM (SELECT `+taskColumns+` FROM `+batch.From+`) AS due LEFT JOIN people ON people.id = due.owner`, batch.Args...)
	slices.SortFunc(due, func(a, b dueTask) int { return slices.Index(batch.IDs, a.Task.ID) - slices.Index(batch.IDs, b.Task.ID) })
	byNext := map[time.Time][]string{}
	for i := 0; err == nil && i < len(due); i++ {
		task, owner := due[i].Task, due[i].Person
		if task.Spec.Triggered() { // Its one time is its end, and what has come until then is still run.
			task.State, task.NextAt = Finished, time.Time{}
			err = cmp.Or(gather(tx, task), save(tx, task, "Ended, as planned."))
			continue
		}
		firing := catchUp(task, tx.Now)
		owner.ID, task.NextAt = task.Owner, next(task.Spec, tx.Now).UTC()
		byNext[task.NextAt] = append(byNext[task.NextAt], task.ID)
		err = start(tx, task, owner, subject(task.ID)+":"+strconv.FormatInt(firing.Due.UnixMilli(), 10), firing)
	}
	for nextAt, ids := range byNext {
		err = cmp.Or(err, reschedule(tx, ids, nextAt))
	}
	return err
}

// catchUp returns one firing for all of a task's slots that have passed.
func catchUp(task Task, now time.Time) ledger.Firing {
	firing := ledger.Firing{Due: task.NextAt}
	for firing.Missed < missedCounted {
		slot := next(task.Spec, firing.Due)
		if slot.IsZero() || slot.After(now) {
			break
		}
		firing.MissedAt = append(firing.MissedAt[max(0, len(firing.MissedAt)+1-missedNamed):], firing.Due)
		firing.Missed++
		firing.Due = slot
	}
	return firing
}

// start records a run of a task that has times. A plain reminder needs neither the model nor a look-up, so its run ends here and now.
func start(tx *storage.Tx, task Task, owner core.Person, key string, firing ledger.Firing) error {
	if task.Spec.Mode != Remind || awaits(task.Spec, firing) {
		return enqueue(tx, task, key, firing)
	}
	run := newRun(task, key, firing)
	run.State = queue.Done
	tx.Touch(task.Owner)
	if added, err := ledger.AddRun(tx, &run); err != nil || !added {
		return err
	}
	_, err := publish(tx, &run, task.Spec, task, owner, task.Spec.reminder())
	return err
}

// enqueue records a run that a worker has to perform.
func enqueue(tx *storage.Tx, task Task, key string, firing ledger.Firing) error {
	run := newRun(task, key, firing)
	running, err := isRunning(tx.Reader, task.ID)
	if err != nil {
		return err
	} else if running && !task.NextAt.IsZero() { // A last slot has no later one to make up for it, so it waits its turn.
		run.State, run.Reason = queue.Cancelled, "The run before it was still going."
	}
	tx.Touch(task.Owner)
	_, err = ledger.AddRun(tx, &run)
	return err
}

func newRun(task Task, key string, firing ledger.Firing) ledger.Run {
	firing.Title = task.Spec.Title
	firing.Spec, _ = json.Marshal(task.Spec) // It was read from JSON.
	run := ledger.Run{Key: key, Kind: TaskRun, Person: task.Owner, TaskID: task.ID, Firing: firing}
	// From the task as it stands, so that a later edit cannot send the result to a wider audience.
	run.Grant = core.Grant{Presence: core.Unattended, Room: audienceRoom(task), Places: task.Spec.Destinations}
	run.Lane, run.Queue = taskLane(task.ID), queue.Scheduled
	if task.Spec.Mode == Brief || task.Spec.Mode == Remind && task.Spec.Unless != nil {
		run.Queue = queue.Live // It is quick, and must not wait behind the scheduled work of the same minute.
	}
	return run
}

// audienceRoom decides what a task's runs may see, from who will read them.
func audienceRoom(task Task) string {
	others := slices.DeleteFunc(slices.Clone(task.Spec.Destinations), func(p core.Place) bool { return p.Person == task.Owner })
	if len(others) == 0 || task.Spec.Review {
		return ""
	}
	room := others[0].Room()
	elsewhere := func(p core.Place) bool { return p.Surface == core.Mail || p.Room() != room }
	if room != "" && !slices.ContainsFunc(others, elsewhere) {
		return room
	}
	// The readers share no channel. They get a room of their own, holding only what this task makes for them.
	var keys []string
	for _, p := range others {
		keys = append(keys, p.Key())
	}
	slices.Sort(keys)
	return storage.IndexKey(subject(task.ID) + " " + strings.Join(keys, " "))
}
