package storage

import (
	"maps"
	"slices"

	"chief/core"
)

// Touch notes that a person's things have changed, so that every view of them is brought up to date.
func (tx *Tx) Touch(person string) { tx.touched[person] = true }

func (tx *Tx) markHomesStale() error {
	for _, person := range slices.Sorted(maps.Keys(tx.touched)) {
		if err := tx.exec(`UPDATE people SET home_stale = TRUE WHERE id = $1 AND home_page > 0 AND NOT home_stale`, person); err != nil {
			return err
		}
	}
	return nil
}

// OpenHome has a person's overview shown, now and after every change, at a page or, if that is zero, where it was.
func (tx *Tx) OpenHome(person string, page int) error {
	return tx.exec(`UPDATE people SET home_stale = TRUE,
		home_page = CASE WHEN $2 > 0 THEN $2 WHEN home_page > 0 THEN home_page ELSE 1 END WHERE id = $1`, person, page)
}

// HomePage returns the page of tasks that a person's overview is at.
func (r Reader) HomePage(person string) (int, error) {
	return one[int](r, `SELECT home_page FROM people WHERE id = $1`, person)
}

// StaleHomes lists people whose overview is out of date.
func (r Reader) StaleHomes(limit int) ([]core.Person, error) {
	return many[core.Person](r, selectPeople+`home_stale LIMIT $1`, limit)
}

// RefreshHome queues a person's overview. It is drawn when it is sent, so one that has not started yet will do.
func (tx *Tx) RefreshHome(p core.Person) error {
	if err := tx.exec(`UPDATE people SET home_stale = FALSE WHERE id = $1`, p.ID); err != nil {
		return err
	}
	queued, err := one[bool](tx.Reader, `SELECT EXISTS (SELECT 1 FROM deliveries WHERE lane = $1 AND `+isOpen+` AND state <> 'running')`,
		string(Overview)+":"+p.Home().Key())
	if err != nil || queued || !p.Active {
		return err
	}
	return tx.Deliver(&Delivery{Purpose: Overview, Owner: p.ID, Place: p.Home()})
}
