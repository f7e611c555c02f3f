package scheduler

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"chief/core"
	"chief/storage"
)

const (
	// batch bounds a tick's transaction, which incoming messages must wait for.
	batch = 100
	// missedCounted bounds the walk through an outage, and missedNamed the slots that history names.
	missedCounted = 10_000
	missedNamed   = 5
)

// Tick fires every task that is due. It may be called at any time, and from
// anywhere: a task is advanced in the same transaction that starts its run.
func Tick(ctx context.Context, store *storage.Store) error {
	err := storage.Drain(ctx, store, batch, storage.Reader.RestedTasks, func(tx *storage.Tx, task storage.Task) error {
		if err := resume(tx, &task, task.ResumeAt); err != nil {
			return err
		}
		return tx.SaveTask(task)
	})
	if err != nil {
		return err
	}
	return storage.Drain(ctx, store, batch, storage.Reader.DueTasks, fire)
}

// fire starts one run for all the slots that have passed, and moves the task to its next.
func fire(tx *storage.Tx, task storage.Task) error {
	firing := storage.Firing{Due: task.NextAt}
	for firing.Missed < missedCounted {
		slot := next(task.Spec, firing.Due)
		if slot.IsZero() || slot.After(tx.Now) {
			break
		}
		firing.MissedAt = append(firing.MissedAt[max(0, len(firing.MissedAt)+1-missedNamed):], firing.Due)
		firing.Missed++
		firing.Due = slot
	}
	task.NextAt = next(task.Spec, tx.Now)
	activate(&task)
	if err := tx.SaveTask(task); err != nil {
		return err
	}
	return start(tx, task, subject(task.ID)+":"+strconv.FormatInt(firing.Due.UnixMilli(), 10), firing)
}

// start records a run of the task. A reminder needs no model, so its run ends here and now.
func start(tx *storage.Tx, task storage.Task, key string, firing storage.Firing) error {
	firing.Spec, firing.Room = task.Spec, audienceRoom(task)
	run := storage.Run{Key: key, Kind: storage.TaskRun, Person: task.Owner, TaskID: task.ID, Firing: firing}
	if task.Spec.Mode == storage.Remind {
		run.State = storage.Done
		if added, err := tx.AddRun(&run); err != nil || !added {
			return err
		}
		return publish(tx, &run, task, storage.Body{Note: task.Spec.Instructions})
	}
	running, err := tx.TaskIsRunning(task.ID)
	if err != nil {
		return err
	}
	if running && !task.NextAt.IsZero() { // A last slot has no later one to make up for it, so it waits its turn.
		run.State, run.Reason = storage.Cancelled, "The run before it was still going."
	}
	_, err = tx.AddRun(&run)
	return err
}

// audienceRoom decides what a task's runs may see, from who will read them.
func audienceRoom(task storage.Task) string {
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
	return subject(task.ID) + " " + strings.Join(keys, " ")
}
