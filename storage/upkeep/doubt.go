package upkeep

import (
	"errors"

	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// chief may have gone on after a backup was taken, so whatever the backup has as
// still to do may have been done. A post can be looked for. Mail to others and a
// call to a tool cannot, and must never be repeated: their owner is told instead.

// doubt makes a restored database safe to run. Deliveries come first, since the rest adds new ones.
func doubt(tx *storage.Tx, tables []storage.Table) error {
	err := doubtDeliveries(tx)
	for _, table := range tables {
		if err == nil && table.Restored != nil {
			err = table.Restored(tx)
		}
	}
	return err
}

func doubtDeliveries(tx *storage.Tx) error {
	const unsent = `(` + queue.IsOpen + ` OR state = 'held')`
	// Looking for a post goes back as far as its start.
	err := tx.Exec(`UPDATE deliveries SET unsure = TRUE, attempt = attempt + 1, started_at = created_at WHERE ` + unsent)
	if err != nil {
		return err
	}
	found, err := storage.Many[ledger.Delivery](tx.Reader, `SELECT id, state, owner, approval_id, place, progress FROM deliveries WHERE `+unsent+` ORDER BY id`)
	for _, d := range found {
		switch d.Progress.Started = true; {
		case err != nil || !tx.Surfaces.Unrepeatable(d.Place):
		case d.State == queue.Held:
			err = doubtApproval(tx, d.Owner, d.ApprovalID)
		default:
			err = tx.Exec(`UPDATE deliveries SET progress = $2 WHERE id = $1`, d.ID, storage.AsJSON(d.Progress))
		}
	}
	return err
}

func doubtApproval(tx *storage.Tx, owner, id string) error {
	a, err := ledger.GetApproval(tx.Reader, owner, id)
	if err != nil || a.State != ledger.Pending {
		return err
	}
	return errors.Join(
		ledger.Settle(tx, a.Subject(), ledger.InDoubt+"this was approved since."),
		ledger.Decide(tx, a, ledger.Withdrawn),
		ledger.Tell(tx, owner, ledger.Body{Plain: ledger.InDoubt + "you have approved " + a.Title + " since. " +
			"I have withdrawn the request, so that it cannot happen twice. Ask me again if it is still needed."}),
	)
}
