package ledger

import (
	"cmp"

	"chief/storage"
	"chief/storage/queue"
)

// OpenHome has a person's overview shown, now and after every change, at a page or, if that is zero, where it was.
func OpenHome(tx *storage.Tx, person string, page int) error {
	return tx.Exec(`UPDATE people SET home_stale = TRUE,
		home_page = CASE WHEN $2 > 0 THEN $2 WHEN home_page > 0 THEN home_page ELSE 1 END WHERE id = $1`, person, page)
}

// HomePage returns the page that a person's overview is at.
func HomePage(r storage.Reader, person string) (int, error) {
	return storage.One[int](r, `SELECT home_page FROM people WHERE id = $1`, person)
}

// RefreshHome queues a person's overview. It is drawn when it is sent, so one that has not started yet will do.
func RefreshHome(tx *storage.Tx, person string) error {
	p, err := GetPerson(tx.Reader, person)
	if err := cmp.Or(err, tx.Exec(`UPDATE people SET home_stale = FALSE WHERE id = $1`, person)); err != nil {
		return err
	}
	queued, err := tx.Exists(`deliveries WHERE lane = $1 AND `+queue.IsOpen+` AND state <> 'running'`,
		string(Overview)+":"+p.Home().Key())
	if err != nil || queued || !p.Active {
		return err
	}
	return Deliver(tx, &Delivery{Purpose: Overview, Owner: p.ID, Place: p.Home()})
}
