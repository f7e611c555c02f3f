package ledger

import (
	"chief/storage"
	"chief/storage/queue"
)

// ScopedTables lists the tables that a write with a scope may change: the ledger's, and those of features that say so.
func ScopedTables(features []storage.Table) []string {
	names := []string{"people", "runs", "attachments", "copies", "steps", "results", "usage", "turns", "threads", "plans", "addresses", "files", "deliveries", "approvals", "cards", "once"}
	for _, table := range features {
		if table.Scoped {
			names = append(names, table.Name)
		}
	}
	return names
}

// Scope is for the writes of a run.
func (run *Run) Scope() storage.Scope { return storage.Scope{run.Person, run.Place.Readers()} }

// Scope is for the writes of a delivery.
func (d *Delivery) Scope() storage.Scope { return storage.Scope{d.Owner, d.Place.Readers()} }

// needs says that a write depends on where a delivery stands. Others may write to the same place, and so let it begin.
func (d *Delivery) needs(tx *storage.Tx) {
	if tx.Needs(d.Owner); !tx.Surfaces.Of(d.Place).Letters { // A letter has a lane to itself.
		tx.Needs(d.Place.Readers())
	}
}

func (d *Delivery) advance(tx *storage.Tx) error {
	d.needs(tx)
	return queue.Deliveries.Advance(tx, d.Lane)
}
