package scheduler

import (
	"errors"
	"fmt"
	"time"

	"chief/core"
	"chief/storage"
	"chief/words"
)

// UpdateOwner stores what a surface now says of a person. Their tasks follow
// them to a new zone, and pause if they may no longer use chief.
func UpdateOwner(tx *storage.Tx, person core.Person) error {
	before, err := tx.Person(person.ID)
	if errors.Is(err, storage.ErrNotFound) {
		if !person.Active {
			return nil // Nothing is kept about people whom chief never served.
		}
		return tx.SavePerson(person)
	} else if err != nil {
		return err
	}
	if !person.Active {
		person.Name, person.Email, person.Zone = before.Name, before.Email, before.Zone
	}
	if err := tx.SavePerson(person); err != nil {
		return err
	}
	switch {
	case !person.Active:
		return pauseOrphans(tx, person)
	case person.Zone != before.Zone:
		return moveTasks(tx, person, before.Zone)
	}
	return nil
}

func pauseOrphans(tx *storage.Tx, owner core.Person) error {
	_, err := changeAll(tx, core.Audience{Person: owner.ID}, func(t *storage.Task) (bool, error) {
		if t.State != storage.TaskActive && t.ResumeAt.IsZero() {
			return false, nil
		}
		t.State, t.PauseReason, t.ResumeAt = storage.TaskPaused, "Its owner lost access to chief.", time.Time{}
		return true, nil
	})
	return err
}

func moveTasks(tx *storage.Tx, owner core.Person, from string) error {
	moved := 0
	_, err := changeAll(tx, core.Audience{Person: owner.ID}, func(t *storage.Task) (bool, error) {
		was := t.NextAt
		follow(t, owner, tx.Now)
		if !t.NextAt.Equal(was) {
			moved++
		}
		return true, nil
	})
	if err != nil || moved == 0 {
		return err
	}
	return tx.Tell(owner.ID, storage.Body{Note: fmt.Sprintf(
		"Your time zone changed from %s to %s, so I moved %s to the same time of day there. Tasks for which you named a zone stay put. /chief tasks shows the new times.",
		from, owner.Zone, words.Count(moved, "task"))})
}

// follow moves a task to its owner's zone, unless they gave it one of its own.
func follow(task *storage.Task, owner core.Person, now time.Time) {
	if task.Spec.FixedZone || task.NextAt.IsZero() || task.Spec.Schedule.Location().String() == owner.Zone {
		return
	}
	task.Spec.Schedule, task.NextAt = task.Spec.Schedule.Move(owner.Location(), task.NextAt, now)
	if task.State == storage.TaskActive {
		activate(task)
	}
}
